"""A window's tokens stored in a few bytes each, so that the encodings of a long text fit in memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.windows import Window
from explorer.native.boundary import ints

_NO_CHANGES = ints([]).reshape(0, 3)


def narrowed(values: NDArray[Any]) -> NDArray[Any]:
    """A copy of numbers that are not negative, in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(int(values.max(initial=0))))


@dataclass(frozen=True, eq=False, slots=True)
class PackedWindow:
    """Holds lengths in place of offsets, so it stays valid when the text before it is edited."""

    size: int  # bytes
    ids: NDArray[Any]
    lengths: NDArray[Any]
    gaps: NDArray[Any] | None  # the dropped bytes before each token, if there are any
    marks: NDArray[np.uint8]
    changes: NDArray[Any] | None  # with offsets from the window's start

    @classmethod
    def of(cls, window: Window) -> "PackedWindow":
        size, lengths = window.end - window.start, window.ends - window.starts
        gaps = changes = None
        if lengths.sum() != size:
            gaps = narrowed(np.diff(window.ends, prepend=window.start) - lengths)
        if len(window.changes):
            changes = narrowed(window.changes - ints([window.start, window.start, 0]))
        return cls(size, narrowed(window.ids), narrowed(lengths), gaps, window.marks.copy(), changes)

    def unpacked(self, start: int, first: int) -> Window:
        """As the window that begins at byte `start` and token `first` of its text."""
        lengths = self.lengths.astype(np.int32)
        steps = lengths if self.gaps is None else lengths + self.gaps.astype(np.int32)
        ends = steps.cumsum(dtype=np.int32)
        ends += start
        changes = _NO_CHANGES if self.changes is None else ints(self.changes + ints([start, start, 0]))
        ids = self.ids.astype(np.int32)
        return Window(first, ids, ends - lengths, ends, self.marks, changes, start, start + self.size)
