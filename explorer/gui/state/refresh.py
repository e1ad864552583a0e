"""Hidden views do no work: they catch up when they are shown."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer, SignalInstance
from PySide6.QtWidgets import QWidget


def is_showing(widget: QWidget) -> bool:
    """Whether the widget is on the current tab and not hidden, even if its window is yet to be shown."""
    return widget.isVisibleTo(widget.window())


class Watcher(QObject):
    """Calls `refresh` once after any number of signals, and only while `view` is showing.

    Made by `Workspace.watch`. The first refresh comes when the view is first shown.
    """

    def __init__(
        self,
        view: QWidget,
        refresh: Callable[[], object],
        *signals: SignalInstance,
        always_on_show: bool = False,
    ) -> None:
        super().__init__(view)
        self._always_on_show = always_on_show
        self._view = view
        self._refresh = refresh
        self._stale = True
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._catch_up)
        for signal in signals:
            signal.connect(self.invalidate)
        view.installEventFilter(self)
        self.wake()

    def invalidate(self, *_: object) -> None:
        """Ask for a refresh."""
        self._stale = True
        if is_showing(self._view):
            self._timer.start()

    def wake(self) -> None:
        self._stale |= self._always_on_show
        if self._stale:
            self._timer.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self.wake()
        return False

    def _catch_up(self) -> None:
        if self._stale and is_showing(self._view):
            self._stale = False
            self._refresh()
