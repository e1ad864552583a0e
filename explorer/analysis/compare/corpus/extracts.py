"""One column of some tables, as text to train on."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from explorer.base.progress import Progress
from explorer.corpus.documents import Corpus, Document, Reader, size_of
from explorer.training import piece_counts as training


def training_corpus(paths: Iterable[Path | str], column: str | None, encoding: str | None) -> training.Corpus:
    """With a `column`, a table is the text that its cells would be if they were saved one a line."""
    files = tuple(map(Path, paths))
    if column is None:
        return training.Corpus(files, encoding=encoding)

    def extract(progress: Progress, note: Callable[[str], object]) -> Iterator[training.Extract]:
        reader = Reader(Corpus(files, column, encoding=encoding), progress)
        for file, documents in groupby(reader, attrgetter("file")):
            yield training.Extract(file, size_of(Path(file)), _blocks(documents, reader))
        for remark in reader.ledger.notes():
            note(remark)
        if skipped := reader.ledger.example():
            note(skipped)

    return training.Corpus(extract=extract)


def _blocks(documents: Iterable[Document], reader: Reader) -> Iterator[bytes]:
    pending = bytearray()
    for document in documents:
        for part in document.parts():
            pending += part
            while len(pending) >= training.BLOCK_BYTES:
                reader.report()
                yield bytes(pending[: training.BLOCK_BYTES])
                del pending[: training.BLOCK_BYTES]
        pending += b"\n" * bool(document.line)
    yield bytes(pending)
