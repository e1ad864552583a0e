"""The Vocabulary tab's views."""

from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.subviews import SubViews

VIEWS = {
    "Facts": "vocabulary.facts:FactsView",
    "All tokens": "merges.tab:TokenList",
    "Diff": "vocabulary.diff:DiffView",
}


class VocabularyTab(SubViews):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Vocabulary", VIEWS)
