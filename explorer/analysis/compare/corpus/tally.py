"""One vocabulary's running totals over a corpus."""

from array import array
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.compare.corpus.batches import Batch, BatchEncoder, LongDocument, Part
from explorer.analysis.compare.corpus.probe import Accuracy, TokenSpool
from explorer.analysis.compare.corpus.words import Fragmented, WordTally, find_words
from explorer.core.marks import Loss
from explorer.core.notes import add_special_notes
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints

PERCENTILES = (50, 90, 99, 100)


@dataclass(frozen=True)
class MeasureOptions:
    """`limit` is a context limit in tokens; with `add_special`, the start and end tokens use some of it."""

    limit: int | None = None
    parse_special: bool = True
    add_special: bool = False


@dataclass(frozen=True, eq=False)
class Totals:
    """What one vocabulary made of a corpus. `lengths` has each document's tokens; None was not asked for."""

    name: str
    lengths: NDArray[np.int64]
    tokens: int
    percentiles: tuple[int, ...]
    loss: Loss
    lossless: bool
    words_whole: float | None
    fragmented: tuple[Fragmented, ...]
    occurrences_exact: bool
    over_limit: int | None
    bytes_cut: int | None
    accuracy: Accuracy | None
    notes: tuple[str, ...] = ()  # those of the vocabulary that bear on these counts


class Tally:
    """Give it batches of short documents, or one long document in pieces."""

    def __init__(self, tokenizer: Tokenizer, options: MeasureOptions, spool: TokenSpool | None) -> None:
        self._tokenizer, self._options, self.spool = tokenizer, options, spool
        self._encoder = BatchEncoder(tokenizer, options.parse_special)
        template = tokenizer.template
        self._framing = len(template.before) + len(template.after) if options.add_special else 0
        self._room = None if options.limit is None else min(max(options.limit - self._framing, 0), 1 << 62)
        self.lengths = array("q")
        self._words, self._loss, self._lossless, self._bytes_cut = WordTally(), Loss(), True, 0
        self._long: LongDocument | None = None
        self._so_far = 0

    def add_batch(self, batch: Batch, examples: Ints) -> None:
        """`examples` numbers the documents for the probe; -1 for one that has no label."""
        part, counts = self._encoder.encode(batch)
        self._absorb(part, batch.words)
        self.lengths.extend((counts + self._framing).tolist())
        firsts = np.cumsum(counts) - counts
        if self._room is not None:
            over = counts > self._room
            self._bytes_cut += int(
                (batch.ends[over] - part.starts[firsts[over] + np.int64(self._room)]).sum()
            )
        if self.spool:
            owners = np.repeat(examples, counts)
            kept = owners >= 0
            if self._room is not None:
                kept &= np.arange(len(owners)) - np.repeat(firsts, counts) < self._room
            self.spool.add(owners[kept], part.ids[kept])

    def add_piece(self, data: bytes, example: int, *, last: bool) -> None:
        """The next stretch of one long document."""
        self._long = self._long or LongDocument(self._tokenizer, self._options.parse_special)
        for part in self._long.feed(data, last=last):
            self._absorb(part, find_words(part.data))
            fits = len(part.ids) if self._room is None else self._room - self._so_far
            if fits < len(part.ids):
                self._bytes_cut += len(part.data) - (int(part.starts[fits]) if fits >= 0 else 0)
            if self.spool and example >= 0:
                ids = part.ids[: max(fits, 0)]
                self.spool.add(np.full(len(ids), example), ids)
            self._so_far += len(part.ids)
        if last:
            self.lengths.append(self._so_far + self._framing)
            self._long, self._so_far = None, 0

    def _absorb(self, part: Part, words: tuple[Ints, Ints]) -> None:
        self._words.add(part.data, words, (part.starts, part.ends), part.unknown)
        self._loss += part.loss
        self._lossless = self._lossless and part.lossless(self._tokenizer)

    def totals(self, name: str, accuracy: Accuracy | None) -> Totals:
        lengths, limit, words = np.frombuffer(self.lengths, np.int64), self._options.limit, self._words
        return Totals(
            name=name,
            lengths=lengths,
            tokens=int(lengths.sum()),
            percentiles=tuple(map(int, np.percentile(lengths, PERCENTILES, method="inverted_cdf"))),
            loss=self._loss,
            lossless=self._lossless,
            words_whole=words.whole / words.words if words.words else None,
            fragmented=words.worst(),
            occurrences_exact=not words.pruned,
            over_limit=None if limit is None else int(np.count_nonzero(lengths > limit)),
            bytes_cut=None if limit is None else self._bytes_cut,
            accuracy=accuracy,
            notes=(
                *self._tokenizer.count_notes,
                *add_special_notes(self._tokenizer.notes if self._options.add_special else ()),
            ),
        )
