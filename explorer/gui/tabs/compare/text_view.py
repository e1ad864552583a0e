"""The Text view: the text under A and B, and beside them the Why and Steps pages for either side."""

from typing import Any, cast

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QTabBar, QToolButton, QWidget

from explorer.gui.inspector.panel import InspectorPages
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.compare.side_by_side import SideBySide
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.labels import ElidedLabel, named
from explorer.gui.widgets.layouts import column, holding, splitter

PAGES = ("Why", "Steps")
_SHOWN = "compare.inspector"
_RETURNS = Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason


class TextView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("textView")
        self._workspace = workspace
        self.side_by_side = SideBySide(workspace)
        self.pages = InspectorPages(workspace, "compare.inspector.page", PAGES)
        self.sides = named(QTabBar(expanding=False), "The side to explain")
        for slot in Slot:
            self.sides.addTab(f"Side {slot.value}")
        self.sides.currentChanged.connect(self._follow)
        self.pages.setCornerWidget(self.sides)
        self._vocabulary = ElidedLabel(role="muted")
        self._panel = holding(column((self.pages, 1), self._vocabulary, gap=4))
        self._panel.setContentsMargins(0, 4, theme.MARGIN, theme.MARGIN)
        self._panel.setMinimumWidth(350)
        column(splitter(workspace, "compare.columns", (self.side_by_side, 900), (self._panel, 370)), on=self)
        shown = workspace.preferences.get(_SHOWN, False)
        self.inspecting = menu_action(self, "View", "Why and Steps", self._show_panel, checked=shown)
        self.inspecting.setToolTip("Explain the word at the caret, on the side that you click")
        self.controls = QToolButton()  # for the tab to place
        self.controls.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.controls.setDefaultAction(self.inspecting)
        self._panel.setVisible(shown)
        self.setFocusProxy(self.side_by_side)
        for editor in self.side_by_side.editors.values():
            editor.installEventFilter(self)
        workspace.watch(self._panel, self._follow, workspace.vocabulary_changed)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The side that gets the focus is explained, unless it only gets it back from a menu or a window."""
        if isinstance(event, QFocusEvent) and event.gotFocus() and event.reason() not in _RETURNS:
            self.sides.setCurrentIndex(list(self.side_by_side.editors.values()).index(cast(Any, watched)))
        return False

    def inspect(self, page: str) -> QWidget:
        self.inspecting.setChecked(True)
        return self.pages.show_page(page)

    def _show_panel(self, shown: bool) -> None:
        self._workspace.preferences.set(_SHOWN, shown)
        self._panel.setVisible(shown)

    def _follow(self) -> None:
        """With one vocabulary in the bar, there is no side B."""
        self.sides.setTabEnabled(1, self._workspace.tokenizer(Slot.B) is not None)
        slot = list(Slot)[self.sides.currentIndex()]
        if tokenizer := self._workspace.tokenizer(slot):
            self.pages.follow(slot)
            self._vocabulary.setText(f"Explained for {slot.value}: {tokenizer.label}")
        else:
            self.sides.setCurrentIndex(0)
