"""Tables: dense rows, numbers on the right with thousands separators, and text that stays text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import tooltip

R = TypeVar("R")
Index = QModelIndex | QPersistentModelIndex

ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class ViewColumn(Generic[R]):
    """`value(row)` fills a cell, unless it is None. A `number` format, such as ",", aligns it right."""

    title: str
    value: Callable[[R], Any]
    number: str | None = None
    mono: bool = False
    help: str = ""


class RowsModel(QAbstractTableModel, Generic[R]):
    """A read-only table over any sequence. Cells are made when shown, so `range(200_000)` is fine."""

    def __init__(self, columns: Sequence[ViewColumn[R]], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows: Sequence[R] = ()
        self._mono = theme.mono_font()

    def set_rows(self, rows: Sequence[R], columns: Sequence[ViewColumn[R]] | None = None) -> None:
        self.beginResetModel()
        self.rows, self.columns = rows, columns or self.columns
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        column = self.columns[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            value = column.value(self.rows[index.row()])
            if isinstance(value, str):
                return value
            return "" if value is None else format(value, column.number or "")
        if role == Qt.ItemDataRole.ToolTipRole and column.number is None:
            return tooltip(self.data(index)[:1000])
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return LEFT if column.number is None else RIGHT
        return self._mono if role == Qt.ItemDataRole.FontRole and column.mono else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < len(self.columns):
            return None
        column = self.columns[section]
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return LEFT if column.number is None else RIGHT
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(column.help)
        return column.title if role == Qt.ItemDataRole.DisplayRole else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """In Python, so for some thousands of rows; sort a larger table in a task and call `set_rows`."""
        if 0 <= column < len(self.columns):
            value = self.columns[column].value
            filled = [row for row in self.rows if value(row) is not None]
            filled.sort(key=value, reverse=order == Qt.SortOrder.DescendingOrder)
            self.set_rows(filled + [row for row in self.rows if value(row) is None])


class TableView(QTableView):
    """`name` is the table's accessible name; the `stretch` columns share the spare width."""

    enter_pressed = Signal(QModelIndex)  # unlike `activated`, on every platform and never for a click

    def __init__(self, name: str, model: RowsModel[Any], stretch: Sequence[int] = (0,)) -> None:
        super().__init__()
        model.setParent(self)
        self.setAccessibleName(name)
        self.setModel(model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(50)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        for section in stretch:
            if section < model.columnCount():
                header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)

    def fit_height(self, most_rows: int = 6) -> None:
        """Be exactly as tall as the header and the rows. Past `most_rows`, scroll."""
        rows = min(max(self.model().rowCount(), 1), most_rows) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth() + 1)

    def copy(self) -> None:
        """Put the current row on the clipboard, its cells apart by tabs."""
        model, current = self.model(), self.currentIndex()
        if current.isValid():
            cells = (current.siblingAtColumn(column).data() or "" for column in range(model.columnCount()))
            QApplication.clipboard().setText("\t".join(map(str, cells)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.enter_pressed.emit(self.currentIndex())
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)
