import random

import pytest
from tokenizers import Regex
from tokenizers.pre_tokenizers import Split

from explorer.core.patterns import PATTERNS, Scan, known_pattern
from explorer.core.stream import Stream
from native.tools import generate_classes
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


def texts():
    """Tricky ones, and ASCII that is long enough for the vector scanner."""
    rng = random.Random(0)
    return [*tricky_texts(400, parts=30), *("".join(rng.choices(ASCII, k=150)) for _ in range(100))]


@pytest.mark.parametrize("name", PATTERNS)
def test_a_scanner_cuts_where_its_regex_does(name):
    # These two spellings mean to Oniguruma what the originals mean to tiktoken.
    source = PATTERNS[name].replace("{1,3}+", "{1,3}").replace("++$", r"++\z")
    theirs = Split(Regex(source), "isolated")
    for text in texts():
        cut = Scan(name).apply(Stream.of(text.encode()))
        ours = [cut.data[start:end].decode() for start, end in zip(cut.starts, cut.ends, strict=True)]
        assert ours == [piece for piece, _ in theirs.pre_tokenize_str(text)]


def test_a_pattern_is_known_with_real_line_ends_but_not_when_changed():
    assert known_pattern(PATTERNS["ds3"].replace(r"\r\n", "\r\n")) == Scan("ds3")
    assert known_pattern(PATTERNS["llama3"].replace("1,3", "1,4")) is None


def test_the_committed_classes_are_what_the_generator_writes():
    assert generate_classes.TABLE.read_text() == generate_classes.source()
