"""The Files tab's views, under the one choice of files that they share."""

from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent

from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.files.source import FileSource, SourceBar
from explorer.gui.widgets.subviews import SubViews

VIEWS = {
    "Documents": "files.documents:DocumentsView",
    "Budget": "files.budget:BudgetView",
}
_HELP = (
    "Which vocabulary is cheapest, and which documents or chats are too long",
    "Whether the files fit a context together, folder by folder",
)


class FilesTab(SubViews):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Files", VIEWS)
        self.source = FileSource.of(workspace)
        self.bar = SourceBar(self.source)
        for index, help in enumerate(_HELP):
            self.titles.setTabToolTip(index, help)
        self.header.insertWidget(1, self.bar, 1000)
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if (urls := event.mimeData().urls()) and all(url.isLocalFile() for url in urls):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.source.choose([Path(url.toLocalFile()) for url in event.mimeData().urls()])
