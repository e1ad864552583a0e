import io
import json
import sys

import pytest

from explorer.cli import main
from explorer.cli.commands import encode as command
from tests import vocabularies
from tests.hosts import BERT_FILES, rank_file


@pytest.fixture
def encode(capsys, monkeypatch):
    def run(data, vocabulary, *words, status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        assert main(["encode", "-v", str(vocabulary), *map(str, words)]) == status
        return capsys.readouterr()

    return run


@pytest.fixture
def bert(tmp_path):
    for name, data in BERT_FILES.items():
        (tmp_path / name).write_bytes(data)
    return tmp_path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_and_standard_input_keep_their_line_ends(encode, monkeypatch, tmp_path, encoding):
    monkeypatch.setattr(command, "_BATCH", 3)
    data = "top\r\n\r\nend\n".encode(encoding)
    (tmp_path / "a").write_bytes(data)
    expected = {
        "count": 7,
        "ids": [257, 13, 10, 13, 10, 259, 10],
        "spans": [[0, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 10], [10, 11]],
    }
    (ranks := tmp_path / "mine.tiktoken").write_bytes(rank_file(b"to", b"top", b"en", b"end"))
    for piped, file in ((data, "-"), (b"", tmp_path / "a")):
        out, err = encode(piped, ranks, "--pattern", "gpt2", "--json", file)
        assert (json.loads(out), err) == (expected, "")


def test_no_text_is_no_tokens(encode):
    assert json.loads(encode(b"", "bytes", "--json").out) == {"count": 0, "ids": [], "spans": []}
    assert encode(b"", "bytes").out.startswith("0 tokens")


def test_a_guessed_encoding_is_named_and_can_be_overruled(encode):
    out, err = encode(b"un caf\xe9 pr\xe8s du th\xe9\xe2tre", "bytes", "--json")
    assert bytes(json.loads(out)["ids"]) == "un café près du théâtre".encode()
    assert "Windows-1252" in err and "--encoding" in err
    out, err = encode(b"un caf\xe9 pr\xe8s du th\xe9\xe2tre", "bytes", "--json", "--encoding", "cp1251")
    assert (bytes(json.loads(out)["ids"]), err) == ("un cafй prиs du thйвtre".encode(), "")


def test_special_tokens_are_read_or_not_as_asked(encode):
    assert encode(b"<|endoftext|>", "builtin-english", "--count").out == "1\n"
    plain = json.loads(encode(b"<|endoftext|>", "builtin-english", "--json", "--no-parse-special").out)
    assert plain["count"] > 1 and 0 not in plain["ids"] and plain["spans"][-1][1] == 13


def test_loss_and_a_doubled_start_token_are_warned_of(encode, bert):
    out, err = encode(b"[CLS] low", bert, "--json", "--add-special")
    assert json.loads(out)["ids"] == [1, 1, 5, 2] and "warning" in err
    out, err = encode("low 雨雨".encode(), bert, "--count")
    assert out == "3\n" and "2 characters unknown" in err
    out, err = encode(b"LOW", bert)
    assert "3 characters normalized" in out and err == ""


def test_people_get_a_table_in_which_text_cannot_drive_the_terminal(encode):
    assert encode("a\x1bé".encode(), "bytes").out.splitlines()[:5] == [
        " id  start    end  token",
        ' 97      0      1  "a"',
        r' 27      1      2  "\u001b"',
        r'195      2      3  "\xc3"',
        r'169      3      4  "\xa9"',
    ]


def test_the_pattern_of_an_unknown_rank_file_is_asked_for_once(encode, tmp_path):
    path = tmp_path / "mine.tiktoken"
    path.write_bytes(rank_file(b"12"))
    assert "--pattern" in encode(b"12", path, status=1).err
    assert encode(b"12", path, "--count", "--pattern", "qwen2").out == "2\n"
    assert encode(b"12", path, "--count").out == "2\n"
    assert encode(b"12", path, "--count", "--pattern", "gpt2").out == "1\n"
    assert "not used" in encode(b"12", "bytes", "--pattern", "gpt2").err


def test_the_text_can_be_an_argument(encode):
    assert encode(b"not read", "bytes", "--text", "é", "--count").out == "2\n"
    assert encode(b"not read", "bytes", "--text", "", "--count").out == "0\n"
    assert "not both" in encode(b"", "bytes", "--text", "a", "a.txt", status=1).err


def test_a_second_vocabulary_is_refused(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["encode", "-v", "bytes", "-v", "characters", "--text", "a"])
    assert "takes one vocabulary" in capsys.readouterr().err


def test_segment_prints_what_subword_nmt_does(encode):
    codes = vocabularies.path("codes")
    printed = encode(b"", codes, codes.with_name("corpus.en"), "--segment")
    assert printed.out.encode() == codes.with_name("corpus.bpe.ref.en").read_bytes()


def test_segment_needs_codes(encode, tmp_path):
    (codes := tmp_path / "a.codes").write_text("#version: 0.2\nl o\nlo w\n")
    assert encode(b"lows\n", codes, "--segment").out == "low@@ s\n"
    assert "Use a file of codes" in encode(b"low", "bytes", "--segment", status=1).err
