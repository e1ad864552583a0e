"""The main window: a menu bar, a line for messages, and tabs that are built when first needed."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6 import QtGui
from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QKeySequence,
    QPaintEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QMainWindow, QWidget

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.base.storage import resource
from explorer.formats.registry import looks_like_vocabulary
from explorer.gui.app.menus import SCHEME, build_menus
from explorer.gui.app.session import Session
from explorer.gui.app.text_file import Files
from explorer.gui.editor import Editor
from explorer.gui.picker import open_vocabulary
from explorer.gui.picker.vocabulary_opener import start_opening
from explorer.gui.state.workspace import Slot, VocabularySpec, Workspace
from explorer.gui.tabs.tokens import TokensTab
from explorer.gui.widgets import theme
from explorer.gui.widgets.focus import move_focus
from explorer.gui.widgets.layouts import Tabs, column, holding
from explorer.gui.widgets.message import Message
from explorer.library import DEFAULTS

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

TITLE = "Tokenizer Explorer"
TABS = ("Tokens", "Merges", "Compare", "Train")
"""Each is the class `explorer.gui.tabs.<title>.<Title>Tab`, made with the workspace."""

_GEOMETRY, _TAB = "window.geometry", "window.tab"


class MainWindow(QMainWindow):
    def __init__(self, vocabularies: Sequence[str] = (), pattern: str | None = None) -> None:
        super().__init__()
        self.started = False
        self._specs, self._pattern = vocabularies, pattern
        self.workspace = workspace = Workspace(self)
        self.session = Session(workspace)
        self.message = Message(closable=True)
        self.files = Files(workspace, self.message, self)
        self.tabs = Tabs("Views", TABS)
        self.tabs.setObjectName("tabs")
        self.tabs.setCornerWidget(self.files.status)
        self._views: dict[str, QWidget] = {}
        self.tokens = TokensTab(workspace)
        self._place("Tokens", self.tokens)
        notices = column(self.message)
        notices.setContentsMargins(theme.MARGIN, 0, theme.MARGIN, 0)
        self.setCentralWidget(holding(column(notices, (self.tabs, 1), gap=0)))
        tabs: dict[str, Callable[[], object]] = {title: partial(self.enter_tab, title) for title in TABS}
        build_menus(self, workspace, self.session, self.files, self.tokens, tabs, _new_window)

        self.tabs.currentChanged.connect(self._tab_changed)
        workspace.tab_requested.connect(self.show_tab)
        workspace.notified.connect(self.message.show_text)
        self.files.changed.connect(self._retitle)
        self._retitle()
        self.setAcceptDrops(True)
        # Last, or each widget would be styled again every time that it is given a new parent.
        theme.apply(workspace.preferences.get(SCHEME, "system"))
        self._size_up()
        self.tokens.editor.setFocus()
        if self.session.problems:
            workspace.notify(" ".join(self.session.problems), "warning")
        # The rest waits for the first paint; or for a moment, if the window is never shown.
        self._starter = QTimer(self, singleShot=True)
        self._starter.timeout.connect(self._start)
        self._starter.start(200)

    def view(self, title: str) -> QWidget:
        """A tab's view, built now if it has not been."""
        if title not in self._views:
            module = import_module(f"explorer.gui.tabs.{title.lower()}")
            self._place(title, getattr(module, f"{title}Tab")(self.workspace))
        return self._views[title]

    def show_tab(self, title: str) -> None:
        self.tabs.setCurrentIndex(TABS.index(title))
        view, focus = self.view(title), self.focusWidget()
        if view.focusProxy() and not (focus and view.isAncestorOf(focus)):
            view.setFocus()

    def enter_tab(self, title: str) -> None:
        """Show a tab, with the focus on its text or table, even if it was showing already."""
        self.show_tab(title)
        if (view := self.view(title)).focusProxy():
            view.setFocus()

    def restore_tab(self) -> None:
        if (title := self.workspace.preferences.get(_TAB, "")) in TABS:
            self.show_tab(title)

    def findChild(self, kind: Any, name: str = "", *options: Any) -> Any:
        """As Qt's, but a search by name also looks in the tabs that are yet to be built."""
        found = super().findChild(kind, name, *options) if name else super().findChild(kind)
        for title in TABS:
            if name and found is None and title not in self._views:
                self.view(title)
                found = super().findChild(kind, name, *options)
        return found

    def showEvent(self, event: QShowEvent) -> None:
        if not self.started:
            self._starter.start(1000)  # unless a paint comes first

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.started:
            self._starter.start(5)  # once the frame is on the screen

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self.centralWidget() or self, forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        else:
            super().keyPressEvent(event)

    def paste(self) -> None:
        """A paste that the focus has no use for goes to the editor in view, if there is one."""
        for editor in self.findChildren(Editor):
            if editor.isVisible():
                editor.setFocus()
                editor.paste()
                return

    def closeEvent(self, event: QCloseEvent) -> None:
        self.started = True
        self._starter.stop()
        self._remember_geometry()
        self.hide()
        self.workspace.close()
        self.session.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        """Up to two vocabularies go to A and B, and a text to the editor."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        vocabularies = list(filter(looks_like_vocabulary, paths))
        texts = [path for path in paths if path not in vocabularies]
        for slot, path in zip(Slot, vocabularies, strict=False):
            open_vocabulary(self.workspace, slot, str(path))
        if texts:
            self.files.open(texts[0])
        if len(texts) > 1:
            self.workspace.notify(
                f"Only {texts[0].name} was opened. Compare can count many files as a corpus."
            )
        event.acceptProposedAction()

    def _place(self, title: str, view: QWidget) -> None:
        self._views[title] = view
        self.tabs.pages[title].addWidget(view)
        if self.tabs.parent():  # a layout would show it only later, and views ask whether they are showing
            view.show()

    def _tab_changed(self, index: int) -> None:
        self.view(TABS[index])
        self.workspace.preferences.set(_TAB, TABS[index])
        self.workspace.tab_changed.emit()

    def _retitle(self) -> None:
        self.setWindowTitle(f"{self.files.title} – {TITLE}" if self.files.title else TITLE)

    def _size_up(self) -> None:
        stored = self.workspace.preferences.get(_GEOMETRY, "").encode("ascii", "ignore")
        if not self.restoreGeometry(QByteArray.fromBase64(stored)):
            room = self.screen().availableSize()
            self.resize(min(1280, room.width()), min(800, room.height() - 40))
        self.session.saving.connect(self._remember_geometry)

    def _remember_geometry(self) -> None:
        self.workspace.preferences.values[_GEOMETRY] = bytes(self.saveGeometry().toBase64().data()).decode()

    def _start(self) -> None:
        if self.files.task.busy:  # no count may be shown of the text that a file is about to replace
            self._starter.start(10)
            return
        self.started = True
        workspace = self.workspace
        self.setWindowIcon(QtGui.QIcon(str(resource("icon.svg"))))
        self.tokens.add_inspector()
        for index, slot in enumerate(Slot):
            if index < len(self._specs):
                self._open(self._specs[index], slot)
            elif workspace.tokenizer(slot) is None and not workspace.loader(slot).busy:
                origin = self.session.origins.get(slot, VocabularySpec(DEFAULTS[index]))
                failed = partial(self._fall_back, slot, DEFAULTS[index])
                workspace.load(slot, origin.spec, origin.pattern, failed, download=False)
        for spec in self._specs[len(Slot) :]:
            self._open(spec, None)
        if not self._specs:
            self._restore_extras(*self.session.extras)
        for slot in Slot:
            workspace.loader(slot).busy_changed.connect(self._clear_error)

    def _restore_extras(self, origin: VocabularySpec | None = None, *rest: VocabularySpec) -> None:
        """One after another, so that they keep their order."""

        def opened(tokenizer: "Tokenizer") -> None:
            self.workspace.add_extra(tokenizer, origin)
            self._restore_extras(*rest)

        def failed(error: ExplorerError) -> None:
            self.message.show_error(error)
            self._restore_extras(*rest)

        if origin:
            self.workspace.worker.task(self).start(partial(_reopen, origin), opened, failed)

    def _clear_error(self, trying_again: bool) -> None:
        if trying_again and self.message.level == "error":
            self.message.clear()

    def _open(self, spec: str, slot: Slot | None) -> None:
        workspace = self.workspace
        task = workspace.loader(slot) if slot else workspace.worker.task(self)
        opened = partial(workspace.set_vocabulary, slot) if slot else workspace.add_extra
        start_opening(workspace, task, spec, opened, self._pattern)

    def _fall_back(self, slot: Slot, default: str, error: ExplorerError) -> None:
        self.workspace.notify(f"{error} Vocabulary {slot.value} is a built-in one for now.", "warning")
        self.workspace.load(slot, default)


_others: list[MainWindow] = []  # a window that nothing refers to would be collected


def _new_window() -> None:
    _others.append(window := MainWindow())
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    window.show()


def _reopen(origin: VocabularySpec, progress: Progress) -> "Tokenizer":
    from explorer.library.loading import load

    return load(origin.spec, pattern=origin.pattern, progress=progress, download=False)
