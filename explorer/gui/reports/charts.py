"""Draw an analysis's `Chart`, in the window or straight into a file."""

import os
import sys
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from explorer.base.report import Chart, Series, one_line
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.plot import Plot, hatching

# isort: split
import pyqtgraph as pg

_UPRIGHT_CATEGORIES = 6  # with more, the bars lie down so that their names fit
_GROUP = 0.78
_LEGEND_COLUMNS = 3
_LABELLED_SERIES = 4


class ChartPlot(Plot):
    """Bars that rest on lost text are hatched, and the legend says so."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name, "", "")
        self.chart: Chart | None = None
        self._legend = pg.LegendItem(offset=(48, 1), verSpacing=-4, horSpacing=0, frame=False)
        self._legend.setParentItem(self.getPlotItem())  # above the plot, where it hides nothing
        theme.on_change(self._draw)

    def set_chart(self, chart: Chart) -> None:
        self.chart = chart
        self._draw()

    def _draw(self) -> None:
        item = self.getPlotItem()
        item.clear()
        if self.chart is None or not self.chart.series:
            return
        for side in ("left", "bottom"):
            item.getAxis(side).setTicks(None)
        if self.chart.edges:
            self._histogram(self.chart)
        else:
            self._bars(self.chart)
        self._name_series(self.chart)

    def _name_series(self, chart: Chart) -> None:
        self._legend.clear()
        self._legend.setLabelTextColor(theme.colors().text)
        self._legend.setColumnCount(_LEGEND_COLUMNS)
        for series in chart.series:
            hatched = any(series.flagged) and not chart.edges
            color = self.color_of(series.name)
            swatch = pg.ScatterPlotItem(symbol="s", size=11, pen=color, brush=hatching(color, hatched))
            self._legend.addItem(swatch, escape(_legend(series, hatched=hatched)) + "&nbsp;" * 4)
        for sample, _ in self._legend.items:
            sample.setAcceptedMouseButtons(Qt.MouseButton.NoButton)  # a click would hide only the swatch
        rows = -(-len(chart.series) // _LEGEND_COLUMNS)
        left, _, right, bottom = (layout := self.getPlotItem().layout).getContentsMargins()
        layout.setContentsMargins(left, 12 + 20 * rows, right, bottom)

    def _histogram(self, chart: Chart) -> None:
        item = self.getPlotItem()
        scale = np.log10 if chart.logarithmic else np.asarray
        edges = scale(np.array(chart.edges, float))
        for series in chart.series:
            color = self.color_of(series.name)
            style = Qt.PenStyle.DashLine if any(series.flagged) else Qt.PenStyle.SolidLine
            x, y = np.repeat(edges, 2), np.concatenate([[0], np.repeat(series.values, 2), [0]])
            curve = self.line(x, y, color, width=1.5, style=style)
            curve.setFillLevel(0)
            curve.setBrush(theme.faded(color, 0.07))
        if chart.logarithmic:
            steps = (1,) if edges[-1] - edges[0] > 3 else (1, 2, 5)
            marks = [step * 10**power for power in range(int(edges[-1]) + 1) for step in steps]
            item.getAxis("bottom").setTicks([[(np.log10(mark), f"{mark:,}") for mark in marks]])
        if chart.baseline:
            self._rule(float(scale(chart.baseline)), upright=True, label="limit")
        self.set_titles(chart.x_title + (", log scale" if chart.logarithmic else ""), chart.y_title)
        item.setXRange(edges[0], edges[-1], padding=0.02)
        self._count_range(chart)

    def _bars(self, chart: Chart) -> None:
        item, count = self.getPlotItem(), len(chart.categories)
        lying, size = count > _UPRIGHT_CATEGORIES, _GROUP / len(chart.series)
        for number, series in enumerate(chart.series):
            color, values = self.color_of(series.name), np.array(series.values, float)
            at = np.arange(count) - _GROUP / 2 + size * (number + 0.5)
            shape: dict[str, Any] = {"x": at, "width": size * 0.9, "y0": 0, "height": values}
            if lying:
                shape = {"y": at, "height": size * 0.9, "x0": 0, "width": values}
            flags = series.flagged or [False] * count
            pens = [pg.mkPen(color if flag else None) for flag in flags]
            brushes = [hatching(color, flag) for flag in flags]
            item.addItem(pg.BarGraphItem(**shape, pens=pens, brushes=brushes))
            if not lying and len(chart.series) <= _LABELLED_SERIES:
                self._label_bars(at, values)
        ticks = [(index, one_line(name, 28)) for index, name in enumerate(chart.categories)]
        item.getAxis("left" if lying else "bottom").setTicks([ticks])
        item.invertY(lying)
        item.showGrid(x=lying, y=not lying)
        if chart.baseline:
            self._rule(chart.baseline, upright=lying)
        if lying:
            self.set_titles(chart.y_title, chart.x_title)
            item.setRange(xRange=(0, _top(chart) * 1.04), yRange=(-0.7, count - 0.3), padding=0)
            self.setMinimumHeight(90 + count * max(self.fontMetrics().height() - 3, 4 * len(chart.series)))
        else:
            self.set_titles(chart.x_title, chart.y_title)
            item.setXRange(-0.55, count - 0.45, padding=0)
            self._count_range(chart)

    def _label_bars(self, at: Any, values: Any) -> None:
        """Beside a bar of 50,000, one of 2 has no height."""
        for x, value in zip(at, values, strict=True):
            text = pg.TextItem(f"{round(value, 2):,.12g}", theme.colors().muted, anchor=(0.5, 0.9))
            text.setPos(x, value)
            self.getPlotItem().addItem(text)

    def _count_range(self, chart: Chart) -> None:
        top, item = _top(chart), self.getPlotItem()
        item.setYRange(0, top * (1.12 if chart.edges else 1.3), padding=0)
        if top < 8 and not (chart.baseline and chart.categories):  # there is no half a document
            item.getAxis("left").setTicks([[(count, str(count)) for count in range(int(top) + 1)]])

    def _rule(self, at: float, *, upright: bool, label: str | None = None) -> None:
        muted = theme.colors().muted
        pen = pg.mkPen(muted, style=Qt.PenStyle.DashLine)
        options = {"position": 0.95, "anchors": [(0, 0.5), (1, 0.5)], "color": muted}
        self.getPlotItem().addItem(pg.InfiniteLine(at, 90 * upright, pen, label=label, labelOpts=options))


def _top(chart: Chart) -> float:
    return max(max(series.values) for series in chart.series) or 1


def _legend(series: Series, *, hatched: bool) -> str:
    remarks = [series.remark] if series.remark else []
    if any(series.flagged):
        remarks.append("hatched: loses text" if hatched else "loses text")
    return one_line(series.name, 40) + (f" ({'; '.join(remarks)})" if remarks else "")


def save_chart(chart: Chart, path: Path) -> None:
    """Write a chart as PNG without opening a window, for the command line."""
    if QApplication.instance() is None:
        # Off-screen Qt finds no fonts on Windows, where there is always a desktop to ask instead.
        QApplication([sys.argv[0], *(["-platform", "offscreen"] if os.name != "nt" else [])])
        theme.apply("light")
    workspace = Workspace()
    plot = ChartPlot(workspace, chart.y_title)
    try:
        plot.set_chart(chart)
        plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        plot.resize(900, max(500, plot.minimumHeight() * 5 // 4))
        plot.show()
        for _ in range(2):  # an axis learns how wide its labels are by painting them
            plot.grab()
            QApplication.processEvents()
        plot.export_png(path)
    finally:
        plot.close()
        workspace.close()
