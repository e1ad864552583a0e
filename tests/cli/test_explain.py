import json

import pytest

from explorer.cli import main
from tests.vocabularies import path


@pytest.fixture
def explain(capsys):
    def run(name, *words, status=0):
        assert main(["explain", "-v", str(path(name)), *words]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in words else err if status else out

    return run


def test_json(explain):
    why = "The pattern cuts digits in threes. Merges alone would give “20|48|000”."
    found = explain("o200k", "--text", "2048000", "--limit", "1", "--json")
    assert found.keys() == {"vocabulary", "count", "ids", "lossless", "boundaries", "kinds", "rewrites"}
    assert found["boundaries"] == [
        {"offset": 3, "reason": "split", "why": why},
        {"offset": 6, "reason": "split", "why": None},
    ]
    assert (found["count"], found["kinds"], found["rewrites"]) == (3, {"digits": 3}, [])


def test_steps_end_in_the_ids(explain):
    found = explain("r50k", "--text", "strawberry jam", "--steps", "--json")
    assert [piece["offset"] for piece in found["pieces"]] == [0, 10]
    assert [id for piece in found["pieces"] for id in piece["steps"][-1]["ids"]] == found["ids"]


def test_for_people(explain):
    out = explain("r50k", "--text", "strawberry", "--steps")
    assert "st|raw|berry\n" in out
    assert "s t r a w b e r r y\n    “strawberry” starts as 10 bytes." in out
    assert ["·strawberry", "1", "·strawberry"] in map(str.split, out.splitlines())


def test_a_file_is_read_exactly_and_its_rewrites_are_measured(explain, tmp_path):
    (file := tmp_path / "prompt.json").write_bytes(b'{\r\n  "a": 1\r\n}')
    found = explain("r50k", str(file), "--json")
    assert [rewrite["name"] for rewrite in found["rewrites"]] == ["Compact JSON", "LF for CRLF"]
    assert found["rewrites"][0]["count"] == explain("r50k", "--text", '{"a":1}', "--json")["count"]


def test_what_ifs(explain):
    assert "20|48|000\n" in explain("o200k", "--text", "2048000", "--split", "none")
    assert "10 tokens\nThe original needs 3.\n" in explain("r50k", "--text", "strawberry", "--merges", "0")
    assert "50 samples: all 10 tokens" in explain("r50k", "--text", "strawberry", "--sample", "1")


def test_the_text_cannot_drive_the_terminal(explain):
    assert "\x1b" not in explain("r50k", "--text", "\x1b[31m", "--steps")


@pytest.mark.parametrize(
    "words", [["--split", "[a"], ["--sample", "2"], ["--sample", "nan"], ["--merges", "-1"], ["file.txt"]]
)
def test_a_mistake_gets_one_line(explain, words):
    assert explain("r50k", "--text", "a", *words, status=1).count("\n") == 1
