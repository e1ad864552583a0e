"""Finds UUIDs, hashes, URLs and base64 in a text: strings that cost many tokens and tell a model little.

Hashes and base64 are recognised by their look, so a rare word or name may be taken for one.
Each finder gives (start, end) in bytes, in order.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from explorer.base.progress import Progress

Spans = Iterator[tuple[int, int]]

_AFTER_ESCAPE = rb"(?<=\\[nrt])|(?<=%[\dA-F]{2})"  # in "\n3f2a…" the n is no part of the hash
_UUID = re.compile(rb"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?![\da-f])")
_HEX = re.compile(
    rb"(?=[\da-fA-Fx]{7})(?:(?<![\dA-Za-z#\\%])|"
    + _AFTER_ESCAPE
    + rb")(?:0x)?([\da-f]{7,}+|[\dA-F]{16,}+)(?![\dA-Za-z])"
)
_LONG_HASH = 16  # digits. A shorter one, as git prints them, must mix its letters and digits more.
_MIXED = re.compile(rb"\d[a-f]++\d|[a-f]\d++[a-f]")
_NUMBER = re.compile(rb"0b[01]++|\d++(?:e\d*+)?")

# Beyond ASCII only where a part of the path begins, and no punctuation: no space need follow a URL.
_WIDE_LETTER = rb"(?!\xc2|\xe2\x80|\xe3\x80|\xef\xbc|\xe0\xa5[\xa4\xa5])[\xc3-\xf4][\x80-\xbf]++"
_PLAIN = rb"[\w.~:/?#@!$&*+,;=%-]|\\/|(?<=[/=#_-])(?:" + _WIDE_LETTER + rb"|(?!))++"
_URL = re.compile(
    rb"(?:(?<![A-Za-z\\])|" + _AFTER_ESCAPE + rb")(?:[A-Za-z][A-Za-z\d+]{1,19}+:(?:\\?/){2}|www\.)"
    rb"(?:" + _PLAIN + rb"|\((?:" + _PLAIN + rb"|(?!))*+\)|(?!))++"
)

_BASE64 = re.compile(
    rb"(?=[\w+/\\-]{20})(?:(?<![\w+/\\-])|" + _AFTER_ESCAPE + rb")(?:[\w+/-]|\\/|(?!)){20,}+={0,2}"
)
_CONTINUED = re.compile(rb"(?:\r?\n|(?:\\r)?\\n|\.)(?:[\w+/-]{20,}+={0,2}|[\w+/]++={1,2}(?![\w\"']\w))")
_WORD_PART = re.compile(rb"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z\d])")
_SAMPLE = 400  # bytes of a run that are judged
_CLASS = bytes(
    b"aA0-"[[c.islower(), c.isupper(), c.isdigit(), True].index(True)] for c in map(chr, range(256))
)


_BLOCK = 1 << 16
_OUTSIDE = re.compile(rb'[ "]|\xe3\x80|\Z')  # none of the strings holds a space, a quote or CJK punctuation


def find_all(finder: Callable[[bytes], Spans], data: bytes, progress: Progress) -> Spans:
    """A block at a time, so that no search keeps other threads waiting."""
    start = 0
    while start < len(data) and (cut := _OUTSIDE.search(data, start + _BLOCK)):
        progress(start, len(data))
        yield from ((start + low, start + high) for low, high in finder(data[start : cut.start()]))
        start = cut.start()


def uuids(data: bytes) -> Spans:
    return (found.span() for found in _UUID.finditer(data))


def hashes(data: bytes) -> Spans:
    """Hexadecimal strings of seven digits or more."""
    for found in _HEX.finditer(data):
        digits = found[1]
        if digits.isalpha() or _NUMBER.fullmatch(digits):
            continue
        if len(digits) >= _LONG_HASH or (_MIXED.search(digits) and not found[0].startswith(b"0x")):
            yield found.span()


def urls(data: bytes) -> Spans:
    """URLs, without the punctuation of a sentence that ends with one."""
    for found in _URL.finditer(data) if any(sign in data for sign in (b":/", b":\\/", b"www.")) else ():
        yield found.start(), found.start() + len(found[0].rstrip(b".,;:!?*"))


def base64_runs(data: bytes) -> Spans:
    """Base64 in either alphabet, of 20 characters or more. Wrapped lines, or a JWT's parts, are one run."""
    end = 0
    while found := _BASE64.search(data, end):
        start, end = found.span()
        if data.endswith(b";base64,", 0, start) or _looks_random(data[start : min(end, start + _SAMPLE)]):
            while more := _CONTINUED.match(data, end):
                end = more.end()
            yield start, end


def _looks_random(run: bytes) -> bool:
    """Random base64 changes between capitals, small letters and digits at two places in three.

    A name such as getElementsByTagNameNS changes almost as often, but most of it is parts of words.
    """
    classes = run.translate(_CLASS)
    changes = sum(left != right for left, right in pairwise(classes))
    in_words = sum(map(len, _WORD_PART.findall(run)))
    scarcer_case = min(classes.count(b"a"), classes.count(b"A"))
    padded = run.endswith(b"=")
    most_in_words = 0.7 if padded else 0.55 if b"0" in classes or b"+" in run else 0.3
    return (
        changes >= 0.45 * len(run)
        and scarcer_case >= 0.15 * len(run)
        and in_words <= most_in_words * len(run)
        and (padded or classes.count(b"-") <= 0.13 * len(run))
    )
