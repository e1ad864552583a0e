"""The commands `compare`, `languages`, `chat` and `diff`."""

import json
import os
import subprocess
import sys

import pytest

from explorer.cli import main, options
from tests.vocabularies import ours, reference


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Vocabularies are named as in tests/vocabularies.py, which has each one open already."""
    opened = options.open_vocabulary
    baselines = ("bytes", "whitespace")
    monkeypatch.setattr(
        options, "open_vocabulary", lambda name, _: (opened if name in baselines else ours)(name)
    )
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(line.split()) == status
        printed = capsys.readouterr()
        if status:
            assert (printed.out, printed.err.count("\n")) == ("", 1)
            return printed.err
        return json.loads(printed.out) if "--json" in line else printed.out

    return run


def test_compare_counts_a_text_file_exactly_and_in_the_order_asked(run, tmp_path):
    (tmp_path / "a.txt").write_bytes((text := "Hello\r\n\r\nनमस्ते\n").encode())
    results = run("compare -v o200k -v gpt2 a.txt --json")["results"]
    keys = "vocabulary", "tokens", "documents", "lossless", "over_limit", "accuracy"
    assert [[each[key] for key in keys] for each in results] == [
        [name, len(reference(name)(text)), 1, True, None, None] for name in ("o200k", "gpt2")
    ]


def test_compare_on_a_table(run, tmp_path):
    (tmp_path / "a.csv").write_text("Reviews\n Text ;Stars\n" + "=good;5\nvery bad film;1\n" * 10 + ";3\n")
    line = "compare -v whitespace -v bytes a.csv --column text --label stars --limit 5 --price 2"
    answer = run(f"{line} --json --csv out.csv --per-document")
    figures = [
        [each[key] for key in ("tokens", "over_limit", "accuracy", "cost")] for each in answer["results"]
    ]
    assert figures == [[40, 0, 1, 0.00008], [180, 10, 1, 0.00036]]
    assert (answer["winners"], answer["skipped"]["rows"]) == (["whitespace"], 2)
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[1:3] == [
        "a.csv,3,5,1,5",
        "a.csv,4,13,3,13",
    ]
    printed = run(line)
    assert "20 documents, 180 bytes, 2 rows skipped." in printed
    assert "The probe is rough" in printed


def test_each_vocabulary_can_have_its_price(run, tmp_path):
    (tmp_path / "a.txt").write_text("low lower")
    line = "compare -v whitespace --price 9 -v bytes --price 1 a.txt"
    assert [each["cost"] for each in run(f"{line} --json")["results"]] == [0.000018, 0.000009]
    assert "Bytes is cheapest: 50% less than Whitespace." in run(line)


@pytest.mark.parametrize(("tracked", "exact"), [(100, True), (2, False)])
def test_json_says_when_occurrences_are_lower_bounds(run, tmp_path, monkeypatch, tracked, exact):
    monkeypatch.setattr("explorer.analysis.compare.corpus.words.MAX_TRACKED", tracked)
    (tmp_path / "a.txt").write_text("low lower newest widest")
    assert run("compare -v bytes a.txt --json")["results"][0]["occurrences_exact"] is exact


def test_json_warns_of_skipped_rows_too(tmp_path, capsys):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{"text": "b",}\n')
    assert main(["compare", "-v", "bytes", str(tmp_path / "a.jsonl"), "--json"]) == 0
    assert "warning: 1 row skipped" in capsys.readouterr().err


def test_errors_are_one_line_and_destroy_nothing(run, tmp_path):
    (tmp_path / "a.csv").write_text(table := "id,text\n1,a\n")
    assert "has the columns 'id', 'text'" in run("compare -v bytes a.csv", 1)
    assert "no such file" in run("compare -v bytes b.csv", 1)
    assert "already exists" in run("compare -v bytes a.csv --column text --csv a.csv", 1)
    assert "Pass --csv" in run("compare -v bytes a.csv --column text --per-document", 1)
    assert "no folder" in run("compare -v bytes unread.csv --csv a.csv/b.csv", 1)
    assert "is a folder" in run("compare -v bytes unread.csv --png .", 1)
    assert "no chat template" in run("chat -v gpt2 --message Hi", 1)
    assert "is a file" in run("languages -v bytes a.csv", 1)
    assert (tmp_path / "a.csv").read_text() == table


def test_languages(run):
    answer = run("languages -v t5 --json")
    by_name = {each["language"]: each for each in answer["results"][0]["languages"]}
    assert (answer["reference"], answer["model_translated"]) == ("English", True)
    assert by_name["English"]["ratio"] == 1
    assert (by_name["English"]["comparable"], by_name["Thai"]["comparable"]) == (True, False)
    assert "model-translated" in run("languages -v bytes")


def test_exported_columns_name_their_vocabulary(run, tmp_path):
    run("languages -v bytes -v whitespace --csv a.csv")
    header = (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()[0]
    assert header == "Language,Bytes,Bytes: × English,Whitespace,Whitespace: × English"


def test_chat(run, tmp_path):
    (tmp_path / "a.json").write_text('[{"role": "system", "content": "Be brief."}]')
    own, estimated = run("chat -v smollm2 -v o200k a.json --message Hi --json")["results"]
    assert own["ids"] == reference("smollm2")(own["text"])
    assert [each for each in own["message_indices"] if each is not None] == [0, 0, 0, 1]
    assert (own["estimate"], estimated["estimate"]) == (False, True)
    (tmp_path / "t.jinja").write_text("Q: {{ messages[0].content }}")
    assert 'user           2  "Hi"' in run("chat -v bytes --message Hi --template t.jinja")


def test_diff(run):
    answer = run("diff gpt2 roberta --json")
    assert (answer["shared_tokens"], answer["same_id"], answer["only_b"]) == (50_257, 2, 8)
    assert "only 2 keep their id" in run("diff gpt2 roberta").splitlines()[0]


def test_a_plot_needs_no_display(tmp_path):
    hidden = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "explorer", "languages", "-v", "bytes", "--png", tmp_path / "a.png"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
