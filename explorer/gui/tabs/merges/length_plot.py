"""The plot of token length against rank, whose selection follows the table."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPen

from explorer.analysis.vocabulary.merge_table import MergeTable
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.plot import Plot
from explorer.native.boundary import Ints, ints

MOST_DOTS = 1500
_NO_ROWS = ints([])


class Dots(pg.GraphicsObject):  # type: ignore[misc]
    """Draws identical dots in one call. pyqtgraph's scatter plot is slower, as it styles each dot."""

    def __init__(self) -> None:
        super().__init__()
        self.positions = self.lengths = np.zeros(0)
        self._pen = QPen()

    def show_dots(self, positions: NDArray[Any], lengths: NDArray[Any], pen: QPen) -> None:
        self.positions, self.lengths = positions.astype(float), lengths.astype(float)
        self._pen = pen
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()
        super().viewTransformChanged()

    def paint(self, painter: QPainter, *_: object) -> None:
        if len(self.positions):
            painter.setPen(self._pen)
            painter.drawPointsNp(self.positions, self.lengths)  # type: ignore[arg-type]


class LengthPlot(Plot):
    """Dots for the rows that the table shows, a line for the mean of all, and a ring round the selected."""

    picked = Signal(int)  # the table's row

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Token length by rank", "Rank", "Length (bytes)")
        self.label_whole_numbers()
        self.setObjectName("lengthPlot")
        self.setToolTip("Click to select the nearest row")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._table: MergeTable | None = None
        self._rows = _NO_ROWS
        self._selected: int | None = None
        self._top = 1.0
        self.dots = Dots()
        self._mean = pg.PlotCurveItem(antialias=True)
        self.ring = pg.ScatterPlotItem(size=11, brush=None)
        for item in (self.dots, self._mean, self.ring):
            self.addItem(item, ignoreBounds=True)
        self.scene().sigMouseClicked.connect(self._pick)
        theme.on_change(self._draw)

    def show_rows(self, table: MergeTable | None, rows: Ints = _NO_ROWS) -> None:
        """`rows` are in the table's own order."""
        if table is not self._table or not np.array_equal(rows, self._rows):
            self._table, self._rows, self._selected = table, rows, None
            self._draw()

    def select(self, row: int | None) -> None:
        self._selected = row
        if self._table is not None:
            rows = ints([] if row is None else [row])
            lengths = self._table.lengths[rows]
            self.ring.setData(
                self._table.positions[rows], lengths, pen=pg.mkPen(theme.colors().text, width=2)
            )
            self.setYRange(0, 1.08 * max(self._top, lengths.max(initial=0)), padding=0)

    def _draw(self) -> None:
        for item in (self.dots, self._mean, self.ring):
            item.setVisible(self._table is not None)
        if (table := self._table) is None:
            return
        color = self.color_of(table.tokenizer.label)
        every = -(-len(self._rows) // MOST_DOTS) or 1
        sample = self._rows[::every]
        lengths, few = table.lengths[sample], len(sample) < 200
        faded = theme.faded(color, 0.8 if few else 0.3)
        self.dots.show_dots(table.positions[sample], lengths, self.pen(faded, 6 if few else 4))
        positions, means = table.mean_lengths
        self._mean.setData(positions, means, pen=self.pen(color))
        dots = "each row shown" if every == 1 else f"one row in {every:,}"
        axis = "Rank" if table.of_merges else "Id"
        self.set_titles(f"{axis} (dots: {dots}; line: mean of all rows)", "Length (bytes)")
        # A few runs of spaces or dashes are ten times the usual length, and would flatten everything else.
        usual = lengths if few else np.percentile(lengths, [99.5])
        self._top = float(max(usual.max(initial=1), means.max(initial=1)))
        self.setXRange(0, int(table.positions.max(initial=1)), padding=0.01)
        self.select(self._selected)

    def _pick(self, event: Any) -> None:
        table, rows = self._table, self._rows
        if table is not None and len(rows) and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(int(rows[nearest(self, event, table.positions[rows], table.lengths[rows])]))


def nearest(plot: Plot, click: Any, x: NDArray[Any], y: NDArray[Any]) -> int:
    """The index of the point that is nearest to a click, on the screen."""
    view = plot.getPlotItem().getViewBox()
    point, (x_scale, y_scale) = view.mapSceneToView(click.scenePos()), view.viewPixelSize()
    return int(np.argmin(((x - point.x()) / x_scale) ** 2 + ((y - point.y()) / y_scale) ** 2))
