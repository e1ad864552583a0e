"""The line at the foot of the window. Messages and progress float over it, so they never move a control."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from explorer.gui.widgets import theme
from explorer.gui.widgets.layouts import row
from explorer.gui.widgets.message import Action, Message
from explorer.gui.widgets.progress import ProgressTray

_TRAY_WIDTH = 380
_EDGE = 3


class _Notice(NamedTuple):
    text: str
    level: str
    actions: tuple[Action, ...]


class Notices(Message):
    """Holds one message for each topic, and shows the newest. When that goes, the one before it is back."""

    def __init__(self) -> None:
        super().__init__(closable=True)
        self.setAutoFillBackground(True)
        self._notices: dict[str, _Notice] = {}
        self._fresh = QTimer(self, singleShot=True, interval=0)

    def post(self, text: str, level: str = "info", topic: str = "", *actions: Action) -> None:
        """An empty `text` withdraws the topic's message."""
        if self._notices.pop(topic, None) is None and not text:
            return
        if text:
            self._notices[topic] = _Notice(text, level, actions)
            if not topic:
                self._fresh.start()
        text, level, actions = next(reversed(self._notices.values()), _Notice("", "info", ()))
        self.show_text(text, level, *actions)

    def withdraw(self, topic: str) -> None:
        self.post("", topic=topic)

    def move_on(self) -> None:
        """The user did something else. A message with no topic goes, unless it is about that very step."""
        if not self._fresh.isActive():
            self.withdraw("")

    def clear(self) -> None:
        self.withdraw(next(reversed(self._notices), ""))


class StatusLine(QWidget):
    """Shows `resting` while there is no message. What needs more than one line grows upwards."""

    def __init__(self, resting: QWidget, over: QWidget) -> None:
        """`over` is the widget at whose foot the owner puts this line."""
        super().__init__()
        self._over = over
        self.message, self.tray = Notices(), ProgressTray()
        row(resting, None, on=self).setContentsMargins(theme.MARGIN, 0, theme.MARGIN, 0)
        self.setFixedHeight(self.fontMetrics().height() + 22)
        for floating in (self.message, self.tray):
            floating.setParent(over)
            floating.hide()
            floating.installEventFilter(self)
        self.tray.changed.connect(self._place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def moveEvent(self, event: QEvent) -> None:
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.LayoutRequest):
            self._place()
        return False

    def _place(self) -> None:
        bottom, least = self._over.height() - _EDGE, self.height() - _EDGE
        right = self._over.width() - theme.MARGIN
        tray_width = min(_TRAY_WIDTH, right // 3)
        width = right - tray_width - theme.GAP - theme.MARGIN
        height = min(max(least, self.message.heightForWidth(width)), bottom // 2)
        self.message.setGeometry(theme.MARGIN, bottom - height, width, height)
        height = max(least, self.tray.sizeHint().height())
        self.tray.setGeometry(right - tray_width, bottom - height, tray_width, height)
        self.message.raise_()
        self.tray.raise_()
