"""A panel that opens under a button, and closes on Escape or a click outside it."""

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QFrame, QWidget

from explorer.gui.widgets import theme

_LEAST_HEIGHT = 280


class Popup(QFrame):
    def __init__(self, parent: QWidget, size: QSize) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._size = size
        theme.set_role(self, "card")
        # Otherwise the click on its button that closes it would open it again.
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)

    def show_under(self, anchor: QWidget) -> None:
        """Under `anchor`, within its window and the screen. If that is hidden, in its window's corner."""
        window = anchor.window()
        if anchor.isVisible():
            corner = anchor.mapToGlobal(QPoint(0, anchor.height() + 2))
        else:
            corner = window.mapToGlobal(QPoint(theme.MARGIN, 6 * theme.MARGIN))
        screen = window.screen().availableGeometry()
        room = window.mapToGlobal(QPoint(0, window.height() - theme.MARGIN)).y() - corner.y()
        size = self._size.boundedTo(screen.size()).boundedTo(QSize(window.width(), max(room, _LEAST_HEIGHT)))
        self.resize(size)
        right = window.mapToGlobal(QPoint(window.width() - theme.MARGIN, 0)).x()
        corner.setX(min(corner.x(), max(right - size.width(), window.x())))
        self.move(
            max(screen.left(), min(corner.x(), screen.right() - size.width())),
            max(screen.top(), min(corner.y(), screen.bottom() - size.height())),
        )
        self.show()
        self.setFocus()
