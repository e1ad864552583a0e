"""How each kind of token, change and invisible character is drawn."""

from enum import IntEnum
from functools import lru_cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QPaintEngine, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QApplication

from explorer.core.marks import Change, Mark
from explorer.gui.widgets import theme
from explorer.gui.widgets.token_colors import Look, fill_and_edge, tint_of

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer


class Edge(IntEnum):
    """How a token's chip ends. A piece is one rounded capsule, inside which tokens meet at a dotted seam."""

    ROUND = 0
    SEAM = 1
    OPEN = 2  # the token goes on elsewhere


_MARKED = [
    (int(Mark[look.name]), int(look)) for look in (Look.INSERTED, Look.UNKNOWN, Look.FALLBACK, Look.ADDED)
]
_ANY_MARK = sum(mark for mark, _ in _MARKED)

# Strokes in a square around the middle of the character's cell, from -1 to 1.
_STROKES: dict[str, list[list[tuple[float, float]]]] = {
    "tab": [[(-1, 0), (1, 0)], [(0.4, -0.6), (1, 0), (0.4, 0.6)]],
    "newline": [[(0.8, -1), (0.8, 0.4), (-0.9, 0.4)], [(-0.3, -0.2), (-0.9, 0.4), (-0.3, 1)]],
    "return": [[(1, 0), (-1, 0)], [(-0.3, -0.7), (-1, 0), (-0.3, 0.7)]],
    "separator": [[(0.8, 1.3), (0.8, -1.3), (-0.9, -1.3), (-0.9, 0), (0, 0)], [(0, -1.3), (0, 1.3)]],
    "odd space": [[(-0.9, 0.5), (-0.9, 1.2), (0.9, 1.2), (0.9, 0.5)]],
    "invisible": [[(0, -1.2), (0.9, 0), (0, 1.2), (-0.9, 0), (0, -1.2)]],
    "joiner": [[(0, 2), (0, -2.2)], [(-0.6, -2.8), (0, -2.2), (0.6, -2.8)]],
}
EVERYDAY = {" ": "space", "\t": "tab", "\n": "newline"}
_UNUSUAL = {
    "invisible": [
        *range(0x20),
        *range(0x7F, 0xA0),
        0xAD,
        0x200B,
        *range(0x2060, 0x2065),
        0xFDD0,
        0xFDD1,
        0xFEFF,
        0xFFFC,
    ],
    "odd space": [0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000],
    "joiner": [0x61C, *range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x2066, 0x206A)],
    "separator": [0x85, 0x2028, 0x2029],
    "return": [0x0D],
}
SIGNS = {chr(code): sign for sign, codes in _UNUSUAL.items() for code in codes} | EVERYDAY
"""The sign drawn for each character that has no ink. The everyday ones can be switched off."""


def looks_of(tokenizer: "Tokenizer", ids: list[int], marks: list[int]) -> list[int]:
    """Each token's tint or `Look`."""
    tints = {id: tint_of(tokenizer, id) for id in set(ids)}
    return [
        next(look for flag, look in _MARKED if mark & flag) if mark & _ANY_MARK else tints[id]
        for id, mark in zip(ids, marks, strict=True)
    ]


def paint_token(
    painter: QPainter, area: QRectF, look: int, edges: tuple[Edge, Edge] = (Edge.ROUND, Edge.ROUND)
) -> None:
    left, width = round(area.left()), max(2, round(area.right()) - round(area.left()))
    top, height = round(area.top()), round(area.height())
    if is_vector(painter):
        painter.save()
        painter.translate(left, top)
        painter.setClipRect(0, 0, width, height)
        _draw_token(painter, width, height, look, edges, theme.colors())
        painter.restore()
    else:
        picture = _token_picture(width, height, look, edges, theme.colors().dark, scale_of(painter))
        painter.drawPixmap(left, top, picture)


@lru_cache(maxsize=2048)
def _token_picture(
    width: int, height: int, look: int, edges: tuple[Edge, Edge], dark: bool, scale: float
) -> QPixmap:
    picture = blank_picture(width, height, scale)
    with QPainter(picture) as painter:
        _draw_token(painter, width, height, look, edges, theme.DARK if dark else theme.LIGHT)
    return picture


