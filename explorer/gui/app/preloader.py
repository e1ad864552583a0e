"""Loads pyqtgraph ahead of the first plot, which would otherwise stall the window for its import."""

import time
from importlib import import_module

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QObject, QTimer

from explorer.gui.state.worker import Worker

_DELAY_MS = 1000
_RETRY_MS = 300
_PAUSE_MS = 5
_SLICE_SECONDS = 0.003


class Preloader(QObject):
    """PySide builds each of its classes at first use, which two threads must not do at once, and pyqtgraph
    uses them all. So they are built here, a few at a time, and then a task does the rest of the import.
    """

    def __init__(self, worker: Worker, parent: QObject, delay_ms: int = _DELAY_MS) -> None:
        super().__init__(parent)
        self._worker = worker
        self.task = worker.task(self)
        self._names = ((module, name) for module in (QtCore, QtGui, QtWidgets) for name in dir(module))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._build_some)
        self._timer.start(delay_ms)

    def _build_some(self) -> None:
        if not self._worker.idle:  # what the user asked for comes first
            self._timer.start(_RETRY_MS)
            return
        deadline = time.monotonic() + _SLICE_SECONDS
        for module, name in self._names:
            getattr(module, name)
            if time.monotonic() > deadline:
                self._timer.start(_PAUSE_MS)
                return
        self.task.start(lambda _: import_module("pyqtgraph"))
