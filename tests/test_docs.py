"""The manual's examples give what they say they give."""

import doctest
import io
import re
import shlex
import sys
from pathlib import Path

import pytest

import explorer
from explorer.cli import command_names, main
from tests import vocabularies

ROOT = Path(__file__).parent.parent


@pytest.fixture
def workplace(monkeypatch, tmp_path):
    for name in ("gpt2", "t5"):
        vocabularies.path(name)  # skips without the Hub
    monkeypatch.chdir(tmp_path)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_python_examples(workplace):
    failed, tried = doctest.testfile(
        str(ROOT / "docs/python-api.md"), module_relative=False, encoding="utf-8"
    )
    assert failed == 0 and tried > 20


def test_the_command_line_examples(workplace, monkeypatch, capsys):
    examples = re.findall(
        r"(?ms)^\$ printf '(.*?)' \| tokenizer-explorer (.*?)\n(.*?)(?=^\$|^```)", page("command-line.md")
    )
    assert len(examples) == page("command-line.md").count("\n$ ") > 0
    for text, words, shown in examples:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        assert main(shlex.split(words)) == 0
        assert capsys.readouterr().out == shown


def test_every_command_is_in_the_manual_and_every_public_name_exists():
    assert [name for name in command_names() if f"`{name}`" not in page("command-line.md")] == []
    assert all(getattr(explorer, name) for name in explorer.__all__)
