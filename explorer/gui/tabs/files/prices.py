"""A price for all vocabularies, and another for any that differs."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QWidget

from explorer.gui.state.preferences import Preferences
from explorer.gui.widgets.fields import captioned, choice, choose
from explorer.gui.widgets.layouts import row

_ALL = ""
_KEY = "corpus.prices"
_PRICE = r"[0-9]{0,9}([.,][0-9]{0,9})?"


class PriceField(QWidget):
    """Prices go by a vocabulary's name, so that they follow it when A and B change places."""

    changed = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        stored = preferences.get(_KEY, {}).items()
        self._typed = {
            name: text for name, text in stored if isinstance(text, str) and re.fullmatch(_PRICE, text)
        }
        self.field = QLineEdit()
        self.field.setMaximumWidth(70)
        self.field.setValidator(QRegularExpressionValidator(_PRICE, self))
        self.whose = choice("Whose price it is", {_ALL: "All"}, characters=9)
        row(
            captioned("Price per million tokens", self.field, "What a million tokens cost, in any currency"),
            captioned("for", self.whose, "Choose a vocabulary to give it a price of its own"),
            on=self,
            gap=5,
        )
        self._show()
        self.field.textChanged.connect(self._take)
        self.whose.activated.connect(self._show)

    def offer(self, names: Sequence[str]) -> None:
        chosen = self.whose.currentData()
        self.whose.clear()
        for name in (_ALL, *names):
            self.whose.addItem(name or "All", name)
        choose(self.whose, chosen)
        self._show()

    def prices(self, names: Sequence[str]) -> list[float | None]:
        typed = (self._typed.get(name) or self._typed.get(_ALL, "") for name in names)
        return [float(text.replace(",", ".")) if text.strip(".,") else None for text in typed]

    def _take(self, text: str) -> None:
        self._typed[self.whose.currentData()] = text
        self._preferences.set(_KEY, {name: price for name, price in self._typed.items() if price})
        self.changed.emit()

    def _show(self) -> None:
        whose = self.whose.currentData()
        self.field.setText(self._typed.get(whose, ""))
        self.field.setPlaceholderText(self._typed.get(_ALL, "") if whose else "")
