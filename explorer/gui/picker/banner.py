"""Says that vocabulary A is a built-in one, and offers real ones in one click."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from explorer.gui.picker.vocabulary_opener import open_vocabulary
from explorer.gui.state.slots import is_built_in
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import ElidedLabel
from explorer.gui.widgets.layouts import row

_OFFERS = {"GPT-2": "gpt2", "GPT-4": "cl100k_base", "GPT-4o": "o200k_base"}


class BuiltInBanner(QWidget):
    """Shown for as long as A is built in. It belongs in the status line, where it moves no control."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.buttons: dict[str, QPushButton] = {}
        for name, spec in _OFFERS.items():
            self.buttons[name] = button(name, partial(self._open, spec), name=f"Download and open {name}")
            # A click leaves the focus in the editor: the banner is about to go, and a paste comes next.
            self.buttons[name].setFocusPolicy(Qt.FocusPolicy.TabFocus)
        text = ElidedLabel("No model uses the built-in vocabularies. Download a real one:", "muted")
        row(text, *self.buttons.values(), on=self)
        workspace.vocabulary_changed.connect(self._refresh)
        self.hide()

    def _open(self, spec: str, _checked: bool = False) -> None:
        open_vocabulary(self._workspace, Slot.A, spec)

    def _refresh(self) -> None:
        tokenizer = self._workspace.tokenizer(Slot.A)
        self.setVisible(tokenizer is not None and is_built_in(tokenizer))
