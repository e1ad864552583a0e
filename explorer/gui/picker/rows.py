"""The picker's list: a model of choices, and how each is drawn."""

from typing import Any

from PySide6.QtCore import QObject, QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import tooltip
from explorer.gui.widgets.tables import LEFT, RIGHT, Index, RowsModel, ViewColumn
from explorer.library.choices import Choice, Status

_STATUS = {
    Status.READY: "",
    Status.DOWNLOAD: "Download",
    Status.GATED: "Needs Hub login",
    Status.PRIVATE: "Not public",
}
_PADDING = 10


class ChoiceModel(RowsModel[Choice]):
    """Search results are in order of fit, so only the unsearched list is `grouped` under headings."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__([ViewColumn("Vocabulary", lambda choice: choice.title)], parent)
        self.grouped = True
        self.in_use = ""

    def heading(self, row: int) -> str:
        """The group that begins at this row, if one does."""
        group = self.rows[row].group
        return group if self.grouped and (row == 0 or self.rows[row - 1].group != group) else ""

    def status(self, choice: Choice) -> str:
        return "In use" if choice.spec and choice.spec == self.in_use else _STATUS[choice.status]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        choice = self.rows[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{choice.title}\n{choice.detail}")
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return f"{choice.group}. {choice.detail} {self.status(choice)}"
        return choice.title if role == Qt.ItemDataRole.DisplayRole else None


class ChoiceDelegate(QStyledItemDelegate):
    """One line a choice: its name, what it is, and on the right its status, such as a download's size."""

    def __init__(self, model: ChoiceModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, (option.fontMetrics.height() + 10) * (2 if self._model.heading(index.row()) else 1))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        choice, colors, metrics = self._model.rows[index.row()], theme.colors(), option.fontMetrics
        line = QRect(option.rect)
        painter.save()
        if heading := self._model.heading(index.row()):
            line.setTop(line.top() + line.height() // 2)
            bold = QFont(option.font)
            bold.setWeight(QFont.Weight.DemiBold)
            painter.setFont(bold)
            painter.setPen(colors.muted)
            painter.drawText(option.rect.adjusted(_PADDING, 6, 0, -line.height()), LEFT, heading)
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            painter.fillRect(
                line, colors.selection if option.state & QStyle.StateFlag.State_Selected else colors.hover
            )
        painter.setFont(option.font)
        line.adjust(_PADDING, 0, -_PADDING, 0)
        status = self._model.status(choice)
        painter.setPen(colors.accent if status == "In use" else colors.muted)
        painter.drawText(line, RIGHT, status)
        line.setRight(line.right() - metrics.horizontalAdvance(status) - _PADDING)
        painter.setPen(colors.muted if choice.status == Status.PRIVATE else colors.text)
        _draw(painter, metrics, line, choice.title)
        column = metrics.horizontalAdvance("Explorer Multilingual (ours)")
        line.setLeft(line.left() + max(column, metrics.horizontalAdvance(choice.title)) + 2 * _PADDING)
        painter.setPen(colors.muted)
        _draw(painter, metrics, line, choice.detail)
        painter.restore()


def _draw(painter: QPainter, metrics: QFontMetrics, area: QRect, text: str) -> None:
    if area.width() > 0:
        painter.drawText(area, LEFT, metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width()))
