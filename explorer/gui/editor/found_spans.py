"""Spans that a task found in the text, such as matches or chunks, and where they are after later edits."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from explorer.core.text import Text
from explorer.gui.state.workspace import Selection

_WIDEST_EDIT = 4096  # after a wider one, nothing is drawn until the spans have been found again


@dataclass(frozen=True, eq=False)
class FoundSpans:
    """Starts and ends both rise; spans may overlap or be empty."""

    text: Text
    starts: Sequence[int]
    ends: Sequence[int]

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int) -> tuple[int, int]:
        return self.starts[index], self.ends[index]

    def selected(self, selection: Selection) -> int | None:
        """The index of the span that is exactly the selection."""
        first, last = bisect_left(self.starts, selection.start), bisect_right(self.starts, selection.start)
        return next((index for index in range(first, last) if self.ends[index] == selection.end), None)

    def stepped(self, selection: Selection, by: int) -> int:
        """The index of the span after (1) or before (-1) the selection, going round at the ends."""
        if (index := self.selected(selection)) is None:
            index = bisect_left(self.starts, selection.start) - (by > 0)
        return (index + by) % len(self)

    def near(self, text: Text, low: int, high: int) -> Iterator[tuple[int, int, int]]:
        """The index, start and end of the spans that touch these bytes of `text`, which may be a later text.

        They move with the edit, so that their marks do not blink at each key.
        """
        same, old_end, new_end = (0, 0, 0) if text is self.text else text.difference(self.text, quickly=True)
        shift = new_end - old_end
        if max(old_end, new_end) - same > _WIDEST_EDIT:
            return
        first = bisect_left(self.ends, min(low, low - shift))
        for index in range(first, bisect_right(self.starts, max(high, high - shift))):
            start, end = (offset if offset <= same else max(same, offset + shift) for offset in self[index])
            yield index, start, end
