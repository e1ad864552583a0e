"""Choosing a size: bytes per token as a new and an extended vocabulary grow, side by side."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QWidget

from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import ElidedLabel, label
from explorer.gui.widgets.layouts import column, row
from explorer.gui.widgets.plot import Plot
from explorer.gui.widgets.tables import RowsModel, TableView, ViewColumn
from explorer.training.history import History, Sample
from explorer.training.verdict import NEW, SizeFigures, base_figures, figures_at, verdict

_POINTS = 150
_TITLES = {Sample.TRAINING: "Training", Sample.HELD_OUT: "Held-out", Sample.GENERAL: "General"}
_STYLES = {
    Sample.TRAINING: Qt.PenStyle.DashLine,
    Sample.HELD_OUT: Qt.PenStyle.SolidLine,
    Sample.GENERAL: Qt.PenStyle.DotLine,
}
_HELP = {
    Sample.TRAINING: "Bytes per token on the text that was learned from. Higher is better.",
    Sample.HELD_OUT: "Bytes per token on text like it that was not learned from. Choose by this one.",
    Sample.GENERAL: "Bytes per token on a sample of everyday English, with some code and other languages.",
}


class Curves(QWidget):
    """One run's plot. A click or a drag of the upright line chooses a number of steps."""

    chosen = Signal(int)

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self._workspace = workspace
        self._history: History | None = None
        self._title = ElidedLabel(role="heading")
        self.plot = Plot(workspace, name, "Vocabulary size (tokens)", "Bytes per token")
        item = self.plot.getPlotItem()
        item.getAxis("bottom").whole = True
        legend = item.addLegend(colCount=len(Sample), horSpacing=4, offset=None)
        legend.setParentItem(item)  # above the plot, where it hides no curve
        legend.anchor((1, 0), (1, 0), (0, -2))
        left, _, right, bottom = item.layout.getContentsMargins()
        item.layout.setContentsMargins(left, 16 + self.fontMetrics().height(), right, bottom)
        self.lines: dict[Sample, Any] = {}
        self._marker = pg.InfiniteLine(movable=True)
        self._marker.setCursor(Qt.CursorShape.SizeHorCursor)
        self._marker.sigDragged.connect(lambda: self._choose(self._marker.value()))
        self.plot.scene().sigMouseClicked.connect(
            lambda event: self._choose(self.plot.getViewBox().mapSceneToView(event.scenePos()).x())
        )
        column(self._title, (self.plot, 1), on=self, gap=4)

    def begin(self, history: History) -> None:
        """Lay out the lines that this run has."""
        base, muted = history.options.extend, theme.colors().muted
        color = theme.vocabulary_color(self._workspace, base or NEW)
        self._title.setText(f"{base.label}, extended (grey: as it is)" if base else NEW)
        self.plot.clear()
        self.plot.getPlotItem().legend.setLabelTextColor(theme.colors().text)
        self.lines = {}
        for sample in Sample:
            if history.lengths[0, sample]:
                self.lines[sample] = self.plot.line([], [], color, _TITLES[sample], style=_STYLES[sample])
                if base:
                    level = history.sizes[sample] / max(1, history.base_lengths[sample])
                    pen = pg.mkPen(theme.faded(muted, 0.7), style=_STYLES[sample])
                    self.plot.addItem(pg.InfiniteLine(level, angle=0, pen=pen))
        self._marker.setPen(theme.colors().text)
        self._marker.setHoverPen(theme.colors().accent, width=2)
        self.plot.addItem(self._marker, ignoreBounds=True)
        self._history = None

    def draw(self, history: History, steps: int) -> None:
        if history is not self._history:
            self._history = history
            # Dense at the start, where the curve bends most.
            at = np.unique((np.linspace(0, 1, _POINTS) ** 2 * len(history)).round().astype(int))
            for sample, line in self.lines.items():
                line.setData(history.vocab_sizes[at], history.sizes[sample] / history.lengths[at, sample])
            least, most = history.vocab_sizes.min(), history.vocab_sizes.max()
            self.plot.setXRange(least, max(most, least + 1), padding=0.03)
        self._marker.setValue(history.size(min(steps, len(history))))

    def _choose(self, size: float) -> None:
        if self._history is not None:
            self.chosen.emit(self._history.steps_to(size))


class SizeView(QWidget):
    chosen = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.main = Curves(workspace, "Bytes per token by size")
        self.other = Curves(workspace, "Bytes per token by size, the other way")
        self._drawn: dict[Curves, object] = {}  # each run has an options object of its own
        self._shown: tuple[History, History | None, int, str] | None = None
        for curves in self.main, self.other:
            curves.chosen.connect(self.chosen)
        self.other.hide()

        def rate(sample: Sample) -> ViewColumn[SizeFigures]:
            return ViewColumn(
                _TITLES[sample], lambda each: each.bytes_per_token[sample], ".2f", help=_HELP[sample]
            )

        name: ViewColumn[SizeFigures] = ViewColumn("Bytes per token", lambda each: each.name)
        size: ViewColumn[SizeFigures] = ViewColumn("Size", lambda each: each.size, ",")
        self.figures = RowsModel([name, size, *map(rate, Sample)], self)
        self._table = TableView("Bytes per token at the chosen size", self.figures)
        self._table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for section in range(1, self.figures.columnCount()):
            self._table.horizontalHeader().setSectionResizeMode(
                section, QHeaderView.ResizeMode.ResizeToContents
            )
        self.verdict = label(wrap=True, selectable=True)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdict.setMinimumHeight(3 * self.fontMetrics().lineSpacing())  # or the plots jump as it changes
        column(
            (row((self.main, 1), (self.other, 1)), 1), self._table, self.verdict, on=self
        ).setContentsMargins(0, theme.GAP, 0, 0)
        theme.on_change(self._restyle)

    def show_runs(self, history: History, other: History | None, steps: int, problem: str) -> None:
        """`problem` is why there is no other run, if one was tried."""
        self._shown = history, other, steps, problem
        runs = {self.main: history} | ({} if other is None else {self.other: other})
        for curves, run in runs.items():
            if self._drawn.get(curves) is not run.options:
                self._drawn[curves] = run.options
                curves.begin(run)
            curves.draw(run, steps)
        self.other.setVisible(other is not None)
        self.other.plot.getAxis("left").showLabel(False)  # the plot beside it has the same
        base = base_figures(list(runs.values()))
        top = 1.08 * max(
            size / max(1, least)
            for run in runs.values()
            for size, least in zip(run.sizes, run.lengths.min(axis=0), strict=True)
        )
        for curves in runs:
            curves.plot.setYRange(0, top, padding=0)

        figures = [figures_at(run, steps) for run in runs.values()] + ([base] if base else [])
        self.figures.set_rows(figures)
        self._table.fit_height(len(figures))
        self.verdict.setText(
            verdict(history, steps, base) + (problem and f" There is no comparison. {problem}")
        )

    def _restyle(self) -> None:
        self._drawn.clear()
        if self._shown:
            self.show_runs(*self._shown)
