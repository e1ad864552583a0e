"""Where bytes of the text lie on the screen."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QTextBlock, QTextLine

from explorer.gui.editor.exact import ExactEdit
from explorer.gui.editor.positions import units

_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\u200f\u202b\u202e\u2067\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)

Cluster = tuple[int, int, float, float]
"""What is drawn as one character: its start and end in the row's bytes, and the x of each."""


class Row:
    """One line on the screen. It is valid until the editor next changes. Its methods count from `start`."""

    def __init__(
        self, editor: ExactEdit, block: QTextBlock, line: QTextLine, origin: QPointF, bidi: bool
    ) -> None:
        self._block, self._layout, self._line, self._bidi = block, block.layout(), line, bidi
        self._cell = editor.fontMetrics().horizontalAdvance(" ")
        # The layout, unlike the text, holds what an input method is still composing.
        self._composing = self._layout.preeditAreaText()
        self._composed_at = self._layout.preeditAreaPosition() if self._composing else block.length()
        self._first, last = (
            min(place, max(self._composed_at, place - units(self._composing)))
            for place in (line.textStart(), line.textStart() + line.textLength())
        )
        self.start = editor.positions.offset(block.position() + self._first)
        self.end = editor.positions.offset(block.position() + last + (last == block.length() - 1))
        self.data = editor.positions.text.read(self.start, self.end)
        self.is_last = last == block.length() - 1 and not block.next().isValid()
        self.area = QRectF(origin.x(), origin.y() + line.y(), editor.viewport().width(), line.height())
        self.look = (
            self.data,
            line.height(),
            self._composing,
            self._composing and self._composed_at,
            bidi and block.text(),
        )

    def stretches(self, start: int, end: int) -> list[tuple[float, float]]:
        """The x of the start and of the end of these bytes; of each part, where the direction changes.

        A stretch that ends inside a cluster gets its share of the cluster's width.
        """
        start, end = max(start, 0), min(end, len(self.data))
        if start >= end:
            return []
        if self._plain:
            return [(self._plain_x(start), self._plain_x(end))]
        parts: list[tuple[float, float]] = []
        for low, high, x, to in self.clusters[
            bisect_right(self._starts, start) - 1 : bisect_left(self._starts, end)
        ]:
            step = (to - x) / (high - low)
            part = x + step * (max(start, low) - low), x + step * (min(end, high) - low)
            if parts and (abs(parts[-1][1] - part[0]) < 1.5 or not step):
                parts[-1] = parts[-1][0], part[1] if step else parts[-1][1]
            else:
                parts.append(part)
        return parts

    def areas(self, start: int, end: int) -> Iterator[QRectF]:
        """The rectangles, in the viewport, of the part of this stretch of the whole text that is in the row."""
        for x, to in self.stretches(start - self.start, end - self.start):
            yield QRectF(self.area.x() + min(x, to), self.area.y(), abs(to - x), self.area.height())

    def x(self, offset: int) -> float:
        if after := self.stretches(offset, offset + 1):
            return after[0][0]
        return self.stretches(offset - 1, offset)[0][1] if self.data else self._x(0)

    def draw(self, painter: QPainter) -> None:
        self._line.draw(painter, self.area.topLeft() - QPointF(0, self._line.y()))

    def holds(self, offset: int) -> bool:
        """Whether this place between two bytes of the whole text is drawn in this row."""
        return self.start <= offset < self.end + self.is_last

    @cached_property
    def clusters(self) -> list[Cluster]:
        body = self.data.removesuffix(b"\n")
        cuts, offset, place = [], 0, 0
        for character in body.decode():
            if not offset or self._layout.isValidCursorPosition(self._in_layout(place)):
                cuts.append((offset, place))
            offset, place = offset + len(character.encode()), place + units(character)
        cuts.append((offset, place))
        xs = [self._x(place) for _, place in cuts]
        clusters = []
        for index, ((start, first), (end, last)) in enumerate(pairwise(cuts)):
            edges = self._bidi and self._glyph_edges(first, last)
            clusters.append((start, end, *(edges or (xs[index], xs[index + 1]))))
        if body != self.data:
            x, direction = xs[-1], 1
            if self._bidi:
                direction = -1 if self._block.textDirection() == Qt.LayoutDirection.RightToLeft else 1
                x = (min if direction < 0 else max)(
                    edge for cluster in clusters or [(0, 0, x)] for edge in cluster[2:]
                )
            clusters.append((len(body), len(self.data), x, x + direction * self._cell))
        return clusters

    @cached_property
    def _starts(self) -> list[int]:
        return [cluster[0] for cluster in self.clusters]

    @cached_property
    def _plain(self) -> bool:
        return not self._bidi and self.data.isascii()

    def _plain_x(self, offset: int) -> float:
        if offset == len(self.data) and self.data.endswith(b"\n"):
            return self._x(offset - 1) + self._cell
        return self._x(offset)

    def _in_layout(self, place: int) -> int:
        place += self._first
        return place + units(self._composing) if place > self._composed_at else place

    def _x(self, place: int) -> float:
        found: Any = self._line.cursorToX(self._in_layout(place))
        return float(found[0])

    def _glyph_edges(self, first: int, last: int) -> tuple[float, float] | None:
        """Where the direction changes, a caret position does not say where the character beside it is."""
        runs = self._line.glyphRuns(self._in_layout(first), last - first)
        if not runs:
            return None
        left = min(run.boundingRect().left() for run in runs)
        right = max(run.boundingRect().right() for run in runs)
        return (right, left) if runs[0].isRightToLeft() else (left, right)


def visible_rows(editor: ExactEdit) -> list[Row]:
    block, height = editor.firstVisibleBlock(), editor.viewport().height()
    origin = editor.blockBoundingGeometry(block).translated(editor.contentOffset()).topLeft()
    return list(rows_from(editor, block, origin, height))


def rows_from(editor: ExactEdit, block: QTextBlock, origin: QPointF, height: float) -> Iterator[Row]:
    """The rows between 0 and `height`, when this block's corner is at `origin`."""
    while block.isValid() and origin.y() < height:
        block_height, layout = editor.blockBoundingRect(block).height(), block.layout()
        text = block.text()
        bidi = not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None
        for line in map(layout.lineAt, range(layout.lineCount())):
            if -line.height() < origin.y() + line.y() < height:
                yield Row(editor, block, line, origin, bidi)
        origin, block = origin + QPointF(0, block_height), block.next()
