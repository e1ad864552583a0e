"""The kinds of field that the Train tab is made of."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from explorer.gui import theme
from explorer.gui.widgets.labels import named, tooltip
from explorer.gui.widgets.layouts import column, row


def choice(name: str, items: Mapping[Any, str]) -> QComboBox:
    box = named(QComboBox(), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for value, title in items.items():
        box.addItem(title, value)
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + theme.MARGIN)
    return box


def choose(box: QComboBox, value: object) -> None:
    box.setCurrentIndex(max(0, box.findData(value)))


def number(name: str, least: int, most: int, value: int, at_least: str = "") -> QSpinBox:
    """`at_least` is shown in place of the lowest value."""
    box = named(QSpinBox(minimum=least, maximum=most, value=value), name)
    box.setSpecialValueText(at_least)
    box.setGroupSeparatorShown(True)
    box.setAlignment(Qt.AlignmentFlag.AlignRight)
    return box


class PathList(QWidget):
    """Files and folders."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._list = named(QListWidget(), name)
        self._list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setFixedHeight(3 * self.fontMetrics().height() + 12)
        buttons = []
        for text, run in ("Files…", self.ask_files), ("Folder…", self.ask_folder), ("Remove", self._remove):
            buttons.append(named(QPushButton(text), f"{name}: {text}"))
            buttons[-1].clicked.connect(run)
        self._remove_button = buttons[-1]
        self._remove_button.setEnabled(False)
        self._list.itemSelectionChanged.connect(
            lambda: self._remove_button.setEnabled(bool(self._list.selectedItems()))
        )
        column(self._list, row(*buttons, gap=4), on=self, gap=4)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(
            self._list.item(index).data(Qt.ItemDataRole.UserRole) for index in range(self._list.count())
        )

    def add(self, paths: list[str]) -> None:
        present = set(self.paths)
        for path in dict.fromkeys(paths):
            if path and path not in present:
                item = QListWidgetItem(Path(path).name or path, self._list)
                item.setData(Qt.ItemDataRole.UserRole, path)
                item.setToolTip(tooltip(path))

    def ask_files(self) -> None:
        self.add(QFileDialog.getOpenFileNames(self, "Add Text Files")[0])

    def ask_folder(self) -> None:
        self.add([QFileDialog.getExistingDirectory(self, "Add a Folder of Text Files")])

    def _remove(self) -> None:
        for item in self._list.selectedItems():
            self._list.takeItem(self._list.row(item))
