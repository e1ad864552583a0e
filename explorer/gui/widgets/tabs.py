"""A tab widget that does not repaint its whole page at each keystroke."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QTabWidget


class Tabs(QTabWidget):
    """Qt's own repaints its whole page whenever any label on it changes, which is at every keystroke."""

    _needs: object = None

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            corner = self.cornerWidget()
            needs = self.minimumSizeHint(), self.tabBar().sizeHint(), corner and corner.sizeHint()
            if needs == self._needs:
                return True
            self._needs = needs
        return super().event(event)
