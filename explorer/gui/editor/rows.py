"""Where bytes of the text lie on the screen."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QTextBlock, QTextLine

from explorer.gui.editor.document_view import ExactEdit
from explorer.gui.editor.positions import units

_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\u200f\u202b\u202e\u2067\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_UNEVEN = re.compile(rb"[^ -~\n]")

Cluster = tuple[int, int, float, float]
"""What is drawn as one character: its start and end in the row's bytes, and the x of each."""


class _Paragraph:
    """What the rows of one block share."""

    def __init__(self, block: QTextBlock, cell: int, fixed_pitch: bool) -> None:
        self.block, self.layout, self.cell = block, block.layout(), cell
        text = block.text()
        self.bidi = not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None
        self.length = block.length() - 1
        # The layout, unlike the text, holds what an input method is still composing.
        composing = self.layout.preeditAreaText()
        self._composed = units(composing)
        self.even = fixed_pitch and not composing
        self._composed_at = self.layout.preeditAreaPosition() if composing else self.length
        self.look = (composing and (composing, self._composed_at), self.bidi and text)

    def in_layout(self, place: int) -> int:
        return place + self._composed if place > self._composed_at else place

    def in_block(self, place: int) -> int:
        return min(place, max(self._composed_at, place - self._composed))


class Row:
    """One line on the screen, valid until the editor next changes. `stretches` and `x` count from `start`."""

    def __init__(self, paragraph: _Paragraph, line: QTextLine, area: QRectF, start: int, data: bytes) -> None:
        self._paragraph, self._line, self._bidi = paragraph, line, paragraph.bidi
        self._first = paragraph.in_block(line.textStart())
        self.area, self.start, self.end, self.data = area, start, start + len(data), data
        self._xs: dict[int, float] = {}
        self.is_last = False
        # Qt does not wrap spaces: thousands may hang over the edge, and nothing from here on can be seen.
        self.reach = min(self.end, start + len(data.rstrip(b" \n")) + int(area.width()) // paragraph.cell + 2)
        self.look = data, area.width(), area.height(), paragraph.look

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
        """The rectangles, in the viewport, of the row's part of this stretch of the whole text."""
        for x, to in self.stretches(start - self.start, end - self.start):
            yield QRectF(self.area.x() + min(x, to), self.area.y(), abs(to - x), self.area.height())

    def x(self, offset: int) -> float:
        if after := self.stretches(offset, offset + 1):
            return after[0][0]
        return self.stretches(offset - 1, offset)[0][1] if self.data else self._x(0)

    def is_between_clusters(self, offset: int) -> bool:
        if self._plain or offset >= len(self.data):
            return True
        return self._starts[bisect_right(self._starts, offset) - 1] == offset

    def draw(self, painter: QPainter) -> None:
        self._line.draw(painter, self.area.topLeft() - QPointF(0, self._line.y()))

    def holds(self, offset: int) -> bool:
        """Whether this place between two bytes of the whole text is drawn in this row."""
        return self.start <= offset < self.end + self.is_last

    @property
    def runs_leftward(self) -> bool:
        return self._bidi and self._paragraph.block.textDirection() == Qt.LayoutDirection.RightToLeft

    @cached_property
    def clusters(self) -> list[Cluster]:
        body = self.data.removesuffix(b"\n")
        cuts, offset, place = [], 0, 0
        for character in body.decode():
            if not offset or self._paragraph.layout.isValidCursorPosition(self._in_layout(place)):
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
                edges_so_far = [edge for cluster in clusters for edge in cluster[2:]] or [x]
                x, direction = (min(edges_so_far), -1) if self.runs_leftward else (max(edges_so_far), 1)
            clusters.append((len(body), len(self.data), x, x + direction * self._paragraph.cell))
        return clusters

    @cached_property
    def _starts(self) -> list[int]:
        return [cluster[0] for cluster in self.clusters]

    @cached_property
    def _plain(self) -> bool:
        return not self._bidi and self.data.isascii()

    @cached_property
    def _pitch(self) -> float:
        """The width of each character, if they all have one; else 0. It saves asking Qt about each."""
        count = len(self.data.rstrip())  # Qt gives no width to the spaces at which a row wraps
        if count and self._paragraph.even and not _UNEVEN.search(self.data):
            return (self._x(count) - self._x(0)) / count
        return 0

    def _plain_x(self, offset: int) -> float:
        if offset == len(self.data) and self.data.endswith(b"\n"):
            return self._x(offset - 1) + self._paragraph.cell
        return self._x(0) + offset * self._pitch if self._pitch else self._x(offset)

    def _in_layout(self, place: int) -> int:
        return self._paragraph.in_layout(place + self._first)

    def _x(self, place: int) -> float:
        if place not in self._xs:
            found: Any = self._line.cursorToX(self._in_layout(place))
            self._xs[place] = found[0]
        return self._xs[place]

    def _glyph_edges(self, first: int, last: int) -> tuple[float, float] | None:
        """Where the direction changes, a caret position does not say where the character beside it is."""
        runs = self._line.glyphRuns(self._in_layout(first), last - first)
        if not runs:
            return None
        left = min(run.boundingRect().left() for run in runs)
        right = max(run.boundingRect().right() for run in runs)
        return (right, left) if runs[0].isRightToLeft() else (left, right)


def areas_of(rows: list[Row], start: int, end: int) -> Iterator[QRectF]:
    """The rectangles, in whole pixels, that a stretch of the text takes in these rows."""
    for row in rows[bisect_right(rows, start, key=attrgetter("end")) :]:
        if row.start >= end:
            break
        yield from (QRectF(area.toRect()) for area in row.areas(start, min(end, row.reach)))


def visible_rows(editor: ExactEdit) -> list[Row]:
    block, height = editor.firstVisibleBlock(), editor.viewport().height()
    origin = editor.blockBoundingGeometry(block).translated(editor.contentOffset()).topLeft()
    return list(rows_from(editor, block, origin, height))


def rows_from(editor: ExactEdit, block: QTextBlock, origin: QPointF, height: float) -> Iterator[Row]:
    """The rows between 0 and `height`, when this block's corner is at `origin`."""
    positions, width = editor.positions, editor.viewport().width()
    left, top, cell = origin.x(), origin.y(), editor.fontMetrics().horizontalAdvance(" ")
    fixed_pitch = editor.fontInfo().fixedPitch()
    while block.isValid() and top < height:
        block_height, following = editor.blockBoundingRect(block).height(), block.next()
        paragraph, position = _Paragraph(block, cell, fixed_pitch), block.position()
        end = -1
        for line in map(paragraph.layout.lineAt, range(paragraph.layout.lineCount())):
            area = QRectF(left, top + line.y(), width, line.height())
            if area.bottom() > 0 and area.top() < height:
                first = line.textStart()
                first, last = paragraph.in_block(first), paragraph.in_block(first + line.textLength())
                ends_block = last == paragraph.length
                start = end if end >= 0 else positions.offset(position + first)
                end = positions.offset(position + last + ends_block)
                row = Row(paragraph, line, area, start, positions.read(start, end))
                row.is_last = ends_block and not following.isValid() and end == positions.text.size
                yield row
        top, block = top + block_height, following
