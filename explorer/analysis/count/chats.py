"""What `count` and `compare` both do with the chats of a corpus."""

import threading
import weakref
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any

from explorer.base.phrases import counted
from explorer.base.progress import Progress
from explorer.base.report import distinct
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.batch import DocumentBatch
from explorer.corpus.ledger import Ledger
from explorer.corpus.part_reader import PartReader

if TYPE_CHECKING:
    from explorer.analysis.chat.batch import ChatCount
    from explorer.analysis.chat.formatter import ChatFormatter

MAX_NOTES = 50  # different ones; a note can quote the keys of a row


class ChatCounter:
    """One `ChatFormatter` for all the parts of a corpus, whichever threads measure them.

    It is imported and started at the first chat. A pickled copy has its own, which ends when it is dropped.
    """

    def __init__(self, tokenizer: Tokenizer, template: str | None, columns: Sequence[str]) -> None:
        self.tokenizer, self._template, self._columns = tokenizer, template, columns
        self._formatter: ChatFormatter | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return ChatCounter, (self.tokenizer, self._template, self._columns)

    def count(self, requests: Sequence[Any], progress: Progress) -> list["ChatCount"]:
        from explorer.analysis.chat.batch import measure_chats
        from explorer.analysis.chat.formatter import ChatFormatter

        with self._lock:
            if self._formatter is None:
                self._formatter = ChatFormatter(self.tokenizer, self._template, columns=self._columns)
                weakref.finalize(self, self._formatter.close)
            return measure_chats(self._formatter, requests, progress)

    def close(self) -> None:
        with self._lock:
            if self._formatter:
                self._formatter.close()


@dataclass
class ChatTally:
    """Running totals of one vocabulary's chats."""

    chats: int = 0
    trained: int = 0
    estimate: bool = False  # whether the framing of some is not published
    chats_by_note: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, counts: Sequence["ChatCount"]) -> "ChatTally":
        trained, estimate = sum(each.trained for each in counts), any(each.estimate for each in counts)
        return cls(
            len(counts), trained, estimate, Counter(chain.from_iterable(each.notes for each in counts))
        )

    def absorb(self, later: "ChatTally") -> None:
        self.chats += later.chats
        self.trained += later.trained
        self.estimate |= later.estimate
        for note, chats in later.chats_by_note.items():
            if note in self.chats_by_note or len(self.chats_by_note) < MAX_NOTES:
                self.chats_by_note[note] += chats

    def notes(self) -> list[str]:
        return [f"{note.rstrip('.')} ({counted(n, 'chat')})." for note, n in self.chats_by_note.items()]


def count_chats(
    counters: Sequence[ChatCounter], batch: DocumentBatch, reader: PartReader, ledger: Ledger
) -> tuple[DocumentBatch, list[list["ChatCount"]]]:
    """The chats that every vocabulary can take, and each vocabulary's counts of them.

    A chat that one refuses is left out for all, so that their totals can be compared. `ledger` says why.
    """
    found = [each.count(batch.chats or (), lambda *_: reader.report()) for each in counters]
    kept, names = [], distinct([each.tokenizer.label for each in counters])
    for at, counts in enumerate(zip(*found, strict=True)):
        if refusals := [(name, each.error) for name, each in zip(names, counts, strict=True) if each.error]:
            name, error = refusals[0]
            alike = sum(error == other for _, other in refusals) == len(names)
            ledger.skip(batch.file(at), int(batch.lines[at]), error if alike else f"{name}: {error}")
            ledger.documents -= 1
        else:
            kept.append(at)
    if len(kept) == len(batch):
        return batch, found
    return batch.take_chats(kept), [[counts[at] for at in kept] for counts in found]
