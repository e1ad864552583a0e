"""How the Tokens tab is arranged in presentation mode: the text and the inspector, each on half of it."""

from collections.abc import Sequence

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QSplitter, QWidget

from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.labels import scale_text

_LABEL_SCALE = 1.6


class Presentation(QObject):
    def __init__(
        self, workspace: Workspace, panes: QSplitter, hidden: Sequence[QWidget], enlarged: Sequence[QWidget]
    ) -> None:
        super().__init__(panes)
        self._preferences, self._panes = workspace.preferences, panes
        self._hidden, self._enlarged = hidden, enlarged
        self._usual_sizes: list[int] | None = None  # None while the mode is off
        workspace.preferences.follow_zoom(self._arrange)

    def _arrange(self, _factor: float) -> None:
        presenting = self._preferences.presenting
        if presenting == (self._usual_sizes is not None):
            return
        for widget in self._hidden:
            widget.setVisible(not presenting)
        for widget in self._enlarged:
            scale_text(widget, _LABEL_SCALE if presenting else 1)
        sizes, self._usual_sizes = self._usual_sizes, self._panes.sizes() if presenting else None
        self._panes.setSizes(sizes or [self._panes.screen().size().width()] * self._panes.count())
