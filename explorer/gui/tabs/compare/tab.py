"""The Compare tab's views."""

from typing import cast

from PySide6.QtWidgets import QWidget

from explorer.gui.state.refresh import is_showing
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.compare.text_view import TextView
from explorer.gui.widgets.subviews import SubViews

VIEWS = {
    "Text": "compare.text_view:TextView",
    "Before and After": "compare.before_after:BeforeAfter",
    "Languages": "compare.languages:LanguagesView",
}


class CompareTab(SubViews):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Compare", VIEWS)
        self.text_view = cast(TextView, self.view("Text"))  # always built: it has released object names
        self.side_by_side = self.text_view.side_by_side
        workspace.stretch_requested.connect(self._show_text)

    def show_view(self, title: str) -> QWidget:
        """A view's `controls`, if it has any, stand beside the titles while it is showing."""
        shown = super().show_view(title)
        for view in self._views.values():
            if controls := getattr(view, "controls", None):
                if view is shown and self.header.indexOf(controls) < 0:
                    self.header.addWidget(controls)
                controls.setVisible(view is shown)
        return shown

    def _show_text(self) -> None:
        """The other views show the text already."""
        if is_showing(self) and self.titles.tabText(self.titles.currentIndex()) == "Languages":
            self.show_view("Text")
