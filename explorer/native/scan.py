"""The split patterns' scanners."""

from typing import Any

import numpy as np

from explorer.native.boundary import Ints
from explorer.native.compiled import ffi, lib, pointer

NO_SCANNER: int = lib.TE_PATTERN_NONE


def scanner(name: str) -> int:
    """The `te_pattern` whose name ends so."""
    return int(getattr(lib, f"TE_PATTERN_{name}"))


def c_pieces(starts: Ints, ends: Ints, ids: Ints) -> Any:
    """A `te_pieces`. The caller keeps the arrays alive."""
    return ffi.new("te_pieces *", (pointer(starts), pointer(ends), pointer(ids), len(ids)))


def split(pattern: int, data: bytes, starts: Ints, ends: Ints, ids: Ints) -> tuple[Ints, Ints, Ints]:
    """Cut every piece that is not an added token."""
    made = [np.empty(len(data) + len(ids), np.int32) for _ in range(3)]
    count = lib.te_split(pattern, pointer(data), c_pieces(starts, ends, ids), *map(pointer, made))
    for array in made:
        array.resize(count, refcheck=False)
    return made[0], made[1], made[2]


def safe_cut(pattern: int, data: bytes, start: int, end: int) -> int:
    """The first offset after `start` where cutting the text in two changes no piece; else `end`."""
    return int(lib.te_safe_cut(pattern, pointer(data), start, end))
