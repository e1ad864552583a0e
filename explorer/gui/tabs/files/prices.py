"""The table of totals, with a field in each row for that vocabulary's price."""

import re
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from explorer.gui.reports.tables import ReportTable
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import named
from explorer.gui.widgets.tables import RIGHT

_KEY = "documents.prices"
_FORM = "Write it like 2.50 or 1500, with no thousands separator."
_HELP = f"What a million tokens cost, in any one currency. {_FORM}"
_PRICE = re.compile(r"[$€£¥₹]? ?([0-9]{0,9}(?:[.,][0-9]{0,9})?) ?[$€£¥₹]?")
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")  # 1,500 is one and a half in much of the world


def parse_price(text: str) -> float | None:
    """
    >>> [parse_price(text) for text in ("2.50", "2,5", "$0.075", "0,075", "1,500", "free", "")]
    [2.5, 2.5, 0.075, 0.075, None, None, None]
    """
    match = _PRICE.fullmatch(text.strip())
    if not match or not match[1].strip(".,") or _AMBIGUOUS.fullmatch(match[1]):
        return None
    return float(match[1].replace(",", "."))


class PriceTable(ReportTable):
    """Prices go by a vocabulary's name, so that they follow it when A and B change places."""

    priced = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Totals for each vocabulary")
        self._workspace, self._preferences = workspace, workspace.preferences
        self.fields: dict[str, QLineEdit] = {}
        self.model().modelReset.connect(self._place_fields)  # which sorting causes too
        self.fit_height()

    def prices(self, names: Sequence[str]) -> list[float | None]:
        return [parse_price(self._typed(name)) for name in names]

    def sizeHintForColumn(self, column: int) -> int:
        if column == self._price_column():
            return self.fontMetrics().horizontalAdvance("0") * 11
        return super().sizeHintForColumn(column)

    def _price_column(self) -> int:
        return next((at for at, each in enumerate(self.table.columns) if each.title.startswith("Price")), -1)

    def _typed(self, name: str) -> str:
        return str(self._preferences.get(_KEY, {}).get(name, ""))

    def _place_fields(self) -> None:
        model, self.fields = self.model(), {}
        for row in range(model.rowCount()):
            name = model.index(row, 0).data()
            field = QLineEdit(self._typed(name), placeholderText="per 1M", alignment=RIGHT, maxLength=24)
            field.setToolTip(_HELP)
            field.textChanged.connect(partial(self._keep_price, name))
            field.returnPressed.connect(partial(self._go_below, row))
            self.fields[name] = named(field, f"Price of a million tokens of {name}")
            self.setIndexWidget(model.index(row, self._price_column()), field)
            self._mark(name)

    def _go_below(self, row: int) -> None:
        """Enter goes on to the next price, as in a spreadsheet."""
        fields = list(self.fields.values())
        fields[(row + 1) % len(fields)].setFocus()
        fields[(row + 1) % len(fields)].selectAll()

    def _keep_price(self, name: str, text: str) -> None:
        typed = self._preferences.get(_KEY, {}) | {name: text}
        self._preferences.set(_KEY, {name: price for name, price in typed.items() if price})
        refusal = f"{text!r} is not used as a price. {_FORM}"
        self._workspace.notify(refusal * self._mark(name), "warning")
        self.priced.emit()

    def _mark(self, name: str) -> bool:
        """Whether the field holds something that is no price."""
        text = self._typed(name)
        wrong = bool(text.strip(" .,$€£¥₹")) and parse_price(text) is None
        theme.set_role(self.fields[name], "invalid" * wrong)
        return wrong
