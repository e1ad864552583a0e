"""Loads pyqtgraph ahead of the first plot, which would otherwise stall the window for its import."""

import time
from importlib import import_module

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QObject, QTimer

from explorer.gui.worker import Worker

_DELAY_MS = 1500  # launch has the machine to itself
_PAUSE_MS = 15
_SLICE_SECONDS = 0.003


class Preloader(QObject):
    """PySide builds each of its classes at first use, which two threads must not do at once, and pyqtgraph
    uses them all. So they are built here, a few at a time, and then a task does the rest of the import.
    """

    def __init__(self, worker: Worker, parent: QObject, delay_ms: int = _DELAY_MS) -> None:
        super().__init__(parent)
        self.task = worker.task(self)
        self._names = ((module, name) for module in (QtCore, QtGui, QtWidgets) for name in dir(module))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._build_some)
        self._timer.start(delay_ms)

    def _build_some(self) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        for module, name in self._names:
            getattr(module, name)
            if time.monotonic() > deadline:
                self._timer.start(_PAUSE_MS)
                return
        self.task.start(lambda _: import_module("pyqtgraph"))
