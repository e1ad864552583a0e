"""Windows: the tokens of part of a long text, and the one rule for joining two of them.

A window that is encoded by itself has lost the text before and after it, so its tokens are sure only away
from its edges. Two overlapping windows are joined at an *anchor*, an offset where encoding can start afresh,
if they agree on every token over several anchors in a row. If they do not, as inside a very long number, the
caller widens the window. Editing (`live.py`) and reading in blocks (`streaming.py`) both work this way.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.core.encoding import Encoding
from explorer.core.marks import Mark
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints, ints

# A pattern looks ahead through one run of white space or letters, which is at most three pieces.
AGREEING = 4
# Pieces at a window's edge, which a prefix space or the cut-off text may have changed.
UNSURE = 2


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
class Window(Tokens):
    """The bytes `start` to `end` of a text: the tokens that start there, and the changes clipped to it."""

    changes: Ints
    start: int
    end: int

    @classmethod
    def of(cls, encoding: Encoding, start: int = 0) -> "Window":
        """An encoding without a template, as the part of a longer text that begins at `start`."""
        e = encoding
        return cls(0, e.ids, e.starts, e.ends, e.marks, e.changes, 0, len(e.data)).moved(start)

    @classmethod
    def joined(cls, parts: Sequence["Window"]) -> "Window":
        if len(parts) == 1:
            return parts[0]
        columns = zip(*((p.ids, p.starts, p.ends, p.marks, p.changes) for p in parts), strict=True)
        ids, starts, ends, marks, changes = map(np.concatenate, columns)
        return cls(parts[0].first, ids, starts, ends, marks, changes, parts[0].start, parts[-1].end)

    def moved(self, by: int) -> "Window":
        if not by:
            return self
        changes = self.changes + ints([by, by, 0]) if len(self.changes) else self.changes
        starts, ends = self.starts + by, self.ends + by
        return Window(self.first, self.ids, starts, ends, self.marks, changes, self.start + by, self.end + by)

    def cut(self, start: int | None, end: int | None) -> "Window":
        """From one offset up to another. None goes to the very edge, taking any empty token there."""
        i = 0 if start is None else _count_below(self.starts, start)
        j = len(self) if end is None else _count_below(self.starts, end)
        start, end = self.start if start is None else start, self.end if end is None else end
        changes = self.changes
        if len(changes):
            rows = slice(_count_below(changes[:, 1], start + 1), _count_below(changes[:, 0], end))
            changes = changes[rows].copy()
            changes[:, :2] = changes[:, :2].clip(start, end)
        return Window(
            self.first + i,
            self.ids[i:j],
            self.starts[i:j],
            self.ends[i:j],
            self.marks[i:j],
            changes,
            start,
            end,
        )

    def anchors(self, tokenizer: Tokenizer, data: bytes) -> Ints:
        """The offsets at which encoding can start afresh. `data` is the window's text."""
        starts = self.starts
        if not tokenizer.model.pairwise or any(step.looks_ahead for step in tokenizer.splitters):
            starts = starts[self.marks & np.uint8(Mark.PIECE_START) != 0]
        starts = starts[(starts < self.end) & (np.diff(starts, prepend=-1) > 0)]
        return ints(starts[np.frombuffer(data, np.uint8)[starts - self.start] & 0xC0 != 0x80])

    def agrees(self, other: "Window", start: int | None, end: int | None) -> bool:
        """Whether both have the same tokens between two offsets, which are as for `cut`."""
        a, b = self.cut(start, end), other.cut(start, end)
        pairs = (a.ids, b.ids), (a.starts, b.starts), (a.ends, b.ends), (a.marks, b.marks)
        return all(ours.tobytes() == theirs.tobytes() for ours, theirs in pairs)


def _count_below(ordered: Ints, value: int) -> int:
    # Not numpy's searchsorted: given a Python int or a strided array, that first copies the whole array.
    return bisect_left(ordered, value)
