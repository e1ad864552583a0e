"""Words, and how a vocabulary cuts them.

A word is a run of letters with their marks, the same for every vocabulary. In a script written without
spaces, that is a whole phrase.
"""

import sys
from collections import Counter
from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from unicodedata import category

import numpy as np
from numpy.typing import NDArray

from explorer.native.boundary import Ints

MAX_LISTED_BYTES = 72  # a longer run of letters is a phrase or a blob, and no one's word
MAX_TRACKED = 60_000
LISTED = 50

_UNSEEN, _OTHER, _LETTER, _MARK = range(4)
_JOINERS = "\u200c\u200d"


@dataclass(frozen=True)
class Fragmented:
    """A word as it stood in the text, with the space before it if it had one."""

    word: str
    tokens: int
    occurrences: int

    @property
    def extra(self) -> int:
        """The tokens that one token for this word would save."""
        return (self.tokens - 1) * self.occurrences


def find_words(data: bytes) -> tuple[Ints, Ints]:
    """The byte spans of the words in UTF-8: b"it's 4 low" has "it", "s" and "low"."""
    raw = np.frombuffer(data, np.uint8)
    inside = (raw | 0x20) - np.uint8(ord("a")) < 26
    marks = None
    if not data.isascii():
        high = np.flatnonzero(raw >= 0x80)
        points = np.frombuffer(raw[high].tobytes().decode().encode("utf-32-le"), np.uint32)
        kinds = np.repeat(_kinds(points), 2 + (points > 0x7FF) + (points > 0xFFFF))
        inside[high] = kinds >= _LETTER
        marks = np.zeros(len(raw), bool)
        marks[high] = kinds == _MARK
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).astype(np.int32)
    starts, ends = edges[::2], edges[1::2]
    if marks is not None:  # an emoji's joiner or variation selector is a mark with no letter
        real = ~(marks[starts] & marks[ends - 1] & (ends - starts <= 6))
        starts, ends = starts[real], ends[real]
    return starts, ends


@cache
def _kind_table() -> NDArray[np.uint8]:
    return np.zeros(sys.maxunicode + 1, np.uint8)


def _kinds(points: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Filled in as characters are met: classifying all of Unicode would cost more than a small corpus."""
    table = _kind_table()
    for point in np.unique(points[table[points] == _UNSEEN]).tolist():
        group = "M" if chr(point) in _JOINERS else category(chr(point))[0]
        table[point] = {"L": _LETTER, "M": _MARK}.get(group, _OTHER)
    return table[points]


class WordTally:
    """One vocabulary's words so far, in bounded memory.

    `words` and `whole` are exact. Once `pruned`, rare words have been forgotten at times, and
    occurrences are lower bounds.
    """

    def __init__(self) -> None:
        self.words = self.whole = 0
        self.pruned = False
        self._cut: Counter[tuple[bytes, int]] = Counter()

    def add(
        self, data: bytes, words: tuple[Ints, Ints], tokens: tuple[Ints, Ints], unknown: NDArray[np.bool_]
    ) -> None:
        """A word is whole when one token covers it, and that is not the unknown token."""
        (starts, ends), (token_starts, token_ends) = words, tokens
        self.words += len(starts)
        if not len(token_starts):
            return
        last = len(token_starts) - 1
        first = np.minimum(np.searchsorted(token_ends, starts, "right"), last)
        several = (first < last) & (token_starts[np.minimum(first + 1, last)] < ends)
        covered = (token_starts[first] <= starts) & (token_ends[first] >= ends) & ~unknown[first]
        self.whole += int(np.count_nonzero(covered & ~several))
        cut = np.flatnonzero(several & (ends - starts <= MAX_LISTED_BYTES))
        starts, ends = starts[cut], ends[cut]
        counts = np.searchsorted(token_starts, ends, "left") - first[cut]
        starts = starts - ((starts > 0) & (np.frombuffer(data, np.uint8)[starts - 1] == ord(" ")))
        spelled = [data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        self._cut.update(zip(spelled, counts.tolist(), strict=True))
        if len(self._cut) > MAX_TRACKED:
            self._cut = Counter(self._leaders(MAX_TRACKED // 4))
            self.pruned = True

    def worst(self) -> tuple[Fragmented, ...]:
        """The words in the most tokens, and those that cost the most tokens in all; costliest first."""
        words = [Fragmented(word.decode(), n, times) for (word, n), times in self._leaders(LISTED).items()]
        return tuple(sorted(words, key=lambda each: (-each.extra, -each.tokens, each.word)))

    def _leaders(self, count: int) -> dict[tuple[bytes, int], int]:
        keys, size = list(self._cut), len(self._cut)
        tokens = np.fromiter(map(itemgetter(1), keys), np.int64, size)
        extra = (tokens - 1) * np.fromiter(self._cut.values(), np.int64, size)
        best = np.union1d(
            np.argsort(-extra, kind="stable")[:count], np.argsort(-tokens, kind="stable")[:LISTED]
        )
        return {keys[index]: self._cut[keys[index]] for index in best.tolist()}
