"""What a model folder says about chats: named templates, its own token variables, and where replies stop."""

import pytest

import explorer
from explorer.formats.folder import choose_files
from tests.formats import samples

NAMED = {"default": "D{{ messages | length }}", "tool_use": "T{{ tools | length }}"}
HI = [{"role": "user", "content": "Hi"}]


def load(path, config, files=()):
    config = {"tokenizer_config.json": samples.as_json(config)}
    samples.place(path, {**samples.folders()["byte-level"], **config})
    for name, text in dict(files).items():
        (path / name).parent.mkdir(exist_ok=True)
        (path / name).write_text(text)
    return explorer.load(path)


@pytest.mark.parametrize(
    ("listed", "files"),
    [
        ([{"name": name, "template": source} for name, source in NAMED.items()], {}),
        (
            [{"name": "old", "template": "replaced"}],
            {
                "chat_template.jinja": NAMED["default"],
                "additional_chat_templates/tool_use.jinja": NAMED["tool_use"],
            },
        ),
    ],
    ids=["list", "folder"],
)
def test_named_templates_are_read(tmp_path, listed, files):
    tokenizer = load(tmp_path, {"chat_template": listed}, files)
    assert (tokenizer.chat_template, tokenizer.chat_templates) == (
        NAMED["default"],
        {"tool_use": NAMED["tool_use"]},
    )
    assert explorer.chat(tokenizer, {"messages": HI, "tools": [{"name": "f"}]}).text == "T1"


def test_a_download_includes_the_named_templates():
    names = ["tokenizer.json", "generation_config.json", "additional_chat_templates/rag.jinja"]
    assert choose_files([*names, "additional_chat_templates/README.md"]) == names


def test_a_template_reads_the_models_own_token_variables(tmp_path):
    config = {"image_token": "<s>", "add_bos_token": False, "extra_special_tokens": {"eot_token": "</s>"}}
    chat = explorer.chat(load(tmp_path, config), HI, "{{ image_token }}{{ eot_token }}")
    assert (chat.text, len(chat)) == ("<s></s>", 2)


@pytest.mark.parametrize(
    ("text", "ids"), [('{"eos_token_id": [5, 7]}', (5, 7)), ('{"eos_token_id": 5}', (5,)), ("{", ())]
)
def test_generation_config_gives_the_end_tokens(tmp_path, text, ids):
    assert load(tmp_path, {}, {"generation_config.json": text}).stop_ids == ids
