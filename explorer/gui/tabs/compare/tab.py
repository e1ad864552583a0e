"""The Compare tab's views."""

from typing import cast

from explorer.gui.state.refresh import is_showing
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.compare.side_by_side import SideBySide
from explorer.gui.widgets.subviews import SubViews

VIEWS = {
    "Text": "compare.side_by_side:SideBySide",
    "Languages": "compare.languages:LanguagesView",
}


class CompareTab(SubViews):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Compare", VIEWS)
        self.side_by_side = cast(SideBySide, self.view("Text"))  # always built: it has released object names
        workspace.stretch_requested.connect(self._show_text)

    def _show_text(self) -> None:
        if is_showing(self):
            self.show_view("Text")
