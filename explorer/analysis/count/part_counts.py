"""The work of `count` on one part of a corpus, which may run on another thread or machine."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from explorer.analysis.compare.corpus.batches import Batch, BatchEncoder
from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.core.changes import count_loss
from explorer.core.marks import Loss
from explorer.core.streaming import StreamEncoder
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.batch import BATCH_BYTES, DocumentBatch
from explorer.corpus.ledger import Ledger
from explorer.corpus.part_reader import PartReader, in_parts
from explorer.corpus.parts import Part


@dataclass(frozen=True)
class CountOptions:
    """As `Tokenizer.encode` takes them. A chat's template adds its own start and end tokens."""

    parse_special: bool = True
    add_special: bool = False


@dataclass
class PartCounts:
    files: dict[str, tuple[int, int, int]] = field(default_factory=dict)  # tokens, bytes and documents
    loss: Loss = field(default_factory=Loss)
    ledger: Ledger = field(default_factory=Ledger)

    def add(self, file: str, tokens: int, size: int, documents: int) -> None:
        before = self.files.get(file, (0, 0, 0))
        self.files[file] = before[0] + tokens, before[1] + size, before[2] + documents

    def absorb(self, other: "PartCounts") -> None:
        """Add another part's files and loss. Ledgers are merged by the corpus's plan."""
        self.loss += other.loss
        for file, counts in other.files.items():
            self.add(file, *counts)


def count_part(
    tokenizer: Tokenizer, options: CountOptions, part: Part, progress: Progress = silent
) -> PartCounts:
    reader = PartReader(part, progress)
    counts, template = PartCounts(ledger=reader.ledger), tokenizer.template
    framing = len(template.before) + len(template.after) if options.add_special else 0
    for batch in reader:
        reader.report()
        if batch.chats is not None:
            raise ExplorerError(
                "Chats cannot be counted here. Use the `chat` command, or name a text column."
            )
        if batch.more is not None or len(batch.data) > 8 * BATCH_BYTES:
            for tokens, size, loss in _count_long(tokenizer, options, batch, reader):
                counts.add(batch.files[0], tokens, size, 0)
                counts.loss += loss
            counts.add(batch.files[0], framing, 0, 1)
        else:
            encoded, lengths = BatchEncoder(tokenizer, options.parse_special).encode(Batch.of(batch.texts()))
            counts.loss += encoded.loss
            edges = [*batch.firsts, len(batch)]
            sums = np.add.reduceat(lengths + np.int64(framing), batch.firsts)
            figures = (each.tolist() for each in (sums, np.diff(batch.offsets[edges]), np.diff(edges)))
            for row in zip(batch.files, *figures, strict=True):
                counts.add(*row)
    return counts


def _count_long(
    tokenizer: Tokenizer, options: CountOptions, batch: DocumentBatch, reader: PartReader
) -> Iterator[tuple[int, int, Loss]]:
    """The tokens, bytes and loss of each stretch of one long document."""
    encoder = StreamEncoder(tokenizer, options.parse_special)
    for block in chain(in_parts(batch.data, 2 * BATCH_BYTES), batch.more or (), [None]):
        reader.report()
        for encoding, window in encoder.feed(block or b"", last=block is None):
            yield len(window), window.end - window.start, count_loss(encoding.data, window.changes)
