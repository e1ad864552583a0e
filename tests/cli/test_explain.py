import json

import pytest

from explorer.cli import main
from tests.hosts import rank_file


@pytest.fixture
def explain(capsys, tmp_path):
    """The vocabulary "digits" is a few merges of digits, under a pattern that cuts them in threes."""
    (ranks := tmp_path / "digits.tiktoken").write_bytes(
        rank_file(b"00", b"20", b"000", b"48", b"204", b"80", b"800")
    )

    def run(name, *words, status=0):
        vocabulary = [str(ranks), "--pattern", "o200k"] if name == "digits" else [name]
        assert main(["explain", "-v", *vocabulary, *words]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in words else err if status else out

    return run


def test_json(explain):
    why = "The pattern cuts digits in threes. Merges alone would give “20|48|000”."
    found = explain("digits", "--text", "2048000", "--limit", "1", "--json")
    assert found.keys() == {"vocabulary", "count", "ids", "lossless", "boundaries", "kinds", "rewrites"}
    assert found["boundaries"] == [
        {"offset": 3, "reason": "split", "why": why},
        {"offset": 6, "reason": "split", "why": None},
    ]
    assert (found["count"], found["kinds"], found["rewrites"]) == (3, {"digits": 3}, [])


def test_steps_end_in_the_ids(explain):
    found = explain("builtin-english", "--text", "strawberry jam", "--steps", "--json")
    assert [piece["offset"] for piece in found["pieces"]] == [0, 10]
    assert [id for piece in found["pieces"] for id in piece["steps"][-1]["ids"]] == found["ids"]


def test_for_people(explain):
    out = explain("builtin-english", "--text", "strawberry", "--steps")
    assert "st|raw|ber|ry\n" in out
    assert "s t r a w b e r r y\n    “strawberry” starts as 10 bytes." in out
    assert ["·strawberry", "4", "·stra|w|ber|ry"] in map(str.split, out.splitlines())


def test_a_file_is_read_exactly_and_its_rewrites_are_measured(explain, tmp_path):
    (file := tmp_path / "prompt.json").write_bytes(b'{\r\n  "a": 1\r\n}')
    found = explain("builtin-english", str(file), "--json")
    assert [rewrite["name"] for rewrite in found["rewrites"]] == ["Compact JSON", "LF for CRLF"]
    assert found["rewrites"][0]["count"] == explain("builtin-english", "--text", '{"a":1}', "--json")["count"]


def test_what_ifs(explain):
    assert "20|48|000\n" in explain("digits", "--text", "2048000", "--split", "none")
    assert "10 tokens\nThe original needs 4.\n" in explain(
        "builtin-english", "--text", "strawberry", "--merges", "0"
    )
    assert "50 samples: all 10 tokens" in explain("builtin-english", "--text", "strawberry", "--sample", "1")


def test_the_text_cannot_drive_the_terminal(explain):
    assert "\x1b" not in explain("builtin-english", "--text", "\x1b[31m", "--steps")


@pytest.mark.parametrize(
    "words", [["--split", "[a"], ["--sample", "2"], ["--sample", "nan"], ["--merges", "-1"], ["file.txt"]]
)
def test_a_mistake_gets_one_line(explain, words):
    assert explain("builtin-english", "--text", "a", *words, status=1).count("\n") == 1
