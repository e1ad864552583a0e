"""Seeded text for the explanations' property tests, and a vocabulary small enough to check by eye."""

import random
from pathlib import Path

import tokenizers

from explorer.core.models import BPE
from explorer.core.splitters import splitters_for
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Merges, Vocabulary

_WORDS = """straw berry un believ ably token izer ing Solid Gold camel Case aaaa abab the of việc naïve
नमस्ते 日本語 Привет مرحبا 😀 👩\u200d👧 𒀀 ﬁ 2048000 3.14 's ... ( ) == \\u0939 <|endoftext|> [SEP] <s>"""
_PARTS = [
    *_WORDS.split(),
    *[" "] * 14,
    *["\n", "\n\n", "    ", "\t", "\r\n", "\xa0", "\u200b", "\x04"],
]


def mixed(seed, count, parts=10):
    rng = random.Random(seed)
    return ["".join(rng.choices(_PARTS, k=rng.randint(1, parts))) for _ in range(count)]


def toy(*merges, extra=(), pattern="gpt2", **options):
    """Byte-level BPE with merges such as "l o", and `extra` tokens that no merge makes."""
    pairs = [[half.encode() for half in merge.split(" ")] for merge in merges]
    tokens = [bytes([byte]) for byte in range(256)] + [a + b for a, b in pairs] + [*map(str.encode, extra)]
    rows = [[tokens.index(token) for token in (a, b, a + b)] for a, b in pairs]
    model = BPE(Vocabulary.of(tokens), Merges.of(rows), **options)
    return Tokenizer("toy", model, splitters=splitters_for(pattern))


def reference_ids(name):
    """`encode(text) -> ids` by the tokenizers library, for a built-in vocabulary."""
    file = Path(__file__).parents[2] / "resources" / "vocabularies" / f"{name}.json"
    theirs = tokenizers.Tokenizer.from_file(str(file))
    return lambda text: theirs.encode(text).ids
