"""Each token's script and kind, judged by its spelling, without a Python loop over the vocabulary."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.described import Described
from explorer.core.vocabulary import Kind, Vocabulary
from explorer.native.boundary import Ints, ints


class Content(Described):
    """The kind of text in a token. One that fits several kinds goes to the last."""

    SPACE = "White space", "Nothing but spaces, tabs and line breaks."
    INVISIBLE = "Invisible", "Control, zero-width and unassigned characters."
    PUNCTUATION = "Punctuation", "Punctuation, symbols and emoji."
    NUMBERS = "Numbers", "Digits in any script, with no letter."
    WORDS = "Words", "Words and parts of words, in any script."
    CODE = "Code", "ASCII that is spelled like code: getName, .size, _id or ]);."
    PARTIAL = "Parts of characters", "Tokens that begin or end inside a character's bytes."
    SPECIAL = "Special", "Control tokens, the unknown token, and placeholders such as [unused0]."


_WRITING_SYSTEMS = """
Arabic Armenian Bengali Cyrillic Devanagari Ethiopic Georgian Greek Gujarati Gurmukhi Han Hangul Hebrew Kana
Kannada Khmer Lao Latin Malayalam Mongolian Myanmar Oriya Sinhala Syriac Tamil Telugu Thaana Thai Tibetan
"""
_NAMED = tuple(_WRITING_SYSTEMS.split())
OTHER, MIXED, NO_SCRIPT = "Other scripts", "Mixed scripts", "No script"
SCRIPTS = (*_NAMED, OTHER, MIXED, NO_SCRIPT)
_PLACEHOLDER = re.compile(r"(?i)unused|reserved|dummy|place.?holder|(special|control|pad)_?\d")

# What a character is. A token's bits are the union of its characters'.
_LETTER, _DIGIT, _SIGN, _INVISIBLE, _BYTE, _WIDE, _CODE_SIGN, _JOINER, _HUMP, _SIGNS, _JOINED = (
    1 << bit for bit in range(11)
)
_CHARACTERS = {
    _LETTER: r"[[\p{L}\p{M}]--\p{Default_Ignorable_Code_Point}]",
    _DIGIT: r"\p{N}",
    _SIGN: r"[\p{P}\p{S}]",
    _INVISIBLE: r"[[\p{C}\p{Default_Ignorable_Code_Point}]--\s]",
    _BYTE: r"[\udc80-\udcff]",
    _WIDE: r"[^\x00-\x7f]",
    _CODE_SIGN: r"[(){}\[\]<>=;\\|&$@]",
    _JOINER: r"[(){}\[\]<>=;\\|&$@_.:/#]",
}


@dataclass(frozen=True, eq=False)
class TokenTexts:
    """Token i is `joined[starts[i]:starts[i + 1] - 1]`. A byte of a partial character is a lone surrogate."""

    joined: str
    codes: NDArray[np.uint32]
    starts: Ints

    @classmethod
    def of(cls, plain: Vocabulary) -> "TokenTexts":
        # A space after each token keeps its last bytes from making a character with the next one's first.
        blob = np.insert(np.frombuffer(plain.blob, np.uint8), plain.offsets[1:], ord(" "))
        joined = blob.tobytes().decode(errors="surrogateescape")
        codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        sizes = np.where(codes >> 7 == 0xDC80 >> 7, 1, np.digitize(codes, [0, 0x80, 0x800, 0x10000]))
        places = np.append(0, np.cumsum(sizes))
        return cls(joined, codes, ints(np.searchsorted(places, plain.offsets + np.arange(len(plain) + 1))))

    @cached_property
    def each(self) -> list[str]:
        """Each token's text by id, with U+FFFD for each byte of a partial character."""
        codes = np.where(self.codes >> 7 == 0xDC80 >> 7, np.uint32(0xFFFD), self.codes)
        joined = codes.tobytes().decode("utf-32-le")
        return [joined[start : end - 1] for start, end in pairwise(self.starts.tolist())]


