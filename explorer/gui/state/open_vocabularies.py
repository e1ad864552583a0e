"""The vocabularies that a window has open: A, B and the extras. It is the base class of `Workspace`."""

from collections.abc import Callable, Sequence
from importlib import import_module
from threading import Event
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.gui.state.slots import BarEntry, Slot, VocabularySpec
from explorer.gui.state.worker import Task, Worker

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

VOCABULARY_TOPIC = "vocabulary"
"""For `notify`: a vocabulary could not be opened. The message goes when the user tries another."""


class OpenVocabularies(QObject):
    vocabulary_changed = Signal(object)  # Slot
    extras_changed = Signal()
    notified = Signal(str, str, str)  # text, level, topic

    def __init__(self, parent: QObject | None, worker: Worker | None) -> None:
        super().__init__(parent)
        self.worker = worker or Worker(self)
        self.variants: list[Tokenizer] = []
        self.unopened: list[VocabularySpec] = []  # stored extras that are still being opened
        self._tokenizers: dict[Slot, Tokenizer] = {}
        self._origins: dict[Slot, VocabularySpec | None] = {}
        self._extras: dict[Tokenizer, VocabularySpec | None] = {}
        self._loaders = {slot: self.worker.task(self) for slot in Slot}
        self._a_is_shown = Event()
        self._loaders[Slot.A].busy_changed.connect(self._note_a, Qt.ConnectionType.QueuedConnection)

    def tokenizer(self, slot: Slot) -> "Tokenizer | None":
        """None until the slot's first vocabulary has loaded, and for B while there is only one."""
        return self._tokenizers.get(slot)

    def is_vacant(self, slot: Slot) -> bool:
        """Whether the slot has no vocabulary and none is on its way, as B after its removal."""
        return bool(self._tokenizers) and slot not in self._tokenizers and not self._loaders[slot].busy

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
            self._encode_again(slot)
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
        """Load on `loader(slot)`, then `set_vocabulary`. An error goes to `failed`, or else to `notified`."""

        # Reading holds the GIL, so a B that is being restored would delay the first count.
        waits = slot is Slot.B and not download and self._loaders[Slot.A].busy
        if waits:
            self._a_is_shown.clear()

        def work(progress: Progress) -> "Tokenizer":
            while waits and not self._a_is_shown.wait(0.05):
                progress(0, 0)
            from explorer.library.loading import load

            import_module("explorer.core.live")  # so that the first encoding is quick enough to wait for
            return load(spec, pattern=pattern, progress=progress, download=download)

        self._loaders[slot].start(
            work,
            lambda tokenizer: self.set_vocabulary(slot, tokenizer, VocabularySpec(spec, pattern)),
            failed or (lambda error: self.notified.emit(str(error), "error", VOCABULARY_TOPIC)),
        )

    def loader(self, slot: Slot) -> Task:
        """The task that loads this slot's vocabulary: watch its progress, or cancel it."""
        return self._loaders[slot]

    def entries(self) -> list[BarEntry]:
        """The vocabulary bar: A, B, then the extras."""
        slots = [BarEntry(self.tokenizer(slot), self.origin(slot)) for slot in Slot]
        return slots + [BarEntry(*extra) for extra in self._extras.items()]

    def arrange(self, entries: Sequence[BarEntry]) -> None:
        """Make these the bar. Views hear of it only when every place has changed."""
        before = self.entries()
        changed = []
        for slot, old, new in zip(Slot, before, [*entries, BarEntry(), BarEntry()], strict=False):
            if new != old:
                changed.append(slot)
                self._loaders[slot].cancel()
                self._origins[slot] = new.origin
                if new.tokenizer:
                    self._tokenizers[slot] = new.tokenizer
                else:
                    self._tokenizers.pop(slot, None)
        self._extras = {each.tokenizer: each.origin for each in entries[len(Slot) :] if each.tokenizer}
        self._encode_again(*changed)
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
            self.arrange([*entries[:place], BarEntry(tokenizer, origin), *entries[place + 1 :]])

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

    def _note_a(self) -> None:
        if not self._loaders[Slot.A].busy:
            self._a_is_shown.set()

    def _encode_again(self, *slots: Slot) -> None:
        """These slots have another vocabulary, or none. Views have not been told yet."""
        raise NotImplementedError
