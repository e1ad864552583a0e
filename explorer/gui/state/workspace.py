"""What the tabs share: the text, the vocabularies, the selection. Tabs talk through it, never to each other.

A typical view:

    workspace.want(Slot.A, self)
    workspace.watch(self, self._refresh, workspace.encoding_changed)

    def _refresh(self) -> None:
        encoding = self._workspace.encoding(Slot.A)  # None until it is current: show no number then

All offsets are bytes of the text's UTF-8. This module is loaded at launch, so it must not import numpy.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal, SignalInstance
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from explorer.base.errors import ExplorerError
from explorer.core.document import Document, Edit
from explorer.core.text import Text
from explorer.gui.state.open_vocabularies import VOCABULARY_TOPIC, OpenVocabularies
from explorer.gui.state.preferences import Preferences
from explorer.gui.state.refresh import Refresher, is_showing
from explorer.gui.state.slots import BarEntry, EncodeOptions, Slot, SlotEncoder, VocabularySpec
from explorer.gui.state.vocabulary_colors import VocabularyColors
from explorer.gui.state.worker import Task

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding
    from explorer.core.tokenizer import Tokenizer

__all__ = [
    "VOCABULARY_TOPIC",
    "BarEntry",
    "EncodeOptions",
    "Selection",
    "Slot",
    "Spans",
    "VocabularySpec",
    "Workspace",
]

Spans = tuple[Sequence[int], Sequence[int]]
"""(starts, ends), in order and disjoint; lists or numpy arrays."""


@dataclass(frozen=True)
class Selection:
    """From `anchor` to `caret`. `tokens` is set when tokens of A were picked, by index, rather than text:
    that is how part of a character, or an inserted token, is selected."""

    anchor: int = 0
    caret: int = 0
    tokens: range | None = None

    @property
    def start(self) -> int:
        return min(self.anchor, self.caret)

    @property
    def end(self) -> int:
        return max(self.anchor, self.caret)


class Workspace(OpenVocabularies):
    """One window's text and vocabularies. Use it on the GUI thread only; hand tasks its immutable values.

    Views also reach the window's `worker`, `preferences`, `drafts` and `colors` through it.
    A workspace for another text, such as a preview, is made `sharing` those with the user's, to which it
    also passes its messages and links.
    """

    text_changing = Signal()  # before the new text is encoded: the time to cancel long work on the old one
    text_changed = Signal()
    text_replaced = Signal()  # just before `text_changed`, if nothing of the old text is left
    selection_changed = Signal()
    options_changed = Signal()
    encoding_changed = Signal(object)  # Slot: `encoding(slot)` went stale, became current, or failed
    highlights_changed = Signal()
    tab_changed = Signal()

    token_requested = Signal(object, int)  # Tokenizer, id; the Merges tab is built and current by then
    stretch_requested = Signal(int, int)  # start, end; the editors that are showing scroll to it
    facts_requested = Signal(object)  # Tokenizer; the Facts view is built and current by then
    chat_requested = Signal(object, str, object)  # JSON, title, Tokenizer or None; Chat is current by then
    tab_requested = Signal(str, str)  # tab, view or ""
    preview_requested = Signal(object, str, object)  # text, title, selection

    def __init__(self, parent: QObject | None = None, *, sharing: "Workspace | None" = None) -> None:
        super().__init__(parent, sharing.worker if sharing else None)
        self.read_only = ""  # if not empty, the message with which every edit is refused
        self.document = Document()
        self.selection = Selection()
        self.options = EncodeOptions()
        self.highlights: Spans | None = None
        self.preferences: Preferences = sharing.preferences if sharing else Preferences(self)
        self.drafts: Preferences = sharing.drafts if sharing else Preferences(self)
        self.colors: VocabularyColors = sharing.colors if sharing else VocabularyColors(self.compared)
        self._encoders = {slot: SlotEncoder(self.worker, self) for slot in Slot}
        self._viewers: dict[Slot, list[QWidget]] = {slot: [] for slot in Slot}
        for slot, encoder in self._encoders.items():
            encoder.changed.connect(lambda slot=slot: self._encoded(slot))
            self.loader(slot).busy_changed.connect(lambda _, slot=slot: self._note_vacancy(slot))
        self._answering = False
        self._edited_at = 0.0
        if sharing:
            self.notified.connect(sharing.notified)
            self.tab_requested.connect(sharing.tab_requested)
            self.token_requested.connect(sharing.token_requested)

    # The text

    @property
    def text(self) -> Text:
        return self.document.text

    def replace(
        self, start: int, end: int, inserted: str | Text, *, typed: bool = False, revision: bool = False
    ) -> bool:
        """Make one undoable edit and put the caret after it. Past the size limit, say so and return False.

        A `revision`, such as Replace All, stays tied to the text's file even if it spans the whole text.
        """
        if self.read_only:
            self.notify(self.read_only)
            return False
        try:
            edit = self.document.replace(start, end, inserted, typed=typed, revision=revision)
        except ExplorerError as error:
            self.notify(str(error), "error")
            return False
        if count := self.document.replaced_surrogates:
            self.notify(f"Lone surrogates have no UTF-8 form: {count:,} replaced by U+FFFD.", "warning")
        self._edited(edit)
        return True

    def set_text(self, text: str | Text, *, revision: bool = False) -> bool:
        """Replace the whole text, as one undoable edit, and put the caret at its start."""
        if not self.replace(0, self.text.size, text, revision=revision):
            return False
        self.show_stretch(0, 0)
        return True

    def set_read_only_text(self, text: str | Text, refusal: str) -> None:
        """Replace the whole text, with nothing to undo. From then on an edit only shows `refusal`."""
        self.read_only = ""
        self.set_text(text)
        self.document.forget_history()
        self.read_only = refusal

    def undo(self) -> None:
        if edit := self.document.undo():
            self._edited(edit)

    def redo(self) -> None:
        if edit := self.document.redo():
            self._edited(edit)

    def until_typing_pauses(self, milliseconds: int) -> int:
        """How long until the last edit is that many milliseconds old. For a `Refresher.delay`."""
        return max(0, milliseconds - int(1000 * (time.monotonic() - self._edited_at)))

    def select(self, anchor: int, caret: int, tokens: range | None = None) -> None:
        selection = Selection(min(int(anchor), self.text.size), min(int(caret), self.text.size), tokens)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def highlight(self, spans: Spans | None) -> None:
        """Pick out these spans in the Tokens tab's editor, until the next edit; None ends it."""
        self.highlights = spans
        self.highlights_changed.emit()

    # Encodings

    def set_options(self, options: EncodeOptions) -> None:
        if options != self.options:
            self.options = options
            self._encode_again(*Slot)
            self.options_changed.emit()

    def want(self, slot: Slot, view: QWidget) -> None:
        """Keep this slot's encoding current whenever `view` is showing."""
        self._viewers[slot].append(view)
        self.watch(view, lambda: self._work(slot)).always_on_show = True

    def encoding(self, slot: Slot) -> "LiveEncoding | None":
        """The encoding of exactly the present text, vocabulary and options, or None while there is none."""
        return self._encoders[slot].current

    def latest_encoding(self, slot: Slot) -> "LiveEncoding | None":
        """As `encoding`, but perhaps of an earlier text (its `.text`). Never show its count."""
        return self._encoders[slot].latest

    def encoding_error(self, slot: Slot) -> ExplorerError | None:
        """Why there will be no encoding of the present text, such as a pattern that ran out of time."""
        return self._encoders[slot].error

    def encoder(self, slot: Slot) -> Task:
        """The task that encodes this slot, for its progress."""
        return self._encoders[slot].task

    # Between views

    def watch(self, view: QWidget, refresh: Callable[[], object], *signals: SignalInstance) -> Refresher:
        """Call `refresh()` after any of `signals`: once for a burst, and not until `view` is showing."""
        refresher = Refresher(self.worker, view, refresh, *signals)
        self.tab_changed.connect(refresher.wake)
        return refresher

    def show_tab(self, title: str, view: str = "") -> None:
        """Bring a tab, and perhaps one of its views, to the front, building it if need be."""
        self.tab_requested.emit(title, view)

    def preview(self, text: str, title: str = "", selection: tuple[int, int] = (0, 0)) -> None:
        """Show a document, word or example, read-only, under A and B. The user's text is not touched."""
        self.preview_requested.emit(text, title, selection)

    def open_chat(self, request: str, title: str, tokenizer: "Tokenizer | None" = None) -> None:
        """Show a dataset's example, given as JSON, in the Chat tab. The user's own chat is not touched."""
        self.show_tab("Chat")
        self.chat_requested.emit(request, title, tokenizer)

    def show_token(self, tokenizer: "Tokenizer", id: int) -> None:
        """Open a token's row in the Merges tab."""
        self.show_tab("Merges")
        self.token_requested.emit(tokenizer, int(id))

    def show_stretch(self, start: int, end: int) -> None:
        """Select a stretch of the text and scroll to it, in the current tab."""
        self.select(start, end)
        self.stretch_requested.emit(self.selection.start, self.selection.end)

    def notify(self, text: str, level: str = "info", topic: str = "") -> None:
        """A message in the status line ("info", "warning", "error"), for what has no place in a view.

        It goes at the next edit or change of tab. One with a `topic` stays until that topic's next message,
        which may be empty.
        """
        self.notified.emit(text, level, topic)

    def close(self) -> None:
        self.worker.shutdown()

    def _edited(self, edit: Edit) -> None:
        self._edited_at = time.monotonic()
        self.selection = Selection(edit.new_end, edit.new_end)
        self.text_changing.emit()
        if edit.removed and len(edit.inserted) == self.text.size and not edit.revision:
            self.text_replaced.emit()
        if self.highlights is not None:
            self.highlight(None)
        self._encode_again(*Slot, then=self.text_changed)
        self.selection_changed.emit()

    def _encode_again(self, *slots: Slot, then: SignalInstance | None = None) -> None:
        """Start on new encodings, and tell views once, whether or not the answers came at once."""
        if Slot.A in slots:
            self.selection = replace(self.selection, tokens=None)
        self._answering = True
        for slot in slots:
            if slot in self._tokenizers:
                self._encoders[slot].ask(self._tokenizers[slot], self.options, self.text)
                self._work(slot)
            else:
                self._encoders[slot].clear()
        self._answering = False
        if then:
            then.emit()
        for slot in slots:
            self.encoding_changed.emit(slot)

    def _work(self, slot: Slot) -> None:
        self._viewers[slot] = [view for view in self._viewers[slot] if isValid(view)]
        if any(map(is_showing, self._viewers[slot])):
            self._encoders[slot].work()

    def _note_vacancy(self, slot: Slot) -> None:
        """A load into an empty slot has begun or ended, so a count is now to be expected or not."""
        if self._tokenizers and slot not in self._tokenizers:
            self.encoding_changed.emit(slot)

    def _encoded(self, slot: Slot) -> None:
        if not self._answering:
            self.encoding_changed.emit(slot)
            self._work(slot)
