"""The key-value header of a GGUF file. The tensors after it are never read."""

import hashlib
import struct
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np

from explorer.formats.file_errors import (
    MAX_FILE_BYTES,
    MAX_MERGES,
    check_limit,
    cut_short,
    damaged,
    quoted,
    unsupported,
)
from explorer.native.read import string_bounds

MAX_ENTRIES = 100_000
_NUMBERS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_STRING, _ARRAY = 8, 9
_BLOCK = 1 << 20


def read_header(stream: BinaryIO) -> tuple[dict[str, Any], str]:
    """The entries and the header's sha256. An array is a list of strings or a numpy array."""
    cursor = _Cursor(stream)
    cursor.take(4)
    version = cursor.number("I")
    if version not in (2, 3):
        raise unsupported(
            "big-endian GGUF" if version and not version & 0xFFFF else f"GGUF version {version}"
        )
    cursor.number("Q")  # the number of tensors
    count = cursor.number("Q")
    check_limit(count, MAX_ENTRIES, "header entries")
    entries = {}
    for _ in range(count):
        key = cursor.string()
        entries[key] = cursor.value(cursor.number("I"), key)
    return entries, hashlib.sha256(memoryview(cursor.data)[: cursor.at]).hexdigest()


class _Cursor:
    """Reads ahead by blocks, and keeps what it has read."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.data = bytearray()
        self.at = 0
        self.items = 0

    def _fill(self, end: int) -> None:
        check_limit(end, MAX_FILE_BYTES, "bytes of header")
        while len(self.data) < end:
            block = self.stream.read(_BLOCK)
            if not block:
                raise cut_short("inside its header")
            self.data += block

    def take(self, size: int) -> bytearray:
        self._fill(self.at + size)
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, code: str) -> Any:
        return struct.unpack(f"<{code}", self.take(struct.calcsize(f"<{code}")))[0]

    def string(self) -> str:
        return self.take(self.number("Q")).decode(errors="replace")

    def value(self, kind: int, key: str, depth: int = 0) -> Any:
        if kind == _STRING:
            return self.string()
        if kind != _ARRAY:
            return self.number(self._code(kind, key))
        kind, count = self.number("I"), self.number("Q")
        if kind not in (_STRING, _ARRAY):
            dtype = np.dtype(f"<{self._code(kind, key)}")
            return np.frombuffer(self.take(count * dtype.itemsize), dtype)
        self.items += count if kind == _STRING else count * 100  # arrays of arrays are slow to step through
        check_limit(self.items, 2 * MAX_MERGES, "items in its header")
        if kind == _STRING:
            return self._strings(count, key)
        check_limit(depth, 4, "levels of nesting")
        return tuple(self.value(_ARRAY, key, depth + 1) for _ in range(count))

    def _code(self, kind: int, key: str) -> str:
        if kind not in _NUMBERS:
            raise damaged(f"its header entry {quoted(key)} has the type {kind}, which GGUF lacks")
        return _NUMBERS[kind]

    def _strings(self, count: int, key: str) -> list[str]:
        strings: list[str] = []
        while len(strings) < count:
            self._fill(self.at + 8)
            self._fill(self.at + 8 + struct.unpack_from("<Q", self.data, self.at)[0])
            block = bytes(self.data[self.at :])
            bounds = string_bounds(block, count - len(strings))
            try:
                strings += [block[start + 8 : end].decode() for start, end in pairwise(bounds)]
            except UnicodeDecodeError as error:
                raise damaged(f"{quoted(error.object)} in {quoted(key)} is not UTF-8") from error
            self.at += bounds[-1]
        return strings
