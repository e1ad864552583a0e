"""Folders give AutoTokenizer's ids, or say beside the count why they may not."""

import json

import pytest
from tokenizers import Tokenizer, normalizers, pre_tokenizers

from explorer import formats
from explorer.core.byte_symbols import ALPHABET
from explorer.core.notes import AddSpecialNote
from explorer.core.patterns import PATTERNS
from explorer.formats.folder import choose_files
from tests import vocabularies
from tests.formats import main_files, samples
from tests.formats.checks import ids
from tests.formats.model_folders import TEXTS, auto_tokenizer_ids

# How each note begins that says where transformers 4 and 5 differ. No other note excuses other ids.
DISAGREEMENTS = ("transformers 5 may", "transformers 4 and 5 differ", "Not applied")
LLAMA = {"tokenizer_class": "LlamaTokenizer", "legacy": False}


@pytest.mark.parametrize("kind", main_files.kinds())
def test_generated_folders_give_auto_tokenizers_ids(tmp_path, kind):
    for seed in range(8):
        folder = main_files.generated(tmp_path, kind, seed)
        tokenizer, (plain, wrapped) = formats.read(folder), auto_tokenizer_ids(folder)
        excused = any(note.startswith(DISAGREEMENTS) for note in tokenizer.count_notes)
        for text, expected, with_ends in zip(TEXTS, plain, wrapped, strict=True):
            if (ours := ids(tokenizer, text)) != expected:
                assert excused, (seed, text, ours, expected)
                assert text != TEXTS[0] or "Not applied" in str(tokenizer.count_notes), seed
            elif not any(isinstance(note, AddSpecialNote) for note in tokenizer.notes):
                assert ids(tokenizer, text, add_special=True) == with_ends, (seed, text)


def with_config(folder, files, **config):
    return formats.read(
        samples.place(folder, {"": b"", **files, "tokenizer_config.json": samples.as_json(config)})
    )


def hub_files(name, *files):
    return {
        file: vocabularies.hub_file(vocabularies.ENTRIES[name].place, file).read_bytes() for file in files
    }


def main_file(kind):
    return main_files.kinds()[kind][1][0]


def named(family, id, content, **flags):
    """A config that names a class and lists one special token."""
    token = {"content": content, "special": True, **flags}
    return {"tokenizer_class": f"{family}Tokenizer", "added_tokens_decoder": {id: token}}


@pytest.mark.parametrize("files", [("tokenizer.json",), ("vocab.json", "merges.txt")])
def test_a_token_that_only_the_config_names(tmp_path, files):
    tokenizer = with_config(
        tmp_path, hub_files("gpt2", *files), tokenizer_class="GPT2Tokenizer", pad_token="<|pad|>"
    )
    assert (ids(tokenizer, "a<|pad|>"), tokenizer.count_notes) == ([64, 50257], ())


def test_t5s_extra_ids_without_tokenizer_json(tmp_path):
    files = hub_files("t5", "spiece.model", "tokenizer_config.json")
    found = ids(formats.read(samples.place(tmp_path, {"": b"", **files})), "Ferry <extra_id_0> times")
    assert (len(found), found[2]) == (4, 32099)


def test_the_config_overrules_robertas_prefix_space(tmp_path):
    tokenizer = with_config(
        tmp_path, hub_files("roberta", "tokenizer.json", "config.json"), add_prefix_space=True
    )
    assert ids(tokenizer, "Ferry times") == [25820, 498]
    assert "overrule tokenizer.json" in tokenizer.count_notes[0]


def test_legacy_false_puts_no_marker_after_a_special_token(tmp_path):
    files = {"tokenizer.model": vocabularies.path("mistral-v1").read_bytes()}
    tokenizer = with_config(tmp_path, files, tokenizer_class="LlamaTokenizer", legacy=False)
    assert (ids(tokenizer, "</s>y"), tokenizer.count_notes) == ([2, 28724], ())
    assert tokenizer.decode(ids(tokenizer, "Hi 雨\x01")) == "Hi 雨\x01"


