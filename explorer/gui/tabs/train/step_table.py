"""The table of a run's steps, which grows as it trains. Tokens are drawn as in the Merges tab."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import paint_chip
from explorer.gui.widgets.tables import ROOT, Index, RowsModel, TableView, ViewColumn
from explorer.gui.widgets.token_colors import tint_of_shown
from explorer.training.history import History, Sample
from explorer.training.merging import MergeHistory

_HALVES = {"Left": 0, "Right": 1}


class StepsModel(RowsModel[int]):
    """A row is the number of a step, from 0. The run's algorithm supplies the columns.

    A cell that is no number holds tokens, with spaces between them: `visible` leaves none inside one.
    """

    def __init__(self) -> None:
        super().__init__([])
        self.history: History | None = None

    def begin(self, history: History) -> None:
        columns: list[ViewColumn[int]] = [ViewColumn("Step", lambda row: row + 1, ",")]
        for index, each in enumerate(history.step_columns):
            cell = partial(self._cell, index)
            columns.append(ViewColumn(each.title, cell, each.format or None, not each.format, each.help))
        if isinstance(history, MergeHistory):
            halves = [ViewColumn(title, partial(self._half, at), mono=True) for title, at in _HALVES.items()]
            columns[1:3] = *halves, ViewColumn("Result", columns[2].value, mono=True)
            if history.seed.model.has_merges:
                first, help = len(history.seed.tokenizer.merges), "As in the Merges tab: the first is 0"
                columns[0] = ViewColumn("Rank", lambda row: first + row, ",", help=help)
        self.history = history
        self.set_rows(range(0), columns)

    def grow(self, history: History) -> None:
        """Rows are inserted, not reset, so that the view keeps its place."""
        self.history = history
        if len(history) > len(self.rows):
            self.beginInsertRows(ROOT, len(self.rows), len(history) - 1)
            self.rows = range(len(history))
            self.endInsertRows()

    def _cell(self, column: int, row: int) -> object:
        assert self.history is not None
        return self.history.step_row(row)[column]

    def _half(self, half: int, row: int) -> str:
        return str(self._cell(0, row)).split(" ")[half]


class StepsTable(TableView):
    def __init__(self) -> None:
        self.steps = StepsModel()
        super().__init__("Training steps", self.steps)
        self.setItemDelegate(_TokenCells(self.steps))

    def show_run(self, history: History) -> None:
        shown = self.steps.history
        if shown is None or shown.options is not history.options:  # each run has an options object of its own
            self.steps.begin(history)
            for section, each in enumerate(self.steps.columns):
                mode = QHeaderView.ResizeMode.Interactive if each.number else QHeaderView.ResizeMode.Stretch
                self.horizontalHeader().setSectionResizeMode(section, mode)
                if each.number:
                    most = history.lengths[0, Sample.TRAINING] if section else 100_000
                    width = max(map(self.fontMetrics().horizontalAdvance, (each.title, f"{most:,}")))
                    self.setColumnWidth(section, width + 2 * theme.MARGIN)
        self.steps.grow(history)

    def show_step(self, step: int) -> None:
        self.setCurrentIndex(index := self.steps.index(step, 0))
        self.updateGeometries()  # or the scroll bar would not yet know of the new rows
        self.scrollTo(index)

    def keyboardSearch(self, search: str) -> None:
        """Turned off, since it would read every row."""


class _TokenCells(QStyledItemDelegate):
    def __init__(self, model: StepsModel) -> None:
        super().__init__(model)
        self._model, self._font = model, theme.mono_font()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not self._model.columns[index.column()].mono:
            super().paint(painter, option, index)
            return
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.colors().selection)
        room = QRectF(option.rect.adjusted(6, 2, -6, -2))
        painter.save()
        painter.setFont(self._font)
        for text in filter(None, self._model.data(index).split(" ")):
            if room.width() > room.height():
                area = QRectF(room)
                area.setWidth(min(room.width(), QFontMetrics(self._font).horizontalAdvance(text) + 8))
                paint_chip(painter, area, text, tint_of_shown(text))
                room.setLeft(area.right() + 3)
        painter.restore()
