"""The exact text, in a form that is cheap to edit and to hand to another thread. Imports nothing heavy."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from explorer.core.rope import Rope

CHUNK_BYTES = 4096
_BYTES, _CHARS, _UNITS = range(3)
_PART_BYTES = 1 << 18  # work on a long text goes by this much, so that other threads get their turn
_CONTINUATIONS = bytes(range(0x80, 0xC0))
_NOT_FOUR_BYTE_STARTS = bytes(range(0xF0))


def utf8(text: str, encode: Callable[[str], bytes] = str.encode) -> tuple[bytes, int]:
    """The text as UTF-8, and how many lone surrogates became U+FFFD. A pair becomes its character."""
    try:
        return encode(text), 0
    except UnicodeEncodeError:
        paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        mended, count = re.subn("[\ud800-\udfff]", "\ufffd", paired)
        return mended.encode(), count


def is_continuation(byte: int) -> bool:
    return byte & 0xC0 == 0x80


def character_start(data: bytes, offset: int) -> int:
    """The offset, moved back if it is inside a character."""
    while 0 < offset < len(data) and is_continuation(data[offset]):
        offset -= 1
    return offset


def character_end(data: bytes, offset: int) -> int:
    """The offset, moved on if it is inside a character."""
    while 0 < offset < len(data) and is_continuation(data[offset]):
        offset += 1
    return offset


def common_start(a: str, b: str) -> int:
    """How many characters two texts begin with alike."""
    return next(
        (at for at, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), min(len(a), len(b))
    )


def count_chars(data: bytes) -> int:
    return len(data) if data.isascii() else len(data.translate(None, _CONTINUATIONS))


def _sizes(data: bytes) -> tuple[int, int, int]:
    """In bytes, characters and UTF-16 units."""
    if data.isascii():
        return len(data), len(data), len(data)
    starts = data.translate(None, _CONTINUATIONS)
    return len(data), len(starts), len(starts) + len(starts.translate(None, _NOT_FOUR_BYTE_STARTS))


def _chunks(data: bytes) -> list[tuple[bytes, Sequence[int]]]:
    size = -(-len(data) // max(1, round(len(data) / CHUNK_BYTES))) or 1
    chunks = (data[start : start + size] for start in range(0, len(data), size))
    return [(chunk, _sizes(chunk)) for chunk in chunks]


@dataclass(frozen=True, eq=False)
class Text:
    """Immutable UTF-8. An edit gives a new Text that shares all but a chunk or two with the old one."""

    _rope: Rope[bytes]

    @classmethod
    def of(cls, data: bytes = b"") -> "Text":
        return cls(Rope.of(_chunks(data), 3))

    @classmethod
    def of_parts(cls, parts: Iterable[bytes]) -> "Text":
        return cls(Rope.of([chunk for part in parts for chunk in _chunks(part)], 3))

    @classmethod
    def of_string(cls, text: str) -> "Text":
        """Converts a part at a time, so that the text is never held a third time."""
        parts = (text[start : start + _PART_BYTES] for start in range(0, len(text), _PART_BYTES))
        return cls.of_parts(utf8(part)[0] for part in parts)

    @classmethod
    def checked(cls, data: bytes) -> "Text":
        """Of bytes that may not be valid UTF-8. What is not becomes U+FFFD."""
        parts = (data[start : start + _PART_BYTES] for start in range(0, len(data), _PART_BYTES))
        return cls.of_parts(part.encode() for part in codecs.iterdecode(parts, "utf-8", "replace"))

    @property
    def size(self) -> int:
        """In bytes, as every offset here is."""
        return self._rope.totals[_BYTES]

    @property
    def chars(self) -> int:
        return self._rope.totals[_CHARS]

    def read(self, start: int = 0, end: int | None = None) -> bytes:
        start, end = max(start, 0), self.size if end is None else min(end, self.size)
        parts = []
        for chunk, before in self._rope.walk(_BYTES, start) if start < end else ():
            if before[_BYTES] >= end:
                break
            parts.append(chunk[max(0, start - before[_BYTES]) : end - before[_BYTES]])
        return b"".join(parts)

    def string(self) -> str:
        return self.read().decode()

    def parts(self, size: int = _PART_BYTES) -> Iterator[bytes]:
        """The text in order, about `size` bytes and whole characters at a time."""
        start = 0
        while start < self.size:
            _, end = whole_characters(self, start, start + size)
            yield self.read(start, end)
            start = end

    def units_before(self, offset: int) -> int:
        """How many UTF-16 units, in which Qt counts positions, come before a byte."""
        for chunk, before in self._rope.walk(_BYTES, offset):
            return before[_UNITS] + _sizes(chunk[: offset - before[_BYTES]])[_UNITS]
        return 0

    def offset_of_unit(self, position: int) -> int:
        """The first byte of the character that holds this UTF-16 unit."""
        for chunk, before in self._rope.walk(_UNITS, position):
            offset, units = before[_BYTES], before[_UNITS]
            for byte in chunk:
                units += 0 if is_continuation(byte) else 1 + (byte >= 0xF0)
                if units > position and not is_continuation(byte):
                    break
                offset += 1
            return offset
        return 0

    def chars_before(self, offset: int) -> int:
        for chunk, before in self._rope.walk(_BYTES, offset):
            return before[_CHARS] + count_chars(chunk[: offset - before[_BYTES]])
        return 0

    def replaced(self, start: int, end: int, inserted: "bytes | Text") -> "Text":
        if not 0 <= start <= end <= self.size:
            raise ValueError(f"bytes {start} to {end} are not within a text of {self.size}")
        if end - start == self.size:
            return inserted if isinstance(inserted, Text) else Text.of(inserted)
        # Whole chunks are replaced, and enough of them that a shrinking one joins its neighbour.
        first, head, _ = self._chunk_at(start)
        last, _, tail = self._chunk_at(end)
        if isinstance(inserted, Text):
            middle = [
                *_chunks(self.read(head, start)),
                *inserted._rope.entries(),
                *_chunks(self.read(end, tail)),
            ]
            return Text(self._rope.replaced(first, last + 1, middle))
        if (start - head) + len(inserted) + (tail - end) < CHUNK_BYTES // 4:
            last, _, tail = self._chunk_at(tail)
        data = self.read(head, start) + inserted + self.read(end, tail)
        return Text(self._rope.replaced(first, last + 1, _chunks(data)))

    def _chunk_at(self, offset: int) -> tuple[int, int, int]:
        chunk, before = next(self._rope.walk(_BYTES, offset))
        return before[-1], before[_BYTES], before[_BYTES] + len(chunk)

    def difference(self, older: "Text", *, quickly: bool = False) -> tuple[int, int, int]:
        """The one stretch that differs, on whole characters: its start, its end in `older`, its end here.

        `quickly` compares only so many bytes, so the stretch may be wider than it need be.
        """
        shortest = min(self.size, older.size)
        most = _PART_BYTES if quickly else shortest
        start = self._rope.shared(older._rope, _BYTES)
        start += _agreeing(*(t._windows(start, min(shortest, start + most)) for t in (self, older)))
        tail = min(self._rope.shared(older._rope, _BYTES, backwards=True), shortest - start)
        left = min(most, shortest - start - tail)
        tail += _agreeing(*(t._windows(t.size - tail, t.size - tail - left) for t in (self, older)))
        start, end = whole_characters(self, start, self.size - tail)
        return start, end + older.size - self.size, end

    def _windows(self, start: int, end: int) -> Iterator[bytes]:
        """The bytes from `start` to `end` in parts, in reverse if `end` comes first."""
        step = 2 * CHUNK_BYTES
        for at in range(start, end, step):
            yield self.read(at, min(at + step, end))
        for at in range(start, end, -step):
            yield self.read(max(at - step, end), at)[::-1]


def whole_characters(text: Text, start: int, end: int) -> tuple[int, int]:
    """The least stretch of whole characters that holds this one."""
    while 0 < start < text.size and is_continuation(text.read(start, start + 1)[0]):
        start -= 1
    while end < text.size and is_continuation(text.read(end, end + 1)[0]):
        end += 1
    return start, end


def _agreeing(ours: Iterator[bytes], theirs: Iterator[bytes]) -> int:
    """How many bytes two equally cut sequences have in common at their start."""
    count = 0
    for a, b in zip(ours, theirs, strict=True):
        if a != b:
            return count + len(a) - ((int.from_bytes(a) ^ int.from_bytes(b)).bit_length() + 7) // 8
        count += len(a)
    return count
