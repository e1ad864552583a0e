"""The work of `count` on one part of a corpus, which may run on another thread or machine."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from explorer.analysis.chat.checks import CHECKS, NO_FINAL_REPLY
from explorer.analysis.chat.shared_counter import SharedCounter, add_notes
from explorer.base.charsets import WrongCharset
from explorer.base.progress import Progress, silent
from explorer.core.batch import Documents, encode_documents
from explorer.core.changes import count_loss
from explorer.core.marks import Loss
from explorer.core.streaming import StreamEncoder
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.batch import DocumentBatch
from explorer.corpus.ledger import Ledger
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import Part
from explorer.native.boundary import Ints


@dataclass(frozen=True)
class CountOptions:
    """As `Tokenizer.encode` takes them. A chat's template adds its own start and end tokens."""

    parse_special: bool = True
    add_special: bool = False
    template: str | None = None  # for chats, in place of the vocabulary's own


@dataclass
class PartCounts:
    files: dict[str, tuple[int, int, int]] = field(default_factory=dict)  # tokens, bytes and documents
    loss: Loss = field(default_factory=Loss)
    read: Ledger = field(default_factory=Ledger)  # what reading left out
    counted: Ledger = field(default_factory=Ledger)  # and what counting did
    estimate: bool = False  # whether it holds chats whose framing is not published
    chat_notes: Counter[str] = field(default_factory=Counter)

    def add(self, file: str, tokens: int, size: int, documents: int) -> None:
        before = self.files.get(file, (0, 0, 0))
        self.files[file] = before[0] + tokens, before[1] + size, before[2] + documents

    def absorb(self, later: "PartCounts") -> None:
        self.loss += later.loss
        self.read.absorb(later.read)
        self.counted.absorb(later.counted)
        self.estimate |= later.estimate
        add_notes(self.chat_notes, later.chat_notes)
        for file, counts in later.files.items():
            self.add(file, *counts)


def count_part(
    tokenizer: Tokenizer, options: CountOptions, chats: SharedCounter, part: Part, progress: Progress = silent
) -> PartCounts:
    reader = PartReader(part, progress)
    counts, template = PartCounts(read=reader.ledger), tokenizer.template
    framing = len(template.before) + len(template.after) if options.add_special else 0
    for batch in reader:
        reader.report()
        if batch.chats is not None:
            _count_chats(chats, batch, reader, counts)
        elif batch.is_long:
            _count_long(tokenizer, options, batch, reader, counts, framing)
        else:
            sums, loss = _tokens_by_file(tokenizer, options.parse_special, batch)
            counts.loss += loss
            edges = [*batch.firsts, len(batch)]
            sums = sums + framing * np.diff(edges)
            figures = (each.tolist() for each in (sums, np.diff(batch.offsets[edges]), np.diff(edges)))
            for row in zip(batch.files, *figures, strict=True):
                counts.add(*row)
    return counts


def _tokens_by_file(tokenizer: Tokenizer, parse_special: bool, batch: DocumentBatch) -> tuple[Ints, Loss]:
    found = encode_documents(tokenizer, Documents.at(batch.data, batch.offsets), parse_special=parse_special)
    return np.add.reduceat(found.counts, batch.firsts), found.loss


def _count_chats(
    counter: SharedCounter, batch: DocumentBatch, reader: PartReader, counts: PartCounts
) -> None:
    file, ledger, chats = (
        batch.files[0],
        counts.counted,
        counter.count(batch.chats or (), lambda *_: reader.report()),
    )
    for chat, line in zip(chats.counts, batch.lines.tolist(), strict=True):
        if chat.error:
            ledger.skip(file, line, chat.error)
            ledger.documents -= 1
            continue
        counts.add(file, chat.tokens, len(chat.data), 1)
        for check in chat.failed:
            if check != NO_FINAL_REPLY:  # requests are counted as often as training data
                ledger.remark(f"A chat fails a check: {CHECKS[check]}", file, line)
    counts.estimate |= chats.estimate
    add_notes(counts.chat_notes, chats.notes)


def _count_long(
    tokenizer: Tokenizer,
    options: CountOptions,
    batch: DocumentBatch,
    reader: PartReader,
    counts: PartCounts,
    framing: int,
) -> None:
    """One long document, a block at a time. If its end cannot be decoded, none of it counts."""
    encoder, file = StreamEncoder(tokenizer, options.parse_special), batch.files[0]
    tokens, size, loss = framing, 0, Loss()
    try:
        for block in chain(reader.blocks(batch), [b""]):
            size += len(block)
            for encoding, window in encoder.feed(block, last=not block):
                tokens, loss = tokens + len(window), loss + count_loss(encoding.data, window.changes)
    except WrongCharset as error:
        counts.counted.skip(file, 0, str(error).removeprefix(f"{file} "))
        counts.counted.documents -= 1
    else:
        counts.add(file, tokens, size, 1)
        counts.loss += loss
