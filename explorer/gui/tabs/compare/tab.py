"""The Compare tab: buttons that choose the vocabularies, above a stack of views."""

from functools import partial
from importlib import import_module
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from explorer.gui.picker import VocabularyButton
from explorer.gui.reports import TEXT_VIEW
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.compare.extras_button import ExtrasButton
from explorer.gui.tabs.compare.side_by_side import SideBySide
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import label, named
from explorer.gui.widgets.layouts import column, row

_REPORTS = {
    "Corpus": ("files.view", "CorpusView"),
    "Languages": ("compare.languages", "LanguagesView"),
    "Chat": ("chat.view", "ChatView"),
    "Vocabularies": ("vocabulary.diff", "DiffView"),
}


def report_view(title: str, workspace: Workspace) -> Any:
    """A new `ReportView`. Its module is imported only now."""
    module, name = _REPORTS[title]
    return getattr(import_module(f"explorer.gui.tabs.{module}"), name)(workspace)


class CompareTab(QWidget):
    """Every view but the first is built when it is first asked for."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.side_by_side = SideBySide(workspace)
        self._views: dict[str, QWidget] = {TEXT_VIEW: self.side_by_side}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.side_by_side)
        self.titles = named(QTabBar(expanding=False), "What to compare")
        self.titles.setObjectName("compareViews")
        for title in (TEXT_VIEW, *_REPORTS):
            self.titles.addTab(title)
            menu_action(self, "View", f"Compare {title}", partial(self.show_view, title))
        self.titles.currentChanged.connect(lambda index: self.show_view(self.titles.tabText(index)))

        self.buttons = {slot: VocabularyButton(workspace, slot) for slot in Slot}
        swap = theme.set_role(button("Swap", workspace.swap, name="Swap A and B"), "quiet")
        menu_action(self, "Vocabulary", "Swap A and B", workspace.swap)
        self.extras = ExtrasButton(workspace)
        menu_action(self, "Vocabulary", "Compare More Vocabularies…", self.extras.open_list)
        sides = [row(label(slot.value, "heading"), each, gap=6) for slot, each in self.buttons.items()]
        header = row(self.titles, None, *sides, swap, self.extras)
        header.setContentsMargins(theme.MARGIN, theme.MARGIN, theme.MARGIN, 0)
        column(header, (self._stack, 1), on=self, gap=0)
        self.setFocusProxy(self.side_by_side)
        workspace.stretch_requested.connect(self._show_text)

    def show_view(self, title: str) -> QWidget:
        if title not in self._views:
            view = self._views[title] = report_view(title, self._workspace)
            self._stack.addWidget(view)
            view.opened.connect(self.show_view)
        self._stack.setCurrentWidget(self._views[title])
        self.titles.setCurrentIndex([TEXT_VIEW, *_REPORTS].index(title))
        self.setFocusProxy(self._views[title])
        return self._views[title]

    def _show_text(self) -> None:
        if self.isVisibleTo(self.window()):
            self.show_view(TEXT_VIEW)
