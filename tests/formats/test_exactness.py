"""Every real vocabulary against the library that owns its format."""

import json

import pytest

from explorer import formats
from tests import vocabularies
from tests.formats import samples
from tests.formats.checks import check_lossless, check_tiling, ids
from tests.strategies import own_fragments, tricky_texts

SECOND_FORMAT = vocabularies.owned_by("tokenizers 1.0")
JUDGED = vocabularies.owned_by("tiktoken", "meta", "tekken", "tokenizers", "sentencepiece")
BYTE_EXACT = [*vocabularies.owned_by("tiktoken", "meta", "tekken"), "gpt2", "deepseek"]


@pytest.fixture(scope="module", params=JUDGED + SECOND_FORMAT)
def name(request):
    """One vocabulary at a time: all of them with their libraries would take gigabytes."""
    yield request.param
    vocabularies.ours.cache_clear()
    vocabularies.library.cache_clear()


def texts_for(name, count, seed):
    texts = tricky_texts(count, seed, extra=own_fragments(vocabularies.ours(name)))
    if name in SECOND_FORMAT:  # the two releases differ for rare characters, and only the older is installed
        return [text.encode("latin-1", "ignore").decode("latin-1") for text in texts]
    return texts


def test_24_languages(name):
    tokenizer, reference = vocabularies.ours(name), vocabularies.reference(name)
    for language, text in vocabularies.udhr().items():
        assert ids(tokenizer, text) == reference(text), language


def test_tricky_text_with_each_switch(name):
    tokenizer, reference = vocabularies.ours(name), vocabularies.reference(name)
    texts = texts_for(name, 120, seed=7)
    for parse_special in (True, False):
        for number, text in enumerate(texts):
            options = {"parse_special": parse_special, "add_special": number % 2 == 0}
            assert ids(tokenizer, text, **options) == reference(text, **options), (text, options)


def test_decoding(name):
    tokenizer, judge = vocabularies.ours(name), name.removesuffix("-2.0")
    for text in tricky_texts(40, seed=8):
        encoding = tokenizer.encode(text)
        check_lossless(encoding)
        if name in BYTE_EXACT:
            check_tiling(encoding)
            assert encoding.lossless
        # sentencepiece writes an unknown token as " ⁇ ", and we keep its spelling.
        if (
            vocabularies.ENTRIES[judge].owner != "sentencepiece"
            or tokenizer.model.unknown not in encoding.ids
        ):
            assert tokenizer.decode(encoding.ids) == vocabularies.reference_decode(
                judge, encoding.ids.tolist()
            )


def test_special_tokens_are_the_librarys(name):
    tokenizer, reference = vocabularies.ours(name), vocabularies.reference(name)
    text = " ".join(token.content for token in tokenizer.added.tokens) + " <s> [INST]"
    assert ids(tokenizer, text) == reference(text)
    if vocabularies.ENTRIES[name].owner in ("tiktoken", "meta"):
        assert {t.content for t in tokenizer.added.tokens} == vocabularies.library(name).special_tokens_set


def known_faults():
    file = vocabularies.SHARED / "cases" / "known-faults.json"
    if not file.exists():
        pytest.skip(f"{file} is absent")
    return json.loads(file.read_bytes())


def test_known_faults():
    by_place = {
        place: name for name, e in reversed(vocabularies.ENTRIES.items()) for place in (e.place, e.file)
    }
    cases = [case for case in known_faults() if "ids" in case or "count" in case]
    assert len(cases) >= 10
    for case in cases:
        tokenizer, text = (
            vocabularies.ours(by_place[case["vocabulary"]]),
            case["text"] * case.get("repeat", 1),
        )
        found = ids(tokenizer, text)
        assert found == case["ids"] if "ids" in case else len(found) == case["count"], case["fault"]
        if "ids_as_plain_text" in case:
            assert ids(tokenizer, text, parse_special=False) == case["ids_as_plain_text"]


def test_a_million_spaces_on_which_tiktoken_overflows():
    expected = vocabularies.library("o200k")._encode_single_piece(b" " * 1_000_000)
    assert ids(vocabularies.ours("o200k"), " " * 1_000_000) == expected


def test_a_lone_marker_has_an_empty_span():
    encoding = vocabularies.ours("xlmr").encode("雨です")
    assert list(zip(encoding.starts, encoding.ends, strict=True)) == [(0, 0), (0, 3), (3, 9)]


def test_a_joiner_turned_into_a_space_is_not_lossless():
    assert not vocabularies.ours("xlmr").encode("نامه\u200cها").lossless


def test_an_added_token_with_an_accent_is_shown_as_typed(tmp_path):
    content = json.loads(vocabularies.path("gpt2").read_bytes())
    content["added_tokens"].append({"id": 50257, "content": "Sjögren", "special": False})
    tokenizer = formats.read(samples.place(tmp_path, {"tokenizer.json": samples.as_json(content)}))
    assert ids(tokenizer, "Sjögren") == [50257]
    assert tokenizer.decode([50257]) == "Sjögren"


def test_one_long_tricky_text(name):
    """Long texts take other paths: blocks of 64 bytes, the cache, threads, and sums of many scores."""
    tokenizer = vocabularies.ours(name)
    text = "".join(texts_for(name, 800, seed=9))
    assert ids(tokenizer, text) == vocabularies.reference(name)(text)
