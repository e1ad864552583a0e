"""Work off the GUI thread.

Work that follows changing inputs goes through a `Refresher`. For a command, such as an export, use a `Task`:

    self._saving = workspace.worker.task(self)
    self._saving.failed.connect(self._message.show_error)
    self._saving.start(lambda progress: table.save_csv(path, progress), self._saved)

Each task is a lane with a thread of its own, so typing never waits behind training or a corpus run. Its
requests run one at a time; a new one cancels the last, whose result is never delivered.
Work must touch no Qt object and only immutable data (`Text`, `Tokenizer`, `LiveEncoding`).
"""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.progress import Progress

T = TypeVar("T")

THREAD_NAME = "explorer-task"
_REPORT_SECONDS = 0.05
# An idle thread lingers, so that a keystroke need not start one.
_LINGER_SECONDS = 60.0


@dataclass(eq=False)
class _Job:
    task: "Task"
    work: Callable[[Progress], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[ExplorerError], object] | None
    cancelled: bool = False
    result: Any = None
    error: Exception | None = None
    finished: threading.Event = field(default_factory=threading.Event)


class _Lane:
    """One thread, the request it is running, and at most one that waits."""

    def __init__(self, run: Callable[[_Job], None]) -> None:
        self._run = run
        self._changed = threading.Condition()
        self._waiting: _Job | None = None
        self._running: _Job | None = None
        self._closed = False
        self.thread: threading.Thread | None = None

    def submit(self, request: _Job) -> None:
        with self._changed:
            self._waiting = request
            if self.thread is None:
                self.thread = threading.Thread(target=self._serve, name=THREAD_NAME, daemon=True)
                self.thread.start()
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            if self._running:
                self._running.cancelled = True
            self._changed.notify()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._running = None
                self._changed.wait_for(lambda: self._waiting or self._closed, _LINGER_SECONDS)
                self._running, self._waiting = self._waiting, None
                if self._running is None or self._closed:
                    self._running = self.thread = None
                    return
            self._run(self._running)


class Task(QObject):
    """One lane of work, of which only the newest request matters. All signals arrive on the GUI thread."""

    busy_changed = Signal(bool)
    progressed = Signal(object, object)  # done, total (0 if unknown); at most 20 a second
    failed = Signal(object)  # an ExplorerError, unless `start` was given its own `failed`
    cancelled = Signal()

    def __init__(self, worker: "Worker", parent: QObject) -> None:
        super().__init__(parent)
        self._worker = worker
        self._lane = _Lane(worker._run)
        self._request: _Job | None = None
        lane = self._lane
        self.destroyed.connect(lambda: lane.close())

    @property
    def busy(self) -> bool:
        return self._request is not None

    def start(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[ExplorerError], object] | None = None,
        *,
        patience: float = 0.0,
    ) -> None:
        """Run `work(progress)` on the task's thread, then `done(result)` or `failed(error)` on this one.

        `progress` raises `Cancelled` once the request is superseded or cancelled. With `patience`, wait that
        many seconds (a few thousandths) for the result, so that quick work never shows a busy state.
        """
        if self._worker.closed:
            return
        was_busy = self.busy
        if self._request:
            self._request.cancelled = True
        request = self._request = _Job(self, work, done, failed)
        self._lane.submit(request)
        if patience and request.finished.wait(patience):
            self._deliver(request, announce=was_busy)
        elif not was_busy:
            self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Stop the work at its next progress report. Neither `done` nor `failed` is called."""
        if self._request:
            self._request.cancelled = True
            self._request = None
            self.busy_changed.emit(False)
            self.cancelled.emit()

    def _deliver(self, request: _Job, announce: bool = True) -> None:
        if request is not self._request:
            return
        self._request = None
        if announce:
            self.busy_changed.emit(False)
        error = request.error
        if error is None:
            if request.done:
                request.done(request.result)
        elif isinstance(error, Cancelled):
            self.cancelled.emit()
        else:
            (request.failed or self.failed.emit)(_for_people(error))
            if not isinstance(error, ExplorerError | MemoryError):
                sys.excepthook(type(error), error, error.__traceback__)


class Worker(QObject):
    """Makes a window's tasks, carries their results to the GUI thread, and stops them all at the end."""

    _finished = Signal(object)
    _progressed = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.closed = False
        self._tasks: list[Task] = []
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._progressed.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def task(self, owner: QObject) -> Task:
        """A new lane, which ends when `owner` is destroyed."""
        self._tasks = [task for task in self._tasks if isValid(task) or task._lane.thread]
        self._tasks.append(Task(self, owner))
        return self._tasks[-1]

    @property
    def busy(self) -> list[Task]:
        return [task for task in self._tasks if isValid(task) and task.busy]

    @property
    def idle(self) -> bool:
        return not self.busy

    def shutdown(self, timeout: float = 5.0) -> None:
        """Cancel everything and wait for the threads, but not for ever: one may be stuck on the network."""
        self.closed = True
        threads = [task._lane.thread for task in self._tasks]
        for task in self._tasks:
            task._request = None
            task._lane.close()
        deadline = time.monotonic() + timeout
        for thread in filter(None, threads):
            thread.join(max(0.0, deadline - time.monotonic()))

    def _run(self, request: _Job) -> None:
        reported = 0.0

        def progress(done: int, total: int) -> None:
            nonlocal reported
            if request.cancelled:
                raise Cancelled
            if time.monotonic() - reported >= _REPORT_SECONDS:
                reported = time.monotonic()
                with suppress(RuntimeError):  # the window has been destroyed
                    self._progressed.emit(request, done, total)

        try:
            if not request.cancelled:
                request.result = request.work(progress)
        except Exception as error:
            request.error = error
        with suppress(RuntimeError):
            self._finished.emit(request)
        request.finished.set()

    def _deliver(self, request: _Job) -> None:
        if isValid(request.task):
            request.task._deliver(request)

    def _report(self, request: _Job, done: int, total: int) -> None:
        if isValid(request.task) and request is request.task._request:
            request.task.progressed.emit(done, total)


def _for_people(error: Exception) -> ExplorerError:
    if isinstance(error, ExplorerError):
        return error
    if isinstance(error, MemoryError):
        return ExplorerError("There is not enough memory for this. Close other programs, or use less text.")
    return ExplorerError(f"Something unexpected went wrong ({type(error).__name__}: {error}).")
