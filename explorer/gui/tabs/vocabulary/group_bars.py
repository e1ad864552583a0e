"""A table of bars: a row for each group of tokens, and a column for each vocabulary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPalette
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from explorer.base.report import Cell, Table
from explorer.gui.widgets import theme
from explorer.gui.widgets.tables import RIGHT, Index, RowsModel, TableView, ViewColumn

_PADDING = 8
_NARROWEST_BAR = 40
_SHARE = "100.0%"


@dataclass(frozen=True)
class Bars:
    """`table` has the groups' titles, then a column of counts for each vocabulary, of `sizes` tokens."""

    table: Table
    sizes: Sequence[int]
    color: Callable[[int, int], QColor]  # of a row's bar for a vocabulary
    label: Callable[[Sequence[Cell]], str]  # of a row

    def share(self, row: int, vocabulary: int) -> float:
        return float(self.table.rows[row][vocabulary + 1] or 0) / max(1, self.sizes[vocabulary])


class GroupBars(TableView):
    """The bars are shares of each vocabulary, on one scale. The current cell is the chosen group."""

    chosen = Signal()

    def __init__(self, name: str) -> None:
        self._rows: RowsModel[Sequence[Cell]] = RowsModel([])
        super().__init__(name, self._rows, stretch=())
        self.bars: Bars | None = None
        self.longest = 1.0
        self.setAccessibleDescription("Choose a cell to list its tokens")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setItemDelegate(_BarCells(self))
        self.selectionModel().currentChanged.connect(self._moved)

    @property
    def current(self) -> tuple[str, int] | None:
        """The chosen group's title, and the place of its vocabulary."""
        index = self.currentIndex()
        return (str(self._rows.rows[index.row()][0]), index.column() - 1) if index.column() > 0 else None

    def show_bars(self, bars: Bars) -> None:
        """The chosen group stays chosen if it is still there; otherwise the first with a token is."""
        title, vocabulary = self.current or ("", 0)
        table, self.bars = bars.table, bars
        places = [(row, at) for row in range(len(table.rows)) for at in range(len(bars.sizes))]
        self.longest = max((bars.share(*place) for place in places), default=0) or 1
        # A count's column is one of text, so that its title stands over the count and not the bar's far end.
        counts = [
            ViewColumn(each.title, partial(_count, at), help=each.title)
            for at, each in enumerate(table.columns[1:], 1)
        ]
        self._rows.set_rows(table.rows, [ViewColumn(table.columns[0].title, bars.label), *counts])
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        filled = [(row, at) for row, at in places if table.rows[row][at + 1]]
        if filled:
            row, at = min(
                filled, key=lambda place: (place[1] != vocabulary, table.rows[place[0]][0] != title)
            )
            self.setCurrentIndex(self._rows.index(row, at + 1))
        else:
            self.chosen.emit()

    def _moved(self, now: QModelIndex, before: QModelIndex) -> None:
        if now.column() == 0:  # a title stands for its row's bar in the vocabulary that was chosen
            self.setCurrentIndex(now.siblingAtColumn(max(1, before.column())))
        elif now.isValid():
            self.chosen.emit()


def _count(column: int, row: Sequence[Cell]) -> str:
    return f"{row[column]:,}"


class _BarCells(QStyledItemDelegate):
    def __init__(self, view: GroupBars) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        bars, row, vocabulary = self._view.bars, index.row(), index.column() - 1
        if bars is None or vocabulary < 0:
            option.state &= ~(QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus)
            if bars and not any(bars.table.rows[row][1:]):
                option.palette.setColor(QPalette.ColorRole.Text, theme.colors().muted)
            super().paint(painter, option, index)
            return
        colors, share, metrics = theme.colors(), bars.share(row, vocabulary), option.fontMetrics
        area = QRectF(option.rect.adjusted(_PADDING, 0, -_PADDING, 0))
        count_width, share_width = (
            metrics.horizontalAdvance(each) + _PADDING for each in ("000,000", _SHARE)
        )
        painter.save()
        if index == self._view.currentIndex():
            painter.fillRect(option.rect, colors.selection)
        figures = [(index.data() if share else "–", count_width, colors.text if share else colors.muted)]
        if share and area.width() >= count_width + share_width + _NARROWEST_BAR:
            figures.append((f"{share:.1%}" if share >= 0.001 else "<0.1%", share_width, colors.muted))
        for text, width, color in figures:
            painter.setPen(color)
            painter.drawText(QRectF(area.left(), area.top(), width - _PADDING, area.height()), RIGHT, text)
            area.setLeft(area.left() + width)
        if share and area.width() > 0:
            area.setWidth(max(2, area.width() * share / self._view.longest))
            painter.fillRect(area.adjusted(0, 6, 0, -6), bars.color(row, vocabulary))
        painter.restore()
