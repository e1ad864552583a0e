"""Fading of results that are out of date."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from explorer.gui.state.refresh import Refresher
from explorer.gui.widgets import theme


class Veil(QWidget):
    """Covers `results` while `refresher` is stale. An opacity effect would let old pixels show through."""

    def __init__(self, results: QWidget, refresher: Refresher) -> None:
        super().__init__(results)
        self._results = results
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        refresher.stale_changed.connect(self._cover)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.resize(self._results.size())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.faded(theme.colors().window, 0.65))

    def _cover(self, stale: bool) -> None:
        if stale:
            self._results.installEventFilter(self)
            self.resize(self._results.size())
            self.raise_()
        else:
            self._results.removeEventFilter(self)
        self.setVisible(stale)