@pytest.mark.parametrize(
    ("kind", "config", "said"),
    [
        ("generic json", {"do_lower_case": True}, "do_lower_case = True"),
        ("generic json", {"add_prefix_space": True}, "add_prefix_space = True"),
        ("generic json", {"split_special_tokens": True}, "--no-parse-special"),
        ("generic json", {"image_token": "<image>"}, "'<image>'"),
        ("generic json", {"auto_map": {"AutoTokenizer": ["own.Own", None]}}, "code of its own"),
        ("generic json", {"added_tokens_decoder": {"5": {"content": "<new>"}}}, "It has the id 263"),
        ("qwen2 pair", named("Qwen2", 300, "<|endoftext|>"), "may use either id"),
        ("qwen2 pair", named("Qwen2", 262, "<|endoftext|>", lstrip=True), "space beside '<|endoftext|>'"),
        ("llama model", named("Llama", 2, "</s>", rstrip=True) | LLAMA, "space beside '</s>'"),
        ("llama model", LLAMA | {"eos_token": {"content": "</s>", "lstrip": True}}, "space beside '</s>'"),
        ("legacy llama json", {"tokenizer_class": "CodeLlamaTokenizer"}, "transformers 5 may"),
        (
            "legacy llama json",
            LLAMA | {"tokenizer_class": "CodeLlamaTokenizer", "add_prefix_space": True},
            "5 may",
        ),
        ("llama json", LLAMA | {"legacy": True, "add_prefix_space": True}, "version 4 overrules"),
        ("gpt2 json", {"tokenizer_class": "BloomTokenizerFast"}, "whether <s> is a token"),
        ("roberta json", named("Blenderbot", 266, "<mask>"), "puts a space before the text"),
        ("gpt2 pair", {"tokenizer_class": "DebertaTokenizer"}, "space before [MASK]"),
        ("cased json", {"tokenizer_class": "LayoutLMTokenizer"}, "overrule tokenizer.json"),
        ("gemma model", named("Gemma", 4, "<mask>", rstrip=True), "space beside '<mask>'"),
        ("gemma model", {"tokenizer_class": "GemmaTokenizer", "pad_token": "<|pad|>"}, "the id of <pad>"),
        ("deberta model", named("DebertaV2", 3, "[SEP]", normalized=True), "space before an added token"),
        ("bert txt", {"do_lower_case": True, "never_split": ["a-b"]}, "never_split"),
        ("bert txt", {"tokenizer_class": "BertTokenizer"}, "lacks do_lower_case"),
        ("llama model", {"tokenizer_class": "SiglipTokenizer"}, "'SiglipTokenizer'"),
        ("llama model", {"legacy": False}, "legacy = False"),
    ],
)
def test_a_setting_that_is_not_applied_is_named(tmp_path, kind, config, said):
    [note] = with_config(tmp_path, main_file(kind), **config).count_notes
    assert said in note


@pytest.mark.parametrize("kind", ["gpt2 json", "gpt2 pair", "uncased json", "llama json", "t5 model"])
def test_settings_that_change_nothing_give_no_note(tmp_path, kind):
    config = {"tokenizer_class": main_files.kinds()[kind][0], "never_split": None, "sp_model_kwargs": {}}
    assert not with_config(tmp_path, main_file(kind), model_max_length=8, **config).count_notes


@pytest.mark.parametrize(("kind", "warned"), [("roberta pair", True), ("gpt2 pair", False)])
def test_a_pair_without_a_class_says_that_it_adds_no_start_token(tmp_path, kind, warned):
    encoding = with_config(tmp_path, main_file(kind)).encode("low", add_special=True)
    assert (encoding.tokens, "RoBERTa's would add <s>" in str(encoding.warnings)) == (["low"], warned)


@pytest.mark.parametrize(("config", "notes"), [({}, 1), ({"tokenizer_class": "BertTokenizer"}, 0)])
def test_a_damaged_config_json_is_named_if_nothing_else_gives_the_class(tmp_path, config, notes):
    files = main_file("uncased json") | {"config.json": b'{"model_type": "be'}
    found = with_config(tmp_path, files, **config).count_notes
    assert ["Cannot open config.json" in note for note in found] == [True] * notes


