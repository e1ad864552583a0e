"""Shows a document, word or example under A and B, in place of a tab, without touching the user's text."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.compare.side_by_side import SideBySide
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import ElidedLabel, label
from explorer.gui.widgets.layouts import column, row


class Preview(QWidget):
    """Has a workspace of its own, which follows the vocabularies and options of the user's."""

    closed = Signal()

    def __init__(self, main: Workspace) -> None:
        super().__init__()
        self.setObjectName("preview")
        self._main = main
        self.workspace = own = Workspace(self, sharing=main)
        self.view = SideBySide(own)
        for child in self.view.findChildren(QWidget):  # the released names are those of the Compare tab
            if child.objectName().startswith("compare"):
                child.setObjectName(child.objectName().replace("compare", "preview", 1))
        self.title = ElidedLabel(role="heading")
        self.back_button = button("", self.closed.emit, help="Close the preview (Esc)")
        self.use_button = button("Use as My Text", self._use, help="Replace your text. Undo brings it back.")
        menu_action(self, "View", "Close the Preview", self.closed.emit, "Esc")
        menu_action(self, "Edit", "Use the Preview as My Text", self._use)
        note = label("Read-only preview. Your own text is unchanged.", "muted")
        header = row(self.back_button, (self.title, 1), note, self.use_button, gap=theme.MARGIN)
        header.setContentsMargins(theme.MARGIN, theme.GAP, theme.MARGIN, 0)
        column(header, (self.view, 1), on=self, gap=0)
        self.setFocusProxy(self.view)
        main.watch(self, self._follow, main.vocabulary_changed, main.extras_changed, main.options_changed)

    def show_text(self, text: str, title: str, selection: tuple[int, int], tab: str) -> None:
        own = self.workspace
        self.title.setText(title)
        self.back_button.setText(f"← Back to {tab}")
        own.set_read_only_text(text, "A preview cannot be edited. Choose Use as My Text to edit it.")
        self._follow()
        own.show_stretch(*selection)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.closed.emit()
        else:
            super().keyPressEvent(event)

    def _follow(self) -> None:
        self.workspace.set_options(self._main.options)
        self.workspace.arrange(self._main.entries())

    def _use(self) -> None:
        main = self._main
        had_text = main.text.size
        if main.set_text(self.workspace.text.string()):
            self.closed.emit()
            main.show_tab("Tokens")
            if had_text:
                main.notify("Undo brings back the text that was here before.")
