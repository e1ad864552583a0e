"""What is kept of a corpus's documents: where each is, its label or group, and the start of a few."""

from array import array
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from explorer.base.errors import ExplorerError
from explorer.corpus.batch import DocumentBatch, Tags

LISTED = 25
KEPT_BYTES = 1 << 14  # of each listed document


def extended(values: "array[int]", more: ArrayLike) -> "array[int]":
    """`values` with `more` after them, in a wider type only if they need one: there is one for each document.

    An `array` grows in place, where numpy's would be copied.

    >>> extended(array("h", [1]), [2]), extended(array("h", [1]), [2**31])
    (array('h', [1, 2]), array('q', [1, 2147483648]))
    """
    more = np.asarray(more)
    if (largest := more.max(initial=0)) > np.iinfo(values.typecode).max:
        values = array("i" if largest <= np.iinfo("i").max else "q", values)
    values.frombytes(more.astype(values.typecode, copy=False).tobytes())
    return values


@dataclass(frozen=True)
class Notable:
    """A listed document. `start` is its text if `complete`, and otherwise how it begins."""

    index: int
    start: str
    complete: bool


@dataclass
class Places:
    """Where each document is, and its size in bytes."""

    lines: "array[int]" = field(default_factory=lambda: array("h"))
    sizes: "array[int]" = field(default_factory=lambda: array("h"))
    _files: list[str] = field(default_factory=list)
    _firsts: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: int) -> tuple[str, int, int]:
        """File, line and size."""
        return self._files[bisect_right(self._firsts, index) - 1], self.lines[index], self.sizes[index]

    def add(self, batch: DocumentBatch) -> None:
        self._files += batch.files
        self._firsts += [len(self) + first for first in batch.firsts]
        self.lines = extended(self.lines, batch.lines)
        self.sizes = extended(self.sizes, np.diff(batch.offsets))

    def set_last_size(self, size: int) -> None:
        """That of a long document is known only once it has been read."""
        self.sizes.pop()
        self.sizes = extended(self.sizes, [size])

    def absorb(self, later: "Places") -> None:
        self._files += later._files
        self._firsts += [len(self) + first for first in later._firsts]
        self.lines = extended(self.lines, later.lines)
        self.sizes = extended(self.sizes, later.sizes)


class Leaders:
    """The documents that score highest so far; the earlier one in a tie."""

    def __init__(self) -> None:
        # The score with a minus, so that these sort best first; the index; how the text starts; its size.
        self._best: list[tuple[float, int, bytes, int]] = []

    def offer(self, scores: NDArray[np.floating], batch: DocumentBatch, places: Places) -> None:
        """The scores of the batch that `places` got last."""
        floor, first = -self._best[-1][0] if len(self._best) == LISTED else 0, len(places) - len(batch)
        if len(scores) > LISTED:
            floor = max(floor, np.nextafter(np.partition(scores, -LISTED)[-LISTED], 0))
        better = np.flatnonzero(scores > floor)
        for at in better[np.argsort(-scores[better], kind="stable")[:LISTED]].tolist():
            start = batch.text(at)[:KEPT_BYTES]
            self._best.append((-float(scores[at]), first + at, start, places.sizes[first + at]))
        self._best = sorted(self._best)[:LISTED]

    def absorb(self, later: "Leaders", first: int) -> None:
        """`first` is the index here of the other's first document."""
        moved = [(score, index + first, start, size) for score, index, start, size in later._best]
        self._best = sorted(self._best + moved)[:LISTED]

    def best(self) -> tuple[Notable, ...]:
        return tuple(
            Notable(index, start.decode(errors="ignore"), size == len(start))  # the cut may split a character
            for _, index, start, size in self._best
        )


class Classes:
    """Sorts documents by their label or group. Classes are numbered in the order in which they first come.

    `spell` gives the name of a value's class. More than `most` classes are an error, whose text is `refusal`.
    """

    def __init__(self, spell: Callable[[str], str], most: int, refusal: str) -> None:
        self._spell, self._most, self._refusal = spell, most, refusal
        self.numbers: dict[str, int] = {}
        self.codes = array("H")

    def add(self, tags: Tags) -> None:
        firsts = np.full(len(tags.names), len(tags.codes))
        np.minimum.at(firsts, tags.codes, np.arange(len(tags.codes)))
        numbers = np.zeros(len(tags.names), np.int64)
        for code in np.argsort(firsts)[: np.count_nonzero(firsts < len(tags.codes))].tolist():
            numbers[code] = self.numbers.setdefault(self._spell(tags.names[code]), len(self.numbers))
        if len(self.numbers) > self._most:
            raise ExplorerError(self._refusal)
        self.codes = extended(self.codes, numbers[tags.codes])

    def absorb(self, later: "Classes") -> None:
        self.add(Tags(list(later.numbers), np.array(later.codes, np.int32)))
