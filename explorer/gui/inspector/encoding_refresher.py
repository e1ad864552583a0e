"""Keeps a part of the inspector in step with the encoding that it studies."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QWidget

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

    `ask` returns None if what is shown still holds. `message` shows errors. With `whole_text`, the work
    grows with the text, so it waits for a longer pause in typing.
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
        self.message.show_text("Cancelled.", action=("Start Again", self.invalidate))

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
