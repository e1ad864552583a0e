"""The inspector's frame. Its pages, and numpy with them, load when each is first shown."""

from collections.abc import Iterable
from pkgutil import resolve_name

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from explorer.gui.inspector.variant import Variant, VariantBanner
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.layouts import Tabs, column
from explorer.gui.widgets.remember import remember

_PAGES = {
    "Why": "why:WhyPage",
    "Steps": "steps:StepsPage",
    "What if": "what_if:WhatIfPage",
    "Where tokens go": "costs:CostsPage",
}


class InspectorPages(Tabs):
    """Some of the pages, all about the vocabulary in `slot`. The one in front is remembered under `key`."""

    def __init__(
        self, workspace: Workspace, key: str, titles: Iterable[str], variant: Variant | None = None
    ) -> None:
        super().__init__("Inspector pages", titles)
        self._workspace, self._variant = workspace, variant
        self.slot = Slot.A
        self._built: dict[str, QWidget] = {}
        remember(workspace.preferences, key, self)
        self.currentChanged.connect(self._build)
        workspace.watch(self, self._build_when_needed, workspace.encoding_changed)

    def show_page(self, title: str) -> QWidget:
        """Bring a page to the front, and return it."""
        self.setCurrentIndex(list(self.pages).index(title))
        return self._build()

    def follow(self, slot: Slot) -> None:
        from explorer.gui.inspector.encoding_refresher import EncodingRefresher

        self.slot = slot
        for refresher in self.findChildren(EncodingRefresher):
            refresher.follow(slot)

    def _build_when_needed(self) -> None:
        # Importing and building a page takes longer than counting, so the first count goes before it.
        if self._workspace.encoding(Slot.A) is not None or self._workspace.encoding_error(Slot.A):
            self._build()

    def _build(self) -> QWidget:
        from explorer.gui.inspector.page_widgets import FloatingMessage

        title = list(self.pages)[self.currentIndex()]
        if title not in self._built:
            make = resolve_name(f"explorer.gui.inspector.{_PAGES[title]}")
            page = make(self._workspace, self._variant) if title == "What if" else make(self._workspace)
            self._built[title] = page
            self.pages[title].addWidget(page)
            for message in page.findChildren(FloatingMessage):
                message.float_over(page.parentWidget())
            self.follow(self.slot)
        return self._built[title]


class Inspector(QWidget):
    """Follows the caret and the selection in the shared text, under vocabulary A."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("inspector")
        self.setAccessibleName("Inspector")
        self.variant = Variant(workspace, self)
        self.banner = VariantBanner(workspace, self.variant)
        self._pages = InspectorPages(workspace, "inspector.page", _PAGES, self.variant)
        column((self._pages, 1), self.banner, on=self, gap=theme.GAP)
        workspace.want(Slot.A, self)

    def sizeHint(self) -> QSize:
        return QSize(380, 560)

    def show_page(self, title: str) -> QWidget:
        """Bring "Why", "Steps", "What if" or "Where tokens go" to the front, and return it."""
        return self._pages.show_page(title)
