"""Menu entries, and the file dialogs that they open."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6 import QtWidgets
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

Shortcut = str | QKeySequence.StandardKey | None


def action(
    owner: QWidget,
    text: str,
    run: Callable[..., object],
    shortcut: Shortcut = None,
    *,
    checked: bool | None = None,
) -> QAction:
    """An action that calls `run()`; or, given `checked`, a switch that calls `run(on)`."""
    result = QAction(text, owner)
    if isinstance(shortcut, str):
        result.setShortcut(QKeySequence(shortcut))
    elif shortcut is not None:
        result.setShortcuts(shortcut)
    if checked is None:
        result.triggered.connect(lambda: run())
    else:
        result.setCheckable(True)
        result.setChecked(checked)
        result.toggled.connect(run)
    return result


def menu_action(
    owner: QWidget,
    menu: str,
    text: str,
    run: Callable[..., object],
    shortcut: Shortcut = None,
    *,
    checked: bool | None = None,
) -> QAction:
    """As `action`, and listed in the window's `menu` while `owner` is showing; so is its shortcut alive.

    The menus are "File", "Export", "Edit", "View", "Vocabulary" and "Tools".
    """
    result = action(owner, text, run, shortcut, checked=checked)
    result.setProperty("menu", menu)
    owner.addAction(result)
    return result


def with_shortcut(entry: QAction) -> str:
    """Such as "Back (Alt+Left)", for a tooltip."""
    return f"{entry.text()} ({entry.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})"


def ask_to_choose(
    parent: QWidget, title: str, text: str, choices: Sequence[tuple[str, Callable[[], object]]]
) -> None:
    """A dialog with a button for each choice, and Cancel, which is the default."""
    box = QtWidgets.QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(title)
    box.setText(text)
    runs = {box.addButton(name, box.ButtonRole.ActionRole): run for name, run in choices}
    box.setDefaultButton(box.addButton(box.StandardButton.Cancel))
    box.finished.connect(lambda: runs.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    box.open()


def ask_save_path(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    """Ask where to save, suggesting `name`. The dialog adds its suffix, and asks before overwriting."""
    dialog = QtWidgets.QFileDialog(parent, title, filter=kinds)
    dialog.setAcceptMode(QtWidgets.QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix.lstrip("."))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_suffix_of(kind)))
    dialog.selectFile(name)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def _suffix_of(kind: str) -> str:
    """Such as "svg" for "SVG drawing (*.svg)"; nothing for "All files (*)"."""
    return kind.partition("*.")[2].rstrip(")").partition(" ")[0]
