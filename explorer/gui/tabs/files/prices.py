"""A price for all vocabularies, and another for any that differs."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QWidget

from explorer.gui.widgets.fields import captioned, choice, choose
from explorer.gui.widgets.layouts import row

_ALL = ""


class PriceField(QWidget):
    """Prices go by a vocabulary's name, so that they follow it when A and B change places."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._typed: dict[str, str] = {}
        self.field = QLineEdit()
        self.field.setMaximumWidth(70)
        self.field.setValidator(QRegularExpressionValidator(r"[0-9]{0,9}([.,][0-9]{0,9})?", self))
        self.whose = choice("Whose price it is", {_ALL: "All"}, characters=9)
        row(
            captioned("Price", self.field, "What a million tokens cost, in any currency"),
            captioned("a million, for", self.whose, "Choose a vocabulary to give it a price of its own"),
            on=self,
            gap=5,
        )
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
        self.changed.emit()

    def _show(self) -> None:
        whose = self.whose.currentData()
        self.field.setText(self._typed.get(whose, ""))
        self.field.setPlaceholderText(self._typed.get(_ALL, "") if whose else "")
