import shutil
import subprocess

import pytest

from explorer.cli import command_names, main


@pytest.fixture
def script(capsys, tmp_path):
    def write(shell):
        if not shutil.which(shell):
            pytest.skip(f"needs {shell}")
        assert main(["--completion", shell]) == 0
        (tmp_path / "script").write_text(capsys.readouterr().out, encoding="utf-8")
        (tmp_path / "gpt-notes.txt").touch()
        return tmp_path / "script"

    return write


def test_bash_offers_commands_flags_vocabularies_and_files(script):
    path = script("bash")

    def offered(*words):
        program = (
            'source ./script; COMP_WORDS=(tokenizer-explorer "$@"); COMP_CWORD=$#; '
            '_shtab_tokenizer_explorer; printf "%s\\n" "${COMPREPLY[@]}"'
        )
        command = ["bash", "-c", program, "bash", *words]
        return subprocess.run(command, cwd=path.parent, capture_output=True, text=True).stdout.split()

    assert set(command_names()) <= set(offered(""))
    assert offered("count", "--ma") == ["--max"]
    assert {"gpt2", "gpt-notes.txt"} <= set(offered("encode", "-v", "gpt"))
    assert offered("encode", "-v", "gpt2", "gpt") == ["gpt-notes.txt"]
    assert "builtin-english" in offered("facts", "buil")
    assert "unigram" in offered("train", "--style", "")


# Types a line and Tab into a shell of its own, and prints what that shell shows up to the word `done`.
ZSH_TYPIST = r"""
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell 'fpath=($PWD $fpath); autoload -U compinit; compinit -u -D'
zpty -w shell 'tokenizer-explorer() print "<$*>" d\one'
zpty -w shell "tokenizer-explorer $1"$'\t'
zpty -r shell shown '*> done*'
print -r -- $shown
"""


@pytest.mark.parametrize(
    ("typed", "completed"),
    [("enco", "encode"), ("count --ma", "count --max"), ("facts builtin-e", "facts builtin-english")],
)
def test_zsh_completes_commands_flags_and_vocabularies(script, typed, completed):
    path = script("zsh")
    path.rename(path.with_name("_tokenizer-explorer"))
    command = ["zsh", "-fc", ZSH_TYPIST, "zsh", typed]
    shown = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, timeout=120).stdout
    assert f"<{completed}> done" in shown
