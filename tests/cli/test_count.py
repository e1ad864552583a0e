import gzip
import json

import pytest
import tokenizers

from explorer.base.storage import resource
from explorer.cli import main
from tests.corpus.samples import write_jsonl, write_parquet, write_pdf

REFERENCE = tokenizers.Tokenizer.from_file(str(resource("vocabularies/english.json")))
FILES = {
    "README.md": "Read me.\r\n",
    "src/a.py": "x = 'é'\n" * 40,
    "src/b/t.csv": "id,text\n1,Hello\n",
    "src/empty": "",
}


def tokens(*texts):
    return sum(len(REFERENCE.encode(text).ids) for text in texts)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    passed_over = {
        ".gitignore": "node_modules/\n",
        "node_modules/x.js": "x",
        "a.lock": "x",
        "a.bin": "\0\0\0\1\2" * 99,
    }
    for name, content in (FILES | passed_over).items():
        (tmp_path / "app" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "app" / name).write_bytes(content.encode())

    def run(line, status=0, command="count"):
        assert main([command, "-v", "builtin-english", *line.split()]) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in line else printed.out + printed.err

    return run


def test_a_folder_is_counted_file_by_file_with_relative_paths(run):
    result = run("app --exclude *.lock --json")
    assert {file["path"]: file["tokens"] for file in result["files"]} == {
        n: tokens(t) for n, t in FILES.items()
    }
    assert result["tokens"] == tokens(*FILES.values())
    assert {folder["path"]: folder["files"] for folder in result["folders"]} == {"src": 3, "src/b": 1}
    assert result["skipped"]["files"] == 4
    assert len(run("app --no-gitignore --json")["files"]) == 6
    assert [file["path"] for file in run("app/src/b app/README.md --json")["files"]] == [
        "src/b/t.csv",
        "README.md",
    ]


def test_max_fails_only_when_it_is_exceeded(run):
    total = run("app --json")["tokens"]
    assert "Fits: 100%" in run(f"app --max {total}")
    assert "1 token over" in run(f"app --max {total - 1}", 3)
    assert run("app --max 10 --json", 3)["fits"] is False
    assert "of a 128k context" in run("app --max 128k")


def test_several_columns_are_all_counted(run, tmp_path):
    rows = [{"q": f"Why {n}?", "a": "Because" * n} for n in range(1, 9)]
    write_parquet(tmp_path / "a.parquet", rows)
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(write_jsonl(tmp_path / "b.jsonl", rows).read_bytes()))
    expected = tokens(*(text for row in rows for text in row.values()))
    line = "a.parquet b.jsonl.gz --column q --column a --json"
    assert [file["tokens"] for file in run(line)["files"]] == [expected] * 2
    assert run(line, command="compare")["results"][0]["tokens"] == 2 * expected


def test_chats_are_counted_with_their_template_and_a_bad_one_is_listed(run, tmp_path):
    (tmp_path / "t.jinja").write_text(
        "{% for m in messages %}<{{ m.role }}>{{ m.content }}\n{% endfor %}"
        "{% if add_generation_prompt %}<assistant>{% endif %}"
    )
    ask, reply = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}
    write_jsonl(tmp_path / "a.jsonl", [{"messages": each} for each in ([ask], [ask, 7], [ask, reply])])
    result = run("a.jsonl --column messages --template t.jinja --json")
    assert result["tokens"] == tokens("<user>Hi\n<assistant>", "<user>Hi\n<assistant>Hello\n")
    assert [each["line"] for each in result["skipped"]["listed"]] == [2]
    assert run("a.jsonl --template t.jinja --json")["tokens"] == result["tokens"]
    assert "no chat template" in run("a.jsonl --column messages", 1)
    assert run("a.jsonl --json")["tokens"] == tokens((tmp_path / "a.jsonl").read_bytes().decode())


def test_a_pdf_is_labelled_as_extracted_and_a_locked_one_is_listed(run, tmp_path):
    write_pdf(tmp_path / "app/a.pdf", ["Some words"])
    write_pdf(tmp_path / "app/b.pdf", ["Secret"], password="word")
    printed = run("app")
    assert "a.pdf (extracted text)" in printed and "is encrypted" in printed
    assert run("app/a.pdf --json")["tokens"] == tokens("Some words")
    assert run("app/a.pdf --json", command="encode")["ids"] == REFERENCE.encode("Some words").ids
    assert "extracted from a PDF" in run("app/a.pdf", command="encode")


def test_the_page_is_written_even_over_the_budget_and_replaces_nothing(run, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a&b.txt").write_text("word " * 50)
    (tmp_path / "notes/c.lock").write_text("word")
    run("notes --max 10 --exclude *.lock --html out.html", 3)
    page = (tmp_path / "out.html").read_text()
    assert "times a 10-token context</h1>" in page and "a&amp;b.txt" in page and "Excluded: *.lock" in page
    assert "--overwrite" in run("notes --html out.html", 1)
