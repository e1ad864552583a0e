"""A drop-down whose menu ticks the scripts to which an extension's new tokens are kept."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QMenu

from explorer.gui.state.preferences import Preferences
from explorer.training.habits import COMMON_SCRIPTS

_ANY, _KEY = "Any script", "train.scripts"


class ScriptChooser(QComboBox):
    changed = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.setAccessibleName("Scripts of the new tokens")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.addItem("")
        self._menu = menu = QMenu(self)
        menu.setStyleSheet("menu-scrollable: 1")
        self.entries = {name: menu.addAction(name) for name in (_ANY, *COMMON_SCRIPTS)}
        menu.insertSeparator(self.entries[COMMON_SCRIPTS[0]])
        for entry in self.entries.values():
            entry.setCheckable(True)
        menu.triggered.connect(lambda entry: self._choose(() if entry.text() == _ANY else self.scripts))
        stored = preferences.get(_KEY, [])
        self._choose(tuple(name for name in COMMON_SCRIPTS if name in stored))

    @property
    def scripts(self) -> tuple[str, ...]:
        return tuple(name for name in COMMON_SCRIPTS if self.entries[name].isChecked())

    def showPopup(self) -> None:
        self._menu.setMinimumWidth(self.width())
        self._menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _choose(self, scripts: tuple[str, ...]) -> None:
        for name, entry in self.entries.items():
            entry.setChecked(name in (scripts or (_ANY,)))
        self.setItemText(0, ", ".join(scripts) or _ANY)
        self._preferences.set(_KEY, list(scripts))
        self.changed.emit()
