"""The window's plots. This module loads pyqtgraph and numpy: keep it off the path to first paint."""

from html import escape
from typing import Any, cast

import numpy as np
import PySide6.QtWidgets  # noqa: F401  (pyqtgraph uses whichever binding is already loaded)

# isort: split
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QPainter, QPen, QTextOption
from PySide6.QtWidgets import QGraphicsTextItem

from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.images import Drawing, export_action

_MARGINS = 4, 8, 16, 8  # left, top, right, bottom
_LINE_MARKS = {Qt.PenStyle.DashLine: "–\u00a0–", Qt.PenStyle.DotLine: "•••"}


class NumberAxis(pg.AxisItem):  # type: ignore[misc]
    """Ticks with thousands separators, never "1e+05"; and a title that is never clipped."""

    whole = False  # it counts something, so that a fraction gets no label

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return [f"{10**value:,.10g}" if abs(value - round(value)) < 1e-9 else "" for value in values]
        if spacing >= 1e6:  # in full, they would run into each other
            return [f"{value / 1e6:,.12g}M" if value else "0" for value in values]
        rounded = (round(value, 10) + 0 for value in values)
        return ["" if self.whole and value % 1 else f"{value:,.12g}" for value in rounded]

    def resizeEvent(self, event: object = None) -> None:
        """pyqtgraph centres the title on the axis. This also moves or wraps it to stay within the plot."""
        if self.label is None or self.parentItem() is None:
            return
        title, frame = self.label, self.parentItem().boundingRect()
        room = frame.height() if self.orientation == "left" else frame.width()
        title.document().setDefaultTextOption(QTextOption(Qt.AlignmentFlag.AlignHCenter))
        title.setTextWidth(-1)
        if 0 < room < title.boundingRect().width():
            title.setTextWidth(room)
        self.showLabel(title.isVisible())  # makes room for its lines
        super().resizeEvent(event)
        area = title.mapRectToItem(self.parentItem(), title.boundingRect())
        if self.orientation == "left":
            title.moveBy(0, max(0, -area.top()))
        else:
            title.moveBy(min(0, frame.right() - area.right()), 0)


