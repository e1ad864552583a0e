"""Banner that suggests real vocabularies to a user who has tried only the built-in ones."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QBoxLayout, QPushButton

from explorer.gui.picker.vocabulary_opener import open_vocabulary
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.message import Message
from explorer.library import DEFAULTS

_OFFERS = {"GPT-2": "gpt2", "GPT-4": "cl100k_base", "GPT-4o": "o200k_base"}
_ANSWERED = "picker.banner_answered"


class FirstLaunchBanner(Message):
    """Shown until it is dismissed, or until a vocabulary that is not built in has been opened."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(closable=True)
        self._workspace = workspace
        self.buttons: dict[str, QPushButton] = {}
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        for name, spec in _OFFERS.items():
            self.buttons[name] = button(name, partial(self._open, spec), name=f"Download and open {name}")
            layout.insertWidget(layout.count() - 1, self.buttons[name])
        # The buttons end the sentence, so they stay beside it.
        self._label.setWordWrap(False)
        layout.setStretchFactor(self._label, 0)
        layout.insertStretch(layout.count() - 1, 1)
        # A click leaves the focus in the editor: the banner is about to go, and a paste comes next.
        for each in self.findChildren(QAbstractButton):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        workspace.vocabulary_changed.connect(self._refresh)
        workspace.preferences.changed.connect(self._refresh)
        self._refresh()

    def clear(self) -> None:
        self._workspace.preferences.set(_ANSWERED, True)

    def _open(self, spec: str, _checked: bool = False) -> None:
        open_vocabulary(self._workspace, Slot.A, spec)

    def _refresh(self) -> None:
        origin = self._workspace.origin(Slot.A)
        if origin and origin.spec not in DEFAULTS:
            self.clear()
        offer = "No model uses our built-in vocabularies. Download a real one:"
        text = "" if self._workspace.preferences.get(_ANSWERED, False) else offer
        if text != self.text():
            self.show_text(text)
