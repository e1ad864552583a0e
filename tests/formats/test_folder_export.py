"""A saved model folder, opened by transformers' AutoTokenizer."""

import json
import shutil
from dataclasses import replace

import pytest
from transformers import AutoTokenizer, PreTrainedTokenizerFast

import explorer
from explorer.library import own
from tests import vocabularies
from tests.formats.checks import ids
from tests.strategies import tricky_texts
from tests.training.texts import english, prose

CHAT = [{"role": "user", "content": "Is the ferry on time?"}]


def with_roles():
    return replace(english(), roles={"eos_token": "<|endoftext|>"})


@pytest.mark.parametrize(
    ("name", "model_type"), [("smollm2", "llama"), ("bert", "bert"), ("roberta", "roberta"), ("t5", "t5")]
)
def test_it_behaves_as_the_models_own_folder(name, model_type, tmp_path):
    (source := tmp_path / "source").mkdir()
    for file in "tokenizer.json", "tokenizer_config.json":
        shutil.copy(vocabularies.folder(name) / file, source)
    for folder in source, tmp_path:
        (folder / "config.json").write_text(json.dumps({"model_type": model_type}))
    ours = explorer.load(source)
    ours.save(tmp_path)
    saved, reopened = AutoTokenizer.from_pretrained(tmp_path), explorer.load(tmp_path)
    original = AutoTokenizer.from_pretrained(source)
    for text in tricky_texts(60, extra=saved.all_special_tokens):
        assert saved.encode(text) == ours.encode(text, add_special=True).ids.tolist(), text
        assert ids(reopened, text) == ids(ours, text)
    assert saved("one text", "and another") == original("one text", "and another")
    assert saved.special_tokens_map == original.special_tokens_map
    assert saved.chat_template == original.chat_template == reopened.chat_template
    assert saved.model_max_length == original.model_max_length
    assert reopened.count_notes == ()


@pytest.mark.parametrize(("name", "pad"), [("bert", "[PAD]"), ("roberta", "<pad>"), ("smollm2", None)])
def test_a_lone_tokenizer_json_gets_its_familys_usual_roles_and_a_warning(name, pad, tmp_path):
    with pytest.warns(UserWarning, match="the usual ones" if pad else "names none"):
        replace(vocabularies.ours(name), roles={}).save(tmp_path)
    assert AutoTokenizer.from_pretrained(tmp_path).pad_token == pad


def test_named_chat_templates_are_kept(tmp_path):
    replace(with_roles(), chat_template="A{{ messages[0].content }}", chat_templates={"tool_use": "B"}).save(
        tmp_path
    )
    saved = AutoTokenizer.from_pretrained(tmp_path)
    assert saved.apply_chat_template(CHAT, tokenize=False) == "AIs the ferry on time?"
    assert saved.apply_chat_template(CHAT, chat_template="tool_use", tokenize=False) == "B"


def test_a_sentencepiece_model_says_that_its_control_tokens_are_now_read(tmp_path):
    ours = vocabularies.ours("mistral-v3")
    with pytest.warns(UserWarning, match="is read as that token"):
        ours.save(f"{tmp_path}/new/")
    saved = AutoTokenizer.from_pretrained(tmp_path / "new")
    assert (saved.bos_token_id, saved.eos_token_id, len(saved)) == (1, 2, len(ours))
    for text in tricky_texts(60):
        if not any(token in text for token in saved.all_special_tokens):
            assert saved.encode(text) == ours.encode(text, add_special=True).ids.tolist(), text


def test_an_earlier_tokenizer_is_moved_aside_only_when_asked(tmp_path):
    for name in "tokenizer.model", "chat_template.jinja", "model.safetensors":
        (tmp_path / name).write_text("earlier")
    with pytest.raises(explorer.ExplorerError, match="already holds a tokenizer"):
        english().save(tmp_path)
    with pytest.warns(UserWarning, match="belonged to the earlier tokenizer"):
        with_roles().save(tmp_path, overwrite=True)
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("**/*.*")) == [
        "model.safetensors",
        "previous-tokenizer-1/chat_template.jinja",
        "previous-tokenizer-1/tokenizer.model",
        "tokenizer.json",
        "tokenizer_config.json",
    ]


def test_it_is_said_where_transformers_would_not_keep_a_new_split(tmp_path):
    base, text = with_roles().with_pattern("qwen2"), prose("hi")
    with pytest.warns(UserWarning, match="open the folder with PreTrainedTokenizerFast"):
        extended = explorer.train(texts=[text], extend=base, merges=200, pattern="o200k")
    extended.save(tmp_path)
    assert explorer.load(tmp_path).count_notes == ()
    (tmp_path / "config.json").write_text('{"model_type": "qwen2"}')
    assert "uses Qwen's split" in explorer.load(tmp_path).count_notes[0]
    assert AutoTokenizer.from_pretrained(tmp_path).encode(text) != ids(extended, text)
    assert PreTrainedTokenizerFast.from_pretrained(tmp_path).encode(text) == ids(extended, text)


def test_the_map_to_the_base_comes_back_from_the_library(tmp_path):
    base = with_roles()
    extended = explorer.train(texts=["zqzq"], extend=base, merges=1)
    explorer.load(own.keep(extended, "mine")).save(tmp_path)
    assert json.loads((tmp_path / "token_map.json").read_text())[-2:] == [[8191], ids(base, "zq")]
    assert AutoTokenizer.from_pretrained(tmp_path).eos_token_id == 0
