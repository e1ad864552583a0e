"""The sample texts: a menu, and buttons over the empty editor."""

import json
from functools import cache, partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractScrollArea, QMenu, QWidget

from explorer.base.storage import resource
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, row

_IN_A_ROW = 4


@cache
def samples() -> dict[str, str]:
    """Each sample text by its title."""
    return dict(json.loads(resource("samples.json").read_bytes()))


def show_sample(workspace: Workspace, title: str, _checked: bool = False) -> None:
    """In the editor if that is empty or holds another sample. Otherwise in the preview."""
    text = workspace.text
    if not text.size or any(text.chars == len(each) and text.string() == each for each in samples().values()):
        workspace.set_text(samples()[title])
    else:
        workspace.preview(samples()[title], f"Sample: {title}")


def samples_menu(workspace: Workspace, parent: QWidget) -> QMenu:
    menu = QMenu("Sa&mples", parent)
    for title in samples():
        menu.addAction(title, partial(show_sample, workspace, title))
    return menu


class SampleButtons(QWidget):
    """Shown in the middle of `editor` while the text is empty."""

    def __init__(self, workspace: Workspace, editor: QAbstractScrollArea) -> None:
        super().__init__()
        self._workspace = workspace
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.buttons = {title: button(title, partial(show_sample, workspace, title)) for title in samples()}
        buttons = list(self.buttons.values())
        for each in buttons:
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the caret in the editor
        lines = [row(None, *buttons[at : at + _IN_A_ROW], None) for at in range(0, len(buttons), _IN_A_ROW)]
        column(row(None, label("Or try a sample", "muted"), None), *lines, on=self)
        self.setObjectName("samples")  # the style sheet gives it the interface's font, not the editor's
        column(None, row(None, self, None), None, on=editor, margin=theme.MARGIN)
        workspace.text_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.setVisible(not self._workspace.text.size)