@pytest.mark.parametrize(("saved", "warned"), [({}, True), ({"unk_token": None}, False)])
def test_an_unlisted_class_is_named_beside_the_count_if_its_defaults_decide(tmp_path, saved, warned):
    tokenizer = with_config(tmp_path, main_file("gpt2 json"), tokenizer_class="NougatTokenizer", **saved)
    assert "'NougatTokenizer'" in tokenizer.notes[0]
    assert bool(tokenizer.count_notes) == warned


def with_specials(kind, specials, **steps):
    tokenizer = Tokenizer.from_buffer(main_file(kind)["tokenizer.json"])
    tokenizer.add_special_tokens(specials)
    for name, step in steps.items():
        setattr(tokenizer, name, step)
    return {"tokenizer.json": tokenizer.to_str().encode()}


def test_a_class_whose_defaults_the_files_meet_gives_its_ids_and_no_note(tmp_path):
    digits = [pre_tokenizers.Digits(individual_digits=True), pre_tokenizers.ByteLevel(add_prefix_space=False)]
    cohere = with_specials(
        "gpt2 json",
        ["<PAD>", "<CLS>", "<SEP>", "<MASK_TOKEN>"],
        normalizer=normalizers.NFC(),
        pre_tokenizer=pre_tokenizers.Sequence(digits),
    )
    blenderbot = named("Blenderbot", 266, "<mask>", lstrip=True) | {"add_prefix_space": True}
    for name, files, config in (
        ("Bloom", main_file("roberta json"), {}),
        ("Cohere", cohere, {}),
        ("Blenderbot", main_file("roberta json"), blenderbot),
    ):
        tokenizer = with_config(tmp_path / name, files, **config | {"tokenizer_class": f"{name}Tokenizer"})
        assert [ids(tokenizer, text) for text in TEXTS] == auto_tokenizer_ids(tmp_path / name)[0]
        assert all("overrule" in note for note in tokenizer.count_notes), name


def test_funnel_puts_text_in_lower_case_by_default(tmp_path):
    config = {"tokenizer_class": "FunnelTokenizer", "unk_token": "[UNK]"}
    tokenizer = with_config(tmp_path, main_file("cased json"), **config)
    assert [ids(tokenizer, text) for text in TEXTS] == auto_tokenizer_ids(tmp_path)[0]


def test_coheres_default_start_token_is_named(tmp_path):
    tokenizer = with_config(tmp_path, main_file("gpt2 json"), tokenizer_class="CohereTokenizer")
    assert "ask for <BOS_TOKEN>" in str(tokenizer.encode("low", add_special=True).warnings)


@pytest.mark.parametrize(
    ("kind", "model_type", "config"),
    [
        ("legacy llama json", "llama", {"add_prefix_space": False}),
        ("legacy llama json", "llama", {"add_prefix_space": True, "legacy": False}),
        ("llama json", "llama", {"add_prefix_space": True, "legacy": True}),
        ("llama json", "mistral", LLAMA | {"add_prefix_space": False}),
        ("llama model", "llama", {"add_prefix_space": False, "legacy": False}),
        ("cased json", "convbert", {"tokenizer_class": "ConvBertTokenizer"}),
    ],
)
def test_a_setting_that_only_version_4_applies_is_named_and_not_applied(tmp_path, kind, model_type, config):
    files = main_file(kind) | {"config.json": samples.as_json({"model_type": model_type})}
    tokenizer = with_config(tmp_path, files, **config)
    assert [ids(tokenizer, text) for text in TEXTS] == auto_tokenizer_ids(tmp_path)[0]
    assert tokenizer.count_notes[0].startswith(("transformers 4 and 5 differ", "Not applied"))


