import json
import shutil

import pytest

from explorer import ExplorerError, formats
from explorer.base.errors import PatternNeeded
from explorer.formats.folder import choose_files
from tests import vocabularies
from tests.formats import samples
from tests.formats.checks import ids
from tests.strategies import tricky_texts

PAIR = ("vocab.json", "merges.txt")


def copied(folder, name, files):
    for file in files:
        shutil.copy(vocabularies.hub_file(vocabularies.ENTRIES[name].place, file), folder / file)
    return folder


@pytest.mark.parametrize(
    ("name", "files", "add_special"),
    [
        ("gpt2", PAIR, True),
        ("roberta", (*PAIR, "config.json"), True),
        ("whisper", (*PAIR, "tokenizer_config.json", "added_tokens.json", "special_tokens_map.json"), False),
        ("bert", ("vocab.txt",), True),
        ("mbert", ("vocab.txt",), True),
        ("minilm", ("vocab.txt", "tokenizer_config.json", "special_tokens_map.json"), True),
    ],
)
def test_the_older_files_give_what_tokenizer_json_gives(tmp_path, name, files, add_special):
    tokenizer, expected = formats.read(copied(tmp_path, name, files)), vocabularies.ours(name)
    for text in [*vocabularies.udhr().values(), *tricky_texts(200), "a <mask> [MASK] <|en|>"]:
        assert ids(tokenizer, text, add_special=add_special) == ids(
            expected, text, add_special=add_special
        ), text


def test_what_was_assumed_is_said(tmp_path):
    assert "GPT-2's" in formats.read(samples.place(tmp_path / "a", samples.folders()["pair"])).notes[0]
    assert (
        "lower case" in formats.read(samples.place(tmp_path / "b", samples.folders()["vocab.txt"])).notes[0]
    )
    assert not formats.read(samples.place(tmp_path / "c", samples.folders()["folder"])).notes


def test_either_file_of_the_pair_opens_both(tmp_path):
    samples.place(tmp_path, samples.folders()["pair"])
    assert ids(formats.read(tmp_path / "merges.txt"), " lowest") == [261]


def test_side_files_give_roles_added_tokens_and_the_chat_template(tmp_path):
    tokenizer = formats.read(samples.place(tmp_path, samples.folders()["folder"]))
    assert tokenizer.roles == {"bos_token": "<s>", "eos_token": "</s>"}
    assert ids(tokenizer, "low</s>", add_special=True) == [262, 257, 263]
    assert ids(tokenizer, "</s>", parse_special=False) == list(b"</s>")
    assert tokenizer.chat_template == "{{ messages }}"
    (tmp_path / "chat_template.jinja").write_text("newer")
    assert formats.read(tmp_path).chat_template == "newer"


def test_a_real_chat_model():
    tokenizer = vocabularies.ours("smollm2")
    config = json.loads((vocabularies.folder("smollm2") / "tokenizer_config.json").read_bytes())
    assert (tokenizer.chat_template, tokenizer.roles["eos_token"]) == (config["chat_template"], "<|im_end|>")


def test_a_sentencepiece_folder_reads_the_special_tokens_of_its_config(tmp_path):
    config = {"bos_token": "<s>", "eos_token": "</s>", "add_bos_token": False, "add_eos_token": True}
    files = {
        "tokenizer.model": samples.sentencepiece_model(),
        "tokenizer_config.json": samples.as_json(config),
    }
    alone = formats.read(samples.place(tmp_path, files))
    assert ids(formats.read(tmp_path), "<s>", add_special=True) == [1, 2]
    assert 1 not in ids(alone, "<s>")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"tokenizer_class": "XLMRobertaTokenizer"}, "renumbers"),
        ({"added_tokens_decoder": {"0": {"content": "<s>"}}}, "give '<s>' the id 0, which here is '<unk>'"),
    ],
)
def test_a_config_that_renumbers_is_refused(tmp_path, config, cause):
    samples.place(
        tmp_path,
        {"own.model": samples.sentencepiece_model(), "tokenizer_config.json": samples.as_json(config)},
    )
    with pytest.raises(ExplorerError, match=cause):
        formats.read(tmp_path)


def test_an_unknown_class_needs_a_pattern(tmp_path):
    config = samples.as_json({"tokenizer_class": "NovelTokenizer"})
    with pytest.raises(PatternNeeded, match="novel"):
        formats.read(samples.place(tmp_path, samples.folders()["pair"] | {"tokenizer_config.json": config}))


def test_only_the_files_that_are_read_are_chosen():
    listing = ["model.safetensors", "merges.txt", "vocab.json", "onnx/tokenizer.json", "config.json"]
    assert choose_files(listing) == ["vocab.json", "merges.txt", "config.json"]
    assert choose_files([*listing, "tokenizer.json"]) == ["tokenizer.json", "config.json"]
    assert choose_files(["vocab.json", "config.json"]) == []
