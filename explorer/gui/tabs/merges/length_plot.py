"""The plot of token length against rank, whose selection follows the table."""

import numpy as np
from PySide6.QtCore import Signal

from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.plot import Plot
from explorer.native.boundary import Ints, ints

MOST_DOTS = 1500
_NO_ROWS = ints([])


class LengthPlot(Plot):
    """Dots for the rows that the table shows, a line for the mean of all, and a ring round the selected."""

    picked = Signal(int)  # the table's row

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Token length by rank", "Rank", "Length (bytes)")
        self.label_whole_numbers()
        self.setObjectName("lengthPlot")
        self.setToolTip("Click to select the nearest row")
        self._table: VocabularyTable | None = None
        self._rows = _NO_ROWS
        self._selected: int | None = None
        self._top = 1.0
        self.clicked.connect(self._pick)

    def show_rows(self, table: VocabularyTable | None, rows: Ints = _NO_ROWS) -> None:
        """`rows` are in the table's own order."""
        if table is not self._table or not np.array_equal(rows, self._rows):
            self._table, self._rows, self._selected = table, rows, None
            self.redraw()

    def select(self, row: int | None) -> None:
        self._selected = row
        if self._table is not None:
            rows = ints([] if row is None else [row])
            lengths = self._table.lengths[rows]
            self.ring.setData(self._table.positions[rows], lengths)
            self.setYRange(0, 1.08 * max(self._top, lengths.max(initial=0)), padding=0)

    def draw(self) -> None:
        self.ring.clear()
        if (table := self._table) is None:
            return
        color = self.color_of(table.tokenizer.label)
        every = -(-len(self._rows) // MOST_DOTS) or 1
        sample = self._rows[::every]
        lengths, few = table.lengths[sample], len(sample) < 200
        faded = theme.faded(color, 0.8 if few else 0.3)
        self.dots(table.positions[sample], lengths, faded, 6 if few else 4)
        positions, means = table.mean_lengths
        self.line(positions, means, color)
        dots = "each row shown" if every == 1 else f"one row in {every:,}"
        axis = "Rank" if table.of_merges else "Id"
        self.set_titles(f"{axis} (dots: {dots}; line: mean of all rows)", "Length (bytes)")
        # A few runs of spaces or dashes are ten times the usual length, and would flatten everything else.
        usual = lengths if few else np.percentile(lengths, [99.5])
        self._top = float(max(usual.max(initial=1), means.max(initial=1)))
        self.setXRange(0, int(table.positions.max(initial=1)), padding=0.01)
        self.select(self._selected)

    def _pick(self, x: float, y: float) -> None:
        table, rows = self._table, self._rows
        if table is not None and len(rows):
            self.picked.emit(int(rows[self.nearest(x, y, table.positions[rows], table.lengths[rows])]))
