"""The result of training: a verdict, a plot of what each size is worth, and a table of the kinds."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QWidget

from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import Paragraph
from explorer.gui.widgets.layouts import column, holding
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.plot import Plot
from explorer.gui.widgets.tables import RowsModel, TableView, ViewColumn
from explorer.gui.widgets.veil import Veil
from explorer.training.comparison import Run, RunComparison
from explorer.training.history import Sample
from explorer.training.verdict import Findings, SizeFigures

_POINTS = 150
_TITLES = {
    Sample.HELD_OUT: "Held-out text",
    Sample.TRAINING: "Training text",
    Sample.GENERAL: "General sample",
}
_STYLES = {
    Sample.HELD_OUT: Qt.PenStyle.SolidLine,
    Sample.TRAINING: Qt.PenStyle.DashLine,
    Sample.GENERAL: Qt.PenStyle.DotLine,
}
_HELP = {
    Sample.HELD_OUT: "Bytes per token on text that was not learned from. Higher is better. Choose by this.",
    Sample.TRAINING: "Bytes per token on the text that was learned from.",
    Sample.GENERAL: "Bytes per token on a sample of everyday English, with some code and other languages.",
}


def color_numbers(workspace: Workspace, result: RunComparison) -> list[int]:
    """A colour of the theme's series for each run. Those of the vocabularies in the bar come last."""
    available = len(theme.colors().series)
    taken = [
        workspace.colors.number(each.label, available) for each in workspace.compared() if not each.variant
    ]
    return sorted(range(available), key=taken.__contains__)[: len(result.runs)]


class SizePlot(Plot):
    """A click, or a drag of the upright line, chooses a size."""

    chosen = Signal(float)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "What each size is worth")
        self.label_whole_numbers("bottom")
        self.lines: dict[str, Any] = {}
        self._drawn: RunComparison | None = None
        self._marker = pg.InfiniteLine(movable=True)
        self._marker.setCursor(Qt.CursorShape.SizeHorCursor)
        self._marker.sigDragged.connect(lambda: self.chosen.emit(self._marker.value()))
        self.clicked.connect(lambda x, _y: self.chosen.emit(x))

    def show_result(self, result: RunComparison, amount: int) -> None:
        if result is not self._drawn:
            self._drawn = result
            self.redraw()
        self._marker.setValue(amount)

    @property
    def _relative(self) -> bool:
        """Whether the curves are of lengths, against those under the base that is extended or pruned."""
        runs = self._drawn.runs if self._drawn else ()
        return len(runs) == 1 and runs[0].history.options.base is not None

    def draw(self) -> None:
        if (result := self._drawn) is None:
            return
        self.lines, colors, base = {}, theme.colors(), result.base
        series = [colors.series[number] for number in color_numbers(self._workspace, result)]
        first, least, most = result.runs[0], min(run.amounts.min() for run in result.runs), result.stops[-1]
        extending = [run.history.options.extend is not None for run in result.runs]
        x = "Tokens added" if all(extending) else "Vocabulary size" + ", or tokens added" * any(extending)
        if len(result.runs) > 1:
            for run, color in zip(result.runs, series, strict=True):
                self._curve(run.title, run, result.sample, most, color)
            self.set_titles(f"{x}; measured on the {_TITLES[result.sample].lower()}", "Bytes per token")
        else:
            for sample, title in _TITLES.items():
                if first.history.lengths[0, sample]:
                    self._curve(title, first, sample, most, series[0], _STYLES[sample])
            relative = "Length (% of the base's)"
            self.set_titles(x, relative if self._relative else "Bytes per token (higher is better)")
        if base and self._relative:
            self.line([least, most], [100, 100], colors.faint, width=1)
        elif base and (level := base.bytes_per_token[result.sample]):
            title = f"{base.name}: {_TITLES[result.sample].lower()}"
            self.lines[title] = self.line([least, most], [level, level], colors.faint, title, width=1.5)

        self._marker.setPen(colors.text)
        self._marker.setHoverPen(colors.accent, width=2)
        self.addItem(self._marker, ignoreBounds=True)
        self.setXRange(least, max(most, least + 1), padding=0.03)
        rates = np.concatenate([line.getData()[1] for line in self.getPlotItem().listDataItems()] or [[1]])
        self.setYRange(0.97 * rates.min(), 1.03 * rates.max(), padding=0.02)

    def _curve(
        self,
        title: str,
        run: Run,
        sample: Sample,
        most: int,
        color: QColor,
        style: Qt.PenStyle = Qt.PenStyle.SolidLine,
    ) -> None:
        history = run.history
        steps = np.flatnonzero(run.amounts <= max(most, run.amounts.min()))
        if len(steps) > _POINTS:  # dense at the small sizes, where the curve bends most
            steps = steps[np.argsort(run.amounts[steps])]
            steps = steps[np.unique((np.linspace(0, 1, _POINTS) ** 2 * (len(steps) - 1)).round().astype(int))]
        rates = history.sizes[sample] / history.lengths[steps, sample].clip(1)
        if self._relative:
            rates = 100 * history.lengths[steps, sample] / max(1, history.base_lengths[sample])
        self.lines[title] = self.line(run.amounts[steps], rates, color, title, style=style)


