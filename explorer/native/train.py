"""The C piece counter and trainer. Each object belongs to one thread at a time; calls release the GIL."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from explorer.native.boundary import Ints
from explorer.native.compiled import check, create, ffi, lib, pointer
from explorer.native.scan import c_pieces

Counts = NDArray[np.int64]
TEXTS: int = lib.TE_TRAINER_TEXTS

LEARNED = np.dtype(
    [("count", np.int64), ("saved", np.int64, TEXTS), ("left", np.int32), ("right", np.int32),
     ("rival_left", np.int32), ("rival_right", np.int32)]
)  # fmt: skip
"""One merge as the trainer reports it: `te_learned`."""


@dataclass(frozen=True, eq=False)
class PieceCounts:
    """Distinct pieces end to end in `data`, and how often each occurs."""

    data: bytes
    ends: Ints
    counts: Counts

    def __len__(self) -> int:
        return len(self.ends)

    @property
    def starts(self) -> Ints:
        return self.ends - np.diff(self.ends, prepend=np.int32(0))

    def batches(self, size: int) -> Iterator["PieceCounts"]:
        """The same pieces, about `size` bytes at a time."""
        cuts = np.searchsorted(self.ends, np.arange(size, len(self.data), size), side="right")
        for first, last in pairwise(sorted({0, *cuts.tolist(), len(self)})):
            start = int(self.ends[first - 1]) if first else 0
            data = self.data[start : self.ends[last - 1]]
            yield PieceCounts(data, self.ends[first:last] - start, self.counts[first:last])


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


class Trainer:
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
        ties_by_spelling: bool = False,
    ) -> None:
        arrays = [pointer(blob), pointer(offsets), pointer(lengths)]
        rule = lib.TE_TIE_GREATEST_SPELLING if ties_by_spelling else lib.TE_TIE_SMALLEST_IDS
        settings = ffi.new(
            "te_trainer_settings *", [*arrays, len(lengths), prefix_size, max_length, min_count, rule]
        )
        self._handle = create("te_trainer", lib.te_trainer_new, lib.te_trainer_free, settings)

    def add(self, text: int, symbols: Ints, ends: Ints, counts: Counts) -> None:
        arrays = pointer(symbols), pointer(ends), pointer(counts)
        check(lib.te_trainer_add(self._handle, text, *arrays, len(ends)))

    def merge(self, wanted: int) -> NDArray[np.void]:
        """The next merges as `LEARNED` rows; fewer than wanted once the pairs have run out."""
        learned, done = np.zeros(wanted, LEARNED), ffi.new("size_t *")
        check(lib.te_trainer_merge(self._handle, ffi.from_buffer("te_learned[]", learned), wanted, done))
        return learned[: done[0]]
