"""The base of the pages that explain the tokens at the caret."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from explorer.analysis.explain.caret_context import CaretContext, Focus
from explorer.base.progress import Progress
from explorer.core.live import LiveEncoding
from explorer.gui.inspector.encoding_refresher import EncodingRefresher
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets.layouts import column
from explorer.gui.widgets.message import empty_state

T = TypeVar("T")


class CaretPage(QWidget, Generic[T]):
    """A subclass fills `body` and implements `show_answer`. `study(focus)` runs off the GUI thread.

    `hint` is shown in place of `body` while the text has no tokens.
    """

    def __init__(self, workspace: Workspace, study: Callable[[Focus], T], hint: str) -> None:
        super().__init__()
        self._workspace, self._study = workspace, study
        self._context: CaretContext | None = None
        self.body, self._hint = QWidget(), empty_state(hint)
        self.refresher = EncodingRefresher(
            workspace, self, self._ask, self._show, workspace.selection_changed
        )
        column((self.body, 1), (self._hint, 1), on=self, gap=0)
        self.body.hide()
        self._hint.setVisible(not workspace.text.size)

    def show_answer(self, answer: T) -> None:
        raise NotImplementedError

    def _ask(self, encoding: LiveEncoding) -> Callable[[Progress], T | None]:
        if self._context is None or self._context.live is not encoding:
            self._context = CaretContext(encoding)
        context, selection, study = self._context, self._workspace.selection, self._study
        picked = selection.tokens if self.refresher.slot is Slot.A else None  # the id list holds A's tokens

        def work(progress: Progress) -> T | None:
            focus = context.focus(selection.start, selection.end, picked)
            return None if focus is None else study(focus)

        return work

    def _show(self, answer: T | None) -> None:
        self.body.setVisible(answer is not None)
        self._hint.setVisible(answer is None)
        if answer is not None:
            self.show_answer(answer)
