"""A corpus under any number of vocabularies, in one pass over its files."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.compare.corpus.batches import Batch
from explorer.analysis.compare.corpus.probe import MAX_LABELS, MIN_DOCUMENTS, TokenSpool, cross_validate
from explorer.analysis.compare.corpus.tally import MeasureOptions, Tally, Totals
from explorer.analysis.compare.verdict import Count, Verdict, verdict
from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted
from explorer.base.progress import Progress, silent
from explorer.base.report import distinct
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.columns import folded
from explorer.corpus.documents import Corpus, CorpusDocument, CorpusReader, in_parts
from explorer.corpus.ledger import Ledger
from explorer.native.boundary import ints

BATCH_BYTES = 1 << 19  # enough to hide the cost of a call, little enough to stay in cache and cancel quickly
_DOCUMENT_BYTES = 64  # what a document weighs in a batch besides its text
LISTED = 25
KEPT_BYTES = 1 << 14  # of each listed document
_DAMPING = 20  # tokens added to both sides of a ratio, so that "2 against 1" does not head the list


@dataclass(frozen=True)
class Notable:
    """A listed document. `start` is its text if `complete`, and otherwise how it begins."""

    index: int
    start: str
    complete: bool


@dataclass
class Places:
    """Where each document is, and its size in bytes."""

    lines: "array[int]" = field(default_factory=lambda: array("I"))
    sizes: "array[int]" = field(default_factory=lambda: array("q"))
    _files: list[str] = field(default_factory=list)
    _firsts: list[int] = field(default_factory=list)

    def extend(self, documents: Sequence[CorpusDocument]) -> None:
        first = len(self.lines)
        for file, same in groupby(documents, attrgetter("file")):
            if not self._files or self._files[-1] != file:
                self._files.append(file)
                self._firsts.append(first)
            first += len(list(same))
        self.lines.extend([document.line for document in documents])
        self.sizes.extend([len(document.data) for document in documents])

    def __getitem__(self, index: int) -> tuple[str, int, int]:
        """File, line and size."""
        return self._files[bisect_right(self._firsts, index) - 1], self.lines[index], self.sizes[index]


@dataclass(frozen=True, eq=False)
class CorpusResult:
    corpus: Corpus
    options: MeasureOptions
    documents: int
    size: int
    totals: tuple[Totals, ...]
    places: Places
    longest: tuple[Notable, ...]
    divergent: tuple[Notable, ...]
    ledger: Ledger

    @property
    def verdict(self) -> Verdict:
        return verdict([Count(each.name, each.tokens, each.loss, each.notes) for each in self.totals])


def measure(
    corpus: Corpus,
    tokenizers: Sequence[Tokenizer],
    options: MeasureOptions = MeasureOptions(),  # noqa: B008 - frozen
    progress: Progress = silent,
) -> CorpusResult:
    """Of each document it keeps only the line, the size and a length for each vocabulary."""
    reader = CorpusReader(corpus, progress)
    with ExitStack() as stack:
        spools = [stack.enter_context(closing(TokenSpool())) if corpus.label else None for _ in tokenizers]
        tallies = [Tally(each, options, spool) for each, spool in zip(tokenizers, spools, strict=True)]
        run = _Run(reader, tallies)
        run.read(stack.enter_context(closing(iter(reader))))  # type: ignore[type-var]
        labels = run.labels.finished()
        totals = tuple(
            tally.totals(name, cross_validate(tally.spool, labels, progress) if tally.spool else None)
            for name, tally in zip(distinct([each.label for each in tokenizers]), tallies, strict=True)
        )
    places = run.places
    listed = run.longest.best(), run.divergent.best()
    return CorpusResult(
        corpus, options, len(places.lines), sum(places.sizes), totals, places, *listed, reader.ledger
    )


class _Labels:
    """Numbers the labels, and the documents that have one."""

    def __init__(self, reader: CorpusReader) -> None:
        self._column, self._ledger = reader.corpus.label, reader.ledger
        self._numbers: dict[str, int] = {}
        self._spellings: dict[str, int] = {}
        self._labels = array("i")

    def numbered(self, documents: Sequence[CorpusDocument]) -> NDArray[np.int32]:
        """Each document's number among the probe's examples, or -1."""
        return ints(list(map(self._add, documents)) if self._column else np.full(len(documents), -1))

    def _add(self, document: CorpusDocument) -> int:
        if (number := self._spellings.get(document.label)) is None:
            if not (label := folded(document.label)):
                self._ledger.remark("No label, so left out of the probe", document.file, document.line)
                return -1
            number = self._spellings[document.label] = self._numbers.setdefault(label, len(self._numbers))
            if number >= MAX_LABELS:
                raise ExplorerError(
                    f"{self._column!r} has more than {MAX_LABELS} different values. "
                    "Choose a label that sorts the documents into a few classes."
                )
        self._labels.append(number)
        return len(self._labels) - 1

    def finished(self) -> NDArray[np.int32]:
        if self._column and (len(self._numbers) < 2 or len(self._labels) < MIN_DOCUMENTS):
            raise ExplorerError(
                f"The probe needs {MIN_DOCUMENTS} documents and 2 labels, but {self._column!r} gives "
                f"{len(self._labels):,} and {counted(len(self._numbers), 'label')}. "
                "Choose another label, or none."
            )
        return ints(self._labels)


class _Leaders:
    """The documents that score highest so far; the earlier one in a tie."""

    def __init__(self) -> None:
        self._best: list[tuple[float, Notable]] = []

    def offer(self, scores: NDArray[np.floating], first: int, texts: Sequence[bytes], places: Places) -> None:
        floor = self._best[-1][0] if len(self._best) == LISTED else 0
        better = np.flatnonzero(scores > floor)
        for at in better[np.argsort(-scores[better], kind="stable")[:LISTED]].tolist():
            start = texts[at][:KEPT_BYTES].decode(errors="ignore")  # the cut may fall inside a character
            self._best.append(
                (scores[at], Notable(first + at, start, places.sizes[first + at] <= KEPT_BYTES))
            )
        self._best = sorted(self._best, key=lambda entry: -entry[0])[:LISTED]

    def best(self) -> tuple[Notable, ...]:
        return tuple(notable for _, notable in self._best)


class _Run:
    def __init__(self, reader: CorpusReader, tallies: list[Tally]) -> None:
        self._reader, self._tallies = reader, tallies
        self.places, self.labels = Places(), _Labels(reader)
        self.longest, self.divergent = _Leaders(), _Leaders()

    def read(self, documents: Iterator[CorpusDocument]) -> None:
        waiting: list[CorpusDocument] = []
        size = 0
        for document in documents:
            length = len(document.data)
            long = document.more is not None or length > 2 * BATCH_BYTES
            if waiting and (long or size >= BATCH_BYTES):
                self._add_batch(waiting)
                waiting, size = [], 0
            if long:
                self._add_long(document)
            else:
                waiting.append(document)
                size += length + _DOCUMENT_BYTES
        if waiting:
            self._add_batch(waiting)

    def _add_batch(self, documents: list[CorpusDocument]) -> None:
        self.places.extend(documents)
        texts = [document.data for document in documents]
        batch, numbers = Batch.of(texts), self.labels.numbered(documents)
        for tally in self._tallies:
            self._reader.report()
            tally.add_batch(batch, numbers)
        self._rank(texts)

    def _add_long(self, document: CorpusDocument) -> None:
        self.places.extend([document])
        example = int(self.labels.numbered([document])[0])
        self.places.sizes[-1] = 0
        for chunk in document.parts():
            self.places.sizes[-1] += len(chunk)
            for piece in in_parts(chunk, BATCH_BYTES):
                for tally in self._tallies:
                    self._reader.report()
                    tally.add_piece(piece, example, last=False)
        for tally in self._tallies:
            tally.add_piece(b"", example, last=True)
        self._rank([document.data])

    def _rank(self, texts: list[bytes]) -> None:
        lengths = np.array([tally.lengths[-len(texts) :] for tally in self._tallies], np.float64)
        most, least, first = lengths.max(axis=0), lengths.min(axis=0), len(self.places.lines) - len(texts)
        self.longest.offer(most, first, texts, self.places)
        self.divergent.offer((most - least) / (least + _DAMPING), first, texts, self.places)
