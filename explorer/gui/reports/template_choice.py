"""A drop-down that chooses a chat template: each model's own, one that has a name, or a file."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog

from explorer.base.report import one_line
from explorer.gui.state.preferences import Preferences
from explorer.gui.widgets.fields import offer

_NAMED = "name:"
_ASK = "\n"  # the entry that asks for a file
_KINDS = "Jinja templates (*.jinja *.j2 *.jinja2);;All files (*)"


class TemplateChoice(QComboBox):
    """The preference `key` holds nothing, "name:" and a name, or `file_prefix` and a path.

    `own` is the title of the first.
    """

    changed = Signal()

    def __init__(self, preferences: Preferences, key: str, own: str, file_prefix: str = "") -> None:
        super().__init__(minimumContentsLength=9)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._preferences, self._key, self._own, self._file_prefix = preferences, key, own, file_prefix
        self._names: Sequence[str] = ()
        self.activated.connect(self._picked)
        self._list()

    @property
    def name(self) -> str:
        return self._stored.removeprefix(_NAMED) if self._stored.startswith(_NAMED) else ""

    @property
    def file(self) -> str:
        return "" if self.name else self._stored.removeprefix(self._file_prefix)

    def offer_names(self, names: Sequence[str]) -> None:
        if names != self._names:
            self._names = names
            self._list()

    def use_file(self, path: str) -> None:
        """Under every vocabulary. With an empty path, each uses its own template."""
        self._store(self._file_prefix + path if path else "")

    def ask_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Choose a Chat Template", filter=_KINDS)[0]:
            self.use_file(path)
        else:
            self._list()

    @property
    def _stored(self) -> str:
        return str(self._preferences.get(self._key, ""))

    def _picked(self) -> None:
        if self.currentData() == _ASK:
            self.ask_file()
        else:
            self._store(self.currentData())

    def _store(self, value: str) -> None:
        self._preferences.set(self._key, value)
        self._list()
        self.changed.emit()

    def _list(self) -> None:
        entries = {"": self._own, **{_NAMED + name: name for name in self._names}}
        entries.setdefault(self._stored, one_line(self.name or Path(self.file).name, 40))
        offer(self, {**entries, _ASK: "From a file…"}, self._stored)
