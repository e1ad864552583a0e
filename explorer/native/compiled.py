"""The compiled module, and the conversions that every call into it needs. Private to this package."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.native import _core  # type: ignore[attr-defined, unused-ignore]

ffi: Any = _core.ffi
lib: Any = _core.lib

_C_TYPES = {"int32": "int32_t[]", "uint32": "uint32_t[]", "int64": "int64_t[]", "uint64": "uint64_t[]",
            "uint8": "uint8_t[]", "float64": "double[]"}  # fmt: skip
_BY_DTYPE = {np.dtype(name): ffi.typeof(c_type) for name, c_type in _C_TYPES.items()}
_BYTES = ffi.typeof("uint8_t[]")


def pointer(buffer: bytes | bytearray | memoryview | NDArray[Any] | None) -> Any:
    """A typed C view of a contiguous buffer, which keeps the buffer alive. None gives NULL."""
    if buffer is None:
        return ffi.NULL
    return ffi.from_buffer(_BY_DTYPE[buffer.dtype] if isinstance(buffer, np.ndarray) else _BYTES, buffer)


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
