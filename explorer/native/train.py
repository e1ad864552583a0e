"""The C piece counter and merge trainer. Each is for one thread at a time; calls release the GIL."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.native.boundary import Ints
from explorer.native.compiled import check, create, ffi, lib, pointer
from explorer.native.scan import c_pieces

Counts = NDArray[np.int64]
TEXTS: int = lib.TE_TRAINER_TEXTS

LEARNED = np.dtype(
    [("count", np.int64), ("score", np.float64), ("saved", np.int64, TEXTS), ("left", np.int32),
     ("right", np.int32), ("rival_left", np.int32), ("rival_right", np.int32)]
)  # fmt: skip
"""One merge as the trainer reports it: `te_learned`."""


class Ties(IntEnum):
    """Which of several equally good pairs is merged: `te_tie_rule`."""

    SMALLEST_IDS = lib.TE_TIE_SMALLEST_IDS
    GREATEST_SPELLING = lib.TE_TIE_GREATEST_SPELLING
    SHORTEST = lib.TE_TIE_SHORTEST


@dataclass(frozen=True, eq=False)
class PieceCounts:
    """Pieces end to end in `data`, and how often each occurs. A piece may stand once for each weight."""

    data: bytes
    ends: Ints
    counts: Counts
    weights: Counts | None = None  # how often each counts in learning, if that differs
    unit: int = 1  # the weight that stands for one occurrence

    def __len__(self) -> int:
        return len(self.ends)

    @property
    def starts(self) -> Ints:
        return self.ends - np.diff(self.ends, prepend=np.int32(0))

    @property
    def learned(self) -> Counts:
        """How often each piece counts in learning."""
        return self.counts if self.weights is None else self.weights

    def batches(self, size: int) -> Iterator["PieceCounts"]:
        """The same pieces, about `size` bytes at a time."""
        cuts = np.searchsorted(self.ends, np.arange(size, len(self.data), size), side="right")
        for first, last in pairwise(sorted({0, *cuts.tolist(), len(self)})):
            start = int(self.ends[first - 1]) if first else 0
            data = self.data[start : self.ends[last - 1]]
            weights = None if self.weights is None else self.weights[first:last]
            yield PieceCounts(
                data, self.ends[first:last] - start, self.counts[first:last], weights, self.unit
            )

    @classmethod
    def joined(cls, parts: "list[PieceCounts]") -> "PieceCounts":
        """The pieces of all the parts, which have one unit."""
        starts = np.cumsum([0, *(len(part.data) for part in parts)]).tolist()
        if starts[-1] >= 2**31:
            check(lib.TE_TOO_LARGE)
        return cls(
            b"".join(part.data for part in parts),
            np.concatenate([part.ends + start for part, start in zip(parts, starts, strict=False)]),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.learned for part in parts]),
            parts[0].unit,
        )


class Counter:
    """How often each distinct piece occurs."""

    def __init__(self) -> None:
        self._handle = create("te_counter", lib.te_counter_new, lib.te_counter_free)

    def add(self, data: bytes, starts: Ints, ends: Ints, ids: Ints) -> None:
        """Count the pieces whose id is negative."""
        check(lib.te_counter_add(self._handle, pointer(data), len(data), c_pieces(starts, ends, ids)))

    def absorb(self, other: "Counter") -> None:
        check(lib.te_counter_absorb(self._handle, other._handle))

    def read(self) -> PieceCounts:
        size = lib.te_counter_pieces(self._handle)
        data = bytearray(lib.te_counter_bytes(self._handle))
        ends, counts = np.empty(size, np.int32), np.empty(size, np.int64)
        lib.te_counter_read(self._handle, pointer(data), pointer(ends), pointer(counts))
        return PieceCounts(bytes(data), ends, counts)


class NativeMergeTrainer:
    """Learns merges a few at a time. `te_train.h` says what the settings mean."""

    def __init__(
        self,
        blob: bytes,
        offsets: Ints,
        lengths: Ints,
        *,
        prefix_size: int = 0,
        max_length: int = 0,
        min_count: int = 1,
        ties: Ties = Ties.SMALLEST_IDS,
        groups: Ints | None = None,
        by_likelihood: bool = False,
    ) -> None:
        arrays = [pointer(blob), pointer(offsets), pointer(lengths)]
        rules = [prefix_size, max_length, min_count, ties, pointer(groups), by_likelihood]
        settings = ffi.new("te_trainer_settings *", [*arrays, len(lengths), *rules])
        self._handle = create("te_trainer", lib.te_trainer_new, lib.te_trainer_free, settings)

    def add(self, text: int, symbols: Ints, ends: Ints, pieces: PieceCounts) -> None:
        """Add `pieces`, spelled as `symbols`. Only text 0 is learned from."""
        check(lib.te_trainer_add(self._handle, c_batch(text, symbols, ends, pieces)))

    def merge(self, wanted: int) -> NDArray[np.void]:
        """The next merges as `LEARNED` rows; fewer than wanted once the pairs have run out."""
        learned, done = np.zeros(wanted, LEARNED), ffi.new("size_t *")
        check(lib.te_trainer_merge(self._handle, ffi.from_buffer("te_learned[]", learned), wanted, done))
        return learned[: done[0]]


def c_batch(text: int, symbols: Ints, ends: Ints, pieces: PieceCounts) -> Any:
    """A `te_batch`, valid as long as the arrays are."""
    arrays = symbols, ends, pieces.counts, None if text else pieces.learned
    return ffi.new("te_batch *", [text, *map(pointer, arrays), len(ends)])


def wordpiece_lengths(
    blob: bytes, offsets: Ints, first_new: int, prefix: bytes, max_chars: int, words: PieceCounts
) -> Counts:
    """The words' length in tokens under the ids below `first_new`, and then with each further token."""
    count = len(offsets) - 1
    vocabulary = [pointer(blob), pointer(offsets), count, first_new, pointer(prefix), len(prefix), max_chars]
    text = pointer(words.data), pointer(words.ends), pointer(words.counts), len(words)
    lengths = np.zeros(count - first_new + 1, np.int64)
    check(lib.te_wordpiece_lengths(ffi.new("te_growing_wordpiece *", vocabulary), *text, pointer(lengths)))
    return lengths
