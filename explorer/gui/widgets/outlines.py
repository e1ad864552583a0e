"""A paint device that passes on whatever is drawn on it as plain filled shapes.

Qt's own SVG names fonts that the reader may lack, scales thin lines with a plot's axes, and keeps a clip
after it has ended. Outlines that are already placed and clipped look the same in every program.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QPaintDevice,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPen,
    QPixmap,
    QPolygonF,
    QTextItem,
    QTransform,
)

_Step = Callable[[QPainter], object]


class OutlineDevice(QPaintDevice):
    """Paint on this, which only records. `play` does the slow part, and may run on any thread.

    A QPicture would not do: it lays text out again, and misplaces what runs from right to left.
    """

    def __init__(self, size: QSize, dots_per_inch: int) -> None:
        super().__init__()
        self._engine, self._dots_per_inch = _OutlineEngine(), dots_per_inch
        kinds = QPaintDevice.PaintDeviceMetric
        self._metrics = {
            kinds.PdmWidth: size.width(),
            kinds.PdmHeight: size.height(),
            kinds.PdmDepth: 32,
            kinds.PdmDevicePixelRatio: 1,
            kinds.PdmDevicePixelRatioScaled: int(self.devicePixelRatioFScale()),
        }

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        return self._metrics.get(metric, self._dots_per_inch)

    def play(self, target: QPainter) -> None:
        for step in self._engine.steps:
            step(target)


class _OutlineEngine(QPaintEngine):
    def __init__(self) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.steps: list[_Step] = []

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def begin(self, device: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def updateState(self, state: object) -> None:
        """The state is read from the painter when something is drawn."""

    def drawPath(self, path: QPainterPath) -> None:
        self._record(QPainterPath(path), QBrush(self.painter().brush()))

    def drawPolygon(self, points: Any, mode: Any, *_: Any) -> None:
        path = QPainterPath()
        path.addPolygon(QPolygonF([QPointF(point) for point in points]))
        if mode == QPaintEngine.PolygonDrawMode.PolylineMode:
            self._record(path, QBrush())
        else:
            path.closeSubpath()
            self.drawPath(path)

    def drawPixmap(self, area: QRectF, picture: QPixmap, source: QRectF) -> None:  # type: ignore[override]
        placed = self.painter().combinedTransform().mapRect(area)
        image, part = picture.toImage(), QRectF(source)
        self.steps.append(lambda target: target.drawImage(placed, image, part))

    def drawTextItem(self, at: QPointF, item: QTextItem) -> None:  # type: ignore[override]
        """The words go with their outlines, unseen, so that they can be searched for and read aloud."""
        super().drawTextItem(at, item)
        placing = self.painter().combinedTransform()
        self.steps.append(partial(_write_unseen, item.text(), QPointF(at), item.font(), placing))

    def _record(self, path: QPainterPath, brush: QBrush) -> None:
        painter = self.painter()
        placing, clip = painter.combinedTransform(), painter.clipPath() if painter.hasClipping() else None
        self.steps.append(partial(_draw, path, brush, QPen(painter.pen()), placing, clip, painter.opacity()))


def _write_unseen(text: str, at: QPointF, font: QFont, placing: QTransform, target: QPainter) -> None:
    target.setTransform(placing)
    target.setFont(font)
    target.setPen(QColor(0, 0, 0, 0))
    target.drawText(at, text)
    target.setTransform(QTransform())


def _draw(
    path: QPainterPath,
    brush: QBrush,
    pen: QPen,
    placing: QTransform,
    clip: QPainterPath | None,
    opacity: float,
    target: QPainter,
) -> None:
    shapes = [(placing.map(path), brush)]
    if pen.style() != Qt.PenStyle.NoPen:
        cosmetic = pen.isCosmetic()  # its width does not scale
        pen.setWidthF(pen.widthF() or 1)
        outline = QPainterPathStroker(pen).createStroke
        shapes.append((outline(placing.map(path)) if cosmetic else placing.map(outline(path)), pen.brush()))
    clip = None if clip is None else placing.map(clip)
    target.setOpacity(opacity)
    for shape, fill in shapes:
        if fill.style() == Qt.BrushStyle.NoBrush or shape.isEmpty():
            continue
        if clip is not None and not clip.contains(shape.boundingRect().adjusted(0.01, 0.01, -0.01, -0.01)):
            shape = shape.intersected(clip)
        target.fillPath(shape, fill)
