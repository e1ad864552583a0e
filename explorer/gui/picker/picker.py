"""The one searchable list of vocabularies."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QListView, QPushButton, QWidget

from explorer.base.errors import ExplorerError
from explorer.gui.picker.rows import ChoiceDelegate, ChoiceModel
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import named
from explorer.gui.widgets.layouts import column, row
from explorer.gui.widgets.message import Message
from explorer.library import own
from explorer.library.choices import Choice, Status, choices, remove, search

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

_SIZE = QSize(680, 500)
_LEAST_HEIGHT = 280
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_NO_MATCH = "Nothing has that name. Type a Hub id, such as Qwen/Qwen3-8B, or open a file."


class Picker(QFrame):
    """A pop-up. The search field keeps the focus: the arrows move in the list, and Enter picks."""

    spec_picked = Signal(str)
    variant_picked = Signal(object)  # a Tokenizer of the workspace's variants

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        theme.set_role(self, "card")
        # Otherwise the click on its button that closes it would open it again.
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self._workspace = workspace
        self._listing = workspace.worker.task(self)
        self._listed: list[Choice] = []
        self._variants: dict[Choice, Tokenizer] = {}
        self._pick_when_listed = False
        self.setAccessibleName("Choose a vocabulary")
        self.field = QLineEdit(placeholderText="Search by model, such as gpt-4o, or type a Hub id or a path")
        self.field.setAccessibleName("Search the vocabularies")
        self.field.installEventFilter(self)
        self.setFocusProxy(self.field)
        self.model = ChoiceModel(self)
        self.list = named(QListView(), "Vocabularies")
        self.list.setModel(self.model)
        self.list.setItemDelegate(ChoiceDelegate(self.model))
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setMouseTracking(True)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.message = Message()
        self.file_button = QPushButton("Open &File…", autoDefault=True)
        self.folder_button = QPushButton("Open F&older…", autoDefault=True)
        self.remove_button = QPushButton("&Remove…", autoDefault=True)
        self.remove_button.setEnabled(False)
        self.remove_button.setToolTip("Delete the highlighted vocabulary; a right click highlights one")
        footer = row(self.file_button, self.folder_button, None, self.remove_button)
        column(self.field, (self.list, 1), self.message, footer, on=self, margin=theme.GAP)

        self.field.textChanged.connect(self._search)
        self.list.clicked.connect(self._pick)
        self.list.selectionModel().currentChanged.connect(self._describe)
        self.remove_button.clicked.connect(self._confirm_removal)
        self.file_button.clicked.connect(self.hide)
        self.folder_button.clicked.connect(self.hide)
        self._listing.failed.connect(self.message.show_error)

    def open_under(self, anchor: QWidget, in_use: str) -> None:
        self.model.in_use = in_use
        self._pick_when_listed = False
        self._variants = {
            Choice("", variant.label, "Until this window closes", "What-ifs and unsaved results"): variant
            for variant in reversed(self._workspace.variants)
        }
        self.field.clear()
        self._list()
        self._show_under(anchor)

    def current(self) -> Choice | None:
        index = self.list.currentIndex()
        return self.model.rows[index.row()] if index.isValid() else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in _LIST_KEYS:
                QApplication.sendEvent(self.list, event)
                return True
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._pick_when_listed = self._listing.busy
                if not self._pick_when_listed:
                    self._pick()
                return True
        return False

    def _show_under(self, anchor: QWidget) -> None:
        """Under `anchor`, within its window and the screen. If that is hidden, in its window's corner."""
        window = anchor.window()
        if anchor.isVisible():
            corner = anchor.mapToGlobal(QPoint(0, anchor.height() + 2))
        else:
            corner = window.mapToGlobal(QPoint(theme.MARGIN, 6 * theme.MARGIN))
        screen = window.screen().availableGeometry()
        room = window.mapToGlobal(QPoint(0, window.height() - theme.MARGIN)).y() - corner.y()
        size = _SIZE.boundedTo(screen.size()).boundedTo(QSize(window.width(), max(room, _LEAST_HEIGHT)))
        self.resize(size)
        right = window.mapToGlobal(QPoint(window.width() - theme.MARGIN, 0)).x()
        corner.setX(min(corner.x(), max(right - size.width(), window.x())))
        self.move(
            max(screen.left(), min(corner.x(), screen.right() - size.width())),
            max(screen.top(), min(corner.y(), screen.bottom() - size.height())),
        )
        self.show()
        self.setFocus()

    def _list(self) -> None:
        """Afresh each time: another program, or another window, may have downloaded something."""
        self._listing.start(lambda _progress: choices(), self._show, patience=0.05)

    def _show(self, listing: tuple[list[Choice], list[str]]) -> None:
        self._listed, problems = listing
        self._search()
        if problems:
            self.message.show_text(" ".join(problems), "warning")
        if self._pick_when_listed and self.isVisible():
            self._pick()

    def _search(self) -> None:
        query = self.field.text().strip()
        found = search([*self._variants, *self._listed], query)
        self.model.grouped = not query
        self.model.set_rows(found)
        specs = [choice.spec for choice in found]
        first = specs.index(self.model.in_use) if not query and self.model.in_use in specs else 0
        self.list.setCurrentIndex(self.model.index(first, 0))
        self._describe()

    def _describe(self) -> None:
        choice = self.current()
        self.remove_button.setEnabled(bool(choice and choice.removable))
        if choice is None:
            self.message.show_text("" if self._listing.busy else _NO_MATCH)
        elif choice.status == Status.PRIVATE:
            self.message.show_text(choice.detail, "warning")
        else:
            self.message.clear()

    def _pick(self) -> None:
        choice = self.current()
        if choice is None or choice.status == Status.PRIVATE:
            return
        self.hide()
        if choice in self._variants:
            self.variant_picked.emit(self._variants[choice])
        else:
            self.spec_picked.emit(choice.spec)

    def _confirm_removal(self) -> None:
        if choice := self.current():
            yours = choice.spec.startswith(own.PREFIX)
            cost = "This cannot be undone." if yours else "It can be downloaded again."
            delete = ("Delete", partial(self._remove, choice))
            self.message.show_text(f"Delete {choice.title} from this computer? {cost}", "warning", delete)

    def _remove(self, choice: Choice) -> None:
        try:
            remove(choice.spec)
        except ExplorerError as error:
            self.message.show_error(error)
            return
        self._list()
        self.field.setFocus()
