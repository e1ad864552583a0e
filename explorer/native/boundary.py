"""The compiled module, and the few conversions that every call into it needs."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.native import _core  # type: ignore[attr-defined, unused-ignore]

ffi: Any = _core.ffi
lib: Any = _core.lib

Ints = NDArray[np.int32]
"""Ids, ranks and byte offsets. A text is under 2 GiB, so all fit."""

_C_TYPES = {"int32": "int32_t[]", "uint32": "uint32_t[]", "int64": "int64_t[]", "uint64": "uint64_t[]",
            "uint8": "uint8_t[]", "float64": "double[]"}  # fmt: skip
_BY_DTYPE = {np.dtype(name): ffi.typeof(c_type) for name, c_type in _C_TYPES.items()}
_BYTES = ffi.typeof("uint8_t[]")
_LONG_TEXT, _SLICE = 1 << 22, 1 << 13


def pointer(buffer: bytes | bytearray | memoryview | NDArray[Any] | None) -> Any:
    """A typed C view of a contiguous buffer, which keeps the buffer alive. None gives NULL."""
    if buffer is None:
        return ffi.NULL
    return ffi.from_buffer(_BY_DTYPE[buffer.dtype] if isinstance(buffer, np.ndarray) else _BYTES, buffer)


def ints(values: Any) -> Ints:
    """Values as a contiguous int32 array, copied only if they are not one already."""
    return np.ascontiguousarray(values, dtype=np.int32)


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


def check(status: int) -> None:
    """Raise what a status code stands for."""
    if status == lib.TE_NO_MEMORY:
        raise ExplorerError("Out of memory. Close other programs, or use a smaller text or vocabulary.")
    if status != lib.TE_OK:
        raise ExplorerError(ffi.string(lib.te_status_message(status)).decode())


def create(c_type: str, new: Callable[..., int], free: Callable[[Any], None], *arguments: Any) -> Any:
    """Call `new(*arguments, &handle)`, and have the handle freed with its last reference."""
    handle = ffi.new(f"{c_type} **")
    check(new(*arguments, handle))
    return ffi.gc(handle[0], free)
