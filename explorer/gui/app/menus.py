"""The menu bar. Views add their own entries with `widgets.actions.menu_action`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6 import QtWidgets
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QWidget

from explorer import __version__
from explorer.base.storage import data_folder
from explorer.gui.app.session import Session
from explorer.gui.app.text_file import Files
from explorer.gui.picker import VocabularyBar
from explorer.gui.state.preferences import PRESENTING, ZOOM
from explorer.gui.state.refresh import is_showing
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.tokens import TokensTab
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import action
from explorer.gui.widgets.labels import literal

SCHEME = "window.scheme"
Keys = QKeySequence.StandardKey
_INSPECTIONS = {
    "Why": "&Why It Splits Here",
    "Steps": "&Step Through the Word",
    "What if": "What &If",
    "Where tokens go": "Where the Tokens &Go",
}


def build_menus(
    window: QMainWindow,
    workspace: Workspace,
    session: Session,
    files: Files,
    vocabularies: VocabularyBar,
    tokens: TokensTab,
    tabs: dict[str, Callable[[], object]],
    new_window: Callable[[], object],
) -> None:
    """`tabs` has each tab's title, and the function that goes to it."""
    entry = partial(action, window)

    def menu(title: str, *items: QAction | QMenu | None) -> QMenu:
        result = QMenu(title, window)
        for item in items:
            if isinstance(item, QMenu):
                result.addMenu(item)
            elif item:
                result.addAction(item)
            else:
                result.addSeparator()
        result.aboutToShow.connect(partial(_add_views_entries, window, result))
        return result

    def editing(title: str, name: str, keys: Keys) -> QAction:
        result = entry(title, partial(_edit, window, workspace, name), keys)
        if name not in ("undo", "redo"):  # the keys are only shown: whatever has the focus handles them
            result.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        return result

    a, b = vocabularies.buttons[:2]
    in_use = QMenu("&In the Bar", window)
    in_use.aboutToShow.connect(partial(_list_vocabularies, in_use, vocabularies))
    bar = [
        menu(
            "&File",
            entry("&New Window", new_window, Keys.New),
            entry("&Open Text…", files.ask_open, Keys.Open),
            files.recent_menu,
            files.encoding_menu,
            tokens.samples_menu,
            None,
            entry("&Save Text", files.save, Keys.Save),
            entry("Save Text &As…", files.ask_save, "Ctrl+Shift+S"),
            menu("E&xport", *tokens.export_actions),
            None,
            entry("&Keep the Text After Closing", session.keep_text, checked=session.keeps_text),
            None,
            entry("&Close Window", window.close, "Ctrl+W"),
            entry("&Quit", QApplication.closeAllWindows, "Ctrl+Q"),
        ),
        menu(
            "&Edit",
            editing("&Undo", "undo", Keys.Undo),
            _with_keys(editing("&Redo", "redo", Keys.Redo), "Ctrl+Y"),
            None,
            editing("Cu&t", "cut", Keys.Cut),
            editing("&Copy", "copy", Keys.Copy),
            editing("&Paste", "paste", Keys.Paste),
            editing("Select &All", "selectAll", Keys.SelectAll),
            None,
            *tokens.ids.copy_actions,
            tokens.ids.paste_action,
        ),
        menu(
            "&View",
            *(entry(title, tabs[title], f"Ctrl+{number}") for number, title in enumerate(tabs, 1)),
            entry("&Next Control", window.focusNextChild, "F6"),
            entry("P&revious Control", window.focusPreviousChild, "Shift+F6"),
            None,
            _with_keys(entry("Zoom &In", partial(workspace.preferences.zoom, 1), Keys.ZoomIn), "Ctrl+="),
            entry("Zoom &Out", partial(workspace.preferences.zoom, -1), Keys.ZoomOut),
            entry("&Actual Size", partial(workspace.preferences.set, ZOOM, 0), "Ctrl+0"),
            entry(
                "Presentation &Mode",
                partial(workspace.preferences.set, PRESENTING),
                "Shift+F5",
                checked=workspace.preferences.presenting,
            ),
            menu("A&ppearance", *_schemes(window, workspace)),
            None,
            *tokens.view_actions,
        ),
        menu(
            "V&ocabulary",
            entry("Choose &A…", a.open_picker, "Ctrl+L"),
            entry("Choose &B…", b.open_picker, "Ctrl+Shift+L"),
            entry("Add a &Vocabulary…", vocabularies.add.open_picker, "Ctrl+Alt+L"),
            entry("S&wap A and B", workspace.swap),
            in_use,
            None,
            entry("Open a &File as A…", a.open_file, "Ctrl+Shift+O"),
            entry("Open a Fol&der as A…", a.open_folder),
            entry("Fa&cts About A", a.show_facts, "Ctrl+I"),
            None,
            *tokens.option_actions,
        ),
        menu(
            "&Tools",
            entry("Show &Token in Merges", tokens.editor.open_token, "Ctrl+M"),
            None,
            *(
                entry(title, partial(_inspect, window, tokens, page), f"Ctrl+Alt+{number}")
                for number, (page, title) in enumerate(_INSPECTIONS.items(), 1)
            ),
        ),
        menu("&Help", entry("&About Tokenizer Explorer", partial(_about, window))),
    ]
    for each in bar:
        window.menuBar().addMenu(each)


