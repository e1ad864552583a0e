"""A line across the editor that parts the text before an offset from the text after it."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen

from explorer.gui.editor.rows import Row


def paint_cut(painter: QPainter, rows: list[Row], offset: int, color: QColor) -> None:
    """It runs under the start of the offset's row, up through the offset, and over the rest of the row."""
    row = next((row for row in rows if row.holds(offset)), None)
    if row is None:
        return
    area, x = row.area, row.area.x() + row.x(min(offset, row.reach) - row.start)
    near, far = (area.right(), area.left()) if row.runs_leftward else (area.left(), area.right())
    top, bottom = round(area.top()), round(area.bottom())
    x = round(min(x, area.right() - 2))
    corners = [(near, bottom), (x, bottom), (x, top)] if offset > row.start else [(near, top)]
    painter.setPen(QPen(color, 2))
    painter.drawPolyline([QPointF(*corner) for corner in [*corners, (far, top)]])
