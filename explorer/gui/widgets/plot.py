"""The window's plots. This module loads pyqtgraph and numpy: keep it off the path to first paint."""

from html import escape
from pathlib import Path
from typing import Any, cast

import PySide6.QtWidgets  # noqa: F401  (pyqtgraph uses whichever binding is already loaded)

# isort: split
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.images import Drawing, export_action, image_writer


def hatching(color: QColor, hatched: bool) -> QBrush:
    return QBrush(color, Qt.BrushStyle.BDiagPattern if hatched else Qt.BrushStyle.SolidPattern)


class NumberAxis(pg.AxisItem):  # type: ignore[misc]
    """Ticks with thousands separators, never "1e+05"."""

    whole = False  # it counts something, so that a fraction gets no label

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return [f"{10**value:,.10g}" if abs(value - round(value)) < 1e-9 else "" for value in values]
        if spacing >= 1e6:  # in full, they would run into each other
            return [f"{value / 1e6:,.12g}M" if value else "0" for value in values]
        rounded = (round(value, 10) + 0 for value in values)
        return ["" if self.whole and value % 1 else f"{value:,.12g}" for value in rounded]


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """A themed plot with titled axes, and an entry in the Export menu while it is showing.

    `name` is its accessible name, such as "Token length by rank". Draw with pyqtgraph's own calls, in
    `color_of` a vocabulary or `theme.colors()`, and draw again in `theme.on_change`. pyqtgraph reads
    titles and legend names as HTML: `line` and `set_titles` escape them, and so must any other caller.
    """

    def __init__(self, workspace: Workspace, name: str, x: str, y: str) -> None:
        axes = {side: NumberAxis(side, maxTickLength=0) for side in ("left", "bottom")}
        super().__init__(axisItems=axes, enableMenu=False)
        self._workspace = workspace
        self._titles = x, y
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setMinimumHeight(120)
        theme.set_role(self, "card")
        self.setViewportMargins(2, 2, 2, 2)  # or its square corners would cover the card's round ones
        item = self.getPlotItem()
        item.hideButtons()
        item.setMouseEnabled(False, False)
        item.layout.setContentsMargins(4, 8, 16, 8)
        item.showGrid(x=False, y=True, alpha=0.25)
        for axis in axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, maxTextLevel=1, tickTextOffset=5)
            axis.setZValue(-1000)
        self.export_action = export_action(self, workspace, name, self.drawing, f"Plot “{name}”")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._restyle()
        theme.on_change(self._restyle)

    def set_titles(self, x: str, y: str) -> None:
        """The axes' titles, with their units."""
        self._titles = x, y
        for side, title in zip(("bottom", "left"), self._titles, strict=True):
            axis = self.getPlotItem().getAxis(side)
            axis.setLabel(escape(title), color=theme.colors().muted.name())
            axis.resizeEvent()  # only there does pyqtgraph centre the title

    def label_whole_numbers(self) -> None:
        """For axes that count: there is no half of a token."""
        for side in ("left", "bottom"):
            self.getPlotItem().getAxis(side).whole = True

    def color_of(self, label: str) -> QColor:
        return theme.vocabulary_color(self._workspace, label)

    def pen(self, color: QColor, width: float = 2, **options: Any) -> QPen:
        """`pyqtgraph.mkPen`, whose widths are in the screen's own pixels, made as thick on any screen."""
        return cast(QPen, pg.mkPen(color, width=width * self.devicePixelRatioF(), **options))

    def line(self, x: Any, y: Any, color: QColor, name: str | None = None, **pen: Any) -> Any:
        """Add a curve; with a `name`, to a legend too. `pen` is for the method of that name."""
        item = self.getPlotItem()
        if name and item.legend is None:
            item.addLegend(offset=(8, 4), verSpacing=-4)
            self._restyle()
        return item.plot(x, y, pen=self.pen(color, **pen), name=name and escape(name), antialias=True)

    def drawing(self) -> Drawing:
        self.grab()  # lays the plot out, if it has never been painted
        return Drawing(self.viewport().size(), self._paint_for_export)

    def export_png(self, path: Path) -> None:
        image_writer(self.drawing(), path, ".png")()

    def _paint_for_export(self, painter: QPainter) -> None:
        # In export mode, points are drawn as shapes rather than as cached pictures.
        items = [item for item in self.scene().items() if hasattr(item, "setExportMode")]
        for item in items:
            item.setExportMode(True, {"antialias": True, "painter": painter})
        painter.setRenderHints(self.renderHints())
        self.render(painter, QRectF(self.viewport().rect()), self.viewport().rect())
        for item in items:
            item.setExportMode(False)

    def _restyle(self) -> None:
        colors, item = theme.colors(), self.getPlotItem()
        self.setBackground(colors.base)
        for side in ("left", "bottom"):
            axis = item.getAxis(side)
            axis.setPen(colors.border)
            axis.setTickPen(colors.faint)
            axis.setTextPen(colors.muted)
        if item.legend is not None:
            item.legend.setLabelTextColor(colors.text)
            item.legend.setBrush(theme.faded(colors.base, 0.8))
        self.set_titles(*self._titles)
