"""Decoding against tokenizers, on generated pipelines. Each difference that is let pass is in the manual."""

import json
import random

import pytest
import tokenizers

from explorer.core.byte_symbols import ALPHABET
from tests.formats.test_tokenizer_json import BYTE_LEVEL, PIPELINES, opened, random_document
from tests.strategies import tricky_texts


def with_random_decoder(rng):
    document = random_document(rng)
    scheme = rng.choice(["always", "first", "never"])
    pattern = rng.choice([{"String": "▁"}, {"String": " "}, {"Regex": r"\s+"}, {"Regex": "[a-e]+"}])
    choices = [
        {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": True},
        {"type": "WordPiece", "prefix": "##", "cleanup": rng.random() < 0.5},
        {"type": "BPEDecoder", "suffix": "</w>"},
        {"type": "Replace", "pattern": pattern, "content": rng.choice([" ", "", "_"])},
        {"type": "Strip", "content": rng.choice(" ▁"), "start": rng.randint(0, 2), "stop": 0},
        {"type": "ByteFallback"},
        {"type": "Fuse"},
    ]
    chain = rng.sample(choices, rng.randint(0, 3))
    if "ByteLevel" in json.dumps(document["pre_tokenizer"]) and rng.random() < 0.9:
        chain.insert(rng.choice([0, 0, rng.randint(0, len(chain))]), BYTE_LEVEL)
    document["decoder"] = {"type": "Sequence", "decoders": chain} if rng.random() < 0.9 else None
    return document


def rows(rng, tokenizer):
    """The ids of texts, and ids at random, as a model might write them."""
    known = [id for id in range(len(tokenizer.vocabulary)) if tokenizer.vocabulary.has(id)]
    for text in tricky_texts(10, rng.random(), parts=5, extra=["lower", "[MASK]", "<mask>"]):
        yield tokenizer.encode(text, add_special=rng.random() < 0.5).ids.tolist()
        yield rng.choices(known, k=rng.randint(1, 5))


def listed_difference(document, tokenizer, theirs, ids):
    """The row of the manual's table that covers these ids, if any."""
    chain = (document["decoder"] or {}).get("decoders", [])
    kinds, tokens = [step["type"] for step in chain], list(map(theirs.id_to_token, ids))
    if tokenizer.model.byte_level and kinds[:1] != ["ByteLevel"]:
        return "no ByteLevel decoder first"
    if tokenizer.model.byte_level:
        added = [
            text for id, text in zip(ids, tokens, strict=True) if id in theirs.get_added_tokens_decoder()
        ]
        if any(not text.isascii() and set(text) <= set(ALPHABET) for text in added):
            return "accented added token"
    for place, step in enumerate(chain):
        before = _through(chain[:place], tokens) if "Metaspace" in kinds or "ByteFallback" in kinds else []
        if (
            step["type"] == "Metaspace"
            and step["prepend_scheme"] != "never"
            and "▁" in "".join(before[:1])[1:]
        ):
            return "markers in the first token"
        if step["type"] == "ByteFallback" and sum(text.startswith("<0x") for text in before) > 1:
            if "\ufffd" in _through([step], before)[0]:
                return "broken character"
            if kinds[place + 1 : place + 2] not in ([], ["Fuse"]):
                return "byte tokens kept apart"
    return None


def _through(chain, tokens):
    """Enough of what these decoders make of the tokens: all as one if they join them, else the tokens."""
    if not {"Fuse", "ByteLevel", "ByteFallback"} & {step["type"] for step in chain}:
        return tokens
    document = {"model": {"type": "BPE", "vocab": {}, "merges": []}}
    document["decoder"] = {"type": "Sequence", "decoders": chain}
    return [tokenizers.Tokenizer.from_str(json.dumps(document)).decoder.decode(tokens)]


@pytest.mark.parametrize("seed", range(PIPELINES))
def test_random_pipelines_decode_as_in_tokenizers(tmp_path, seed):
    rng = random.Random(seed)
    document = with_random_decoder(rng)
    tokenizer, theirs = opened(tmp_path, document), tokenizers.Tokenizer.from_str(json.dumps(document))
    for ids in rows(rng, tokenizer):
        if not listed_difference(document, tokenizer, theirs, ids):
            assert tokenizer.decode(ids) == theirs.decode(ids, skip_special_tokens=False), ids


def test_an_added_token_gives_back_the_space_that_it_matched(tmp_path):
    marking = [
        {"type": "Prepend", "prepend": "▁"},
        {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
    ]
    document = {
        "model": {"vocab": {"▁": 0, "a": 1}, "merges": []},
        "normalizer": {"type": "Sequence", "normalizers": marking},
        "added_tokens": [{"id": 2, "content": "<mask>", "normalized": True}],
        "decoder": {"type": "Metaspace", "replacement": "▁"},
    }
    encoding = opened(tmp_path, document).encode("a <mask>")
    assert (encoding.ids.tolist(), encoding.lossless) == ([0, 1, 2], True)
