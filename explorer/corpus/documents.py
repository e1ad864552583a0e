"""A corpus one document at a time, on one thread. For speed, see `parts.py` and `running.py`."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from explorer.base.errors import ExplorerError
from explorer.base.limits import EDITOR_BYTES, describe_size
from explorer.base.progress import Progress, silent
from explorer.core.text import utf8
from explorer.corpus.batch import DocumentBatch
from explorer.corpus.columns import folded
from explorer.corpus.input_file import InputFile
from explorer.corpus.ledger import place
from explorer.corpus.packing import inner_suffix
from explorer.corpus.part_reader import PartReader, in_parts
from explorer.corpus.parts import check_found, split
from explorer.corpus.readers import TableReader, reader_by_suffix
from explorer.corpus.source import PATH_LABELS, Corpus
from explorer.corpus.walk import list_files

__all__ = ["PATH_LABELS", "Corpus", "CorpusDocument", "CorpusReader", "columns", "in_parts", "read_document"]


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
                texts, lines, labels = self._texts(batch), batch.lines.tolist(), batch.labels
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

    def _texts(self, batch: DocumentBatch) -> list[bytes]:
        if batch.chats is None:
            return batch.texts()
        for line in batch.lines.tolist():
            self.ledger.remark(
                "A chat was taken as its messages' text, with no template", batch.files[0], line
            )
        return [utf8("\n".join(_said(chat["messages"])))[0] for chat in batch.chats]


def _said(value: Any) -> Iterator[str]:
    """The text in a list of messages, or in a message's content."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from chain.from_iterable(map(_said, value))
    elif isinstance(value, dict):
        yield from _said([value.get(name) for name in ("content", "text", "value")])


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
    if size > EDITOR_BYTES:
        raise ExplorerError(
            f"{place(file, line)} is over the editor's limit of {describe_size(EDITOR_BYTES)}. "
            "Open a shorter document."
        )
    reader = CorpusReader(replace(corpus, paths=(Path(file),), label=None, group=None, texts=()), progress)
    for count, document in enumerate(reader):
        # Several columns or sheets have documents on one line.
        if document.line == line and len(data := b"".join(document.parts())) == size:
            return data.decode()
        if not count % 1000:
            reader.report()
    raise ExplorerError(f"{file} has changed since it was counted. Count the corpus again.")
