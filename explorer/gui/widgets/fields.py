"""The small controls that forms are made of."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QSpinBox, QToolButton, QWidget

from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import label, named, tooltip
from explorer.gui.widgets.layouts import holding, row

_LEAST_LIST_WIDTH = 240


def button(text: str, run: Callable[..., object], *, name: str = "", help: str = "") -> QPushButton:
    """`name` is what a screen reader says, if the text alone would not do."""
    result = named(QPushButton(text), name)
    result.setToolTip(help)
    result.clicked.connect(run)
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
    for value, title in (items or {}).items():
        box.addItem(title, value)
    box.view().setMinimumWidth(max(box.view().sizeHintForColumn(0) + theme.MARGIN, _LEAST_LIST_WIDTH))
    return box


def choose(box: QComboBox, value: object) -> None:
    """The entry with this value, or else the first."""
    box.setCurrentIndex(max(0, box.findData(value)))


def number(name: str, least: int, most: int, value: int, at_least: str = "") -> QSpinBox:
    """`at_least` is shown in place of the lowest value."""
    box = named(QSpinBox(minimum=least, maximum=most, value=value), name)
    box.setSpecialValueText(at_least)
    box.setGroupSeparatorShown(True)
    box.setAlignment(Qt.AlignmentFlag.AlignRight)
    return box


def captioned(caption: str, control: QWidget, help: str) -> QWidget:
    """The caption also names a control that has no accessible name."""
    title = label(caption, "muted")
    title.setBuddy(control)
    control.setAccessibleName(control.accessibleName() or caption)
    control.setToolTip(tooltip(help))
    return holding(row(title, control, gap=5))
