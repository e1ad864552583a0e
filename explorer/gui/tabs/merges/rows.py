"""The Qt model, view and delegate that show a `VocabularyTable`."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from explorer.analysis.vocabulary.table import Counts, Field, Query, VocabularyTable
from explorer.base.phrases import visible
from explorer.base.report import Table
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import paint_chip, token_facts
from explorer.gui.widgets.labels import PENDING, tooltip
from explorer.gui.widgets.tables import LEFT, RIGHT, Index, RowsModel, TableView, ViewColumn
from explorer.gui.widgets.token_colors import look_of
from explorer.native.boundary import Ints, ints

_LONGEST_CELL = 200  # characters; no column is wider
_CHIPS = {Field.LEFT, Field.RIGHT, Field.RESULT, Field.TOKEN}
_DIGITS = {Field.SCORE: 10, Field.SCRIPT: 10, Field.KIND: 15, Field.ORIGIN: 7, Field.BYTES: 5}
_NUMBERS = {Field.RANK: ",", Field.ID: "d", Field.SCORE: ",.4f", Field.BYTES: ","}  # an id, as it is in code
_ELIDE = Qt.TextElideMode.ElideRight
_LINK = "Double-click a token, or press Enter on it, to go to its row"
_HELP = {
    Field.RANK: "The lowest rank is merged first",
    Field.LEFT: _LINK,
    Field.RIGHT: _LINK,
    Field.ID: "The number that the model sees",
    Field.SCRIPT: "The script of the token's letters",
    Field.KIND: "The kind of text that the token is spelled like",
    Field.ORIGIN: "How the token came to be in the vocabulary",
    Field.SCORE: "A higher score is preferred",
    Field.BYTES: "How much text the token stands for",
    Field.USES: "How often the token occurs in the current text",
}
_MERGE_USES = "How often the merge is applied in the current text, on the way to longer tokens too"


class MergeModel(RowsModel[int]):
    """Shows the `order` rows of a `VocabularyTable`. A worker sorts them; this model only asks."""

    sort_requested = Signal(object, bool)  # Field or None, descending

    def __init__(self) -> None:
        super().__init__([])
        self.uses_help = ""  # if they are not those of the current text
        self.table: VocabularyTable | None = None
        self.fields: tuple[Field, ...] = ()
        self.order = ints([])
        self._uses: Counts | None = None

    def show(
        self, table: VocabularyTable, fields: tuple[Field, ...], order: Ints, uses: Counts | None
    ) -> None:
        """New counts alone leave the selection and the scroll position as they are."""
        if table is self.table and fields == self.fields and np.array_equal(order, self.order):
            self.show_uses(uses)
            return
        self.table, self.fields, self.order, self._uses = table, fields, order, uses
        self.set_rows(order.data, [self._column(table, field) for field in fields])

    def clear(self) -> None:
        self.table, self.order = None, ints([])
        self.set_rows(())

    def show_uses(self, uses: Counts | None) -> None:
        """None while they are not known."""
        self._uses = uses
        if len(self.order):
            last = len(self.fields) - 1
            self.dataChanged.emit(self.index(0, last), self.index(len(self.order) - 1, last))

    def report(self) -> Table:
        """The rows and columns that are shown, for export."""
        if self.table is None:
            return Table("Tokens", (), ())
        return self.table.report(self.order, self.fields, self._uses)

    def position(self, row: int) -> int | None:
        """Where a row of the table is shown, if it is."""
        found = np.flatnonzero(self.order == row)
        return int(found[0]) if len(found) else None

    def token(self, index: Index) -> int | None:
        """The id of the token in a cell, if the cell shows one."""
        tokens = self.table.tokens(self.fields[index.column()]) if self.table and index.isValid() else None
        return None if tokens is None else int(tokens[self.order[index.row()]])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole and self.table and (id := self.token(index)) is not None:
            return tooltip("\n".join(token_facts(self.table.tokenizer, id)))
        return super().data(index, role)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        field = self.fields[column] if 0 <= column < len(self.fields) else None
        self.sort_requested.emit(field, order == Qt.SortOrder.DescendingOrder)

    def _column(self, table: VocabularyTable, field: Field) -> ViewColumn[int]:
        help = _HELP.get(field, "")
        if field in _CHIPS:

            def spelling(row: int) -> str:
                return visible(str(table.cell(row, field))[:_LONGEST_CELL])

            return ViewColumn(field.value, spelling, mono=True, help=help)
        if field is Field.USES:
            help = self.uses_help or (_MERGE_USES if table.of_merges else help)
            return ViewColumn(
                field.value,
                lambda row: PENDING if self._uses is None else self._uses[row] or None,
                ",",
                help=help,
            )
        number, scores = _NUMBERS.get(field), table.vocabulary.scores
        if field is Field.SCORE and scores is not None and np.array_equal(scores, scores.round()):
            number = ",.0f"
        return ViewColumn(field.value, lambda row: table.cell(row, field), number, help=help)


class MergeView(TableView):
    """Tokens are chips. Enter or a double click emits `opened` with the cell's token, or else the row's."""

    opened = Signal(int, int)  # id; the table's row if the id is that row's own, else -1

    def __init__(self, name: str) -> None:
        self.merges = MergeModel()
        super().__init__(name, self.merges, stretch=())
        self.merges.modelReset.connect(self._size_columns)
        self.enter_pressed.connect(self.open_cell)
        self.setItemDelegate(_Cells(self))
        self.doubleClicked.connect(self.open_cell)

    def open_cell(self, index: Index) -> None:
        if self.merges.table is None or not index.isValid():
            return
        row = int(self.merges.order[index.row()])
        own, id = int(self.merges.table.ids[row]), self.merges.token(index)
        self.opened.emit(*((own, row) if id in (None, own) else (id, -1)))

    def sort_on_request(self) -> None:
        """Let a click on a header emit the model's `sort_requested`; a third click undoes the sort."""
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.setSortingEnabled(True)

    def show_sort(self, query: Query) -> None:
        header, fields = self.horizontalHeader(), self.merges.fields
        order = Qt.SortOrder.DescendingOrder if query.descending else Qt.SortOrder.AscendingOrder
        with QSignalBlocker(header):
            header.setSortIndicator(fields.index(query.field) if query.field in fields else -1, order)
        header.viewport().update()

    def keyboardSearch(self, search: str) -> None:
        """Turned off: Qt's type-ahead search would read every row on the GUI thread."""

    def _size_columns(self) -> None:
        header, digit = self.horizontalHeader(), self.fontMetrics().horizontalAdvance("0")
        for section, field in enumerate(self.merges.fields):
            if field in _CHIPS:
                header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)
            else:
                header.setSectionResizeMode(section, QHeaderView.ResizeMode.Interactive)
                header.resizeSection(section, digit * _DIGITS.get(field, 7) + 20)


class _Cells(QStyledItemDelegate):
    """Paints a cell with one query of the model instead of Qt's seven, which keeps scrolling smooth."""

    def __init__(self, view: MergeView) -> None:
        super().__init__(view)
        self._model = view.merges
        self._font = theme.mono_font()
        self._metrics = QFontMetrics(self._font)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colors, section, text = theme.colors(), index.column(), self._model.data(index)
        id, area = self._model.token(index), QRectF(option.rect.adjusted(6, 2, -6, -2))
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colors.selection)
        if id is None or self._model.table is None:
            painter.setPen(colors.text)
            if self._model.columns[section].number is None:
                painter.drawText(area, LEFT, option.fontMetrics.elidedText(text, _ELIDE, int(area.width())))
            else:
                painter.drawText(area, RIGHT, text)
        else:
            area.setWidth(min(area.width(), self._metrics.horizontalAdvance(text) + 8))
            painter.setFont(self._font)
            focused = bool(option.state & QStyle.StateFlag.State_HasFocus)
            paint_chip(painter, area, text, look_of(self._model.table.tokenizer, id), current=focused)
        painter.restore()
