"""A note that bears on a count is printed by every command that counts."""

import pytest

import explorer
from explorer.cli import main
from explorer.library import own
from tests.formats import samples

NOTE = "Not applied from tokenizer_config.json: do_lower_case = True"


@pytest.fixture
def folder(tmp_path):
    config = {
        "do_lower_case": True,
        "add_bos_token": True,
        "bos_token": "<s>",
        "chat_template": "{{ messages }}",
    }
    files = {"": b"", **samples.folders()["byte-level"], "tokenizer_config.json": samples.as_json(config)}
    (tmp_path / "text.txt").write_text("Low")
    return str(samples.place(tmp_path / "model", files))


@pytest.mark.parametrize(
    "words",
    [
        "encode --text Low --count",
        "encode --text Low --json",
        "explain --text Low",
        "count TEXT --json",
        "compare -v bytes TEXT --json",
        "languages",
        "chat --message Low",
    ],
)
def test_it_is_on_standard_error_once(folder, tmp_path, capsys, words):
    command, *rest = (str(tmp_path / "text.txt") if word == "TEXT" else word for word in words.split())
    assert main([command, "-v", folder, *rest]) == 0
    assert capsys.readouterr().err.count(NOTE) == 1


@pytest.mark.parametrize("command", ["encode", "count", "compare"])
def test_a_doubt_about_the_start_token_shows_only_when_that_is_added(folder, tmp_path, capsys, command):
    for words in ([], ["--add-special"]):
        main([command, "-v", folder, str(tmp_path / "text.txt"), "--json", *words])
        assert ("ask for <s>" in capsys.readouterr().err) == bool(words)


@pytest.mark.parametrize("words", [["compare", "TEXT"], ["languages"]])
def test_reports_carry_it(folder, tmp_path, capsys, words):
    main([str(tmp_path / "text.txt") if word == "TEXT" else word for word in words] + ["-v", folder])
    assert f"model: {NOTE}" in capsys.readouterr().out


def test_a_kept_vocabulary_keeps_it(folder):
    assert explorer.load(own.keep(explorer.load(folder), "mine")).count_notes[0].startswith(NOTE)
