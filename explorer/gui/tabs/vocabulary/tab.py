"""The Vocabulary tab's views."""

from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.subviews import SubViews

VIEWS = {
    "Facts": "vocabulary.facts:FactsView",
    "Contents": "vocabulary.contents:ContentsView",
    "Problems": "vocabulary.problems:ProblemsView",
    "Under-trained": "vocabulary.undertrained:UndertrainedView",
    "Usage": "vocabulary.usage:UsageView",
    "All tokens": "merges.tab:TokenList",
    "Diff": "vocabulary.diff:DiffView",
}


class VocabularyTab(SubViews):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Vocabulary", VIEWS)
