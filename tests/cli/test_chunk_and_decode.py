import io
import json
import sys

import pytest

from explorer.cli import main


def test_chunks_are_json_lines_with_offsets_in_characters(capsys):
    assert main(["chunk", "-v", "bytes", "--text", "é a bcd", "--size", "5"]) == 0
    assert [json.loads(line) for line in capsys.readouterr().out.splitlines()] == [
        {"text": "é a ", "start": 0, "end": 4, "tokens": 5},
        {"text": "bcd", "start": 4, "end": 7, "tokens": 3},
    ]


@pytest.mark.parametrize("text", ["é\r\nx", ""])
@pytest.mark.parametrize("form", ["--ids", "--json"])
def test_decode_reads_what_encode_prints(capsys, monkeypatch, form, text):
    monkeypatch.setenv("TOKENIZER_EXPLORER_VOCABULARY", "bytes")
    assert main(["encode", "--text", text, form]) == 0
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(capsys.readouterr().out.encode())))
    assert main(["decode"]) == 0
    assert capsys.readouterr().out == text


def test_a_named_vocabulary_replaces_the_default(capsys, monkeypatch):
    monkeypatch.setenv("TOKENIZER_EXPLORER_VOCABULARY", "whitespace")
    assert main(["decode", "-v", "bytes", "104,", "105"]) == 0
    assert capsys.readouterr().out == "hi"
    assert main(["decode", "-v", "bytes", "256"]) == 1
    assert "no token with id 256" in capsys.readouterr().err
