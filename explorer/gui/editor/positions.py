"""Converts between *offsets* (bytes of the exact text) and *positions* (UTF-16 units of Qt's excerpt of it).

The excerpt differs from the text in two ways. A character that Qt would alter or hide gets a blank of the
same length, over which the editor draws a mark. And since Qt lays a whole paragraph out again at each key, a
very long line is cut by *soft breaks*: line breaks that the text does not contain.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from explorer.core.text import Text, character_start, is_continuation, whole_characters

SEGMENT_BYTES = 4096
_SEGMENT_LINES = 128
_BLANKED = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2028\u2029\u2060-\u2064\ufdd0\ufdd1\ufeff\ufffc]"
)


def displayed(text: str) -> str:
    return _BLANKED.sub("\xa0", text)


def units(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


class Positions:
    """The excerpt in segments of a few KB, so that a conversion or an edit looks at only one.

    Every segment but the last is not empty, and ends with a newline or a soft break.
    """

    def __init__(self, segment_bytes: int = SEGMENT_BYTES) -> None:
        self._target = segment_bytes
        self.restart(Text.of(b""), 0)

    @property
    def length(self) -> int:
        return self._positions[-1]

    @property
    def end(self) -> int:
        return self._offsets[-1]

    @property
    def whole(self) -> bool:
        return self.end - self.start == self.text.size

    @property
    def segments(self) -> int:
        return len(self._sizes)

    def clipped(self, offset: int) -> int:
        return min(max(offset, self.start), self.end)

    def restart(self, text: Text, offset: int) -> None:
        """Become an empty excerpt of `text`, a little before this offset."""
        self.text = text
        self.start: int = self._segment_start(whole_characters(text, offset, offset)[0])
        self._sizes, self._units, self._soft = [0], [0], [False]  # units count the soft break
        self._index()

    def pass_over(self, text: Text, shift: int) -> None:
        """Move on to `text`, which has the same excerpt `shift` bytes further on."""
        self.text, self.start = text, self.start + shift
        self._index()

    def extend_start(self) -> tuple[int, int, int]:
        """Add a segment. As the next three and `replace`, gives the display's start, old end and new end."""
        data = self.text.read(self._segment_start(self.start), self.start)
        self.start -= len(data)
        self._splice(0, 0, [(data, not data.endswith(b"\n"))])
        return 0, 0, self._positions[1]

    def extend_end(self) -> tuple[int, int, int]:
        length, last = self.length, self._read(self.segments - 1)
        data = self.text.read(*whole_characters(self.text, self.end, self.end + 2 * self._target))
        data = next(self._cut(data, False))[0]
        lines = data.split(b"\n", _SEGMENT_LINES)
        data = data[: len(data) - len(lines[-1])] if len(lines) > _SEGMENT_LINES else data
        kept = [(last, not last.endswith(b"\n"))] if last else []
        self._splice(self.segments - 1, self.segments, [*kept, (data, False)])
        return length, length, self.length

    def drop_before(self, position: int) -> tuple[int, int, int]:
        """Keep the segments from the one that holds this position."""
        index = self._find(self._positions, position)
        dropped, self.start = self._positions[index], self._offsets[index]
        self._splice(0, index, [])
        return 0, dropped, 0

    def drop_after(self, position: int) -> tuple[int, int, int]:
        index, length = self._find(self._positions, position), self.length
        self._splice(index, self.segments, [(self._read(index), False)])
        return self.length, length, self.length

    def position(self, offset: int) -> int:
        """Of the character that holds this byte. At a soft break, the position after it."""
        offset = self.clipped(offset)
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
        """Move on to `text`, which differs in this stretch of the excerpt."""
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
        self.text = text
        self._splice(first, last + 1, segments)
        return *removed, removed[1] + self.length - old_length

    def _splice(self, first: int, last: int, segments: list[tuple[bytes, bool]]) -> None:
        self._sizes[first:last] = [len(part) for part, _ in segments]
        self._units[first:last] = [units(part.decode()) + soft for part, soft in segments]
        self._soft[first:last] = [soft for _, soft in segments]
        self._index()

    def _segment_start(self, end: int) -> int:
        """Where a segment that ends here begins: at the start of a line, if one is near."""
        low, _ = whole_characters(self.text, max(0, end - self._target * 3 // 2), end)
        data = self.text.read(low, end)
        lines = data[:-1].rsplit(b"\n", _SEGMENT_LINES)
        if len(lines) > _SEGMENT_LINES:
            return low + len(lines[0]) + 1
        if not low:
            return 0
        half = self._target // 2
        start = data.find(b"\n", 0, -1) + 1 or data.find(b" ", half, self._target) + 1
        return low + (start or _between_characters(data, half, 0))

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
        self._offsets = list(accumulate(self._sizes, initial=self.start))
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
