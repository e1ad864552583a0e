"""A corpus one document at a time, on one thread. For speed, see `parts.py` and `running.py`."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.base.limits import EDITOR_BYTES, describe_size
from explorer.base.progress import Progress, silent
from explorer.corpus.batch import Chat, DocumentBatch
from explorer.corpus.columns import folded
from explorer.corpus.input_file import InputFile
from explorer.corpus.ledger import Ledger, place
from explorer.corpus.packing import inner_suffix
from explorer.corpus.part_reader import PartReader, in_parts
from explorer.corpus.parts import check_found, split
from explorer.corpus.readers import TableReader, reader_by_suffix
from explorer.corpus.source import PATH_LABELS, Corpus
from explorer.corpus.walk import list_files

__all__ = [
    "PATH_LABELS",
    "Corpus",
    "CorpusDocument",
    "CorpusReader",
    "columns",
    "in_parts",
    "read_chat",
    "read_document",
    "remark_on_chats",
]


@dataclass(slots=True)
class CorpusDocument:
    """`line` is 0 for a whole file. A long one goes on in `more`, which must be read before the next.

    There is one for each row, so it is not frozen: that makes it slower to build.
    """

    file: str
    line: int
    data: bytes
    label: str = ""
    more: Iterator[bytes] | None = None

    def parts(self) -> Iterator[bytes]:
        return chain([self.data], self.more or ())


class CorpusReader:
    """One pass over a corpus. `progress` counts bytes. With `whole_files`, even a table is plain text.

    A chat becomes the text of its messages, one after another.
    """

    def __init__(self, corpus: Corpus, progress: Progress = silent, *, whole_files: bool = False) -> None:
        self.corpus = replace(corpus, whole_files=True, strict=True) if whole_files else corpus
        self._plan, self._progress = split(self.corpus, progress, divide_files=False), progress
        self.ledger, self._total, self._done = self._plan.ledger, self._plan.size, 0
        self._part: PartReader | None = None
        self.size = 0  # the bytes of the file or text that is being read; 0 for a pipe

    def report(self) -> None:
        """Tell `progress` how far reading has come, which also lets it cancel."""
        self._progress(self._done + (self._part.done if self._part else 0), self._total)

    def __iter__(self) -> Iterator[CorpusDocument]:
        for part in self._plan.parts:
            sizes = {str(entry.path): entry.size for entry in part.entries}
            self._part = PartReader(part, lambda *_: self.report(), self.ledger)
            for batch in self._part:
                remark_on_chats(batch, self.ledger)
                texts, lines, labels = batch.texts(), batch.lines.tolist(), batch.labels
                for file, start, end in zip(
                    batch.files, batch.firsts, [*batch.firsts[1:], len(batch)], strict=True
                ):
                    self.size = sizes.get(file, 0)
                    for at in range(start, end):
                        yield CorpusDocument(
                            file, lines[at], texts[at], labels[at] if labels else "", batch.more
                        )
            self._done, self._part = self._done + part.size, None
        check_found(self.corpus, self.ledger)


def remark_on_chats(batch: DocumentBatch, ledger: Ledger) -> None:
    """For work that uses no chat template."""
    for line in batch.lines.tolist() if batch.chats else ():
        ledger.remark("A chat was taken as its messages' text, with no template", batch.files[0], line)


def columns(corpus: Corpus, most_files: int = 20) -> list[str]:
    """The columns of the corpus's first tables, for a menu. A file that cannot be read has none."""
    paths = list_files(corpus.paths, corpus.gitignore, corpus.excludes).files
    readers = ((path, reader_by_suffix(inner_suffix(path))) for path in paths)
    tables = [(path, reader) for path, reader in readers if isinstance(reader, TableReader)]
    names: dict[str, str] = {}
    for path, reader in tables[:most_files]:
        with suppress(ExplorerError), closing(InputFile(path, corpus.charset)) as file:
            for name in reader.columns(file):
                names.setdefault(folded(name), name)
    return list(names.values())


def read_document(corpus: Corpus, file: str, line: int, size: int, progress: Progress = silent) -> str:
    """The text of a document that an earlier pass found at this place, with this many bytes."""
    return _read_again(corpus, file, line, size, progress)[0].decode()


def read_chat(corpus: Corpus, file: str, line: int, size: int, progress: Progress = silent) -> Chat:
    """As `read_document`, for a chat: its request."""
    if (chat := _read_again(corpus, file, line, size, progress)[1]) is None:
        raise ExplorerError(f"{place(file, line)} is not a chat. Open it as text.")
    return chat


def _read_again(
    corpus: Corpus, file: str, line: int, size: int, progress: Progress
) -> tuple[bytes, Chat | None]:
    if size > EDITOR_BYTES:
        raise ExplorerError(
            f"{place(file, line)} is over the editor's limit of {describe_size(EDITOR_BYTES)}. "
            "Open a shorter document."
        )
    parts = split(replace(corpus, paths=(Path(file),), label=None, group=None, texts=()), progress).parts
    begun = [each for each in parts if not (first := each.entries[0].section) or first.first_line <= line]
    for part in begun[-1:]:
        reader = PartReader(part, progress)
        for batch in reader:
            for at in np.flatnonzero(batch.lines == line).tolist():  # several columns or sheets share a line
                if len(data := b"".join(chain([batch.text(at)], batch.more or ()))) == size:
                    return data, batch.chats[at] if batch.chats else None
            reader.report()
    raise ExplorerError(f"{file} has changed since it was counted. Count the corpus again.")
