"""Starts the application, and logs and reports exceptions that nothing caught."""

import builtins
import gc
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from explorer import __version__
from explorer.base.storage import data_folder

if TYPE_CHECKING:
    from explorer.gui.app.window import MainWindow

Spec = str | os.PathLike[str]
_LOG_BYTES = 1_000_000


@contextmanager
def _without_overheads() -> Iterator[None]:
    """No automatic garbage collection, and no import hook of PySide's: that reads the source of every
    module that is imported, for the sake of `__feature__`, which we do not use."""
    collecting, hooked = gc.isenabled(), builtins.__import__
    gc.disable()
    builtins.__import__ = getattr(builtins, "__orig_import__", hooked)
    try:
        yield
    finally:
        builtins.__import__ = hooked
        if collecting:
            gc.enable()


@_without_overheads()
def create_window(
    vocabularies: Sequence[Spec] | None = None,
    file: Spec | None = None,
    *,
    encoding: str | None = None,
    pattern: str | None = None,
) -> "MainWindow":
    """The main window, on the Tokens tab and not yet shown. A QApplication must exist.

    The first two vocabularies are A and B, and any more follow them in the bar. What is not given is as the
    user left it; at first, that is an empty text, and models' vocabularies if this computer has any.
    """
    from explorer.gui.app.window import MainWindow

    if not isinstance(sys.excepthook, _ExceptionHook):
        sys.excepthook = _ExceptionHook(sys.excepthook)
    window = MainWindow([os.fspath(spec) for spec in vocabularies or ()], pattern)
    if file is not None:
        window.files.open(Path(file), encoding)
    return window


@_without_overheads()
def run(
    vocabularies: Sequence[Spec] | None = None,
    file: Spec | None = None,
    encoding: str | None = None,
    pattern: str | None = None,
) -> int:
    """Show the window until it is closed, and return the exit status."""
    from explorer.gui.app.preloader import Preloader
    from explorer.gui.app.window import TITLE

    application = QApplication.instance() or QApplication(sys.argv[:1])
    application.setApplicationName(TITLE)
    application.setApplicationVersion(__version__)
    QApplication.setDesktopFileName("tokenizer-explorer")  # Wayland finds the icon by it
    # While a task runs Python, the GUI thread waits this long for the GIL, many times in each frame.
    sys.setswitchinterval(0.0002)
    window = create_window(vocabularies, file, encoding=encoding, pattern=pattern)
    if file is None:
        window.restore_tab()
    window.show()
    Preloader(window.workspace.worker, window)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, QApplication.closeAllWindows))
    # Python would collect garbage on whichever thread was running, and Qt objects must not die on a task's.
    # The timer also gives Python a turn in which to handle a signal.
    pulse = QTimer(application, interval=250)
    pulse.timeout.connect(_collect_garbage)
    pulse.start()
    return application.exec()


def _collect_garbage() -> None:
    young, middle, old = gc.get_count()
    if young > 1000:
        gc.collect(2 if old > 10 else 1 if middle > 10 else 0)


class _ExceptionHook:
    """Logs an exception that nothing caught, and shows a message in each window, which stays open."""

    def __init__(self, previous: Callable[..., object]) -> None:
        self._previous = previous
        self._last = ""

    def __call__(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        from explorer.gui.app.window import TITLE, MainWindow

        report = "".join(traceback.format_exception(kind, error, trace))
        if report != self._last:  # one raised while painting comes again with every frame
            self._previous(kind, error, trace)
            _log(f"{TITLE} {__version__}\n{report}")
        self._last = report
        summary = f"{kind.__name__}: {error}".splitlines()[0][:200]
        where = f" The details are in {_log_path()}." if os.path.isfile(_log_path()) else ""  # noqa: PTH113 (never raises)
        for window in QApplication.topLevelWidgets():
            if isinstance(window, MainWindow):
                window.workspace.notify(
                    f"Something unexpected went wrong ({summary}).{where}", "error", "bug"
                )


def _log_path() -> Path:
    return data_folder() / "errors.log"


def _log(report: str) -> None:
    path = _log_path()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _LOG_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {report}\n")