def test_llamas_config_json_alone_leaves_tokenizer_json_as_it_is(tmp_path):
    files = main_file("legacy llama json") | {"config.json": b'{"model_type": "llama"}'}
    tokenizer = with_config(tmp_path, files, legacy=False)
    assert [ids(tokenizer, text) for text in TEXTS] == auto_tokenizer_ids(tmp_path)[0]
    assert not tokenizer.count_notes


def test_llamas_class_leaves_a_byte_level_vocabulary_alone(tmp_path):
    tokenizer = with_config(
        tmp_path, main_file("gpt2 json"), tokenizer_class="LlamaTokenizerFast", legacy=False
    )
    assert (ids(tokenizer, " lowest"), tokenizer.count_notes) == ([261], ())


def test_a_file_opened_by_itself_keeps_its_ids_and_points_to_the_folder(tmp_path):
    with_config(tmp_path, main_file("gpt2 json"), tokenizer_class="GPT2Tokenizer")
    assert not formats.read(tmp_path / "tokenizer.json").count_notes
    with_config(tmp_path, {}, tokenizer_class="GPT2Tokenizer", add_prefix_space=True)
    alone = formats.read(tmp_path / "tokenizer.json")
    assert ids(alone, "low") == [257]
    assert "Open the folder" in alone.count_notes[0]


def converted_tekken(pattern, merges):
    """A tokenizer.json with the tokens of `samples.tekken_json`, and more if the merges make them."""
    document = samples.byte_level_json()
    tokens = ["<unk>", "<s>", "[THINK]", "<SPECIAL_3>", *ALPHABET, *map("".join, merges)]
    document["model"] |= {"vocab": samples.numbered(tokens), "merges": merges}
    document["added_tokens"] = [document["added_tokens"][0] | {"id": 1}]
    split = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}
    steps = [split, document["pre_tokenizer"] | {"use_regex": False}]
    return samples.as_json(document | {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}})


@pytest.mark.parametrize(
    ("pattern", "merges", "said"),
    [
        ("tekken", samples.PAIRS, None),
        ("llama3", samples.PAIRS, "split"),
        ("tekken", samples.PAIRS[:2], "tokens"),
    ],
)
def test_tekken_json_overrules_a_faulty_conversion(tmp_path, pattern, merges, said):
    tekken = samples.tekken_json()
    tekken["config"]["pattern"] = PATTERNS["tekken"]
    files = {
        "tekken.json": samples.as_json(tekken),
        "tokenizer.json": converted_tekken(PATTERNS[pattern], merges),
    }
    original, tokenizer = formats.read(samples.place(tmp_path, files)), formats.read(tmp_path)
    assert tokenizer.splitters == original.splitters
    assert ids(tokenizer, "best low") == ids(original, "best low")
    assert [said in note for note in tokenizer.count_notes] == [True] * bool(said)
    assert choose_files(files) == ["tokenizer.json", "tekken.json"]


@pytest.mark.parametrize(
    "rival",
    [
        {"vocab.json": samples.as_json({"low": 3})},
        {"merges.txt": samples.lines(["#version: 0.2", "l o"])},
        {"vocab.txt": samples.lines(samples.WORDPIECES)},
        {"tokenizer.model": samples.sentencepiece_model()},
    ],
    ids=lambda rival: next(iter(rival)),
)
def test_an_older_file_that_contradicts_tokenizer_json_is_named(tmp_path, rival):
    files = {"": b"", **main_file("gpt2 json"), **main_file("gpt2 pair")}
    assert not formats.read(samples.place(tmp_path, files)).count_notes
    tokenizer = formats.read(samples.place(tmp_path, files | rival))
    assert ids(tokenizer, " lowest") == [261]
    assert tokenizer.count_notes[0].startswith(f"{next(iter(rival))} and tokenizer.json differ")


def test_the_older_side_files_yield_to_the_configs_list_of_tokens(tmp_path):
    files = main_file("gpt2 json") | {"added_tokens.json": json.dumps({"<old>": 263}).encode()}
    tokenizer = with_config(tmp_path, files, added_tokens_decoder={})
    assert ids(tokenizer, "<old>") == list(b"<old>")
    assert "'<old>' is read as plain text" in tokenizer.count_notes[0]
