"""A paint device that passes on whatever is drawn on it as plain filled shapes.

Qt's own SVG names fonts that the reader may lack, scales thin lines with a plot's axes, and keeps a clip
after it has ended. Outlines that are already placed and clipped look the same in every program.
"""

from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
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


class OutlineDevice(QPaintDevice):
    """Paint on this, and `target` receives the outlines."""

    def __init__(self, target: QPainter) -> None:
        super().__init__()
        self._target, self._engine = target.device(), _OutlineEngine(target)

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        kinds, target = QPaintDevice.PaintDeviceMetric, self._target
        sizes = {kinds.PdmWidth: target.width(), kinds.PdmHeight: target.height(), kinds.PdmDepth: 32}
        ratios = {
            kinds.PdmDevicePixelRatio: 1,
            kinds.PdmDevicePixelRatioScaled: int(self.devicePixelRatioFScale()),
        }
        return (sizes | ratios).get(metric, target.logicalDpiX())


class _OutlineEngine(QPaintEngine):
    def __init__(self, target: QPainter) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self._target = target

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def begin(self, device: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def updateState(self, state: object) -> None:
        """The state is read from the painter when something is drawn."""

    def drawPath(self, path: QPainterPath) -> None:
        self._fill(self.painter().combinedTransform().map(path), self.painter().brush())
        self._stroke(path)

    def drawPolygon(self, points: Any, mode: Any, *_: Any) -> None:
        path = QPainterPath()
        path.addPolygon(QPolygonF([QPointF(point) for point in points]))
        if mode == QPaintEngine.PolygonDrawMode.PolylineMode:
            self._stroke(path)
        else:
            path.closeSubpath()
            self.drawPath(path)

    def drawPixmap(self, area: QRectF, picture: QPixmap, source: QRectF) -> None:  # type: ignore[override]
        self._target.drawPixmap(self.painter().combinedTransform().mapRect(area), picture, source)

    def drawTextItem(self, at: QPointF, item: QTextItem) -> None:  # type: ignore[override]
        """The words go with their outlines, unseen, so that they can be searched for and read aloud."""
        super().drawTextItem(at, item)
        self._target.setTransform(self.painter().combinedTransform())
        self._target.setFont(item.font())
        self._target.setPen(QColor(0, 0, 0, 0))
        self._target.drawText(at, item.text())
        self._target.setTransform(QTransform())

    def _stroke(self, path: QPainterPath) -> None:
        pen, placing = QPen(self.painter().pen()), self.painter().combinedTransform()
        if pen.style() != Qt.PenStyle.NoPen:
            cosmetic = pen.isCosmetic()  # its width does not scale
            pen.setWidthF(pen.widthF() or 1)
            outline = QPainterPathStroker(pen).createStroke
            self._fill(outline(placing.map(path)) if cosmetic else placing.map(outline(path)), pen.brush())

    def _fill(self, shape: QPainterPath, brush: QBrush) -> None:
        painter = self.painter()
        if brush.style() == Qt.BrushStyle.NoBrush or shape.isEmpty():
            return
        if painter.hasClipping():
            clip = painter.combinedTransform().map(painter.clipPath())
            if not clip.contains(shape.boundingRect().adjusted(0.01, 0.01, -0.01, -0.01)):
                shape = shape.intersected(clip)
        self._target.setOpacity(painter.opacity())
        self._target.fillPath(shape, brush)
