"""What `count` and `compare` both do with the chats of a corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from explorer.analysis.chat.batch import ChatCount, ChatCounter
from explorer.base.phrases import counted
from explorer.base.report import distinct
from explorer.corpus.batch import DocumentBatch
from explorer.corpus.ledger import Ledger
from explorer.corpus.part_reader import PartReader

MAX_NOTES = 50  # different ones; a note can quote the keys of a row


@dataclass
class ChatTally:
    """Running totals of one vocabulary's chats."""

    chats: int = 0
    trained: int = 0
    estimate: bool = False  # whether the framing of some is not published
    chats_by_note: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, counts: Sequence[ChatCount]) -> "ChatTally":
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
) -> tuple[DocumentBatch, list[list[ChatCount]]]:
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
