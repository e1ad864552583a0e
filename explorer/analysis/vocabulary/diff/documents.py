"""Which of a corpus's documents get different ids from two vocabularies."""

from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO

import numpy as np

from explorer.analysis.compare.matching import equal_start
from explorer.analysis.vocabulary.diff.difference import Pair
from explorer.analysis.vocabulary.diff.examples import changed
from explorer.base.errors import ExplorerError
from explorer.base.limits import TEXT_BYTES, describe_size
from explorer.base.phrases import counted, percent
from explorer.base.progress import Progress
from explorer.base.report import Column, Table, one_line
from explorer.core.text import character_end, character_start
from explorer.corpus.batch import DocumentBatch
from explorer.corpus.documents import remark_on_chats
from explorer.corpus.ledger import Ledger, place
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import Part, split
from explorer.corpus.running import run_parts
from explorer.corpus.source import Corpus

LISTED = 25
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


@dataclass
class CorpusChanges:
    """The documents that change in one part of a corpus, or in several in a row."""

    corpus: Corpus
    ledger: Ledger
    changed: int = 0
    first: list[ChangedDocument] = field(default_factory=list)

    def absorb(self, later: "CorpusChanges") -> None:
        self.ledger.absorb(later.ledger)
        self.changed += later.changed
        self.first = (self.first + later.first)[:LISTED]

    @property
    def documents(self) -> int:
        return self.ledger.documents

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
    plan, whole = split(corpus, progress), CorpusChanges(corpus, Ledger())
    # On one thread, as the ids of the `whitespace` baseline depend on the order in which it meets words.
    for part in run_parts(partial(_part_changes, pair), plan.parts, progress, threads=1):
        whole.absorb(part)
    return replace(whole, ledger=plan.finish([whole.ledger]))


def _part_changes(pair: Pair, part: Part, progress: Progress) -> CorpusChanges:
    reader = PartReader(part, progress)
    changes = CorpusChanges(part.corpus, reader.ledger)
    for batch in reader:
        remark_on_chats(batch, reader.ledger)
        texts = [_whole(batch, reader)] if batch.is_long else batch.texts()
        found = np.flatnonzero(changed(pair, texts))
        changes.changed += len(found)
        for at in found[: LISTED - len(changes.first)].tolist():
            changes.first.append(_described(pair, batch.file(at), int(batch.lines[at]), texts[at]))
        reader.report()
    return changes


def _whole(batch: DocumentBatch, reader: PartReader) -> bytes:
    data = BytesIO()
    for block in reader.blocks(batch):
        data.write(block)
        if data.tell() > TEXT_BYTES:
            raise ExplorerError(
                f"{batch.files[0]} is over the limit of {describe_size(TEXT_BYTES)} for one document "
                "in a diff. Divide it, or take each line as a document."
            )
    return data.getvalue()


def _described(pair: Pair, file: str, line: int, data: bytes) -> ChangedDocument:
    a, b = (each.encode(data) for each in pair)
    offset = int(max(a, b, key=len).starts[equal_start(a.ids, b.ids)])
    start = character_start(data, max(offset - _CONTEXT_BYTES, 0))
    excerpt = "…" * bool(start) + data[start : character_end(data, offset + 3 * _CONTEXT_BYTES)].decode()
    return ChangedDocument(file, line, len(data), len(a), len(b), offset, excerpt)
