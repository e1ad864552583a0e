"""Runs of tokens that can be cut, moved and joined."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.core.encoding import Encoding
from explorer.native.boundary import Ints, ints


@dataclass(frozen=True, eq=False)
class Tokens:
    """Consecutive tokens of a text, as in an `Encoding`. `first` is the index of the first of them."""

    first: int
    ids: Ints
    starts: Ints
    ends: Ints
    marks: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.ids)

    def sliced(self, i: int, j: int) -> "Tokens":
        first = self.first + min(i, len(self))
        return Tokens(first, self.ids[i:j], self.starts[i:j], self.ends[i:j], self.marks[i:j])


@dataclass(frozen=True, eq=False)
class Stretch(Tokens):
    """The bytes `start` to `end` of a text: the tokens that start there, and the changes clipped to it."""

    changes: Ints
    start: int
    end: int

    @classmethod
    def of(cls, encoding: Encoding) -> "Stretch":
        e = encoding
        return cls(0, e.ids, e.starts, e.ends, e.marks, e.changes, 0, len(e.data))

    @classmethod
    def joined(cls, parts: Sequence["Stretch"]) -> "Stretch":
        if len(parts) == 1:
            return parts[0]
        columns = zip(*((p.ids, p.starts, p.ends, p.marks, p.changes) for p in parts), strict=True)
        ids, starts, ends, marks, changes = map(np.concatenate, columns)
        return cls(parts[0].first, ids, starts, ends, marks, changes, parts[0].start, parts[-1].end)

    def moved(self, by: int) -> "Stretch":
        if not by:
            return self
        changes = self.changes + ints([by, by, 0]) if len(self.changes) else self.changes
        starts, ends = self.starts + by, self.ends + by
        return Stretch(
            self.first, self.ids, starts, ends, self.marks, changes, self.start + by, self.end + by
        )

    def cut(self, start: int | None, end: int | None) -> "Stretch":
        """From one offset up to another. None goes to the very edge, taking any empty token there."""
        i = 0 if start is None else _count_below(self.starts, start)
        j = len(self) if end is None else _count_below(self.starts, end)
        start, end = self.start if start is None else start, self.end if end is None else end
        changes = self.changes
        if len(changes):
            rows = slice(_count_below(changes[:, 1], start + 1), _count_below(changes[:, 0], end))
            changes = changes[rows].copy()
            changes[:, :2] = changes[:, :2].clip(start, end)
        return Stretch(
            self.first + i,
            self.ids[i:j],
            self.starts[i:j],
            self.ends[i:j],
            self.marks[i:j],
            changes,
            start,
            end,
        )

    def same_tokens(self, other: "Stretch") -> bool:
        pairs = (self.ids, other.ids), (self.starts, other.starts), (self.ends, other.ends)
        return all(a.tobytes() == b.tobytes() for a, b in (*pairs, (self.marks, other.marks)))


def _count_below(ordered: Ints, value: int) -> int:
    # Not numpy's searchsorted: given a Python int or a strided array, that first copies the whole array.
    return bisect_left(ordered, value)
