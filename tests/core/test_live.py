import random

import numpy as np
import pytest

from explorer.core import live
from explorer.core.live import LiveEncoding
from explorer.core.text import Text
from explorer.core.tokenizer import Tokenizer
from tests.core.pipelines import FAMILIES, LOCAL, pipeline
from tests.strategies import tricky_text
from tests.vocabularies import ours

EDITS = 60
REAL = ["o200k", "roberta", "neox", "deepseek", "bert", "t5", "mistral-v3", "gguf-gemma-4", "codes"]
PROSE = b"All human beings are born free and equal in dignity, and the 30 articles say so.\n"


def columns(tokens, keep=slice(None)):
    return [array[keep].tolist() for array in (tokens.ids, tokens.starts, tokens.ends, tokens.marks)]


def fates(changes, size):
    fate = np.zeros(size, int)
    for start, end, kind in changes:
        fate[start:end] = kind
    return fate.tolist()


def random_edit(rng, text, added):
    """Among them long runs, through which an edit reaches far, and added tokens typed in two halves."""
    string = text.string()
    start = rng.choice([0, len(string), *(rng.randint(0, len(string)) for _ in range(8))])
    if (
        rng.random() < 0.4
        and (found := string.find(rng.choice(["   ", "111", "AAA", "\n\n", "<", "["]), start)) >= 0
    ):
        start = min(len(string), found + rng.randrange(4))
    end = start + rng.choice([0, 0, 1, 1, 3, 80])
    token = rng.choice(added or ["x"])
    run = rng.choice(" 1A\n\u0301a\0") * rng.randint(20, 300)
    inserted = rng.choice(["", " ", "a", "\n", "1", tricky_text(rng, 3), run, token, token[:-1], token[-1]])
    return text.replaced(len(string[:start].encode()), len(string[:end].encode()), inserted.encode())


@pytest.mark.parametrize("name", FAMILIES + [f"real {name}" for name in REAL])
def test_after_any_edits_it_equals_a_full_encode(name, monkeypatch):
    monkeypatch.setattr(live, "BLOCK_TOKENS", 24)
    rng = random.Random(name)
    tokenizer = ours(name.split()[1]) if name.startswith("real ") else pipeline(name)
    added = [token.content for token in tokenizer.added.tokens[:6] + tokenizer.added.tokens[-1:]]
    text = Text.of("".join(tricky_text(rng, extra=added) for _ in range(120)).encode())
    options = {"parse_special": rng.random() < 0.8, "add_special": True}
    current = LiveEncoding.of(tokenizer, text, **options)
    for _ in range(EDITS):
        for _ in range(rng.choice([1, 1, 1, 2])):
            text = random_edit(rng, text, added)
        current, full = current.updated(text), tokenizer.encode(text.read(), **options)
        assert columns(current.whole()) == columns(full) and current.ids().tolist() == full.ids.tolist()
        assert (len(current), current.loss, current.warnings) == (len(full), full.loss, full.warnings)
        assert fates(current.changes(0, text.size), text.size) == fates(full.changes, text.size)

        low, high = sorted(rng.choice([0, text.size, rng.randint(0, text.size)]) for _ in range(2))
        empty = full.starts == full.ends
        touching = np.flatnonzero((full.ends + empty > low) & (full.starts - empty < high))
        found = current.overlapping(low, high)
        assert columns(found) == columns(full, touching)
        assert not len(found) or found.first == touching[0]
        assert current.index_at(low) == np.count_nonzero(full.ends <= low)
        first = rng.choice([0, len(full) - 1, rng.randrange(len(full))])
        assert columns(current.tokens(first, first + 30)) == columns(full, slice(first, first + 30))


@pytest.mark.parametrize("name", LOCAL)
def test_a_keystroke_encodes_only_its_neighbourhood(name, monkeypatch):
    text = Text.of(PROSE * 2500)
    current, sizes, encode = LiveEncoding.of(pipeline(name), text), [], Tokenizer.encode_stream

    def watched(self, stream, **options):
        sizes.append(len(stream.data))
        return encode(self, stream, **options)

    monkeypatch.setattr(Tokenizer, "encode_stream", watched)
    at = text.read().index(b" the ", 80_000)
    current.updated(text.replaced(at, at, b"x"))
    assert 0 < sum(sizes) < 10_000


@pytest.mark.parametrize("name", FAMILIES)
def test_an_excerpt_has_the_tokens_of_the_whole_text(name):
    rng = random.Random(name)
    text = Text.of(PROSE * 30 + "".join(tricky_text(rng) for _ in range(200)).encode() + PROSE * 30)
    current = LiveEncoding.of(pipeline(name), text, add_special=True)
    for first in [0, len(current) - 20, *rng.sample(range(len(current) - 20), 10)]:
        encoding, origin, shift = current.excerpt(first, first + 20)
        wanted, found = current.tokens(first, first + 20), slice(first - shift, first - shift + 20)
        assert encoding.ids[found].tolist() == wanted.ids.tolist()
        assert (encoding.starts[found] + origin).tolist() == wanted.starts.tolist()
        assert len(encoding.data) < text.size / 2


@pytest.mark.parametrize("name", FAMILIES)
def test_a_text_encoded_in_parts_equals_a_full_encode(name, monkeypatch):
    monkeypatch.setattr(live, "PART_BYTES", 500)
    rng, tokenizer = random.Random(name), pipeline(name)
    data = "".join(tricky_text(rng) for _ in range(400)).encode()
    current, full = LiveEncoding.of(tokenizer, Text.of(data)), tokenizer.encode(data)
    assert len(data) > 2000 and columns(current.whole()) == columns(full) and current.loss == full.loss


def test_a_text_can_be_emptied_and_begun_again():
    bert, text = pipeline("wordpiece"), Text.of(b"  ")
    current = LiveEncoding.of(bert, text, add_special=True)
    for data in (b"", b"</s>", b" "):
        current = current.updated(text := text.replaced(0, text.size, data))
        full = bert.encode(data, add_special=True)
        assert columns(current.tokens(0, 9)) == columns(current.overlapping(0, 9)) == columns(full)
        assert bool(current.warnings) == (data == b"</s>")
