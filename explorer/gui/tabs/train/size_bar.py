"""The slider and the number that choose how much of a run to keep."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from explorer.gui.widgets.fields import number
from explorer.gui.widgets.labels import label, named
from explorer.gui.widgets.layouts import row
from explorer.native.train import Counts


class SizeBar(QWidget):
    """Offers only the sizes that exist, which for Unigram are far apart."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._stops: Counts = np.zeros(1, np.int64)
        self._amount = 0
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Tokens to keep")
        self.slider.valueChanged.connect(lambda place: self.chosen.emit(int(self._stops[place])))
        self.number = number("Number of tokens to keep", 0, 0, 0)
        self.number.setKeyboardTracking(False)
        self.number.setFixedWidth(self.fontMetrics().horizontalAdvance("2,000,000") + 40)
        self.number.valueChanged.connect(self._take_number)
        self._unit = label()
        row(label("Keep"), (self.slider, 1), self.number, self._unit, on=self)

    def show_stops(self, stops: Counts, amount: int, unit: str) -> None:
        self._stops, self._amount = stops, amount
        self._unit.setText(unit)
        with QSignalBlocker(self.slider), QSignalBlocker(self.number):
            self.slider.setRange(0, len(stops) - 1)
            self.slider.setPageStep(max(1, len(stops) // 20))
            self.slider.setValue(self._nearest(amount))
            self.number.setRange(min(amount, int(stops[0])), max(amount, int(stops[-1])))
            self.number.setValue(amount)

    def choose(self, amount: float) -> None:
        self.chosen.emit(int(self._stops[self._nearest(amount)]))

    def _nearest(self, amount: float) -> int:
        return int(abs(self._stops - amount).argmin())

    def _take_number(self, amount: int) -> None:
        """An arrow moves to the next size, however far that is."""
        if abs(amount - self._amount) == 1 and self._stops[self.slider.value()] == self._amount:
            self.slider.setValue(self.slider.value() + amount - self._amount)
        else:
            self.choose(amount)
