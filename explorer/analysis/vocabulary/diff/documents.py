"""Which of a corpus's documents get different ids from two vocabularies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from explorer.analysis.vocabulary.diff.difference import Pair
from explorer.analysis.vocabulary.diff.examples import changed
from explorer.base.errors import ExplorerError
from explorer.base.limits import MB, TEXT_BYTES, describe_size
from explorer.base.phrases import counted, percent
from explorer.base.progress import Progress
from explorer.base.report import Column, Table, one_line
from explorer.core.text import character_end, character_start
from explorer.corpus.documents import Corpus, CorpusDocument, CorpusReader
from explorer.corpus.ledger import Ledger, place

LISTED = 25
_BATCH_BYTES = 2 * MB
_CONTEXT_BYTES = 24


@dataclass(frozen=True)
class ChangedDocument:
    """`excerpt` is the text round `offset`, the byte at which the ids first differ."""

    file: str
    line: int
    size: int
    tokens_a: int
    tokens_b: int
    offset: int
    excerpt: str


@dataclass(frozen=True)
class CorpusChanges:
    corpus: Corpus
    documents: int
    changed: int
    first: tuple[ChangedDocument, ...]
    ledger: Ledger

    @property
    def share(self) -> float:
        return self.changed / self.documents

    def describe(self) -> str:
        whole = counted(self.documents, "document")
        if not self.changed:
            return f"No ids change in {whole}."
        return f"The ids change in {self.changed:,} of {whole} ({percent(self.changed, self.documents)})."

    def table(self) -> Table:
        titles = Column("Document"), Column("Tokens in A", ","), Column("Tokens in B", ",")
        rows = [
            (place(each.file, each.line), each.tokens_a, each.tokens_b, one_line(each.excerpt))
            for each in self.first
        ]
        return Table("First documents that change", (*titles, Column("Where they first differ")), rows)


def corpus_changes(pair: Pair, corpus: Corpus, progress: Progress) -> CorpusChanges:
    """Each document is encoded by itself, without start and end tokens."""
    reader, documents, count = CorpusReader(corpus, progress), 0, 0
    first: list[ChangedDocument] = []
    for batch in _batches(reader):
        found = np.flatnonzero(changed(pair, [document.data for document in batch]))
        documents, count = documents + len(batch), count + len(found)
        first += [_described(pair, batch[at]) for at in found[: LISTED - len(first)].tolist()]
        reader.report()
    return CorpusChanges(corpus, documents, count, tuple(first), reader.ledger)


def _batches(reader: CorpusReader) -> Iterator[list[CorpusDocument]]:
    batch, size = [], 0
    for document in reader:
        if document.more:
            if reader.size > TEXT_BYTES:
                raise ExplorerError(
                    f"{document.file} is over the limit of {describe_size(TEXT_BYTES)} for one document "
                    "in a diff. Divide it, or take each line as a document."
                )
            document = replace(document, data=b"".join(document.parts()), more=None)
        batch.append(document)
        if (size := size + len(document.data)) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _described(pair: Pair, document: CorpusDocument) -> ChangedDocument:
    data = document.data
    a, b = (each.encode(data) for each in pair)
    shared = min(len(a), len(b))
    at = int(np.append(a.ids[:shared] != b.ids[:shared], True).argmax())
    offset = int(max(a, b, key=len).starts[at])
    start = character_start(data, max(offset - _CONTEXT_BYTES, 0))
    excerpt = "…" * bool(start) + data[start : character_end(data, offset + 3 * _CONTEXT_BYTES)].decode()
    return ChangedDocument(document.file, document.line, len(data), len(a), len(b), offset, excerpt)
