"""Bulk passes over vocabulary files. `te_read.h` states what each one does."""

from typing import NamedTuple

import numpy as np

from explorer.native.boundary import Ints
from explorer.native.compiled import ffi, lib, pointer


class JsonOutline(NamedTuple):
    depth: int
    values: int
    members: int  # commas directly inside the outermost brackets
    closed: bool


class RankLines(NamedTuple):
    """Token i is `blob[offsets[i]:offsets[i + 1]]`, and has `ranks[i]`."""

    blob: bytes
    offsets: Ints
    ranks: Ints
    too_many: bool
    fault: int | None  # the offset of the line at which reading failed


def json_outline(data: bytes, commas: Ints | None = None) -> JsonOutline:
    """Measure JSON without parsing it, and fill `commas` with the offsets of the outermost commas."""
    shape = lib.te_json_outline(
        pointer(data), len(data), pointer(commas), 0 if commas is None else len(commas)
    )
    return JsonOutline(shape.depth, shape.values, shape.members, shape.closed)


def read_ranks(data: bytes, most: int) -> RankLines:
    """Up to `most` lines of a base64 token and its rank."""
    capacity = min(len(data) // 4 + 1, most)
    blob, (offsets, ranks) = np.empty(len(data), np.uint8), np.zeros((2, capacity + 1), np.int32)
    count, used = ffi.new("size_t *"), ffi.new("size_t *")
    buffers = pointer(blob), pointer(offsets), pointer(ranks)
    status = lib.te_read_ranks(pointer(data), len(data), *buffers, capacity, count, used)
    offsets, fault = offsets[: count[0] + 1], None if status == lib.TE_OK else used[0]
    return RankLines(blob[: offsets[-1]].tobytes(), offsets, ranks[: count[0]], status == lib.TE_FULL, fault)


def string_bounds(data: bytes, most: int) -> list[int]:
    """0, then where each of up to `most` whole strings ends. Each has its 8-byte length in front."""
    ends = np.zeros(min(most, len(data) // 8) + 1, np.int32)
    found = lib.te_read_strings(pointer(data), len(data), len(ends) - 1, pointer(ends[1:]))
    return list(ends[: found + 1].tolist())
