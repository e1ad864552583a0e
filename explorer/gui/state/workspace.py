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
from contextlib import nullcontext
from dataclasses import dataclass, replace
from threading import Lock
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal, SignalInstance
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.core.document import Document, Edit
from explorer.core.text import Text
from explorer.gui.state.preferences import Preferences
from explorer.gui.state.refresh import Refresher, is_showing
from explorer.gui.state.slots import EncodeOptions, Entry, Slot, SlotEncoder, VocabularySpec
from explorer.gui.state.vocabulary_colors import VocabularyColors
from explorer.gui.state.worker import Task, Worker

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding
    from explorer.core.tokenizer import Tokenizer

__all__ = [
    "VOCABULARY_TOPIC",
    "EncodeOptions",
    "Entry",
    "Selection",
    "Slot",
    "Spans",
    "VocabularySpec",
    "Workspace",
]

VOCABULARY_TOPIC = "vocabulary"
"""For `notify`: a vocabulary could not be opened. The message goes when the user tries another."""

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


class Workspace(QObject):
    """One window's text and vocabularies. Use it on the GUI thread only; hand tasks its immutable values.

    Views also reach the window's `worker`, `preferences`, `drafts` and `colors` through it.
    A workspace for another text, such as a preview, is made `sharing` those with the user's.
    """

    text_changed = Signal()
    text_replaced = Signal()  # just before `text_changed`, if nothing of the old text is left
    selection_changed = Signal()
    options_changed = Signal()
    vocabulary_changed = Signal(object)  # Slot
    encoding_changed = Signal(object)  # Slot: `encoding(slot)` went stale, became current, or failed
    extras_changed = Signal()
    highlights_changed = Signal()
    tab_changed = Signal()

    token_requested = Signal(object, int)  # Tokenizer, id; the Merges tab is built and current by then
    stretch_requested = Signal(int, int)  # start, end; the editors that are showing scroll to it
    facts_requested = Signal(object)  # Tokenizer; the Facts view is built and current by then
    chat_requested = Signal(object, str, object)  # JSON, title, Tokenizer or None; Chat is current by then
    tab_requested = Signal(str, str)  # tab, view or ""
    preview_requested = Signal(object, str, object)  # text, title, selection
    notified = Signal(str, str, str)  # text, level, topic

    def __init__(self, parent: QObject | None = None, *, sharing: "Workspace | None" = None) -> None:
        super().__init__(parent)
        self.worker: Worker = sharing.worker if sharing else Worker(self)
        self.read_only = False
        self.document = Document()
        self.selection = Selection()
        self.options = EncodeOptions()
        self.highlights: Spans | None = None
        self.variants: list[Tokenizer] = []
        self.preferences: Preferences = sharing.preferences if sharing else Preferences(self)
        self.drafts: Preferences = sharing.drafts if sharing else Preferences(self)
        self.colors: VocabularyColors = sharing.colors if sharing else VocabularyColors(self.compared)
        self.unopened: list[VocabularySpec] = []  # stored extras that are still being opened
        self._tokenizers: dict[Slot, Tokenizer] = {}
        self._origins: dict[Slot, VocabularySpec | None] = {}
        self._extras: dict[Tokenizer, VocabularySpec | None] = {}
        self._loaders = {slot: self.worker.task(self) for slot in Slot}
        self._reading = Lock()
        self._encoders = {slot: SlotEncoder(self.worker, self) for slot in Slot}
        self._viewers: dict[Slot, list[QWidget]] = {slot: [] for slot in Slot}
        for slot, encoder in self._encoders.items():
            encoder.changed.connect(lambda slot=slot: self._encoded(slot))
        self._answering = False
        self._edited_at = 0.0

    # The text

    @property
    def text(self) -> Text:
        return self.document.text

    def replace(self, start: int, end: int, inserted: str | Text, *, typed: bool = False) -> bool:
        """Make one undoable edit and put the caret after it. Past the size limit, say so and return False."""
        if self.read_only:
            self.notify("A preview cannot be edited. Choose Use as My Text to edit it.")
            return False
        try:
            edit = self.document.replace(start, end, inserted, typed=typed)
        except ExplorerError as error:
            self.notify(str(error), "error")
            return False
        if count := self.document.replaced_surrogates:
            self.notify(f"Lone surrogates have no UTF-8 form: {count:,} replaced by U+FFFD.", "warning")
        self._edited(edit)
        return True

    def set_text(self, text: str | Text) -> bool:
        """Replace the whole text, as one undoable edit, and put the caret at its start."""
        if not self.replace(0, self.text.size, text):
            return False
        self.show_stretch(0, 0)
        return True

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

    # Vocabularies

    def tokenizer(self, slot: Slot) -> "Tokenizer | None":
        """None until the slot's first vocabulary has loaded, and for B while there is only one."""
        return self._tokenizers.get(slot)

    def origin(self, slot: Slot) -> VocabularySpec | None:
        """What the slot will open after a restart."""
        return self._origins.get(slot)

    def set_vocabulary(
        self, slot: Slot, tokenizer: "Tokenizer", origin: VocabularySpec | None = None
    ) -> None:
        """Without an `origin` (a what-if, an unsaved result), a restart brings back the last that had one."""
        self._loaders[slot].cancel()
        if origin:
            self._origins[slot] = origin
        if tokenizer is not self._tokenizers.get(slot):
            self._tokenizers[slot] = tokenizer
            self._ask(slot)
        self.vocabulary_changed.emit(slot)

    def load(
        self,
        slot: Slot,
        spec: str,
        pattern: str | None = None,
        failed: Callable[[ExplorerError], object] | None = None,
        *,
        download: bool = True,
    ) -> None:
        """Load on `loader(slot)`, then `set_vocabulary`. An error goes to `failed`, or else to `notify`."""

        def work(progress: Progress) -> "Tokenizer":
            # From disk, one at a time: they share the GIL, and the first count waits only for A.
            with nullcontext() if download else self._reading:
                from explorer.library.loading import load

                return load(spec, pattern=pattern, progress=progress, download=download)

        self._loaders[slot].start(
            work,
            lambda tokenizer: self.set_vocabulary(slot, tokenizer, VocabularySpec(spec, pattern)),
            failed or (lambda error: self.notify(str(error), "error", VOCABULARY_TOPIC)),
        )

    def loader(self, slot: Slot) -> Task:
        """The task that loads this slot's vocabulary: watch its progress, or cancel it."""
        return self._loaders[slot]

    def entries(self) -> list[Entry]:
        """The vocabulary bar: A, B, then the extras."""
        slots = [Entry(self.tokenizer(slot), self.origin(slot)) for slot in Slot]
        return slots + [Entry(*extra) for extra in self._extras.items()]

    def arrange(self, entries: Sequence[Entry]) -> None:
        """Make these the bar. Views hear of it only when every place has changed."""
        before = self.entries()
        changed = []
        for slot, old, new in zip(Slot, before, [*entries, Entry(), Entry()], strict=False):
            if new != old:
                changed.append(slot)
                self._loaders[slot].cancel()
                self._origins[slot] = new.origin
                if new.tokenizer:
                    self._tokenizers[slot] = new.tokenizer
                else:
                    self._tokenizers.pop(slot, None)
                    self._encoders[slot].clear()
        self._extras = {each.tokenizer: each.origin for each in entries[len(Slot) :] if each.tokenizer}
        self._ask(*changed)
        for slot in changed:
            self.vocabulary_changed.emit(slot)
        if self.entries()[len(Slot) :] != before[len(Slot) :]:
            self.extras_changed.emit()

    def put(self, place: int, tokenizer: "Tokenizer", origin: VocabularySpec | None = None) -> None:
        """Change the vocabulary at a place in the bar."""
        if place < len(Slot):
            self.set_vocabulary(list(Slot)[place], tokenizer, origin)
        else:
            entries = self.entries()
            self.arrange([*entries[:place], Entry(tokenizer, origin), *entries[place + 1 :]])

    def can_swap(self, first: int, second: int) -> bool:
        return all(self.entries()[place].tokenizer for place in (first, second))

    def swap(self, first: int = 0, second: int = 1) -> None:
        """Exchange two places in the bar; by default, A and B."""
        if self.can_swap(first, second):
            entries = self.entries()
            entries[first], entries[second] = entries[second], entries[first]
            self.arrange(entries)

    def can_remove(self, place: int) -> bool:
        """The last vocabulary stays."""
        held = [at for at, entry in enumerate(self.entries()) if entry.tokenizer]
        return place in held and len(held) > 1

    def remove(self, place: int) -> None:
        """Take a vocabulary out of the bar. Those after it move up."""
        if self.can_remove(place):
            entries = self.entries()
            self.arrange(entries[:place] + [entry for entry in entries[place + 1 :] if entry.tokenizer])

    @property
    def extras(self) -> "list[Tokenizer]":
        """The vocabularies after A and B in the bar."""
        return list(self._extras)

    def extra_origin(self, tokenizer: "Tokenizer") -> VocabularySpec | None:
        return self._extras.get(tokenizer)

    def add_extra(self, tokenizer: "Tokenizer", origin: VocabularySpec | None = None) -> None:
        """Add a vocabulary after A and B. With an `origin`, it comes back after a restart."""
        if tokenizer not in self._extras and (origin is None or origin not in self._extras.values()):
            self._extras[tokenizer] = origin
            self.extras_changed.emit()

    def compared(self) -> "list[Tokenizer]":
        """A, B and the extras, each once."""
        chosen = [self._tokenizers[slot] for slot in Slot if slot in self._tokenizers]
        return list(dict.fromkeys([*chosen, *self._extras]))

    def add_variant(self, tokenizer: "Tokenizer") -> None:
        """Offer a what-if or an unsaved result in the pickers, until the window closes. The last 12 stay."""
        others = [variant for variant in self.variants if variant.label != tokenizer.label]
        self.variants = [*others, tokenizer][-12:]

    # Encodings

    def set_options(self, options: EncodeOptions) -> None:
        if options != self.options:
            self.options = options
            self._ask(*Slot)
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
        if edit.removed and len(edit.inserted) == self.text.size:
            self.text_replaced.emit()
        if self.highlights is not None:
            self.highlight(None)
        self._ask(*Slot, then=self.text_changed)
        self.selection_changed.emit()

    def _ask(self, *slots: Slot, then: SignalInstance | None = None) -> None:
        """Start on new encodings, and tell views once, whether or not the answers came at once."""
        if Slot.A in slots:
            self.selection = replace(self.selection, tokens=None)
        self._answering = True
        for slot in slots:
            if slot in self._tokenizers:
                self._encoders[slot].ask(self._tokenizers[slot], self.options, self.text)
                self._work(slot)
        self._answering = False
        if then:
            then.emit()
        for slot in slots:
            self.encoding_changed.emit(slot)

    def _work(self, slot: Slot) -> None:
        self._viewers[slot] = [view for view in self._viewers[slot] if isValid(view)]
        if any(map(is_showing, self._viewers[slot])):
            self._encoders[slot].work()

    def _encoded(self, slot: Slot) -> None:
        if not self._answering:
            self.encoding_changed.emit(slot)
            self._work(slot)
