import random

import numpy as np
import pytest

from explorer.analysis.vocabulary.token_search import containing, text_order, unescaped, without_markers
from explorer.core.vocabulary import Vocabulary
from tests.analysis.small_vocabularies import small


def random_tokens(rng):
    stems = [b"", b"", b"a" * 22, b"a" * 24]
    return [rng.choice(stems) + bytes(rng.choices(b"aAb\x00\xff", k=rng.randrange(5))) for _ in range(200)]


def test_search_agrees_with_python_and_never_spans_two_tokens():
    rng = random.Random(0)
    for _ in range(100):
        tokens = random_tokens(rng)
        vocabulary, needle = Vocabulary.of(tokens), bytes(rng.choices(b"aAb\x00", k=rng.randint(1, 4)))
        assert set(containing(vocabulary, needle)) == {id for id, t in enumerate(tokens) if needle in t}
        assert set(containing(vocabulary, needle, fold=True)) == {
            id for id, token in enumerate(tokens) if needle.lower() in token.lower()
        }


def test_a_needle_longer_than_the_vocabulary():
    assert containing(Vocabulary.of([b"a", b"b"]), b"abab").size == 0


def test_order_agrees_with_python():
    rng = random.Random(1)
    for _ in range(20):
        tokens = random_tokens(rng)
        assert [tokens[id] for id in np.argsort(text_order(Vocabulary.of(tokens)))] == sorted(tokens)


@pytest.mark.parametrize("name", ["wordpiece", "scored-bpe", "suffix-bpe"])
def test_markers_go_as_they_do_from_one_token(name):
    tokenizer = small(name)
    plain, size = without_markers(tokenizer, tokenizer.vocabulary), len(tokenizer.vocabulary)
    ids = [id for id in range(size) if (id < 1200 or id % 23 == 0) and tokenizer.vocabulary.has(id)]
    assert [plain[id] for id in ids] == [tokenizer.token_bytes(id) for id in ids]
    assert len(plain.blob) < len(tokenizer.vocabulary.blob)


def test_escapes():
    assert unescaped(rb"a\n\xe0\\n\q\x") == b"a\n\xe0\\n\\q\\x"
