import random

import numpy as np
import pytest
import tiktoken
from tokenizers import Regex
from tokenizers.pre_tokenizers import Split

from explorer.core import expressions
from explorer.core.patterns import PATTERNS, Scan, known_pattern
from explorer.core.splitters import split_on
from explorer.core.stream import Stream
from tests.strategies import tricky_texts

ASCII = [
    "a",
    "word",
    "Word",
    "UP",
    "'",
    "'s",
    "'LL",
    "'ve",
    " ",
    " ",
    "  ",
    "\t",
    "\n",
    "\r\n",
    "1",
    "2345",
    "/",
    ".",
]
HAN = "中々〇⺀\U00016ff0\U00020000"  # letters, a number, a symbol and a mark


def texts():
    """Tricky ones, and ASCII that is long enough for the vector scanner."""
    rng = random.Random(0)
    plain = ("".join(rng.choices(ASCII, k=rng.choice([5, 20, 150]))) for _ in range(200))
    mixed = ("".join(rng.choices([*ASCII, *HAN, "か", "É", "\u0301"], k=40)) for _ in range(100))
    return [*tricky_texts(400, parts=30), *plain, *mixed]


@pytest.mark.parametrize("name", PATTERNS)
def test_a_scanner_cuts_where_its_regex_does(name):
    # These two spellings mean to Oniguruma what the originals mean to tiktoken.
    source = PATTERNS[name].replace("{1,3}+", "{1,3}").replace("++$", r"++\z")
    theirs = Split(Regex(source), "isolated")
    for text in texts():
        cut = Scan(name).apply(Stream.of(text.encode()))
        ours = [cut.data[start:end].decode() for start, end in zip(cut.starts, cut.ends, strict=True)]
        assert ours == [piece for piece, _ in theirs.pre_tokenize_str(text)]


def test_kimi_takes_the_same_characters_for_han_as_tiktoken():
    text = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x40000), *range(0xE0000, 0xE0200)]))
    single_bytes = {bytes([byte]): byte for byte in range(256)}
    theirs = tiktoken.Encoding("", pat_str=r"\p{Han}", mergeable_ranks=single_bytes, special_tokens={})
    # Each character is tried between two ideographs, which stay one piece only if it is Han too.
    sizes = np.array([len(character.encode()) + 6 for character in text], np.int32)
    ends = np.cumsum(sizes, dtype=np.int32)
    data = "".join(f"中{character}中" for character in text).encode()
    cut = Scan("kimi").apply(Stream(data, ends - sizes, ends, np.full(len(ends), -1, np.int32)))
    piece_counts = np.diff(cut.ends.searchsorted(ends, "right"), prepend=0)
    ours = "".join(text[at] for at in np.flatnonzero(piece_counts == 1))
    assert ours == theirs.decode(theirs.encode_ordinary(text))


@pytest.mark.parametrize("name", ["kimi", "seed", "ling"])
def test_a_tokenizer_json_with_this_pattern_gets_a_scanner(name):
    assert split_on(expressions.Regex(PATTERNS[name])) == Scan(name)


def test_a_pattern_is_known_with_real_line_ends_but_not_when_changed():
    assert known_pattern(PATTERNS["ds3"].replace(r"\r\n", "\r\n")) == Scan("ds3")
    assert known_pattern(PATTERNS["llama3"].replace("1,3", "1,4")) is None


def test_the_committed_classes_are_what_the_generator_writes():
    generate_classes = pytest.importorskip("native.tools.generate_classes")  # its tables have no ARM wheel
    assert generate_classes.TABLE.read_text() == generate_classes.source()