class ResultView(QWidget):
    run_chosen = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._shown: tuple[RunComparison, tuple[int, ...]] | None = None
        self.limit = Message()
        self.headline = Paragraph("title")
        self.details = Paragraph()
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        details = holding(column(self.details))
        details.setMinimumHeight(3 * self.fontMetrics().lineSpacing())  # or the plot jumps as it changes
        verdict = holding(column(self.limit, self.headline, details, gap=4))
        self.plot = SizePlot(workspace)

        def rate(sample: Sample) -> ViewColumn[SizeFigures]:
            return ViewColumn(
                _TITLES[sample], lambda each: each.bytes_per_token[sample], ".2f", help=_HELP[sample]
            )

        help = "The other views and the buttons below are for the selected row."
        name: ViewColumn[SizeFigures] = ViewColumn("Bytes per token", lambda each: each.name, help=help)
        size: ViewColumn[SizeFigures] = ViewColumn("Tokens", lambda each: each.size, ",")
        self.figures = RowsModel([name, size, *map(rate, _TITLES)], self)
        self.table = TableView("Bytes per token at the chosen size", self.figures)
        for section in range(1, self.figures.columnCount()):
            self.table.horizontalHeader().setSectionResizeMode(
                section, QHeaderView.ResizeMode.ResizeToContents
            )
        self.table.selectionModel().currentRowChanged.connect(lambda index: self.run_chosen.emit(index.row()))
        column(verdict, (self.plot, 1), self.table, on=self).setContentsMargins(0, theme.GAP, 0, 0)
        self._refresher = workspace.watch(self, self._judge)
        self._refresher.task.failed.connect(lambda error: self._say(Findings("", str(error))))
        Veil(verdict, self._refresher)

    def show_result(self, result: RunComparison, steps: tuple[int, ...], chosen: int) -> None:
        """`steps` are each run's, and `chosen` is the place of the run that the other views show."""
        self.plot.show_result(result, int(result.runs[chosen].amounts[steps[chosen]]))
        self.table.setVisible(len(result.runs) > 1)
        if self._shown != (result, steps):
            self._shown = result, steps
            self.figures.set_rows(result.figures(steps))
            self.table.fit_height(4)
            self._refresher.invalidate()
        if not self.table.currentIndex().isValid():
            with QSignalBlocker(self):
                self.table.selectRow(chosen)

    def _judge(self) -> None:
        if self._shown:
            result, steps = self._shown
            self._refresher.run(lambda _: result.findings(steps), self._say, patience=0.01)

    def _say(self, found: Findings) -> None:
        self.limit.show_text(found.limit, "warning")
        self.headline.setText(found.result)
        self.details.setText("\n".join(filter(None, (found.cost, " ".join(found.remarks)))))
