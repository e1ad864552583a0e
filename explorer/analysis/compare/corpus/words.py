"""Words, and how a vocabulary cuts them.

A word is a run of letters with their marks, the same for every vocabulary. In a script written without
spaces, that is a whole phrase.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.native.boundary import Ints
from explorer.native.words import WordCounts, WordList, Words

MAX_LISTED_BYTES = 72  # a longer run of letters is a phrase or a blob, and no one's word
MAX_TRACKED = 60_000
LISTED = 50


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


class WordTally:
    """One vocabulary's words so far, in bounded memory.

    `words` and `whole` are exact. Once `pruned`, rare words have been forgotten at times, and
    occurrences are lower bounds.
    """

    def __init__(self) -> None:
        self.words = self.whole = 0
        self.pruned = False
        self._cut = WordCounts()

    def add(self, words: Words, tokens: tuple[Ints, Ints, Ints], unknown: int | None) -> None:
        """`tokens` are starts, ends and ids. A word is whole when one token, not `unknown`, covers it."""
        self.words += len(words.spans)
        self.whole += self._cut.measure(words, tokens, unknown, MAX_LISTED_BYTES)
        self._prune()

    def absorb(self, later: "WordTally") -> None:
        self.words += later.words
        self.whole += later.whole
        self.pruned |= later.pruned
        self._cut.add(later._cut.listed())
        self._prune()

    def worst(self) -> tuple[Fragmented, ...]:
        """The words in the most tokens, and those that cost the most tokens in all; costliest first."""
        text, *columns = self._leaders(LISTED)
        rows = zip(*(np.asarray(column).tolist() for column in columns), strict=True)
        words = [Fragmented(text[start:end].decode(), tokens, times) for start, end, tokens, times in rows]
        return tuple(sorted(words, key=lambda each: (-each.extra, -each.tokens, each.word)))

    def _prune(self) -> None:
        if len(self._cut) > MAX_TRACKED:
            self._cut, self.pruned = WordCounts(self._leaders(MAX_TRACKED // 4)), True

    def _leaders(self, count: int) -> WordList:
        cut = self._cut.listed()
        costliest = _highest((cut.tokens - 1) * cut.occurrences, count)
        return cut.take(np.flatnonzero(costliest | _highest(cut.tokens, LISTED)))


def _highest(values: NDArray[np.integer], count: int) -> NDArray[np.bool_]:
    """Marks the `count` highest values; the earlier one in a tie."""
    if not 0 < count < len(values):
        return np.full(len(values), count > 0)
    floor = np.partition(values, -count)[-count]
    marked: NDArray[np.bool_] = values > floor
    marked[np.flatnonzero(values == floor)[: count - np.count_nonzero(marked)]] = True
    return marked
