"""The small controls that forms are made of."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFocusEvent, QValidator
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QSpinBox, QToolButton, QWidget

from explorer.base.errors import ExplorerError
from explorer.base.numbers import COUNT_HELP, parse_count
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import label, named, tooltip
from explorer.gui.widgets.layouts import holding, row

_LEAST_LIST_WIDTH = 240


def button(text: str, run: Callable[[], object], *, name: str = "", help: str = "") -> QPushButton:
    """`name` is what a screen reader says, if the text alone would not do."""
    result = named(QPushButton(text), name)
    result.setToolTip(help)
    result.clicked.connect(lambda: run())
    return result


def symbol_button(symbol: str, name: str, run: Callable[[], object], role: str = "quiet") -> QToolButton:
    """Shows a sign, such as "×". `name` is its tooltip, and what a screen reader says."""
    result = theme.set_role(named(QToolButton(), name), role)
    result.setText(symbol)
    result.setToolTip(name)
    result.clicked.connect(lambda: run())
    return result


def menu_button(title: str, menu: QMenu) -> QToolButton:
    result = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    result.setText(title)
    result.setMenu(menu)
    return result


def choice(name: str, items: Mapping[Any, str] | None = None, *, characters: int = 0) -> QComboBox:
    """A combo box of values and their titles, which a long title does not widen."""
    box = named(QComboBox(minimumContentsLength=characters), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    offer(box, items or {})
    return box


def offer(box: QComboBox, items: Mapping[Any, str], chosen: object = None) -> None:
    """Replace the entries by these values and their titles, and `choose` one."""
    box.clear()
    for value, title in items.items():
        box.addItem(title, value)
    box.view().setMinimumWidth(max(box.view().sizeHintForColumn(0) + theme.MARGIN, _LEAST_LIST_WIDTH))
    choose(box, chosen)


def choose(box: QComboBox, value: object) -> None:
    """The entry with this value, or else the first."""
    box.setCurrentIndex(max(0, box.findData(value)))


class NumberField(QSpinBox):
    """Takes what `parse_count` takes. It is marked while it holds anything else, and then left unchanged."""

    def __init__(self) -> None:
        super().__init__()
        self._before = 0  # the value when the typing began
        self.setToolTip(COUNT_HELP)
        self.lineEdit().textChanged.connect(self._mark)

    def textFromValue(self, value: int) -> str:
        return f"{value:,}"

    def valueFromText(self, text: str) -> int:
        value = self._read(text)
        return self.value() if value is None else min(max(value, self.minimum()), self.maximum())

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        value = self._read(text)
        good = value is not None and self.minimum() <= value <= self.maximum()
        return QValidator.State.Acceptable if good else QValidator.State.Intermediate, text, position

    def fixup(self, text: str) -> str:
        """Qt would keep the last good prefix, and so read "128x" as 128."""
        value = self._before if self._read(text) is None else self.valueFromText(text)
        return f"{self.prefix()}{value:,}{self.suffix()}"

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._before = self.value()
        super().focusInEvent(event)
        self._select_word()
        QTimer.singleShot(0, self, self._select_word)  # again, as a click goes on to undo the selection

    def _select_word(self) -> None:
        """Select a word such as "None", so that typing replaces it."""
        if self.hasFocus() and self.text() == self.specialValueText():
            self.selectAll()

    def _read(self, text: str) -> int | None:
        if self.specialValueText() and text.strip() in ("", "0", self.specialValueText()):
            return self.minimum()
        try:
            return parse_count(text.removeprefix(self.prefix()).removesuffix(self.suffix()))
        except ExplorerError:
            return None

    def _mark(self, text: str) -> None:
        good = not text or self.validate(text, 0)[0] == QValidator.State.Acceptable
        theme.set_role(self, "" if good else "invalid")


def number(name: str, least: int, most: int, value: int, at_least: str = "") -> QSpinBox:
    """`at_least` is shown in place of the lowest value, which an empty field then stands for."""
    box = named(NumberField(), name)
    box.setRange(least, most)
    box.setValue(value)
    box.setSpecialValueText(at_least)
    box.setAlignment(Qt.AlignmentFlag.AlignRight)
    return box


def captioned(caption: str, control: QWidget, help: str) -> QWidget:
    """The caption also names a control that has no accessible name."""
    title = label(caption, "muted")
    title.setBuddy(control)
    control.setAccessibleName(control.accessibleName() or caption)
    control.setToolTip(tooltip(f"{help}\n{COUNT_HELP}" if isinstance(control, NumberField) else help))
    return holding(row(title, control, gap=5))
