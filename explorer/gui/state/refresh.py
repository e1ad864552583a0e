"""The one way in which a view keeps up with what it shows.

    self._refresher = workspace.watch(self, self._refresh, workspace.vocabulary_changed)
    self._refresher.task.failed.connect(self._message.show_error)
    Veil(self._table, self._refresher)  # fades the table while it is out of date

    def _refresh(self) -> None:
        tokenizer = self._workspace.tokenizer(Slot.A)  # read the inputs here, on the GUI thread
        self._refresher.run(lambda progress: facts(tokenizer), self._show)

A view with nothing slow to work out just updates its widgets in `_refresh`, and does not call `run`.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QTimer, Signal, SignalInstance
from PySide6.QtWidgets import QWidget

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.gui.state.worker import Task, Worker

T = TypeVar("T")

# Marking old results at every key would flicker, so they are marked only once there is time to read them.
_STALE_MS = 350


def is_showing(widget: QWidget) -> bool:
    """Whether the widget is on the current tab and not hidden, even if its window is yet to be shown."""
    return widget.isVisibleTo(widget.window())


class Refresher(QObject):
    """Calls `refresh` when `view` is first shown, and once after each burst of signals while it is showing.

    A hidden view catches up when it is next shown. A signal cancels the work that `run` started, so a
    result of earlier inputs is never delivered. `Workspace.watch` makes one; these can then be set:

    - `delay`: returns how many milliseconds without a signal must pass before a refresh.
    - `always_on_show`: refresh each time the view is shown, even if no signal came.
    - `finishes_hidden`: work goes on when the view is hidden, instead of starting again when it is back.
    """

    stale_changed = Signal(bool)  # True: fade or hide the results. False: they are current again.
    cancelled = Signal()  # by the user, not by a change of the inputs

    def __init__(
        self, worker: Worker, view: QWidget, refresh: Callable[[], object], *signals: SignalInstance
    ) -> None:
        super().__init__(view)
        self._worker, self._view, self._refresh = worker, view, refresh
        self.delay: Callable[[], int] = lambda: 0
        self.always_on_show = self.finishes_hidden = False
        self.current = False  # what the view shows is of the present inputs
        self.stale = False  # it is not, and has not been for long enough to be read
        self._due = True  # `refresh` has yet to be called for the present inputs
        self._waiting = False  # it has been called, and its results are still to come
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._catch_up)
        self._stale_timer = QTimer(self, singleShot=True, interval=_STALE_MS)
        self._stale_timer.timeout.connect(self._mark_stale)
        self.listen(*signals)
        view.installEventFilter(self)
        self.wake()

    @cached_property
    def task(self) -> Task:
        """The task that `run` uses, for its progress and its errors."""
        task = self._worker.task(self)
        task.cancelled.connect(self._task_cancelled)
        return task

    def listen(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.invalidate)

    def invalidate(self, *_: object) -> None:
        """Say that an input has changed."""
        self._due = True
        if self._waiting:
            self.task.cancel()
        self.wait()
        if is_showing(self._view):
            self._timer.start(self.delay())
        else:
            self._mark_stale()

    def run(
        self,
        work: Callable[[Progress], T],
        show: Callable[[T], object],
        failed: Callable[[ExplorerError], object] | None = None,
        *,
        patience: float = 0.0,
    ) -> None:
        """From `refresh`: as `Task.start`. The view is current once `show` is called, not after an error."""

        def done(result: T) -> None:
            self._settle()
            show(result)

        self.wait()
        self.task.start(work, done, failed, patience=patience)

    def wait(self) -> None:
        """From `refresh`: an input, such as the encoding, is not ready, so the view stays out of date."""
        self.current, self._waiting = False, True
        if not self._stale_timer.isActive():
            self._stale_timer.start()

    def wake(self) -> None:
        """The view may have come into sight."""
        self._due |= self.always_on_show
        if self._due:
            self._timer.start(self.delay())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        hidden = event.type() == QEvent.Type.Hide and not event.spontaneous()
        if event.type() == QEvent.Type.Show:
            self.wake()
        elif hidden and self._waiting and self.task.busy and not self.finishes_hidden:
            self.invalidate()
        return False

    def _catch_up(self) -> None:
        if self._due and is_showing(self._view):
            self._due = self._waiting = False
            self._refresh()
            if not self._waiting:
                self._settle()

    def _settle(self) -> None:
        self.current, self._waiting = True, False
        self._stale_timer.stop()
        if self.stale:
            self.stale = False
            self.stale_changed.emit(False)

    def _mark_stale(self) -> None:
        if not self.stale:
            self.stale = True
            self.stale_changed.emit(True)

    def _task_cancelled(self) -> None:
        if not self._due:
            self.cancelled.emit()