def _draw_token(
    painter: QPainter, width: int, height: int, look: int, edges: tuple[Edge, Edge], colors: theme.Colors
) -> None:
    fill, edge = fill_and_edge(look, colors)
    closed = [side is Edge.ROUND for side in edges]
    shape = QRectF(0, 0, width, height).adjusted(
        0.5 if closed[0] else -5, 0.5, -1.5 if closed[1] else 5, -0.5
    )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    dashed = look in (Look.FALLBACK, Look.INSERTED)
    painter.setPen(QPen(edge, 1, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))
    painter.setBrush(fill)
    painter.drawRoundedRect(shape, 3.5, 3.5)
    if look == Look.UNKNOWN:
        painter.fillRect(shape, QBrush(theme.faded(edge, 0.45), Qt.BrushStyle.BDiagPattern))
    if edges[0] is Edge.SEAM:
        for y in range(2, height - 2, 3):
            painter.fillRect(QRectF(0, y, 1, 2), colors.muted)  # dark, as neighbours can share a tint


def is_vector(painter: QPainter) -> bool:
    """Whether this is an export as SVG or PDF, which a cached picture would blur."""
    return painter.paintEngine().type() != QPaintEngine.Type.Raster


def scale_of(painter: QPainter) -> float:
    """Device pixels to a unit of the painter's: 2 at 200%, or when exporting."""
    return painter.deviceTransform().m11()


def blank_picture(width: float, height: float, scale: float) -> QPixmap:
    picture = QPixmap(max(1, round(width * scale)), max(1, round(height * scale)))
    picture.setDevicePixelRatio(scale)
    picture.fill(Qt.GlobalColor.transparent)
    return picture


def paint_pin(painter: QPainter, x: float, area: QRectF, color: QColor) -> None:
    """Something of no width, between two characters."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    x = round(x)
    painter.drawRect(QRectF(x - 1, area.top(), 2, area.height()))
    painter.drawPolygon([QPointF(x - 4, area.top()), QPointF(x + 4, area.top()), QPointF(x, area.top() + 5)])


def paint_wedge(painter: QPainter, x: float, bottom: float, color: str) -> None:
    """Marks a boundary under the letters, not across them: in some scripts nearly all are marked."""
    size = bottom / 6
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))
    painter.drawPolygon([QPointF(x - size, bottom), QPointF(x, bottom - 2 * size), QPointF(x + size, bottom)])


def paint_change(painter: QPainter, area: QRectF, change: int) -> None:
    """Unknown text needs no line: its token is hatched."""
    colors, y = theme.colors(), area.bottom() - 2.5
    if change == Change.DROPPED:
        painter.fillRect(area, theme.faded(colors.error, 0.1))
        painter.setPen(QPen(colors.error, 1.4))
        painter.drawLine(
            QPointF(area.left(), area.center().y() + 1), QPointF(area.right(), area.center().y() + 1)
        )
    elif change == Change.CHANGED:
        painter.setPen(QPen(colors.error, 1.1))
        steps = range(max(2, round(area.width() / 2) + 1))
        painter.drawPolyline([QPointF(area.left() + 2 * step, y + (1 if step % 2 else -1)) for step in steps])
    elif change == Change.NORMALIZED:
        painter.setPen(QPen(colors.muted, 1.2, Qt.PenStyle.DotLine))
        painter.drawLine(QPointF(area.left() + 1, y), QPointF(area.right() - 1, y))


def paint_spaces(painter: QPainter, middles: list[float], band: QRectF) -> None:
    """A dot at each x. Spaces are many, so a row's are drawn in one call."""
    painter.setPen(QPen(theme.colors().faint, band.height() * 0.09, c=Qt.PenCapStyle.RoundCap))
    y = band.center().y() + 0.5
    painter.drawPoints([QPointF(x + 0.5, y) for x in middles])


def paint_sign(painter: QPainter, area: QRectF, character: str) -> None:
    colors, sign, size = theme.colors(), SIGNS[character], area.height() * 0.15
    x, y = area.center().x(), area.center().y() + 0.5
    color = colors.faint if character in EVERYDAY else colors.warning
    painter.setPen(QPen(color, max(1.0, size * 0.36)))
    for stroke in _STROKES[sign]:
        painter.drawPolyline([QPointF(x - 0.5 + size * dx, y + size * dy) for dx, dy in stroke])


def paint_count(painter: QPainter, area: QRectF, count: int) -> None:
    """How many tokens one character took: a dash for each, and the number too where there is room."""
    colors, size = theme.colors(), max(7, round(area.height() * 0.36))
    room = area.adjusted(1, 0, -1, 0)
    if room.width() >= 1.6 * size:
        font = QFont(QApplication.font())
        font.setPixelSize(size)
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(colors.warning)
        room.setRight(room.right() - painter.fontMetrics().horizontalAdvance(str(count)))
        painter.drawText(QPointF(room.right() + 1, area.bottom() + 1), str(count))
    step = room.width() / count
    for index in range(count):
        dash = QRectF(room.left() + index * step, area.bottom() - 2, step - min(1, step / 3), 2)
        painter.fillRect(dash, colors.warning)
