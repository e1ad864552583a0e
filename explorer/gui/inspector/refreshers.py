"""Refreshers for the parts of the inspector, each of which studies one slot's encoding."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QWidget

from explorer.analysis.explain.caret_context import CaretContext, Focus
from explorer.base.progress import Progress
from explorer.core.live import LiveEncoding
from explorer.gui.inspector.page_widgets import FloatingMessage
from explorer.gui.state.refresh import Refresher
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets.veil import Veil

T = TypeVar("T")

# Python work on another thread still competes with painting, so it waits for a gap between keystrokes.
_PAUSE_MS = 30
_TYPING_PAUSE_MS = 180
_LONG_PAUSE_MS = 600  # before work that grows with a large text
_LARGE_BYTES = 100_000


class EncodingRefresher(Refresher, Generic[T]):
    """Runs the work that `ask(encoding)` returns and hands its result to `show`. `view` fades meanwhile.

    `ask` returns None if what is shown still holds. `message` shows errors.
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
        super().__init__(workspace.worker, view, self._start, *signals)
        self._workspace, self._ask, self._show, self._whole_text = workspace, ask, show, whole_text
        self.slot = Slot.A
        self.message = FloatingMessage(view)
        self.delay = self._pause
        Veil(view, self)
        workspace.tab_changed.connect(self.wake)
        workspace.encoding_changed.connect(self._encoding_changed)
        self.cancelled.connect(self._offer_again)

    def follow(self, slot: Slot) -> None:
        """Study this slot's encoding from now on."""
        if slot is not self.slot:
            self.slot = slot
            self._encoding_changed(slot)

    def _encoding_changed(self, slot: Slot) -> None:
        if slot is self.slot:
            self.message.clear()
            self.invalidate()

    def _pause(self) -> int:
        if self._whole_text and self._workspace.text.size > _LARGE_BYTES:
            return _LONG_PAUSE_MS
        return max(_PAUSE_MS, self._workspace.until_typing_pauses(_TYPING_PAUSE_MS))

    def _offer_again(self) -> None:
        self.message.show_text("Stopped.", action=("Try Again", self.invalidate))

    def _start(self) -> None:
        if (encoding := self._workspace.encoding(self.slot)) is None:
            self.wait()
            # The parts of a page that study the whole text just fade, rather than each repeat the error.
            if error := self._workspace.encoding_error(self.slot):
                self.message.show_error("" if self._whole_text else error)
            return
        self.message.clear()
        if work := self._ask(encoding):
            self.run(work, self._show, self.message.show_error)


class CaretRefresher(EncodingRefresher[T | None]):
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
        self._context: CaretContext | None = None

    def _question(self, encoding: LiveEncoding) -> Callable[[Progress], T | None]:
        if self._context is None or self._context.live is not encoding:
            self._context = CaretContext(encoding)
        nearby, selection, study = self._context, self._workspace.selection, self._study
        picked = selection.tokens if self.slot is Slot.A else None  # the id list holds A's tokens

        def work(progress: Progress) -> T | None:
            focus = nearby.focus(selection.start, selection.end, picked)
            return None if focus is None else study(focus)

        return work
