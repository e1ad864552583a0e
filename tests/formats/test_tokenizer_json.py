import json
import os
import random

import pytest
import tokenizers

from explorer import ExplorerError, formats
from explorer.core.byte_symbols import ALPHABET
from tests.formats import samples
from tests.formats.checks import ids
from tests.strategies import own_fragments, tricky_texts
from tests.vocabularies import encode_tokenizers

PIPELINES = int(os.environ.get("PIPELINES", "60"))  # set it higher for a longer check
BEHAVIORS = ["Isolated", "Removed", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}


def opened(tmp_path, content):
    return formats.read(samples.place(tmp_path, {"tokenizer.json": samples.as_json(content)}))


def random_document(rng):
    """A model of any kind under a pipeline that no one would choose."""

    def flags(*names):
        return {name: rng.random() < 0.5 for name in names}

    patterns = [{"String": " "}, {"String": "low"}, {"Regex": r"\s+"}, {"Regex": r"\p{N}{1,3}|[.,]"}]
    patterns.append({"Regex": rng.choice(["[0-9][0-9][0-9]", "[a-e][a-e]", "  "])})
    normalizers = [
        *({"type": kind} for kind in ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt")),
        {"type": "Strip", **flags("strip_left", "strip_right")},
        {"type": "Replace", "pattern": rng.choice(patterns), "content": rng.choice(["▁", "__"])},
        {"type": "Prepend", "prepend": "▁"},
        {
            "type": "BertNormalizer",
            **flags("clean_text", "handle_chinese_chars", "strip_accents", "lowercase"),
        },
    ]
    splitters = [
        *({"type": kind} for kind in ("Whitespace", "WhitespaceSplit", "BertPreTokenizer")),
        {
            "type": "Split",
            "pattern": rng.choice(patterns),
            "behavior": rng.choice(BEHAVIORS),
            **flags("invert"),
        },
        {"type": "Punctuation", "behavior": rng.choice(BEHAVIORS)},
        {"type": "Digits", **flags("individual_digits")},
        {"type": "CharDelimiterSplit", "delimiter": "e"},
        {"type": "FixedLength", "length": 4},
        {
            "type": "Metaspace",
            "replacement": "▁",
            "prepend_scheme": rng.choice(["always", "never"]),
            **flags("split"),
        },
    ]
    kind = rng.choice([*samples.JSON_KINDS, "bytes", "bytes"])
    byte_level = kind == "bytes" or (kind in samples.BYTE_KINDS and rng.random() < 0.5)
    trained = samples.trained_bytes_json if byte_level else samples.trained_json
    document = samples.byte_level_json() if kind == "bytes" else json.loads(trained(kind))
    after = rng.sample(splitters[:-1], rng.randint(0, 2))
    last = [BYTE_LEVEL | flags("add_prefix_space", "use_regex"), *after] if byte_level else []
    document["normalizer"] = {"type": "Sequence", "normalizers": rng.sample(normalizers, rng.randint(0, 2))}
    document["pre_tokenizer"] = {
        "type": "Sequence",
        "pretokenizers": rng.sample(splitters, rng.randint(0, 2)) + last,
    }
    model = document["model"]
    if model["type"] == "BPE":
        model |= flags("ignore_merges", "fuse_unk")
        if rng.random() < 0.4:
            model["unk_token"] = None
    if kind == "wordpiece":
        model["max_input_chars_per_word"] = rng.choice([6, 100])
    if kind == "characters" and rng.random() < 0.5:
        model["vocab"] |= {f"<0x{byte:02X}>": len(model["vocab"]) + byte for byte in range(256)}
        model["byte_fallback"] = True
    for content in ("lower", "[MASK]", "<mask>"):
        document["added_tokens"].append(
            {"id": 5, "content": content, **flags("single_word", "lstrip", "rstrip", "normalized", "special")}
        )
    return document


@pytest.mark.parametrize("seed", range(PIPELINES))
def test_random_pipelines_and_their_export(tmp_path, seed):
    document = random_document(random.Random(seed))
    tokenizer = opened(tmp_path, document)
    tokenizer.save(tmp_path / "again.json")
    theirs = tokenizers.Tokenizer.from_str(json.dumps(document))
    again = tokenizers.Tokenizer.from_file(str(tmp_path / "again.json"))
    for number, text in enumerate(tricky_texts(24, seed, extra=own_fragments(tokenizer, 60))):
        options = {"parse_special": number % 2 == 0, "add_special": number % 3 == 0}
        expected = encode_tokenizers(theirs, text, **options)
        assert ids(tokenizer, text, **options) == expected, (text, options)
        assert encode_tokenizers(again, text, **options) == expected
        assert again.decode(expected) == theirs.decode(expected)


@pytest.mark.parametrize(("ignore_merges", "expected"), [(True, [4]), (False, [3, 2])])
def test_whole_piece_lookup(tmp_path, ignore_merges, expected):
    vocab = {"x": 0, "y": 1, "z": 2, "xy": 3, "xyz": 4}
    model = {"type": "BPE", "vocab": vocab, "merges": ["x y"], "ignore_merges": ignore_merges}
    assert ids(opened(tmp_path, {"model": model}), "xyz") == expected


def test_digits_after_byte_level(tmp_path):
    vocab = {symbol: id for id, symbol in enumerate(sorted(ALPHABET))}
    steps = {
        "type": "Sequence",
        "pretokenizers": [BYTE_LEVEL, {"type": "Digits", "individual_digits": False}],
    }
    tokenizer = opened(tmp_path, {"model": {"vocab": vocab, "merges": []}, "pre_tokenizer": steps})
    assert ids(tokenizer, "a 9") == [64, 220, 24]
    assert tokenizer.prepare("ав".encode()).ends.tolist() == [3, 4]  # the last byte's symbol is "²"


def test_the_neighbours_of_a_dropped_character_merge(tmp_path):
    model = {"vocab": {"a": 0, "▁": 1, "a▁": 2}, "merges": ["a ▁"]}
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": False}
    assert ids(opened(tmp_path, {"model": model, "pre_tokenizer": metaspace}), "a? ") == [2]


def test_wordlevel_without_an_unknown_token_drops_words_and_says_so(tmp_path):
    model = {"type": "WordLevel", "vocab": {"low": 0}, "unk_token": "<unk>"}
    tokenizer = opened(tmp_path, {"model": model, "pre_tokenizer": {"type": "Whitespace"}})
    encoding = tokenizer.encode("low lowest lo")
    assert (encoding.ids.tolist(), encoding.loss.dropped) == ([0], 8)
    assert "no unknown token" in tokenizer.count_notes[0]


def test_the_two_spellings_of_llama_2_differ(tmp_path):
    vocab = {token: id for id, token in enumerate(["<s>", "▁", "H", "i", "Hi", "▁Hi"])}
    base = {
        "model": {"vocab": vocab, "merges": ["H i", "▁ Hi"]},
        "added_tokens": [{"id": 0, "content": "<s>", "special": True}],
    }
    steps = [
        {"type": "Prepend", "prepend": "▁"},
        {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
    ]
    older = opened(tmp_path, base | {"normalizer": {"type": "Sequence", "normalizers": steps}})
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}
    newer = opened(tmp_path, base | {"pre_tokenizer": metaspace})
    assert (ids(older, " Hi"), ids(older, "<s>Hi")) == ([1, 5], [0, 5])
    assert (ids(newer, " Hi"), ids(newer, "<s>Hi")) == ([5], [0, 4])


@pytest.mark.parametrize(("version", "found"), [("1.0", True), ("2.0", False)])
def test_a_single_word_follows_the_unicode_of_its_format(tmp_path, version, found):
    """U+088F is a letter since Unicode 17, which only tokenizers 1.0 knows."""
    added = [{"id": 262, "content": "<mask>", "single_word": True}]
    tokenizer = opened(tmp_path, samples.byte_level_json(version=version, added_tokens=added))
    assert (262 in ids(tokenizer, "<mask>\u088f")) == found
    assert (formats.refusal(tokenizer, "tokenizer.json") is None) == found


def test_truncation_and_padding_are_shown_and_never_applied(tmp_path):
    content = samples.byte_level_json(truncation={"max_length": 128}, padding={"strategy": {"Fixed": 128}})
    tokenizer = formats.read(samples.place(tmp_path, {"tokenizer.json": samples.as_json(content)}))
    assert (tokenizer.settings["Truncation"], tokenizer.settings["Padding"]) == (
        "128 tokens",
        "to 128 tokens",
    )
    assert (len(tokenizer.encode("a" * 300)), len(tokenizer.encode("a"))) == (300, 1)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"normalizer": {"type": "ByteLevel"}}, "normalizer 'ByteLevel'"),
        ({"pre_tokenizer": {"type": "UnicodeScripts"}}, "pre-tokenizer 'UnicodeScripts'"),
        (
            {"pre_tokenizer": {"type": "Sequence", "pretokenizers": [BYTE_LEVEL, BYTE_LEVEL]}},
            "'ByteLevel' pre-tokenizer after ByteLevel",
        ),
        ({"decoder": {"type": "CTC"}}, "decoder 'CTC'"),
        ({"post_processor": {"type": "Novel"}}, "post-processor 'Novel'"),
        ({"model": {"type": "Novel", "vocab": {}}}, "model 'Novel'"),
        ({"version": "3.0"}, "version '3.0'"),
    ],
)
def test_what_is_not_implemented_is_refused_by_name(tmp_path, changes, named):
    with pytest.raises(ExplorerError, match=f"{named}.* is not implemented"):
        opened(tmp_path, samples.byte_level_json(**changes))
