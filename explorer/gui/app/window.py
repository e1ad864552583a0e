"""The main window: menus, the vocabulary bar, tabs that are built when first needed, and the status line."""

from collections.abc import Callable, Sequence
from functools import partial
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
from shiboken6 import isValid

from explorer.base.storage import resource
from explorer.formats.registry import looks_like_vocabulary
from explorer.gui.app.menus import SCHEME, build_menus
from explorer.gui.app.session import Session
from explorer.gui.app.text_file import Files
from explorer.gui.app.vocabularies import open_at_start
from explorer.gui.editor import Editor
from explorer.gui.picker import BuiltInBanner, VocabularyBar, open_vocabulary
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.tokens import TokensTab
from explorer.gui.widgets import theme
from explorer.gui.widgets.focus import move_focus
from explorer.gui.widgets.layouts import Tabs, column
from explorer.gui.widgets.status import StatusLine
from explorer.gui.widgets.subviews import SubViews, build_view

if TYPE_CHECKING:
    from explorer.gui.app.preview import Preview

TITLE = "Tokenizer Explorer"
TABS = {
    "Tokens": "tokens:TokensTab",
    "Merges": "merges:MergesTab",
    "Compare": "compare:CompareTab",
    "Chat": "chat.tab:ChatTab",
    "Files": "files.tab:FilesTab",
    "Vocabulary": "vocabulary.tab:VocabularyTab",
    "Train": "train:TrainTab",
}
"""Each tab's title, and where its class is under `explorer.gui.tabs`. It is made with the workspace."""

_GEOMETRY, _TAB = "window.geometry", "window.tab"


class MainWindow(QMainWindow):
    def __init__(self, vocabularies: Sequence[str] = (), pattern: str | None = None) -> None:
        super().__init__()
        self.started = False
        self._specs, self._pattern = vocabularies, pattern
        self.workspace = workspace = Workspace(self)
        self.session = Session(workspace)
        self.setCentralWidget(central := QWidget())
        self.bar = VocabularyBar(workspace)
        self.status = StatusLine(BuiltInBanner(workspace, self.bar), central)
        self.message = self.status.message
        self.preview: Preview | None = None
        self._previewed_over: QWidget | None = None  # the view that the preview hides
        self._focus_before_preview: QWidget | None = None
        self.files = Files(workspace, self.message, self)
        self.tabs = Tabs("Views", TABS)
        self.tabs.setObjectName("tabs")
        self.tabs.setCornerWidget(self.files.status)
        self._views: dict[str, QWidget] = {}
        self.tokens = TokensTab(workspace)
        self._place("Tokens", self.tokens)
        column(self.bar, (self.tabs, 1), self.status, on=central, gap=0)
        tabs: dict[str, Callable[[], object]] = {title: partial(self.enter_tab, title) for title in TABS}
        build_menus(self, workspace, self.session, self.files, self.bar, self.tokens, tabs, _new_window)

        self.tabs.currentChanged.connect(self._tab_changed)
        workspace.tab_requested.connect(self.show_tab)
        workspace.preview_requested.connect(self._show_preview)
        workspace.notified.connect(self.message.post)
        workspace.text_changed.connect(self.close_preview)  # such as a file that was opened
        workspace.text_changed.connect(self.message.move_on)
        workspace.tab_changed.connect(self.message.move_on)
        self.files.changed.connect(self._retitle)
        self._retitle()
        self.setAcceptDrops(True)
        # Last, or each widget would be styled again every time that it is given a new parent.
        theme.apply(workspace.preferences.get(SCHEME, "system"))
        self._size_up()
        self.tokens.editor.setFocus()
        if self.session.problems:
            workspace.notify(" ".join(self.session.problems), "warning", "start")
        # The rest waits for the first paint; or for a moment, if the window is never shown.
        self._starter = QTimer(self, singleShot=True)
        self._starter.timeout.connect(self._start)
        self._starter.start(200)

    def view(self, title: str) -> QWidget:
        """A tab's view, built now if it has not been."""
        if title not in self._views:
            self._place(title, build_view(TABS[title], self.workspace))
        return self._views[title]

    def show_tab(self, title: str, sub_view: str = "") -> None:
        self.close_preview()
        self.tabs.setCurrentIndex(list(TABS).index(title))
        view, focus = self.view(title), self.focusWidget()
        if sub_view and isinstance(view, SubViews):
            view.show_view(sub_view)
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

    def close_preview(self) -> None:
        view, focus, self._previewed_over = self._previewed_over, self._focus_before_preview, None
        if self.preview and view:
            self.preview.hide()
            view.show()
            (focus if focus and isValid(focus) else view).setFocus()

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
        """Vocabularies go to A, B and then the end of the bar, and a text to the editor."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        vocabularies = list(filter(looks_like_vocabulary, paths))
        texts = [path for path in paths if path not in vocabularies]
        for slot, path in zip(Slot, vocabularies, strict=False):
            open_vocabulary(self.workspace, slot, str(path))
        for path in vocabularies[len(Slot) :]:
            self.bar.add.open(str(path))
        if texts:
            self.files.open(texts[0])
        if len(texts) > 1:
            self.workspace.notify(f"Only {texts[0].name} was opened. The Files tab counts many at once.")
        event.acceptProposedAction()

    def _place(self, title: str, view: QWidget) -> None:
        self._views[title] = view
        self.tabs.pages[title].addWidget(view)
        if self.tabs.parent():  # a layout would show it only later, and views ask whether they are showing
            view.show()

    def _show_preview(self, text: str, title: str, selection: tuple[int, int]) -> None:
        from explorer.gui.app.preview import Preview

        if self.preview is None:
            self.preview = Preview(self.workspace)
            self.preview.closed.connect(self.close_preview)
        tab = self.tabs.tabText(self.tabs.currentIndex())
        if self._previewed_over is None:
            self._previewed_over, self._focus_before_preview = self.view(tab), self.focusWidget()
            self._previewed_over.hide()
            self.tabs.pages[tab].addWidget(self.preview)
            self.preview.show()
        self.preview.show_text(text, title, selection, tab)
        self.preview.setFocus()

    def _tab_changed(self, index: int) -> None:
        self.close_preview()
        self.view(title := self.tabs.tabText(index))
        self.workspace.preferences.set(_TAB, title)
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
        open_at_start(workspace, self.bar, self._specs, self._pattern, self.session.origins)
        self.files.check_disk()


_others: list[MainWindow] = []  # a window that nothing refers to would be collected


def _new_window() -> None:
    _others.append(window := MainWindow())
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    window.show()
