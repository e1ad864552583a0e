"""The tokens of the visible rows, and the picture that goes behind each row."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPixmap

from explorer.core.marks import Mark
from explorer.core.text import Text, is_continuation
from explorer.gui.editor import token_styles
from explorer.gui.editor.rows import Row
from explorer.gui.editor.token_styles import Edge
from explorer.gui.widgets import theme

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding

_SIGNED = re.compile(b"|".join(re.escape(character.encode()) for character in token_styles.SIGNS))
_PIECE_START = int(Mark.PIECE_START)

Chip = tuple[int, int, int, bool, bool]
"""A token in a row: start, end, look, whether it begins a piece, whether it ends one."""


@dataclass
class Visible:
    """The tokens and changes of a stretch of the shown text, in order."""

    indices: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    looks: list[int] = field(default_factory=list)
    opens: list[bool] = field(default_factory=list)  # begins a piece
    changes: list[tuple[int, int, int]] = field(default_factory=list)
    wedges: list[int] = field(default_factory=list)  # boundaries to mark
    wedge_color: str = ""

    @classmethod
    def of(cls, encoding: "LiveEncoding | None", text: Text, start: int, end: int) -> "Visible":
        """If the encoding is of an earlier text, its colours stay in place and what is new has none."""
        visible = cls()
        if encoding is not None and encoding.text is text:
            visible._add(encoding, start, end, 0, text.size, 0)
        elif encoding is not None:
            same_until, old_end, new_end = text.difference(encoding.text, quickly=True)
            shift = new_end - old_end
            visible._add(encoding, start, end, 0, same_until, 0)
            visible._add(encoding, start - shift, end - shift, old_end, encoding.text.size, shift)
        return visible

    def in_row(self, row: Row) -> range:
        first = bisect_left(self.ends, row.start)
        if first < len(self.ends) and self.starts[first] < self.ends[first] == row.start:
            first += 1
        return range(first, bisect_left(self.starts, row.reach + row.is_last))

    def chips(self, row: Row) -> tuple[Chip, ...]:
        found, from_row = self.in_row(row), (-row.start).__add__
        part, closes = slice(found.start, found.stop), [*self.opens[found.start + 1 : found.stop + 1], True]
        starts, ends = map(from_row, self.starts[part]), map(from_row, self.ends[part])
        return tuple(zip(starts, ends, self.looks[part], self.opens[part], closes, strict=False))

    def wedges_in(self, row: Row) -> tuple[int, ...]:
        within = self.wedges[bisect_left(self.wedges, row.start) : bisect_left(self.wedges, row.reach)]
        return tuple(offset - row.start for offset in within)

    def changes_in(self, row: Row) -> tuple[tuple[int, int, int], ...]:
        first = bisect_right(self.changes, row.start, key=lambda change: change[1])
        within = self.changes[first : bisect_left(self.changes, (row.end,))]
        return tuple((start - row.start, end - row.start, kind) for start, end, kind in within)

    def _add(self, encoding: "LiveEncoding", start: int, end: int, low: int, high: int, shift: int) -> None:
        start, end = max(start, low), min(end + 1, high)
        if start > end:
            return
        tokens = encoding.overlapping(start, end)
        starts, ends, marks = tokens.starts.tolist(), tokens.ends.tolist(), tokens.marks.tolist()
        kept = slice(bisect_left(starts, low), bisect_right(ends, high))
        self.indices += range(tokens.first, tokens.first + len(starts))[kept]
        self.starts += map(shift.__add__, starts[kept])
        self.ends += map(shift.__add__, ends[kept])
        self.looks += token_styles.looks_of(encoding.tokenizer, tokens.ids.tolist(), marks)[kept]
        self.opens += (tokens.marks[kept] & _PIECE_START != 0).tolist()
        rows = encoding.changes(start, end).tolist()
        self.changes += [(a + shift, b + shift, kind) for a, b, kind in rows if low <= a and b <= high]


class Backdrops:
    """Keeps the pictures of the rows last painted, since a keystroke changes few of them."""

    def __init__(self) -> None:
        self._pictures: dict[object, tuple[QPixmap, bool]] = {}
        self.split = False  # whether they hold a character that is cut across tokens

    def clear(self) -> None:
        self._pictures.clear()

    def paint(self, painter: QPainter, rows: list[Row], visible: Visible, whitespace: bool) -> None:
        if token_styles.is_vector(painter):
            for row in rows:
                painter.save()
                painter.translate(row.area.topLeft())
                _paint_row(painter, row, chips := visible.chips(row), visible.changes_in(row), whitespace)
                _paint_counts(painter, row, chips)
                painter.restore()
            return
        scale = token_styles.scale_of(painter)
        used: dict[object, tuple[QPixmap, bool]] = {}
        for row in rows:
            chips = visible.chips(row)
            changes = visible.changes_in(row) if visible.changes else ()
            wedges = visible.wedges_in(row) if visible.wedges else ()
            key = row.look, chips, changes, wedges, wedges and visible.wedge_color, whitespace, scale
            drawn = self._pictures.get(key) or used.get(key)
            if drawn is None:
                picture = token_styles.blank_picture(row.area.width(), row.area.height(), scale)
                with QPainter(picture) as behind:
                    behind.setRenderHint(QPainter.RenderHint.Antialiasing)
                    _paint_row(behind, row, chips, changes, whitespace)
                    drawn = picture, _paint_counts(behind, row, chips)
                    for x in map(row.x, wedges):
                        token_styles.paint_wedge(behind, x, row.area.height(), visible.wedge_color)
            used[key] = drawn
            painter.drawPixmap(round(row.area.x()), round(row.area.y()), drawn[0])
        self._pictures, self.split = used, any(split for _, split in used.values())


def _paint_row(
    painter: QPainter,
    row: Row,
    chips: tuple[Chip, ...],
    changes: tuple[tuple[int, int, int], ...],
    whitespace: bool,
) -> None:
    height, size = row.area.height() - 2, len(row.data)

    def band(x: float, to: float) -> QRectF:
        return QRectF(min(x, to), 1, abs(to - x), height)

    def edge(offset: int, between_pieces: bool) -> Edge:
        """No seam runs through a character: it would be hard to read."""
        return Edge.ROUND if between_pieces else Edge.SEAM if row.is_between_clusters(offset) else Edge.OPEN

    for start, end, look, opens, closes in chips:
        parts = row.stretches(start, end)
        for index, (x, to) in enumerate(parts):
            first = Edge.OPEN if start < 0 or index else edge(start, opens)
            last = Edge.OPEN if end > size or index < len(parts) - 1 else edge(end, closes)
            token_styles.paint_token(painter, band(x, to), look, (first, last) if x <= to else (last, first))
    for start, end, kind in changes:
        for part in row.stretches(start, end):
            token_styles.paint_change(painter, band(*part), kind)
    spaces = []
    for found in _SIGNED.finditer(row.data, 0, row.reach - row.start):
        character = found[0].decode()
        if character == " ":
            spaces.append(sum(row.stretches(*found.span())[0]) / 2)
        elif (whitespace or character not in token_styles.EVERYDAY) and not _joins_emoji(row.data, found):
            token_styles.paint_sign(painter, band(*row.stretches(*found.span())[0]), character)
    if whitespace and spaces:
        token_styles.paint_spaces(painter, spaces, band(0, 0))
    for start, end, *_ in chips:
        if start == end:
            token_styles.paint_pin(painter, row.x(start), band(0, 0), theme.colors().special)


def _joins_emoji(data: bytes, found: re.Match[bytes]) -> bool:
    """A joiner that makes one emoji of several needs no sign: its effect is what one sees."""
    return found[0] == "\u200d".encode() and data[found.end() : found.end() + 1] in (b"\xf0", b"\xe2")


def _paint_counts(painter: QPainter, row: Row, chips: tuple[Chip, ...]) -> bool:
    """Under each character that is cut across tokens, how many it took. Says whether there was one."""
    if row.data.isascii():
        return False
    cuts = [start for start, end, *_ in chips if start < end]
    inner = [cut for cut in cuts if 0 <= cut < len(row.data) and is_continuation(row.data[cut])]
    for start, end, x, to in row.clusters if inner else ():
        if bisect_left(inner, start) < bisect_left(inner, end):
            area = QRectF(min(x, to), 1, abs(to - x), row.area.height() - 2)
            token_styles.paint_count(painter, area, 1 + bisect_left(cuts, end) - bisect_right(cuts, start))
    return bool(inner)
