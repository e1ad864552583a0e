import json

import pytest

from explorer.cli import main
from tests.analysis.chat.examples import assistant, user
from tests.formats import samples

TEMPLATE = "{{ messages[-1].content }}{{ '!' if think }}{{ '>' if add_generation_prompt }}"


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named = {"tokenizer.chat_template": TEMPLATE, "tokenizer.chat_template.rag": "R"}
    (tmp_path / "chat.json").write_text(json.dumps([user(), assistant()]))
    return str(samples.place(tmp_path, {"own.gguf": samples.byte_level_gguf(named)}))


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        ("", "Yes.>"),
        ("--no-generation-prompt --variable think=true", "Yes.!"),
        ("--message Hi --variable think=false", "Hi>"),
        ("--template rag", "R"),
    ],
)
def test_flags_choose_the_ending_the_variables_and_the_template(model, capsys, flags, text):
    assert main(["chat", "-v", model, "chat.json", "--json", *flags.split()]) == 0
    [result] = json.loads(capsys.readouterr().out)["results"]
    assert result["text"] == text and len(result["assistant_mask"]) == result["tokens"]


def test_the_others_count_when_one_vocabulary_fails(model, capsys):
    assert main(["chat", "-v", "bytes", "-v", model, "--message", "Hi"]) == 1
    printed = capsys.readouterr()
    assert '"Hi"' in printed.out and "has no chat template" in printed.err