def _inspect(window: QWidget, tokens: TokensTab, page: str) -> None:
    """In Compare's Text view, if that is showing and has the page; otherwise in Tokens."""
    views: list[Any] = list(filter(is_showing, window.findChildren(QWidget, "textView")))
    (views[0] if views and page in views[0].pages.pages else tokens).inspect(page)


def _with_keys(entry: QAction, keys: str) -> QAction:
    entry.setShortcuts(
        [*(known for known in entry.shortcuts() if known != QKeySequence(keys)), QKeySequence(keys)]
    )
    return entry


def _add_views_entries(window: QWidget, menu: QMenu) -> None:
    """They stay only while the menu is open, or their shortcuts would be alive on every tab."""
    name = menu.title().replace("&", "")
    entries = [
        entry
        for entry in window.findChildren(QAction)
        if entry.property("menu") == name
        and isinstance(owner := entry.parent(), QWidget)
        and is_showing(owner)
    ]
    if not entries:
        return
    if name == "File":  # Quit stays last
        place = [each for each in menu.actions() if each.isSeparator()][-1]
        separator = menu.insertSeparator(place)
        menu.insertActions(place, entries)
    else:
        separator = menu.addSeparator()
        menu.addActions(entries)

    def remove() -> None:
        separator.deleteLater()
        for entry in menu.actions():
            if entry.property("menu") and not menu.isVisible():
                menu.removeAction(entry)

    menu.aboutToHide.connect(
        lambda: QTimer.singleShot(0, menu, remove), Qt.ConnectionType.SingleShotConnection
    )


def _edit(window: QWidget, workspace: Workspace, name: str) -> None:
    """An Edit entry acts on what has the focus; undo and redo otherwise act on the shared text."""
    focus = window.focusWidget()
    fields = QtWidgets.QLineEdit, QtWidgets.QPlainTextEdit, QtWidgets.QTextEdit
    has_history = isinstance(focus, fields) and not focus.isReadOnly()
    if name in ("undo", "redo") and not has_history:
        if not any(map(is_showing, window.findChildren(QWidget, "preview"))):  # the text is out of sight
            getattr(workspace, name)()
    elif method := getattr(focus, name, None) or getattr(window, name, None):
        method()


def _list_vocabularies(menu: QMenu, vocabularies: VocabularyBar) -> None:
    for old in menu.findChildren(QMenu):
        old.deleteLater()
    menu.clear()
    for each in vocabularies.buttons:
        each.fill_menu(menu.addMenu(literal(each.button.name)))


def _schemes(window: QWidget, workspace: Workspace) -> list[QAction]:
    def choose(scheme: str) -> None:
        workspace.preferences.set(SCHEME, scheme)
        theme.apply(scheme)

    group = QActionGroup(window)
    for scheme, title in zip(theme.SCHEMES, ("As the &System", "&Light", "&Dark"), strict=True):
        entry = group.addAction(action(window, title, partial(choose, scheme)))
        entry.setCheckable(True)
        entry.setChecked(scheme == workspace.preferences.get(SCHEME, "system"))
    return group.actions()


def _about(window: QWidget) -> None:
    box = QtWidgets.QMessageBox(window, textFormat=Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("About Tokenizer Explorer")
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.setText(
        f"Tokenizer Explorer {__version__}\n\nSee how language models split text into tokens, and why.\n"
        "Your text never leaves this computer.\n\nMIT licence. Uses Qt through PySide6, under the LGPL.\n\n"
        f"Settings and downloads are in {data_folder()}"
    )
    box.open()
