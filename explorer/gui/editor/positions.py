"""Converts between *offsets* (bytes of the exact text) and *positions* (UTF-16 units of Qt's copy).

What Qt is given differs in two ways. A character that it would alter or hide gets a blank of the same
length, over which the editor draws a mark. And since Qt lays a whole paragraph out again at each key, a very
long line is cut by *soft breaks*: line breaks that the text does not contain.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from explorer.core.text import Text, character_start, is_continuation

SEGMENT_BYTES = 4096
_BLANKED = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2028\u2029\u2060-\u2064\ufdd0\ufdd1\ufeff\ufffc]"
)


def displayed(text: str) -> str:
    return _BLANKED.sub("\xa0", text)


def units(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


class Positions:
    """The text in segments of a few KB, so that a conversion or an edit looks at only one.

    Every segment but the last is not empty, and ends with a newline or a soft break.
    """

    def __init__(self, segment_bytes: int = SEGMENT_BYTES) -> None:
        self.text = Text.of(b"")
        self._target = segment_bytes
        self._sizes, self._units, self._soft = [0], [0], [False]  # units count the soft break
        self._index()

    @property
    def length(self) -> int:
        return self._positions[-1]

    def position(self, offset: int) -> int:
        """Of the character that holds this byte. At a soft break, the position after it."""
        index = self._find(self._offsets, offset)
        within = offset - self._offsets[index]
        if not self._is_ascii(index):
            within = units(self._read(index)[:within].decode(errors="ignore"))
        return self._positions[index] + within

    def offset(self, position: int) -> int:
        """Both sides of a soft break have the same offset."""
        index = self._find(self._positions, position)
        within = position - self._positions[index]
        if within and not self._is_ascii(index):
            before = self._read(index).decode().encode("utf-16-le")[: 2 * within]
            within = len(before.decode("utf-16-le", "ignore").encode())
        return self._offsets[index] + min(within, self._sizes[index])

    def read(self, start: int, end: int) -> bytes:
        """Bytes of one display block: quicker than asking the text, row after row."""
        index = self._find(self._offsets, start)
        return self._read(index)[start - self._offsets[index] : end - self._offsets[index]]

    def is_soft_break(self, position: int) -> bool:
        """Whether the character at this position is one."""
        index = self._find(self._positions, max(position, 0))
        return self._soft[index] and position == self._positions[index + 1] - 1

    def display(self, start: int, end: int) -> str:
        """What Qt should hold between two positions."""
        first, last = self._find(self._positions, start), self._find(self._positions, end)
        parts = [self._read(index) + b"\n" * self._soft[index] for index in range(first, last + 1)]
        whole, base = b"".join(parts).decode().encode("utf-16-le"), self._positions[first]
        return displayed(whole[2 * (start - base) : 2 * (end - base)].decode("utf-16-le"))

    def replace(self, text: Text, start: int, old_end: int, new_end: int) -> tuple[int, int, int]:
        """Move on to `text`, which differs in this stretch. Returns the stretch of the display."""
        first, last = self._find(self._offsets, start), self._find(self._offsets, old_end)
        removed = self.position(start), self.position(old_end)
        old_length, growth = self.length, new_end - old_end
        data = text.read(self._offsets[first], self._offsets[last + 1] + growth)
        stub = len(data) - data.rfind(b"\n") <= self._target // 4
        after_soft = first > 0 and self._soft[first - 1]
        untidy = (self._soft[last] and stub) or (after_soft and data[:1] in (b"", b"\n"))
        if len(data) <= 2 * self._target and not untidy:
            segments = [(data, self._soft[last])]
        else:
            first, last = first - after_soft, last + self._soft[last]
            removed = self._positions[first], self._positions[last + 1]
            data = text.read(self._offsets[first], self._offsets[last + 1] + growth)
            segments = list(self._cut(data, self._soft[last]))
        self._sizes[first : last + 1] = [len(part) for part, _ in segments]
        self._units[first : last + 1] = [units(part.decode()) + soft for part, soft in segments]
        self._soft[first : last + 1] = [soft for _, soft in segments]
        self.text = text
        self._index()
        return *removed, removed[1] + self.length - old_length

    def _cut(self, data: bytes, ends_soft: bool) -> Iterator[tuple[bytes, bool]]:
        start, target = 0, self._target
        while len(data) - start > target * 3 // 2:
            end = data.rfind(b"\n", start, start + target) + 1
            end = end or data.find(b"\n", start, start + target * 3 // 2) + 1
            soft = not end
            if soft:
                end = data.rfind(b" ", start + target // 2, start + target) + 1
                end = end or _between_characters(data, start + target, start + target // 2)
            yield data[start:end], soft
            start = end
        yield data[start:], ends_soft

    def _index(self) -> None:
        self._last_read = -1, b""
        self._offsets = list(accumulate(self._sizes, initial=0))
        self._positions = list(accumulate(self._units, initial=0))

    def _find(self, starts: list[int], value: int) -> int:
        return min(bisect_right(starts, value), len(self._sizes)) - 1

    def _read(self, index: int) -> bytes:
        if self._last_read[0] != index:
            self._last_read = index, self.text.read(self._offsets[index], self._offsets[index + 1])
        return self._last_read[1]

    def _is_ascii(self, index: int) -> bool:
        return self._sizes[index] == self._units[index] - self._soft[index]


def _between_characters(data: bytes, end: int, earliest: int) -> int:
    """A place at or before `end` that parts no character, nor if possible a letter from its marks."""
    end = character_start(data, end)
    for place in range(end, max(earliest, end - 64), -1):
        if not is_continuation(data[place]) and not data.endswith("\u200d".encode(), 0, place):
            following = data[place : place + 4].decode(errors="ignore")[0]
            if unicodedata.category(following) not in ("Mn", "Mc", "Me", "Cf", "Sk"):
                return place
    return end
