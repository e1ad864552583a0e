"""The inspector's frame. Its pages, and numpy with them, load when each is first shown."""

from importlib import import_module

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from explorer.gui.inspector.variant import Variant, VariantBanner
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.layouts import Tabs, column

_PAGES = {
    "Why": ("why", "WhyPage"),
    "Steps": ("steps", "StepsPage"),
    "What if": ("what_if", "WhatIfPage"),
    "Where tokens go": ("costs", "CostsPage"),
}
_PAGE_KEY = "inspector.page"


class Inspector(QWidget):
    """Follows the caret and the selection in the shared text, under vocabulary A."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("inspector")
        self.setAccessibleName("Inspector")
        self.workspace = workspace
        self.variant = Variant(workspace, self)
        self.banner = VariantBanner(workspace, self.variant)
        self._pages: dict[str, QWidget] = {}
        self._tabs = Tabs("Inspector pages", _PAGES)
        stored = workspace.preferences.get(_PAGE_KEY, "")
        self._tabs.setCurrentIndex(list(_PAGES).index(stored) if stored in _PAGES else 0)
        self._tabs.currentChanged.connect(self._turned)
        column((self._tabs, 1), self.banner, on=self, gap=theme.GAP)
        workspace.want(Slot.A, self)
        workspace.watch(self, self._build_when_needed, workspace.vocabulary_changed)

    def sizeHint(self) -> QSize:
        return QSize(380, 560)

    def show_page(self, title: str) -> QWidget:
        """Bring "Why", "Steps", "What if" or "Where tokens go" to the front, and return it."""
        self._tabs.setCurrentIndex(list(_PAGES).index(title))
        return self._build()

    def _turned(self, index: int) -> None:
        self.workspace.preferences.set(_PAGE_KEY, list(_PAGES)[index])
        self._build()

    def _build_when_needed(self) -> None:
        # By the time that a vocabulary has loaded, a worker has imported numpy and the core.
        if self.workspace.tokenizer(Slot.A):
            self._build()

    def _build(self) -> QWidget:
        title = list(_PAGES)[self._tabs.currentIndex()]
        if title not in self._pages:
            module, name = _PAGES[title]
            page = getattr(import_module(f"explorer.gui.inspector.{module}"), name)
            self._pages[title] = (
                page(self.workspace, self.variant) if title == "What if" else page(self.workspace)
            )
            self._tabs.pages[title].addWidget(self._pages[title])
        return self._pages[title]
