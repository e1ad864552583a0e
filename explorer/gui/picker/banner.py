"""Says that a vocabulary in the bar is a built-in one, and offers real ones in its place."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from explorer.gui.picker.bar import VocabularyBar
from explorer.gui.state.slots import is_built_in
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import ElidedLabel
from explorer.gui.widgets.layouts import row

_OFFERS = {"GPT-2": "gpt2", "GPT-4": "cl100k_base", "GPT-4o": "o200k_base"}


class BuiltInBanner(QWidget):
    """Shown while any vocabulary is built in. It belongs in the status line, where it moves no control."""

    def __init__(self, workspace: Workspace, bar: VocabularyBar) -> None:
        super().__init__()
        self._workspace, self._bar = workspace, bar
        self._place = 0  # of the first built-in one
        self.buttons: dict[str, QPushButton] = {}
        for name, spec in _OFFERS.items():
            self.buttons[name] = button(name, partial(self._open, spec), name=f"Download and open {name}")
            # A click leaves the focus in the editor: the banner is about to go, and a paste comes next.
            self.buttons[name].setFocusPolicy(Qt.FocusPolicy.TabFocus)
        text = ElidedLabel(
            "No model uses the built-in vocabularies, marked “(ours)”. Get a real one:", "muted"
        )
        row(text, *self.buttons.values(), on=self)
        workspace.vocabulary_changed.connect(self._refresh)
        workspace.extras_changed.connect(self._refresh)
        self.hide()

    def _open(self, spec: str) -> None:
        self._bar.buttons[self._place].open(spec)

    def _refresh(self) -> None:
        entries = enumerate(self._workspace.entries())
        places = [place for place, each in entries if each.tokenizer and is_built_in(each.tokenizer)]
        self._place = places[0] if places else 0
        self.setVisible(bool(places))
