"""Draw an analysis's `Chart`, in the window or straight into a file."""

import os
import sys
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from explorer.base.report import Chart, Series, one_line
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.images import image_writer
from explorer.gui.widgets.plot import Plot

# isort: split
import pyqtgraph as pg

_UPRIGHT_CATEGORIES = 6  # with more, the bars lie down so that their names fit
_GROUP = 0.78
_LANE = 0.82  # how much of its lane the tallest bar fills
_LEAST_BAR = 0.008  # of the plot's height, so that a lone document stays visible
_LABELLED_SERIES = 4
_NAME = 21  # characters beside a lane


class ChartPlot(Plot):
    """Bars that rest on lost text are hatched, and the legend says so."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        self.chart: Chart | None = None

    def set_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.redraw()

    def draw(self) -> None:
        if self.chart is None or not self.chart.series:
            return
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks(None)
        if self.chart.edges:
            self._lanes(self.chart)
        else:
            self._groups(self.chart)

    def _lanes(self, chart: Chart) -> None:
        """A histogram for each series, one above another, on the same scales. Lane n spans n to n + 1."""
        item, colors, count = self.getPlotItem(), theme.colors(), len(chart.series)
        scale = np.log10 if chart.logarithmic else np.asarray
        edges = scale(np.array(chart.edges, float))
        names = []
        for floor, series in enumerate(reversed(chart.series)):
            values, lossy = np.array(series.values, float), any(series.flagged)
            color, filled = self.color_of(series.name), values > 0
            heights = np.maximum(_LANE * values[filled] / chart.top, _LEAST_BAR * count)
            sides = {"x0": edges[:-1][filled], "width": 0.92 * np.diff(edges)[filled]}
            self.line(edges[[0, -1]], [floor, floor], colors.border, width=1)
            self.bars(color, hatched=lossy, **sides, y0=floor, height=heights)
            if series.median is not None:
                middle = float(scale(max(series.median, chart.edges[0])))
                self.line([middle, middle], [floor, floor + _LANE + 0.04], colors.text, width=1)
            names.append((floor + 0.4, _short_name(series.name)))
        item.getAxis("left").setTicks([names])
        if chart.logarithmic:
            marks = [(np.log10(mark), f"{mark:,}") for mark in chart.logarithmic_marks()]
            tens = [mark for mark in marks if mark[1].startswith("1")]
            # The second level is labelled only where there is room.
            levels = [tens, [mark for mark in marks if mark not in tens]]
            item.getAxis("bottom").setTicks(levels if edges[-1] - edges[0] > 1.5 else [marks])
        self.label_whole_numbers("bottom")
        if chart.baseline:
            self._rule(float(scale(chart.baseline)), upright=True, label="limit")
        hatched = " Hatched: loses text." * any(any(each.flagged) for each in chart.series)
        self.add_to_legend(chart.lanes_key + hatched)
        self.set_titles(chart.axis_title, "")
        item.invertY(False)
        item.showGrid(x=True, y=False)
        item.setXRange(edges[0], edges[-1], padding=0.02)
        item.setYRange(0, count, padding=0)
        self.setMinimumHeight(90 + count * self.fontMetrics().height())

    def _groups(self, chart: Chart) -> None:
        """A group of bars for each category."""
        item, count = self.getPlotItem(), len(chart.categories)
        lying, size = count > _UPRIGHT_CATEGORIES, _GROUP / len(chart.series)
        for number, series in enumerate(chart.series):
            color, values = self.color_of(series.name), np.array(series.values, float)
            at = np.arange(count) - _GROUP / 2 + size * (number + 0.5)
            flagged = np.array(series.flagged or [False] * count)
            for hatched in set(flagged.tolist()):
                places, lengths = at[flagged == hatched], values[flagged == hatched]
                if lying:
                    self.bars(color, hatched=hatched, y=places, height=size * 0.9, x0=0, width=lengths)
                else:
                    self.bars(color, hatched=hatched, x=places, width=size * 0.9, y0=0, height=lengths)
            self.add_to_legend(_legend(series), "▨" if flagged.any() else "■", color)
            if not lying and len(chart.series) <= _LABELLED_SERIES:
                # Beside a bar of 50,000, one of 2 has no height.
                for x, value in zip(at, values, strict=True):
                    self.write(f"{round(value, 2):,.12g}", x, value, theme.colors().muted, anchor=(0.5, 0.9))
        ticks = [(index, one_line(name, 28)) for index, name in enumerate(chart.categories)]
        item.getAxis("left" if lying else "bottom").setTicks([ticks])
        item.invertY(lying)
        item.showAxis("top", lying)  # the foot of a tall chart may be scrolled out of sight
        item.showGrid(x=lying, y=not lying)
        if chart.baseline:
            self._rule(chart.baseline, upright=lying)
        if lying:
            self.set_titles(chart.y_title, chart.x_title)
            item.setRange(xRange=(0, chart.top * 1.04), yRange=(-0.7, count - 0.3), padding=0)
            self.setMinimumHeight(90 + count * max(self.fontMetrics().height() - 3, 4 * len(chart.series)))
        else:
            self.set_titles(chart.x_title, chart.y_title)
            item.setXRange(-0.55, count - 0.45, padding=0)
            self._count_range(chart)

    def _count_range(self, chart: Chart) -> None:
        top, item = chart.top, self.getPlotItem()
        item.setYRange(0, top * 1.3, padding=0)
        if top < 8 and not (chart.baseline and chart.categories):  # there is no half a document
            item.getAxis("left").setTicks([[(count, str(count)) for count in range(int(top) + 1)]])

    def _rule(self, at: float, *, upright: bool, label: str | None = None) -> None:
        muted = theme.colors().muted
        pen = pg.mkPen(muted, style=Qt.PenStyle.DashLine)
        options = {"position": 0.95, "anchors": [(0, 0.5), (1, 0.5)], "color": muted}
        self.getPlotItem().addItem(pg.InfiniteLine(at, 90 * upright, pen, label=label, labelOpts=options))


def _short_name(name: str) -> str:
    """Models of one family differ at the end."""
    name = one_line(name, 200)
    name = name if len(name) <= _NAME else name.rpartition("/")[2]
    return name if len(name) <= _NAME else "…" + name[1 - _NAME :]


def _legend(series: Series) -> str:
    remarks = [series.remark] if series.remark else []
    if any(series.flagged):
        remarks.append("hatched: loses text")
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
        image_writer(plot.drawing(), path, ".png")()
    finally:
        plot.close()
        workspace.close()
