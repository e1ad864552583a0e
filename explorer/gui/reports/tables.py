"""Show an analysis's `Table`."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView

from explorer.base import report
from explorer.gui.widgets.tables import RowsModel, TableView, ViewColumn

_SORTABLE_ROWS = 5000
_WIDEST = 240


class ReportTable(TableView):
    """With `opens`, which says what a click does, a click or Enter emits `chosen` with the row's index."""

    chosen = Signal(int)

    def __init__(self, name: str, opens: str = "") -> None:
        self._rows: RowsModel[int] = RowsModel([])
        super().__init__(name, self._rows, stretch=())
        self.table = report.Table(name, (), ())
        self.setAccessibleDescription(opens)
        if opens:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            self.clicked.connect(self._choose)
            self.enter_pressed.connect(self._choose)

    def show_table(self, table: report.Table, spell: Callable[[str], str] | None = None) -> None:
        """`spell` is given for a first column of tokens or words: it makes their spaces visible."""
        self.table = table
        row = lru_cache(256)(table.rows.__getitem__)

        def column(at: int, each: report.Column) -> ViewColumn[int]:
            def value(index: int) -> Any:
                cell = row(index)[at]
                return spell(str(cell)) if spell and at == 0 else cell

            return ViewColumn(each.title, value, each.format or None, bool(spell and at == 0), each.help)

        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.DescendingOrder)
        self._rows.set_rows(range(len(table.rows)), [column(*each) for each in enumerate(table.columns)])
        self.setSortingEnabled(len(table.rows) <= _SORTABLE_ROWS)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self._fit_columns()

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
