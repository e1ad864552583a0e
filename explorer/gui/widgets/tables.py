"""Tables: dense rows, numbers on the right with thousands separators, and text that stays text."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QMenu, QTableView

from explorer.base.progress import Progress, silent
from explorer.base.report import inert
from explorer.gui.state.worker import Task, Worker
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import tooltip
from explorer.gui.widgets.progress import TaskProgress

R = TypeVar("R")
Index = QModelIndex | QPersistentModelIndex

_COPIED_AT_ONCE = 1000  # rows; more are copied by a task
_PLACE = re.compile(r"(.+):([0-9]+)")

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

    def text(self, row: R) -> str:
        value = self.value(row)
        if isinstance(value, str):
            return value
        return "" if value is None else format(value, self.number or "")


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
            return column.text(self.rows[index.row()])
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
            filled.sort(key=lambda row: _sort_key(value(row)), reverse=order == Qt.SortOrder.DescendingOrder)
            self.set_rows(filled + [row for row in self.rows if value(row) is None])


def _sort_key(cell: Any) -> tuple[bool, Any]:
    """Numbers come before any words in their column, and line 9 of a file before its line 10."""
    if isinstance(cell, str) and (found := _PLACE.fullmatch(cell)):
        cell = f"{found[1]}:{found[2]:0>12}"
    return isinstance(cell, str), cell


def _as_tsv(
    columns: Sequence[ViewColumn[R]], rows: Sequence[R], chosen: list[int], progress: Progress
) -> str:
    """The chosen rows as they are shown, for a spreadsheet. Several come under the columns' titles."""
    lines = io.StringIO()
    writer = csv.writer(lines, delimiter="\t", lineterminator="\n")
    if len(chosen) > 1:
        writer.writerow(inert(column.title) for column in columns)
    for done, at in enumerate(chosen):
        progress(done, len(chosen))
        row = rows[at]
        writer.writerow(each.text(row) if each.number else inert(each.text(row)) for each in columns)
    return lines.getvalue().removesuffix("\n")


class TableView(QTableView):
    """`name` is the table's accessible name; the `stretch` columns share the spare width."""

    enter_pressed = Signal(QModelIndex)  # unlike `activated`, on every platform and never for a click

    def __init__(self, name: str, model: RowsModel[Any], stretch: Sequence[int] = (0,)) -> None:
        super().__init__()
        model.setParent(self)
        self._copying: Task | None = None
        self._most_rows = 0
        self.setAccessibleName(name)
        self.setModel(model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        header = self.horizontalHeader()
        # With the table's own selection, each paint of the header would visit every selected row.
        header.setSelectionModel(QItemSelectionModel(model, self))
        header.setResizeContentsPrecision(50)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        for section in stretch:
            if section < model.columnCount():
                header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)

    def fit_height(self, most_rows: int = 6) -> None:
        """From now on, be exactly as tall as the header and the rows. Past `most_rows`, scroll."""
        if not self._most_rows:
            self.model().modelReset.connect(self._fit_height)
            self.horizontalScrollBar().rangeChanged.connect(self._fit_height)
        self._most_rows = most_rows
        self._fit_height()

    def _fit_height(self) -> None:
        rows, bar = min(max(self.model().rowCount(), 1), self._most_rows), self.horizontalScrollBar()
        height = (
            self.horizontalHeader().sizeHint().height() + rows * self.verticalHeader().defaultSectionSize()
        )
        self.setFixedHeight(
            height + (bar.sizeHint().height() if bar.maximum() else 0) + 2 * self.frameWidth() + 1
        )

    def selectRow(self, row: int) -> None:
        """Select this row alone. Qt's own would extend the selection while Shift is held, as in Shift+F8."""
        flag, first_in_view = QItemSelectionModel.SelectionFlag, max(0, self.columnAt(0))
        if (index := self.model().index(row, first_in_view)).isValid():
            self.selectionModel().setCurrentIndex(index, flag.ClearAndSelect | flag.Rows)

    def copy(self) -> None:
        """Put the selected rows on the clipboard, in the order in which they are shown."""
        model, selection = self.model(), self.selectionModel().selection()
        ranges = [selection.at(at) for at in range(selection.count())]
        rows = sorted({row for each in ranges for row in range(each.top(), each.bottom() + 1)})
        if not rows or not isinstance(model, RowsModel):
            return
        work, worker = partial(_as_tsv, model.columns, model.rows, rows), self.window().findChild(Worker)
        if worker is None or len(rows) <= _COPIED_AT_ONCE:
            QApplication.clipboard().setText(work(silent))
            return
        if self._copying is None:
            self._copying = worker.task(self)
            TaskProgress(self._copying, "Copying").setParent(self)
            model.modelAboutToBeReset.connect(self._copying.cancel)
        self._copying.start(work, QApplication.clipboard().setText)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, keys = QMenu(self), QKeySequence.StandardKey
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        copy = menu.addAction("Copy Rows", QKeySequence(keys.Copy), self.copy)
        copy.setEnabled(self.selectionModel().hasSelection())
        menu.addAction("Select All", QKeySequence(keys.SelectAll), self.selectAll)
        menu.popup(event.globalPos())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A click with Ctrl or Shift only selects: it does not follow the row's link."""
        with QSignalBlocker(self) as blocker:
            if not event.modifiers():
                blocker.unblock()
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.enter_pressed.emit(self.currentIndex())
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)
