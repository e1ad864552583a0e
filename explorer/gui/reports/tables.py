"""Show an analysis's `Table`."""

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView

from explorer.base import report
from explorer.gui.widgets import theme
from explorer.gui.widgets.tables import Index, RowsModel, TableView, ViewColumn

_SORTABLE_ROWS = 5000
_WIDEST = 240


class _ReportModel(RowsModel[int]):
    """Its rows are indices into a table. A winner has a mark as well as a colour."""

    best: Collection[tuple[int, int]] = ()

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        value = super().data(index, role)
        if not (self.best and index.isValid() and (self.rows[index.row()], index.column()) in self.best):
            return value
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{report.WINNER_MARK} {value}"
        if role == Qt.ItemDataRole.FontRole:
            (font := QFont()).setWeight(QFont.Weight.DemiBold)
            return font
        return theme.colors().good if role == Qt.ItemDataRole.ForegroundRole else value


class ReportTable(TableView):
    """With `opens`, which says what a click does, a click or Enter emits `chosen` with the row's index."""

    chosen = Signal(int)

    def __init__(self, name: str, opens: str = "") -> None:
        self._rows = _ReportModel([])
        super().__init__(name, self._rows, stretch=())
        self.table = report.Table(name, (), ())
        self.setAccessibleDescription(opens)
        if opens:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            self.clicked.connect(self._choose)
            self.enter_pressed.connect(self._choose)

    def show_table(self, table: report.Table, spell: Callable[[str], str] | None = None) -> None:
        """`spell` is given for a first column of tokens or words: it makes their spaces visible."""
        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.DescendingOrder)
        self._rows.set_rows(range(len(table.rows)), self._take(table, spell))
        self.setSortingEnabled(len(table.rows) <= _SORTABLE_ROWS)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self._fit_columns()

    def update_cells(self, table: report.Table) -> None:
        """New values for the rows and columns on show. The order, the selection and any editor stay."""
        model = self._rows
        model.columns = self._take(table, None)
        model.dataChanged.emit(model.index(0, 0), model.index(model.rowCount() - 1, model.columnCount() - 1))
        if any(
            self.sizeHintForColumn(at) > self.columnWidth(at)
            for at, each in enumerate(table.columns)
            if each.format
        ):
            self._fit_columns()

    def _take(self, table: report.Table, spell: Callable[[str], str] | None) -> list[ViewColumn[int]]:
        self.table, self._rows.best = table, table.best
        row = lru_cache(256)(table.rows.__getitem__)

        def column(at: int, each: report.Column) -> ViewColumn[int]:
            def value(index: int) -> Any:
                cell = row(index)[at]
                return spell(str(cell)) if spell and at == 0 else cell

            return ViewColumn(each.title, value, each.format or None, bool(spell and at == 0), each.help)

        return [column(*each) for each in enumerate(table.columns)]

    def current_row(self) -> int | None:
        """The index in the table that was given, however the view is sorted."""
        index = self.currentIndex()
        return self._rows.rows[index.row()] if index.isValid() else None

    def viewportEvent(self, event: Any) -> bool:
        if event.type() == event.Type.Resize and event.size().width() != event.oldSize().width():
            self._fit_columns()
        return super().viewportEvent(event)

    def _choose(self) -> None:
        if (row := self.current_row()) is not None:
            self.chosen.emit(row)

    def _fit_columns(self) -> None:
        """Numbers are never cut short; columns of text share what room is left."""
        header, columns = self.horizontalHeader(), self.table.columns
        wanted = [max(self.sizeHintForColumn(at), header.sectionSizeHint(at)) for at in range(len(columns))]
        texts = [at for at, each in enumerate(columns) if not each.format]
        room = self.viewport().width() - sum(w for at, w in enumerate(wanted) if at not in texts)
        weights = sum(min(wanted[at], _WIDEST) for at in texts)
        spare = self.viewport().width() - sum(wanted)
        for at, width in enumerate(wanted):
            if spare > 0:  # shared by all, or a wide window would put a name far from its numbers
                width += spare // len(wanted)
            elif at in texts:
                width = max(room * min(width, _WIDEST) // weights, min(width, 90))
            header.resizeSection(at, width)
