"""The forms in which data goes to and from the C: int32 arrays and UTF-8."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.native.compiled import lib, pointer

Ints = NDArray[np.int32]
"""Ids, ranks and byte offsets. A text is under 2 GiB, so all fit."""

_LONG_TEXT, _SLICE = 1 << 22, 1 << 13


def ints(values: Any) -> Ints:
    """Values as a contiguous int32 array, copied only if they are not one already."""
    return np.ascontiguousarray(values, dtype=np.int32)


def widened(values: Ints, size: int) -> Ints:
    """The values at the start of a longer array. The rest takes no memory until it is written."""
    wider = np.empty(size, np.int32)
    wider[: len(values)] = values
    return wider


def byte_offsets(data: bytes, offsets: Ints) -> Ints:
    """Ascending offsets in characters as offsets in their UTF-8."""
    found = np.empty(len(offsets), np.int32)
    lib.te_byte_offsets(pointer(data), len(data), pointer(ints(offsets)), len(offsets), pointer(found))
    return found


def counts_below(values: Ints, limits: Ints) -> Ints:
    """How many values lie below each limit and not below the one before. Both must be ascending."""
    counts = np.empty(len(limits), np.int32)
    lib.te_counts_below(
        pointer(ints(values)), len(values), pointer(ints(limits)), len(limits), pointer(counts)
    )
    return counts


def encoded(text: str) -> bytes:
    """`text.encode()`, in about half the time for megabytes of mostly ASCII.

    A slice that is all ASCII is simply copied, and the buffer, which is on huge pages, becomes the result.
    """
    if len(text) < _LONG_TEXT:
        return text.encode()
    room = len(text) * (1 if text.isascii() else 4)  # only address space, until it is written
    out = io.BytesIO(bytes(room))
    with out.getbuffer() as view, pointer(view) as memory:
        lib.te_prefer_huge_pages(memory, len(view))
    for start in range(0, len(text), _SLICE):
        out.write(text[start : start + _SLICE].encode())
    out.truncate()
    return out.getvalue()
