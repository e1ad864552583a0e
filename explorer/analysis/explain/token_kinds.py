"""Where a text's tokens go: each token is put in exactly one kind."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from explorer.analysis.described import Described
from explorer.analysis.explain import machine_strings
from explorer.analysis.explain.sections import Share
from explorer.base.progress import Progress, silent
from explorer.core.encoding import Encoding
from explorer.core.marks import Mark
from explorer.core.windows import Tokens
from explorer.native.boundary import Ints, ints


class TokenKind(Described):
    """A token that fits several kinds goes to the first."""

    SPECIAL = "Special tokens", "Control tokens, and the model's start and end tokens."
    UNKNOWN = "Unknown", "Stand-ins for text that the vocabulary cannot spell."
    UUIDS = "UUIDs", "Such as 123e4567-e89b-12d3-a456-426614174000, in a URL too."
    URLS = "URLs", "Addresses that begin with a scheme, such as https://, or with www."
    HASHES = "Hashes", "Hexadecimal strings of seven digits or more, such as commits and checksums."
    BASE64 = "Base64", "Runs of 20 characters or more that look like base64: data, keys and JWTs."
    ESCAPES = "Escapes", "Parts of escapes such as \\u0939, \\n, &amp; and %20."
    INVISIBLE = "Invisible characters", "Zero-width and control characters, and unusual spaces."
    PARTIAL = "Partial characters", "Tokens that begin or end inside a character's bytes."
    WORDS = "Words", "Words and parts of words, in any script."
    DIGITS = "Digits", "Numbers and parts of numbers."
    PUNCTUATION = "Punctuation", "Punctuation, symbols and whole emoji."
    INDENTATION = "Indentation", "Spaces and tabs at the start of a line."
    SPACING = "Spaces and line breaks", "Other whitespace, and word markers that stand alone."


_FINDERS = {
    TokenKind.UUIDS: machine_strings.uuids,
    TokenKind.URLS: machine_strings.urls,
    TokenKind.HASHES: machine_strings.hashes,
    TokenKind.BASE64: machine_strings.base64_runs,
}

# What a byte is part of. A token's bits are the union of its bytes'.
_LETTER, _DIGIT, _SIGN, _INVISIBLE, _INDENT, _ESCAPE = (1 << bit for bit in range(6))
_IGNORABLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Z}]")
_ESCAPES = re.compile(
    rb"""\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|x[\da-fA-F]{2}|[nrt"'\\/])"""
    rb"|&(?:#\d+|#[xX][\da-fA-F]+|amp|lt|gt|quot|apos|nbsp);|%[\dA-F]{2}"
)
_BLOCK = 1 << 18  # bytes at a time, so that no call keeps other threads waiting


def _bits_of(character: str) -> int:
    if character in " \t\r\n":
        return 0
    if _IGNORABLE.match(character):
        return _INVISIBLE
    return {"L": _LETTER, "M": _LETTER, "N": _DIGIT}.get(unicodedata.category(character)[0], _SIGN)


_ASCII_BITS = np.array([_bits_of(chr(code)) if code < 128 else 0 for code in range(256)], np.uint8)


def _byte_bits(data: bytes, progress: Progress) -> NDArray[np.uint8]:
    """The bits of each byte, and a zero after the last."""
    codes = np.frombuffer(data, np.uint8)
    bits = np.zeros(len(data) + 1, np.uint8)
    start, in_indent = 0, True
    while start < len(data):
        progress(start, len(data))
        end = _block_end(data, start + _BLOCK)
        block, out = codes[start:end], bits[start:end]
        out[:] = _ASCII_BITS[block]
        if (wide := block >= 0x80).any():
            out[wide] = _wide_bits(block[wide].tobytes())
        blank = (block == 0x20) | (block == 0x09)
        last_solid = np.maximum.accumulate(np.where(blank, -1, np.arange(len(block))))
        opens_line = np.where(last_solid < 0, in_indent, np.isin(block[last_solid], (0x0A, 0x0D)))
        out[blank & opens_line] = _INDENT
        for escape in _ESCAPES.finditer(data, start, end):
            bits[escape.start() : escape.end()] = _ESCAPE
        start, in_indent = end, bool(opens_line[-1])
    return bits


_SAFE_END = re.compile(rb"""[^\x80-\xbf\w\\#;"'/]|(?<!\\)\\""")


def _block_end(data: bytes, at_least: int) -> int:
    """The next place that is inside neither a character nor an escape."""
    found = _SAFE_END.search(data, at_least)
    return found.start() if found else len(data)


