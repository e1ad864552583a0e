"""The work of `count` on one part of a corpus, which may run on another thread or machine."""

from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from explorer.analysis.chat.checks import CHECKS, NO_FINAL_REPLY
from explorer.analysis.count.chats import ChatCounter, ChatTally, count_chats
from explorer.analysis.count.options import CountOptions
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


@dataclass
class PartCounts:
    files: dict[str, tuple[int, int, int]] = field(default_factory=dict)  # tokens, bytes and documents
    loss: Loss = field(default_factory=Loss)
    read: Ledger = field(default_factory=Ledger)  # what reading left out
    counted: Ledger = field(default_factory=Ledger)  # and what counting did
    chats: ChatTally = field(default_factory=ChatTally)

    def add(self, file: str, tokens: int, size: int, documents: int) -> None:
        before = self.files.get(file, (0, 0, 0))
        self.files[file] = before[0] + tokens, before[1] + size, before[2] + documents

    def absorb(self, later: "PartCounts") -> None:
        self.loss += later.loss
        self.read.absorb(later.read)
        self.counted.absorb(later.counted)
        self.chats.absorb(later.chats)
        for file, counts in later.files.items():
            self.add(file, *counts)


def count_part(
    tokenizer: Tokenizer, options: CountOptions, chats: ChatCounter, part: Part, progress: Progress = silent
) -> PartCounts:
    reader = PartReader(part, progress)
    counts = PartCounts(read=reader.ledger)
    for batch in reader:
        reader.report()
        if batch.chats is not None:
            _add_chats(chats, batch, reader, counts)
        elif batch.is_long:
            _add_long(tokenizer, options, batch, reader, counts)
        else:
            _add_short(tokenizer, options, batch, counts)
    return counts


def _add_short(tokenizer: Tokenizer, options: CountOptions, batch: DocumentBatch, counts: PartCounts) -> None:
    documents, edges = Documents.at(batch.data, batch.offsets), [*batch.firsts, len(batch)]
    found = encode_documents(tokenizer, documents, parse_special=options.parse_special)
    tokens = np.add.reduceat(found.counts, batch.firsts) + options.framing(tokenizer) * np.diff(edges)
    figures = (each.tolist() for each in (tokens, np.diff(batch.offsets[edges]), np.diff(edges)))
    for row in zip(batch.files, *figures, strict=True):
        counts.add(*row)
    counts.loss += found.loss


def _add_chats(counter: ChatCounter, batch: DocumentBatch, reader: PartReader, counts: PartCounts) -> None:
    batch, [chats] = count_chats([counter], batch, reader, counts.counted)
    counts.chats.absorb(ChatTally.of(chats))
    for chat, line in zip(chats, batch.lines.tolist(), strict=True):
        counts.add(batch.files[0], chat.tokens, len(chat.data), 1)
        for check in chat.failed:
            if check != NO_FINAL_REPLY:  # requests are counted as often as training data
                counts.counted.remark(f"A chat fails a check: {CHECKS[check]}", batch.files[0], line)


def _add_long(
    tokenizer: Tokenizer, options: CountOptions, batch: DocumentBatch, reader: PartReader, counts: PartCounts
) -> None:
    """One long document, a block at a time. If its end cannot be decoded, none of it counts."""
    encoder, file = StreamEncoder(tokenizer, options.parse_special), batch.files[0]
    tokens, size, loss = options.framing(tokenizer), 0, Loss()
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