class Dots(pg.GraphicsObject):  # type: ignore[misc]
    """Draws identical dots in one call. pyqtgraph's scatter plot is slower, as it styles each dot."""

    def __init__(self, x: Any, y: Any, pen: QPen) -> None:
        super().__init__()
        self.xs, self.ys, self._pen = np.array(x, float), np.array(y, float), pen
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()
        super().viewTransformChanged()

    def paint(self, painter: QPainter, *_: object) -> None:
        if len(self.xs):
            painter.setPen(self._pen)
            painter.drawPointsNp(self.xs, self.ys)  # type: ignore[arg-type]


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """A themed plot with titled axes, and an entry in the Export menu while it is showing.

    `name` is its accessible name, such as "Token length by rank". A subclass keeps its data, implements
    `draw`, and calls `redraw` when the data changes. A change of theme calls it too.
    """

    clicked = Signal(float, float)  # x and y, in the axes' units

    def __init__(self, workspace: Workspace, name: str, x: str = "", y: str = "") -> None:
        axes = {side: NumberAxis(side, maxTickLength=0) for side in ("left", "bottom", "top")}
        super().__init__(axisItems=axes, enableMenu=False)
        self._workspace, self._axes, self._titles = workspace, axes, (x, y)
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setMinimumHeight(120)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        theme.set_role(self, "card")
        self.setViewportMargins(2, 2, 2, 2)  # or its square corners would cover the card's round ones
        item = self.getPlotItem()
        item.hideButtons()
        item.hideAxis("top")
        item.setMouseEnabled(False, False)
        item.showGrid(x=False, y=True, alpha=0.25)
        for axis in axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, maxTextLevel=1, tickTextOffset=5)
            axis.setZValue(-1000)
        self.ring = pg.ScatterPlotItem(size=11, brush=None)  # round the selected point, given by `setData`
        self.ring.setZValue(10)
        self.getViewBox().addItem(self.ring, ignoreBounds=True)
        self._entries: list[str] = []
        self.legend = QGraphicsTextItem(item)  # above the axes, where it hides nothing
        self.legend.setPos(6, 2)
        item.geometryChanged.connect(self._fit_legend)
        self.scene().sigMouseClicked.connect(self._click)
        self.export_action = export_action(self, workspace, name, self.drawing, f"Plot “{name}”")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._restyle()
        self._fit_legend()
        theme.on_change(self._restyle)
        theme.on_change(self.redraw)

    def draw(self) -> None:
        """Add the data to the empty plot, in `color_of` a vocabulary or in `theme.colors()`."""

    def redraw(self) -> None:
        self.clear()
        self._entries = []
        self.draw()
        self.legend.setHtml("&nbsp;&nbsp;&nbsp; ".join(self._entries))
        self._fit_legend()

    def set_titles(self, x: str, y: str) -> None:
        """The axes' titles, with their units."""
        self._titles = x, y
        for side, title in zip(("bottom", "left"), self._titles, strict=True):
            self._axes[side].setLabel(escape(title), color=theme.colors().muted.name())
            self._axes[side].resizeEvent()

    def label_whole_numbers(self, *sides: str) -> None:
        """For axes that count, which by default are all: there is no half of a token."""
        for side in sides or self._axes:
            self._axes[side].whole = True

    def add_to_legend(self, text: str, mark: str = "", color: QColor | None = None) -> None:
        """From `draw`: the name of a series after its `mark` in `color`; or, without a mark, a remark."""
        if color is None:
            self._entries.append(f'<span style="color:{theme.colors().muted.name()}">{escape(text)}</span>')
        else:
            sample = f'<b style="color:{color.name()}">{mark}</b>'
            self._entries.append(f'<span style="white-space:nowrap">{sample} {escape(text)}</span>')

    def color_of(self, label: str) -> QColor:
        return theme.vocabulary_color(self._workspace, label)

    def pen(self, color: QColor, width: float = 2, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
        """`pyqtgraph.mkPen`, whose widths are in the screen's own pixels, made as thick on any screen."""
        return cast(QPen, pg.mkPen(color, width=width * self.devicePixelRatioF(), style=style))

    def line(self, x: Any, y: Any, color: QColor, name: str = "", **pen: Any) -> Any:
        """Add a curve; with a `name`, to the legend too. `pen` is for the method of that name."""
        stroke = self.pen(color, **pen)
        if name:
            self.add_to_legend(name, _LINE_MARKS.get(stroke.style(), "——"), color)
        return self.getPlotItem().plot(x, y, pen=stroke, antialias=True)

    def bars(self, color: QColor, *, hatched: bool = False, **shape: Any) -> None:
        """`shape` is as pyqtgraph's `BarGraphItem` takes it. Hatching means that text was lost."""
        brush = QBrush(color, Qt.BrushStyle.BDiagPattern if hatched else Qt.BrushStyle.SolidPattern)
        self.addItem(pg.BarGraphItem(**shape, brush=brush, pen=pg.mkPen(color if hatched else None)))

    def dots(self, x: Any, y: Any, color: QColor, size: float) -> None:
        self.addItem(Dots(x, y, self.pen(color, size)), ignoreBounds=True)

    def write(self, text: str, x: float, y: float, color: QColor, anchor: tuple[float, float]) -> None:
        """`anchor` is the place in the text, from (0, 0) to (1, 1), that lies at `x` and `y`."""
        words = pg.TextItem(text, color, anchor=anchor)
        words.setPos(x, y)
        self.addItem(words, ignoreBounds=True)

    def nearest(self, x: float, y: float, xs: Any, ys: Any) -> int:
        """The index of the point that is nearest to `x` and `y` on the screen."""
        x_scale, y_scale = self.getViewBox().viewPixelSize()
        return int(np.argmin(((xs - x) / x_scale) ** 2 + ((ys - y) / y_scale) ** 2))

    def drawing(self) -> Drawing:
        self.grab()  # lays the plot out, if it has never been painted
        return Drawing(self.viewport().size(), self._paint_for_export)

    def _paint_for_export(self, painter: QPainter) -> None:
        # In export mode, points are drawn as shapes rather than as cached pictures.
        items = [item for item in self.scene().items() if hasattr(item, "setExportMode")]
        for item in items:
            item.setExportMode(True, {"antialias": True, "painter": painter})
        painter.setRenderHints(self.renderHints())
        self.render(painter, QRectF(self.viewport().rect()), self.viewport().rect())
        for item in items:
            item.setExportMode(False)

    def _click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(*self.getViewBox().mapSceneToView(event.scenePos()).toTuple())

    def _fit_legend(self) -> None:
        left, top, right, bottom = _MARGINS
        self.legend.setTextWidth(self.viewport().width() - right)
        height = self.legend.boundingRect().height() if self._entries else 0
        self.getPlotItem().layout.setContentsMargins(left, top + height, right, bottom)

    def _restyle(self) -> None:
        colors = theme.colors()
        self.setBackground(colors.base)
        for axis in self._axes.values():
            axis.setPen(colors.border)
            axis.setTickPen(colors.faint)
            axis.setTextPen(colors.muted)
        self.ring.setPen(self.pen(colors.text))
        self.legend.setDefaultTextColor(colors.text)
        self.set_titles(*self._titles)