def _wide_bits(data: bytes) -> NDArray[np.uint8]:
    """The bits of each byte of some characters beyond ASCII."""
    text = data.decode(errors="surrogateescape")
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    distinct, which = np.unique(points, return_inverse=True)
    characters = [chr(point) for point in distinct.tolist()]
    bits = np.array([_bits_of(character) for character in characters], np.uint8)
    sizes = np.array([len(character.encode(errors="surrogateescape")) for character in characters])
    return np.repeat(bits[which], sizes[which])


@dataclass(frozen=True, eq=False)
class TokenKinds:
    """The kind of each token of a text."""

    kinds: NDArray[np.uint8]
    starts: Ints
    ends: Ints
    counts: dict[TokenKind, int]  # of the kinds that occur, the most frequent first
    strings: dict[TokenKind, int]  # how many UUIDs, URLs, hashes and runs of base64 there are

    def spans(self, kind: TokenKind) -> tuple[Ints, Ints]:
        chosen = self.kinds == kind
        return self.starts[chosen], self.ends[chosen]

    def shares(self) -> list[Share]:
        """Each kind, named as "Words" or, where it is whole strings, as "UUIDs (7)"."""
        names = {kind: f"{kind.label} ({count:,})" for kind, count in self.strings.items()}
        return [
            Share(names.get(kind, kind.label), count, *self.spans(kind), kind.meaning)
            for kind, count in self.counts.items()
        ]


def breakdown(data: bytes, tokens: Encoding | Tokens, progress: Progress = silent) -> TokenKinds:
    """Sort the tokens of the text `data` into kinds, by the original characters that each one covers."""
    starts, ends, marks = tokens.starts, tokens.ends, tokens.marks
    empty = starts == ends
    bits = np.bitwise_or.reduceat(_byte_bits(data, progress), np.column_stack([starts, ends]).ravel())[::2]
    bits[empty] = 0
    inside = (np.frombuffer(data + b"\0", np.uint8) & 0xC0) == 0x80

    def has(wanted: int) -> NDArray[np.bool_]:
        return (bits & wanted).astype(bool)

    def marked(mark: Mark) -> NDArray[np.bool_]:
        return (marks & int(mark)).astype(bool)

    wordless = ~has(_LETTER | _DIGIT)
    tests = {
        # Some vocabularies add runs of spaces as tokens: those are whitespace all the same.
        TokenKind.SPECIAL: marked(Mark.TEMPLATE) | marked(Mark.ADDED) & has(_LETTER | _DIGIT | _SIGN),
        TokenKind.UNKNOWN: marked(Mark.UNKNOWN),
        TokenKind.ESCAPES: has(_ESCAPE) & wordless,
        TokenKind.INVISIBLE: has(_INVISIBLE) & wordless & ~has(_SIGN),
        TokenKind.PARTIAL: inside[starts] | inside[ends] | empty & ~marked(Mark.INSERTED),
        TokenKind.WORDS: has(_LETTER),
        TokenKind.DIGITS: has(_DIGIT),
        TokenKind.PUNCTUATION: has(_SIGN),
        TokenKind.INDENTATION: has(_INDENT),
    }
    kinds = np.full(len(starts), TokenKind.SPACING, np.uint8)
    for kind in sorted(tests, reverse=True):
        kinds[tests[kind]] = kind
    strings = {}
    claimed = kinds <= TokenKind.UNKNOWN
    for kind, find in _FINDERS.items():
        strings[kind] = 0
        for start, end in machine_strings.find_all(find, data, progress):
            first, last = _touching(starts, ends, start, end)
            free = ~claimed[first:last]
            # The last twelve digits of a UUID look like a hash, but only the UUID's tokens hold them.
            strings[kind] += bool(free.any())
            kinds[first:last][free] = kind
            claimed[first:last] = True
    totals = np.bincount(kinds, minlength=len(TokenKind)).tolist()
    counts = {kind: totals[kind] for kind in sorted(TokenKind, key=lambda k: -totals[k]) if totals[kind]}
    return TokenKinds(kinds, starts, ends, counts, strings)


def _touching(starts: Ints, ends: Ints, start: int, end: int) -> tuple[int, int]:
    """The range of the tokens that hold any of these bytes."""
    low, high = ints([start, end])  # for an integer of another size numpy would convert the whole array
    return int(ends.searchsorted(low, "right")), int(starts.searchsorted(high))
