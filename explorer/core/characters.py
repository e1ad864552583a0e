"""Character tables, from `resources/unicode.json` and never from the running Python's version of Unicode.

`native/tools/generate_text_tables.py` derives them from the reference libraries. Each is built on first use.
`recent` asks for the data of tokenizers 1.0.0 rather than that of 0.23.3.
"""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.base.storage import resource
from explorer.native.text import CODE_POINTS, CharacterMap, NormalForm, Table, grapheme_value

Runs = list[slice]
"""A set of characters, as runs of code points that index a table."""

WHITE_SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
SYLLABLES = slice(0xAC00, 0xD7A4)
_JAMO_THAT_COMPOSE = [slice(0x1161, 0x1176), slice(0x11A8, 0x11C3)]

# BERT's idea of Chinese. Its authors wrote 2B820 where the ports have 2B920; ids follow the ports.
IDEOGRAPHS = [
    slice(first, last + 1)
    for first, last in [(0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x2A6DF),
                        (0x2A700, 0x2B81F), (0x2B920, 0x2CEAF), (0x2F800, 0x2FA1F)]
]  # fmt: skip


@cache
def _data() -> dict[str, Any]:
    return dict(json.loads(resource("unicode.json").read_bytes()))


def runs(name: str, recent: bool = False) -> Runs:
    """A named set, such as "digits"."""
    edges = _data().get(f"recent {name}" if recent else name) or _data()[name]
    return list(map(slice, edges[::2], edges[1::2]))


def runs_of(characters: Iterable[str]) -> Runs:
    return [slice(code, code + 1) for code in map(ord, characters)]


def members(runs: Runs) -> list[str]:
    return [chr(code) for run in runs for code in range(run.start, run.stop)]


def mapping(name: str, recent: bool = False) -> dict[str, str]:
    """A named map, such as "lower". It holds only the characters that change."""
    rules: dict[str, str] = _data()[name]
    if not recent:
        return rules
    return {c: new for c, new in (rules | _data().get(f"recent {name}", {})).items() if new != c}


def with_jamo(result: CharacterMap, first_only: bool = False) -> CharacterMap:
    """Makes each Hangul syllable its jamo, or the first of them. The map "canonical" leaves syllables out."""
    number = np.arange(SYLLABLES.stop - SYLLABLES.start)
    jamo = np.column_stack([0x1100 + number // 588, 0x1161 + number // 28 % 21, 0x11A7 + number % 28])
    rows = np.frombuffer(jamo.astype("<u2").tobytes().decode("utf-16-le").encode(), np.uint8).reshape(-1, 9)
    sizes = np.full(len(number), 3) if first_only else np.where(number % 28, 9, 6)
    return result.replace_run(SYLLABLES, rows, sizes)


def table(*classes: tuple[Runs, int], default: int = 0) -> Table:
    """A value for each code point. Of sets that overlap, the later one decides."""
    result = np.full(CODE_POINTS, default, np.uint8) if default else np.zeros(CODE_POINTS, np.uint8)
    for characters, value in classes:
        for run in characters:
            result[run] = value
    return result


@cache
def membership(name: str, recent: bool = False) -> Table:
    """1 for the characters of a named set, else 0."""
    return table((runs(name, recent), 1))


@cache
def grapheme_breaks() -> Table:
    values = ("control", "extend", "spacing mark", "prepend", "pictograph", "consonant", "L", "V", "T")
    breaks = table(
        *[(runs(f"grapheme {name}"), grapheme_value(name)) for name in values],
        (runs_of("\u200d"), grapheme_value("ZWJ")),
        ([slice(0x1F1E6, 0x1F200)], grapheme_value("regional")),
        ([SYLLABLES], grapheme_value("LVT")),
        ([slice(SYLLABLES.start, SYLLABLES.stop, 28)], grapheme_value("LV")),
    )
    for flag in ("links", "continues conjunct"):
        for run in runs(f"grapheme {flag}"):
            breaks[run] |= grapheme_value(flag)
    return breaks


def _codes(characters: Iterable[str]) -> NDArray[np.int64]:
    return np.fromiter(map(ord, characters), np.int64)


def _combining_classes(recent: bool) -> NDArray[np.uint32]:
    properties = np.zeros(CODE_POINTS, np.uint32)
    marks = members(runs("ordered marks", recent))
    properties[_codes(marks)] = [_data()["combining classes"][mark] for mark in marks]
    return properties


@cache
def normal_form(name: str, recent: bool = False) -> NormalForm:
    """ "NFC", "NFD", "NFKC" or "NFKD"."""
    compatible = mapping("compatible", recent) if "K" in name else {}
    decompositions = mapping("canonical", recent) | compatible
    composites = members(runs("composites", recent)) if name.endswith("C") else []
    pairs = [_data()["pairs"][composite] + composite for composite in composites]

    properties = _combining_classes(recent)
    properties[_codes(members(runs("ordered marks", recent)))] |= NormalForm.JOINS
    properties[_codes(second for _, second, _ in pairs)] |= NormalForm.JOINS | NormalForm.UNSTABLE
    for run in _JAMO_THAT_COMPOSE if pairs else [SYLLABLES]:
        properties[run] |= NormalForm.JOINS | NormalForm.UNSTABLE if pairs else NormalForm.UNSTABLE
    # A character that decomposes behaves, towards what precedes it, like the first of its parts.
    inherited = properties[_codes(parts[0] for parts in decompositions.values())] & NormalForm.JOINS
    properties[_codes(decompositions)] = inherited | NormalForm.UNSTABLE
    recomposed = _codes(composite for composite in composites if composite not in compatible)
    properties[recomposed[properties[recomposed] == NormalForm.UNSTABLE]] = 0

    rules = sorted(ord(first) << 42 | ord(second) << 21 | ord(result) for first, second, result in pairs)
    return NormalForm(CharacterMap().replace(decompositions), properties, np.array(rules, np.uint64))


@cache
def content_fold() -> NormalForm:
    """Leaves only content: no case, no whitespace, and no choice between equivalent spellings."""
    rules = mapping("canonical") | mapping("compatible") | mapping("fold")
    return NormalForm(CharacterMap().replace(rules), _combining_classes(recent=True), np.empty(0, np.uint64))
