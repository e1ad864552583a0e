"""The work of `count` on one part of a corpus, which may run on another thread or machine."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.base.charsets import WrongCharset
from explorer.base.progress import Progress, silent
from explorer.core.batch import Documents, encode_documents
from explorer.core.changes import count_loss
from explorer.core.marks import Loss
from explorer.core.streaming import StreamEncoder
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.batch import BATCH_BYTES, DocumentBatch
from explorer.corpus.ledger import Ledger
from explorer.corpus.part_reader import PartReader, in_parts
from explorer.corpus.parts import Part
from explorer.native.boundary import Ints

if TYPE_CHECKING:
    from explorer.analysis.chat.batch import ChatCounter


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
    ledger: Ledger = field(default_factory=Ledger)
    estimate: bool = False  # whether it holds chats whose framing is not published
    chat_notes: Counter[str] = field(default_factory=Counter)

    def add(self, file: str, tokens: int, size: int, documents: int) -> None:
        before = self.files.get(file, (0, 0, 0))
        self.files[file] = before[0] + tokens, before[1] + size, before[2] + documents

    def absorb(self, other: "PartCounts") -> None:
        """Add all of another part but its ledger, which the corpus's plan merges."""
        self.loss += other.loss
        self.estimate |= other.estimate
        self.chat_notes.update(other.chat_notes)
        for file, counts in other.files.items():
            self.add(file, *counts)


class ChatCounters:
    """A counter has a process, which is slow to start, so a thread that is done leaves it for the next."""

    def __init__(self, tokenizer: Tokenizer, template: str | None, shared: bool = True) -> None:
        self._tokenizer, self._template, self.shared = tokenizer, template, shared
        self._idle: list[ChatCounter] = []

    def __reduce__(self) -> tuple[Any, ...]:
        """On another machine, each part closes its own."""
        return ChatCounters, (self._tokenizer, self._template, False)

    @contextmanager
    def borrowed(self) -> Iterator["ChatCounter"]:
        from explorer.analysis.chat.batch import ChatCounter

        try:
            counter = self._idle.pop()
        except IndexError:
            counter = ChatCounter(self._tokenizer, self._template)
        with ExitStack() as on_error:
            yield on_error.enter_context(counter)
            on_error.pop_all()
        self._idle.append(counter)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


def count_part(
    tokenizer: Tokenizer, options: CountOptions, chats: ChatCounters, part: Part, progress: Progress = silent
) -> PartCounts:
    with nullcontext() if chats.shared else closing(chats):
        return _count_part(tokenizer, options, chats, PartReader(part, progress))


def _count_part(
    tokenizer: Tokenizer, options: CountOptions, chats: ChatCounters, reader: PartReader
) -> PartCounts:
    counts, template = PartCounts(ledger=reader.ledger), tokenizer.template
    framing = len(template.before) + len(template.after) if options.add_special else 0
    for batch in reader:
        reader.report()
        if batch.chats is not None:
            with chats.borrowed() as counter:
                _count_chats(counter, batch, reader, counts)
        elif batch.more is not None or len(batch.data) > 8 * BATCH_BYTES:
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
    counter: "ChatCounter", batch: DocumentBatch, reader: PartReader, counts: PartCounts
) -> None:
    from explorer.analysis.chat.checks import CHECKS

    file, ledger = batch.files[0], counts.ledger
    for chat, line in zip(
        counter.count(batch.chats or (), lambda *_: reader.report()), batch.lines.tolist(), strict=True
    ):
        if chat.error:
            ledger.skip(file, line, chat.error)
            ledger.documents -= 1
            continue
        counts.add(file, chat.tokens, len(chat.data), 1)
        for check in chat.failed:
            ledger.remark(f"A chat fails a check: {CHECKS[check]}", file, line)
    counts.estimate |= counter.estimate
    counts.chat_notes.update(counter.notes)
    counter.notes.clear()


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
        for block in chain(in_parts(batch.data, 2 * BATCH_BYTES), batch.more or (), [None]):
            reader.report()
            size += len(block or b"")
            for encoding, window in encoder.feed(block or b"", last=block is None):
                tokens, loss = tokens + len(window), loss + count_loss(encoding.data, window.changes)
    except WrongCharset as error:
        counts.ledger.skip(file, 0, str(error).removeprefix(f"{file} "))
        counts.ledger.documents -= 1
    else:
        counts.add(file, tokens, size, 1)
        counts.loss += loss
