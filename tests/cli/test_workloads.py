"""The commands `compare`, `languages`, `chat` and `diff`."""

import json
import os
import subprocess
import sys

import pytest
import tokenizers

import explorer
from explorer.base.storage import resource
from explorer.cli import main
from tests import vocabularies
from tests.hosts import BERT_FILES, rank_file


def reference_ids(name, text):
    """The ids that the tokenizers library gives for a built-in vocabulary."""
    return tokenizers.Tokenizer.from_file(str(resource(f"vocabularies/{name}.json"))).encode(text).ids


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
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
    results = run("compare -v builtin-multilingual -v builtin-english a.txt --json")["results"]
    keys = "vocabulary", "tokens", "documents", "lossless", "over_limit", "accuracy"
    assert [[each[key] for key in keys] for each in results] == [
        [f"builtin-{name}", len(reference_ids(name, text)), 1, True, None, None]
        for name in ("multilingual", "english")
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
    assert "no chat template" in run("chat -v bytes --message Hi", 1)
    assert "is a file" in run("languages -v bytes a.csv", 1)
    assert (tmp_path / "a.csv").read_text() == table


def test_languages(run, tmp_path):
    ascii = [prefix + chr(code) for prefix in ("", "##") for code in range(33, 127)]
    (tmp_path / "vocab.txt").write_bytes(b"\n".join([BERT_FILES["vocab.txt"], *map(str.encode, ascii)]))
    answer = run("languages -v vocab.txt --json")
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
    (model := tmp_path / "model").mkdir()
    (model / "tokenizer.json").write_bytes(resource("vocabularies/english.json").read_bytes())
    (model / "chat_template.jinja").write_text(
        "{% for m in messages %}{{ m.content }}<|endoftext|>{% endfor %}"
    )
    (own,) = run("chat -v model a.json --message Hi --json")["results"]
    assert own["text"] == "Be brief.<|endoftext|>Hi<|endoftext|>" and not own["estimate"]
    assert own["ids"] == reference_ids("english", own["text"])
    first, second = (len(reference_ids("english", text)) for text in ("Be brief.", "Hi"))
    assert own["message_indices"] == [*[0] * first, None, *[1] * second, None]
    (tmp_path / "t.jinja").write_text("Q: {{ messages[0].content }}")
    assert 'user           2           "Hi"' in run("chat -v bytes --message Hi --template t.jinja")


def test_a_chat_count_for_an_openai_model_is_marked_as_an_estimate(run, tmp_path):
    (tmp_path / "o200k_base.tiktoken").write_bytes(vocabularies.path("o200k").read_bytes())
    assert run("chat -v o200k_base.tiktoken --message Hi --json")["results"][0]["estimate"]


def test_diff(run, tmp_path):
    for name, merged in {"a": (b"lo", b"ne"), "b": (b"ne", b"lo", b"low")}.items():
        (ranks := tmp_path / f"{name}.tiktoken").write_bytes(rank_file(*merged))
        explorer.load(ranks, pattern="gpt2").save(tmp_path / f"{name}.json")
    answer = run("diff a.json b.json --json")
    assert (answer["shared_tokens"], answer["same_id"], answer["only_b"]) == (258, 256, 1)
    assert "2 of them changed id" in run("diff a.json b.json").splitlines()[1]


def test_a_plot_needs_no_display(tmp_path):
    hidden = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "explorer", "languages", "-v", "bytes", "--png", tmp_path / "a.png"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
