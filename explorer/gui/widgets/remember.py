"""Makes a control's value come back after a restart."""

from collections.abc import Callable
from typing import Any

from PySide6 import QtGui, QtWidgets
from PySide6.QtCore import QObject, SignalInstance

from explorer.gui.state.preferences import Preferences


def remember(store: Preferences, key: str, control: QObject) -> None:
    """Give `control` the value stored under `key`, if there is one, and store each later change.

    `store` is `workspace.preferences`, or `workspace.drafts` if the control holds what the user wrote.
    A combo box or tab bar must be filled first. It is remembered by the title of its current entry.
    """
    read, write, changed = _accessors(control)
    stored = store.get(key, read())
    if stored != read():
        write(stored)
    changed.connect(lambda *_: store.set(key, read()))


def _accessors(control: QObject) -> tuple[Callable[[], Any], Callable[[Any], object], SignalInstance]:
    match control:
        case QtWidgets.QAbstractButton() | QtGui.QAction():
            return control.isChecked, control.setChecked, control.toggled
        case QtWidgets.QLineEdit():
            return control.text, control.setText, control.textChanged
        case QtWidgets.QPlainTextEdit():
            return control.toPlainText, control.setPlainText, control.textChanged
        case QtWidgets.QSpinBox() | QtWidgets.QDoubleSpinBox() | QtWidgets.QAbstractSlider():
            box: Any = control
            return (
                box.value,
                lambda value: box.setValue(min(max(value, box.minimum()), box.maximum())),
                box.valueChanged,
            )
        case QtWidgets.QComboBox():
            return control.currentText, control.setCurrentText, control.currentIndexChanged
        case QtWidgets.QTabBar() | QtWidgets.QTabWidget():
            titles = [control.tabText(index) for index in range(control.count())]
            return (
                lambda: control.tabText(control.currentIndex()),
                lambda title: control.setCurrentIndex(titles.index(title) if title in titles else 0),
                control.currentChanged,
            )
    raise TypeError(f"{type(control).__name__} has no value to remember")
