"""The table of a run's steps, which grows as it trains."""

from functools import partial

from PySide6.QtCore import QObject

from explorer.gui.widgets.tables import ROOT, RowsModel, ViewColumn
from explorer.training.history import History
from explorer.training.merging import MergeHistory


def _first_column(history: History) -> ViewColumn[int]:
    if isinstance(history, MergeHistory) and history.seed.model.has_merges:
        first = len(history.seed.tokenizer.merges)
        return ViewColumn("Rank", lambda row: first + row, ",", help="As in the Merges tab: the first is 0")
    return ViewColumn("Step", lambda row: row + 1, ",")


class StepsModel(RowsModel[int]):
    """A row is the number of a step, from 0. The run's algorithm supplies the columns."""

    def __init__(self, parent: QObject) -> None:
        super().__init__([], parent)
        self._history: History

    def begin(self, history: History) -> None:
        columns: list[ViewColumn[int]] = [_first_column(history)]
        for index, each in enumerate(history.step_columns):
            columns.append(
                ViewColumn(
                    each.title, partial(self._cell, index), each.format or None, not each.format, each.help
                )
            )
        self.set_rows(range(0), columns)
        self._history = history

    def grow(self, history: History) -> None:
        """Rows are inserted, not reset, so that the view keeps its place."""
        self._history = history
        if len(history) > len(self.rows):
            self.beginInsertRows(ROOT, len(self.rows), len(history) - 1)
            self.rows = range(len(history))
            self.endInsertRows()

    def _cell(self, column: int, row: int) -> object:
        return self._history.step_row(row)[column]
