"""A text that is encoded in blocks gets just what it gets whole."""

import pickle
from dataclasses import replace

import pytest

from explorer.core import blocks, tokenizer
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.encoding import LongEncoding
from explorer.core.patterns import PATTERNS
from explorer.native import threads
from tests import vocabularies
from tests.analysis.small_vocabularies import small
from tests.core.pipelines import FAMILIES, pipeline
from tests.strategies import tricky_texts

ADDED = ["</s>", "a b", "and", " \n", "the"]


@pytest.fixture(autouse=True)
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 12)
    monkeypatch.setattr(tokenizer, "BLOCK", 12)
    monkeypatch.setattr(threads, "BYTES_PER_THREAD", 8)


def columns(encoding):
    arrays = encoding.ids, encoding.starts, encoding.ends, encoding.marks, encoding.changes
    return [array.tolist() for array in arrays], encoding.data


def in_blocks(ours, texts, **options):
    """Checks each text against its bytes, which are encoded whole. Returns how many went in blocks."""
    count = 0
    for number, text in enumerate(texts):
        found = ours.encode(text, threads=1 + number % 3, **options)
        assert columns(found) == columns(ours.encode(text.encode(), threads=1, **options)), text
        count += isinstance(found, LongEncoding)
    return count


@pytest.mark.parametrize("name", FAMILIES)
def test_every_pipeline(name):
    count = in_blocks(pipeline(name), tricky_texts(8, parts=60, extra=ADDED), add_special=True)
    assert count or name not in ("gpt2", "cl100k", "o200k", "wordpiece")


@pytest.mark.parametrize("pattern", PATTERNS)
def test_every_pattern(pattern):
    count = in_blocks(small("english").with_pattern(pattern), tricky_texts(8, seed=1, parts=60))
    assert count or pattern in ("ds1", "ds2")


@pytest.mark.parametrize("name", ["gpt2", "wordpiece"])
@pytest.mark.parametrize("flag", ["special", "normalized", "lstrip", "rstrip", "single_word"])
def test_no_cut_touches_an_added_token(name, flag):
    first = len(pipeline(name).model.vocabulary)
    flags = {"special": False, flag: True}
    added = AddedTokens(tuple(AddedToken(id, text, **flags) for id, text in enumerate(ADDED, first)))
    texts = tricky_texts(12, seed=2, parts=80, extra=[*ADDED, "  ", "a\0 b"] * 3)
    count = in_blocks(replace(pipeline(name), added=added), texts, parse_special=flag != "special")
    assert count or (name, flag) == ("wordpiece", "normalized")


@pytest.mark.parametrize("name", ["r50k", "o200k", "bert"])
def test_real_vocabularies_agree_with_their_owners(name, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 1000)
    text = "\n".join(text[:2000] for text in vocabularies.udhr().values())
    encoding = vocabularies.ours(name).encode(text, threads=1)
    assert isinstance(encoding, LongEncoding)
    assert encoding.ids.tolist() == vocabularies.reference(name)(text)


def test_more_tokens_than_were_expected():
    assert in_blocks(pipeline("gpt2"), ["\U00020000\U00020001\U00020002 " * 60] * 2) == 2


def test_a_surrogate_is_replaced_and_reported():
    encoding = pipeline("gpt2").encode("one two " * 20 + "\ud800" + " three" * 20)
    assert encoding.replaced_surrogates == 1
    assert "\ufffd".encode() in encoding.data


def test_it_pickles_and_cannot_be_changed():
    encoding = pipeline("wordpiece").encode("One two, three. " * 20)
    assert isinstance(encoding, LongEncoding)
    assert not encoding.starts.flags.writeable
    copy = pickle.loads(pickle.dumps(encoding))
    assert columns(copy.with_template()) == columns(encoding.with_template())
