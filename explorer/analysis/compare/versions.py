"""The changes between two versions of a text under one vocabulary, and what each costs.

The tokens are compared, not the letters. What lies between two changes is therefore the same tokens on both
sides, and the costs add up to the difference between the two counts exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.analysis.compare.matching import MULTIPLIER, EqualRun, Keys, matches, scrambled
from explorer.base.progress import Progress, silent
from explorer.core.text import is_continuation
from explorer.core.windows import Tokens
from explorer.native.boundary import Ints, ints

MOST_CHANGES = 20_000  # the last of them then takes in the rest of the text
_EXCERPT_BYTES = 300
_WORD_TOKENS = 6  # a change is widened to whole words by at most this many tokens on each side
_LEAST_APART = 3  # tokens; changes on one line with fewer between them are one
_BLOCK = 1 << 16  # tokens that are hashed at a time


@dataclass(frozen=True)
class ChangedText:
    """One side of a change, from byte `start` to `end`. `text` is cut short, with "…", if it is long."""

    start: int
    end: int
    tokens: int
    text: str


@dataclass(frozen=True)
class TextChange:
    before: ChangedText
    after: ChangedText
    line: int  # in the later version, from 1

    @property
    def cost(self) -> int:
        """The tokens that it adds; below 0 if it saves some."""
        return self.after.tokens - self.before.tokens


class Version:
    """A text as a row of items: each token with any dropped text before it, and last the text's remainder."""

    def __init__(self, data: bytes, tokens: Tokens) -> None:
        self.data, self._count = data, len(tokens.ids)
        self.edges = np.concatenate([ints([0]), tokens.ends, ints([len(data)])])
        self.keys = _hashes(data, self.edges) + np.append(tokens.ids, -1).astype(np.uint64) * MULTIPLIER

    def passage(self, first: int, last: int) -> ChangedText:
        start, end = self.edges.item(first), self.edges.item(last)
        text = self.data[start : min(end, start + _EXCERPT_BYTES)].decode(errors="ignore")
        tokens = min(last, self._count) - min(first, self._count)
        return ChangedText(start, end, tokens, text + "…" * (end - start > _EXCERPT_BYTES))

    def parts_characters(self, edge: int) -> bool:
        at = self.edges.item(edge)
        return at == len(self.data) or not is_continuation(self.data[at])

    def parts_words(self, edge: int) -> bool:
        at = self.edges.item(edge)
        return not 0 < at < len(self.data) or any(
            byte < 128 and not chr(byte).isalnum() for byte in self.data[at - 1 : at + 1]
        )


def changes(before: Version, after: Version, progress: Progress = silent) -> list[TextChange]:
    """What changed between two versions, in the order of the text."""
    found: list[TextChange] = []
    old = new = counted_to = 0
    line = 1

    def add(old_end: int, new_end: int) -> None:
        nonlocal line, counted_to
        if (old, new) != (old_end, new_end):
            passage = after.passage(new, new_end)
            line += after.data.count(b"\n", counted_to, passage.start)
            counted_to = passage.start
            found.append(TextChange(before.passage(old, old_end), passage, line))

    for first, second, size in _unchanged(before, after, progress):
        if len(found) == MOST_CHANGES - 1:
            break
        add(first, second)
        old, new = first + size, second + size
    add(len(before.keys), len(after.keys))
    return found


def _unchanged(before: Version, after: Version, progress: Progress) -> Iterator[EqualRun]:
    """The matches, cut back to whole words, and without the scraps that would part one change into two."""

    def cut_back(match: EqualRun, places: range) -> int | None:
        for parts, tried in (
            (Version.parts_words, places[:_WORD_TOKENS]),
            (Version.parts_characters, places),
        ):
            for at in tried:
                if parts(before, match.first + at) and parts(after, match.second + at):
                    return at
        return None

    for match in matches(before.keys, after.keys, progress):
        low, high = cut_back(match, range(match.size + 1)), cut_back(match, range(match.size, -1, -1))
        if low is None or high is None or low >= high:
            continue
        opens = match.first == match.second == 0
        closes = match.first + match.size == len(before.keys)
        start, end = before.edges.item(match.first + low), before.edges.item(match.first + high)
        if opens or closes or high - low >= _LEAST_APART or b"\n" in before.data[start:end]:
            yield EqualRun(match.first + low, match.second + low, high - low)


def _hashes(data: bytes, edges: Ints) -> Keys:
    """A hash of the bytes between each two edges. An id would miss a change that a normalizer undoes."""
    codes, parts = np.frombuffer(data, np.uint8), []
    for first in range(0, len(edges) - 1, _BLOCK):
        block = edges[first : first + _BLOCK + 1]
        start, end = block[0], block[-1]
        places = np.arange(start, end) - np.repeat(block[:-1], np.diff(block))
        mixed = scrambled(((places << 8) + codes[start:end] + 1).astype(np.uint64))
        sums = np.append(np.uint64(0), np.cumsum(mixed))
        parts.append(np.diff(sums[block - start]))
    return np.concatenate(parts)
