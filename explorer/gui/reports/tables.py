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

NO_TABLE = report.Table("", (), ())

_SORTABLE_ROWS = 5000  # sorted on the GUI thread
_ENOUGH, _WIDEST = 170, 240  # for a column of text
_TITLE_PADDING = 18
_UNCUT_TITLE = 12  # letters; a longer one may be cut short, so its tooltip repeats it
_TITLE_LETTERS = (100, 24, 20, 17, 14)  # the room for a title, tried in turn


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
        self.table = NO_TABLE
        self.setAccessibleDescription(opens)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideLeft)  # models differ at the end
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

            help = f"{each.title}\n{each.help}".strip() if len(each.title) > _UNCUT_TITLE else each.help
            return ViewColumn(each.title, value, each.format or None, bool(spell and at == 0), help)

        return [column(*each) for each in enumerate(table.columns)]

    def current_row(self) -> int | None:
        """The index in the table that was given, however the view is sorted."""
        index = self.currentIndex()
        return self._rows.rows[index.row()] if index.isValid() else None

    def select(self, row: int) -> None:
        """By its index in the table that was given."""
        self.selectRow(self._rows.rows.index(row))

    def viewportEvent(self, event: Any) -> bool:
        if event.type() == event.Type.Resize and event.size().width() != event.oldSize().width():
            self._fit_columns()
        return super().viewportEvent(event)

    def _choose(self) -> None:
        if (row := self.current_row()) is not None:
            self.chosen.emit(row)

    def _fit_columns(self) -> None:
        for at, width in enumerate(self._widths() if self.table.columns else ()):
            self.horizontalHeader().resizeSection(at, width)

    def _widths(self) -> list[int]:
        """Numbers are never cut short. Long names over them give way, and text shares what is left."""
        columns, room = self.table.columns, self.viewport().width()
        width_of = self.horizontalHeader().fontMetrics().horizontalAdvance
        cells = [self.sizeHintForColumn(at) for at in range(len(columns))]
        wanted = [max(cells[at], width_of(each.title) + _TITLE_PADDING) for at, each in enumerate(columns)]
        spare = room - sum(wanted)
        if spare >= 0:  # shared by all, or a wide window would put a name far from its numbers
            return [width + (spare + at) // len(wanted) for at, width in enumerate(wanted)]
        texts = {at: min(wanted[at], _WIDEST) for at, each in enumerate(columns) if not each.format}
        names = [at for at, each in enumerate(columns) if each.title.count(" ") < 2]  # not a phrase
        widths = list(wanted)
        for letters in _TITLE_LETTERS:
            for at in names:
                widths[at] = max(cells[at], min(wanted[at], letters * width_of("n")))
            left = room - sum(width for at, width in enumerate(widths) if at not in texts)
            if left >= sum(min(width, _ENOUGH) for width in texts.values()):
                break
        for at, weight in texts.items():
            widths[at] = max(left * weight // sum(texts.values()), min(wanted[at], 90))
        return widths