@dataclass(frozen=True, eq=False)
class TokenClasses:
    """By id, a `Content` and a place in `SCRIPTS`."""

    contents: NDArray[np.uint8]
    scripts: NDArray[np.uint8]
    placeholders: Ints  # the ids of tokens whose names say that they are kept for later use

    @classmethod
    def of(cls, texts: TokenTexts, kinds: NDArray[np.uint8]) -> "TokenClasses":
        codes, starts = texts.codes, texts.starts[:-1]
        character_bits, character_scripts = _character_tables(codes)
        bits, scripts = character_bits[codes], character_scripts[codes]
        lower, upper = (codes >= ord("a")) & (codes <= ord("z")), (codes >= ord("A")) & (codes <= ord("Z"))
        bits[1:][lower[:-1] & upper[1:]] |= _HUMP
        bits[1:][bits[:-1] & bits[1:] & _SIGN != 0] |= _SIGNS
        bits[1:][(bits[:-1] & _JOINER != 0) & (lower | upper)[1:]] |= _JOINED
        special = np.isin(kinds, [Kind.SPECIAL, Kind.UNKNOWN, Kind.UNUSED])
        placeholders = _placeholders(texts)
        special[placeholders] = True
        return cls(
            _contents(np.bitwise_or.reduceat(bits, starts), special),
            _scripts(np.where(special, 0, np.bitwise_or.reduceat(scripts, starts))),
            placeholders,
        )


def _placeholders(texts: TokenTexts) -> Ints:
    starts, ends = texts.starts[:-1], texts.starts[1:] - 1
    bracketed = np.isin(texts.codes[starts], list(b"<[")) & np.isin(texts.codes[ends - 1], list(b">]"))
    ids = np.flatnonzero(bracketed).tolist()
    return ints([id for id in ids if _PLACEHOLDER.search(texts.joined, starts[id], ends[id])])


def _character_tables(codes: NDArray[np.uint32]) -> tuple[NDArray[np.uint16], NDArray[np.uint32]]:
    """By code point, for those among `codes`: its bits, and a bit for its script if it is a letter of one."""
    import regex  # slow to import

    present = np.flatnonzero(np.bincount(codes, minlength=1))
    alphabet = present.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")

    def members(characters: str) -> NDArray[np.intp]:
        found = np.zeros(len(present), bool)
        for run in regex.finditer(characters + "+", alphabet, regex.V1):
            found[run.start() : run.end()] = True
        return present[found]

    size = int(codes.max(initial=0)) + 1
    bits, scripts = np.zeros(size, np.uint16), np.zeros(size, np.uint32)
    for bit, characters in _CHARACTERS.items():
        bits[members(characters)] |= bit
    scripts[members(r"[^\p{Common}\p{Inherited}]")] = 1 << SCRIPTS.index(OTHER)
    for place, name in enumerate(_NAMED):
        scripts[members(r"[\p{Hiragana}\p{Katakana}]" if name == "Kana" else rf"\p{{{name}}}")] = 1 << place
    scripts[bits & _LETTER == 0] = 0
    return bits, scripts


def _contents(bits: NDArray[np.uint16], special: NDArray[np.bool_]) -> NDArray[np.uint8]:
    def has(wanted: int) -> NDArray[np.bool_]:
        return (bits & wanted).astype(bool)

    code = has(_HUMP | _JOINED) | has(_CODE_SIGN) & has(_SIGNS)
    tests = {
        Content.INVISIBLE: has(_INVISIBLE),
        Content.PUNCTUATION: has(_SIGN),
        Content.NUMBERS: has(_DIGIT),
        Content.WORDS: has(_LETTER),
        Content.CODE: code & ~has(_WIDE),
        Content.PARTIAL: has(_BYTE),
        Content.SPECIAL: special,
    }
    contents = np.full(len(bits), Content.SPACE, np.uint8)
    for content, fits in tests.items():
        contents[fits] = content
    return contents


def _scripts(sets: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Each token's place in `SCRIPTS`, from its bits. A Japanese word of Han and kana counts as kana."""
    kana, han = (1 << SCRIPTS.index(name) for name in ("Kana", "Han"))
    sets = np.where(sets == kana | han, kana, sets)
    places = np.where(np.bitwise_count(sets) == 1, np.bitwise_count(sets - 1), SCRIPTS.index(MIXED))
    return np.where(sets == 0, SCRIPTS.index(NO_SCRIPT), places).astype(np.uint8)
