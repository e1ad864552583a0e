"""Keeps a part of the inspector up to date without ever getting in the way of typing."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, SignalInstance
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from explorer.analysis.explain.caret_context import Focus, Nearby
from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.core.live import LiveEncoding
from explorer.gui.state.refresh import is_showing
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.message import Message

T = TypeVar("T")

# Python work on another thread still competes with painting, so it waits for a gap between keystrokes.
_PAUSE_MS = 30
_TYPING_PAUSE_MS = 180
_LONG_PAUSE_MS = 600  # before work that grows with a large text
_LARGE_BYTES = 100_000
_STALE_MS = 450


class _Veil(QWidget):
    """Fades what lies under it. An opacity effect would let what was on the screen before show through."""

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(view.size())
        self.hide()

    def cover(self) -> None:
        self.raise_()
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.faded(theme.colors().window, 0.65))


class Follower(QObject, Generic[T]):
    """After a change, runs the work that `ask(encoding)` returns, and hands its result to `show`.

    `ask` returns None if what is shown still holds. Nothing runs while `view` is hidden, and `view` fades
    if it is out of date for long enough to be read. What went out of date while hidden comes back faded.
    """

    def __init__(
        self,
        workspace: Workspace,
        view: QWidget,
        ask: Callable[[LiveEncoding], Callable[[Progress], T] | None],
        show: Callable[[T], object],
        *signals: SignalInstance,
        whole_text: bool = False,
    ) -> None:
        super().__init__(view)
        self._workspace, self._view, self._ask, self._show = workspace, view, ask, show
        self._whole_text = whole_text
        self.task = workspace.worker.task(self)
        self.message = Message()
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._start)
        self._veil = _Veil(view)
        self._stale = QTimer(self, singleShot=True, interval=_STALE_MS)
        self._stale.timeout.connect(self._veil.cover)
        self.current = False
        self._studied = workspace.text
        self._watcher = workspace.watch(view, self._changed)
        for signal in signals:
            signal.connect(self.invalidate)
        workspace.encoding_changed.connect(self._encoding_changed)
        self.task.cancelled.connect(self._stopped)
        view.installEventFilter(self)

    @property
    def faded(self) -> bool:
        return not self._veil.isHidden()

    def invalidate(self) -> None:
        self.current = False
        if not is_showing(self._view):
            self._veil.cover()
        self._watcher.invalidate()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._veil.resize(self._view.size())
        elif event.type() == QEvent.Type.Hide and not event.spontaneous() and self.task.busy:
            self._changed()
        return False

    def _encoding_changed(self, slot: Slot) -> None:
        if slot is Slot.A:
            self.invalidate()

    def _changed(self) -> None:
        self.current = False
        text = self._workspace.text
        pause = _PAUSE_MS if text is self._studied else _TYPING_PAUSE_MS
        self._pause.start(_LONG_PAUSE_MS if self._whole_text and text.size > _LARGE_BYTES else pause)
        self.task.cancel()
        if not self._stale.isActive():
            self._stale.start()

    def _stopped(self) -> None:
        if not self._pause.isActive():  # so it was the user
            self.message.show_text("Stopped.", action=("Try Again", self.invalidate))

    def _start(self) -> None:
        if not is_showing(self._view):
            self.invalidate()
        elif error := self._workspace.encoding_error(Slot.A):
            # The parts of a page that study the whole text just fade, rather than each repeat the error.
            self.message.show_error("" if self._whole_text else error)
        elif (encoding := self._workspace.encoding(Slot.A)) is not None:
            self.message.clear()
            self._studied = self._workspace.text
            if work := self._ask(encoding):
                self.task.start(work, self._finish, self._fail)
            else:
                self._settle()

    def _finish(self, result: T) -> None:
        self._settle()
        self._show(result)

    def _fail(self, error: ExplorerError) -> None:
        self.message.show_error(error)

    def _settle(self) -> None:
        self.current = True
        self._stale.stop()
        self._veil.hide()


class CaretFollower(Follower[T | None]):
    """Shows `study(focus)` of the tokens at the caret; or None, when the text has no tokens."""

    def __init__(
        self,
        workspace: Workspace,
        view: QWidget,
        study: Callable[[Focus], T],
        show: Callable[[T | None], object],
    ) -> None:
        super().__init__(workspace, view, self._question, show, workspace.selection_changed)
        self._study = study
        self._nearby: Nearby | None = None

    def _question(self, encoding: LiveEncoding) -> Callable[[Progress], T | None]:
        if self._nearby is None or self._nearby.live is not encoding:
            self._nearby = Nearby(encoding)
        nearby, selection, study = self._nearby, self._workspace.selection, self._study

        def work(progress: Progress) -> T | None:
            focus = nearby.focus(selection.start, selection.end, selection.tokens)
            return None if focus is None else study(focus)

        return work
