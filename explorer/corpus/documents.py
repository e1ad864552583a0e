"""A corpus, and the one pass that turns it into documents, for analysis and training alike."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from explorer.base.charsets import WrongCharset
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.limits import EDITOR_BYTES, describe_size
from explorer.base.progress import Progress, silent
from explorer.core.text import character_end, utf8
from explorer.corpus.columns import ColumnNeeded, folded
from explorer.corpus.input_file import InputFile, Record
from explorer.corpus.ledger import Ledger, place
from explorer.corpus.readers import reader_by_suffix, reader_for
from explorer.corpus.walk import list_files

PATH_LABELS = ("file", "folder")  # what can label plain text, which has no columns
_PART_BYTES = 1 << 20


@dataclass(frozen=True)
class Corpus:
    """Where the documents are: files, folders, and `texts` in memory (as UTF-8).

    A row of a table is a document. So is a plain text file, exactly as it is, unless `lines` is set.
    """

    paths: tuple[Path | str, ...] = ()
    column: str | None = None
    label: str | None = None
    lines: bool = False
    charset: str | None = None
    texts: tuple[bytes, ...] = ()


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
    """One pass over a corpus. `progress` counts bytes. With `whole_files`, even a table is plain text."""

    def __init__(self, corpus: Corpus, progress: Progress = silent, *, whole_files: bool = False) -> None:
        self.corpus, self.ledger, self._progress = corpus, Ledger(self.report), progress
        listing = list_files(corpus.paths)
        for path, reason in listing.skipped:
            self.ledger.skip(str(path), 0, reason)
        self._paths, self._named, self._whole_files = listing.files, set(map(Path, corpus.paths)), whole_files
        self._total, self._done = sum(map(_size_of, self._paths)) + sum(map(len, corpus.texts)), 0
        self._file: InputFile | None = None
        self._had_column = False
        self.size = 0  # the bytes of the file or text that is being read; 0 for a pipe

    def report(self) -> None:
        """Tell `progress` how far reading has come, which also lets it cancel."""
        done = self._done + (self._file.bytes_read if self._file else 0)
        self._progress(done, self._total if done <= self._total else 0)

    def __iter__(self) -> Iterator[CorpusDocument]:
        corpus, count = self.corpus, 0
        for count, text in enumerate(corpus.texts, 1):
            self.size, parts = len(text), self._parts(text)
            yield CorpusDocument(f"Text {count}", 0, next(parts, b""), more=parts)
        for path in self._paths:
            before, self.size = count, _size_of(path)
            self._file = InputFile(path, corpus.charset, corpus.column, corpus.label, self.ledger)
            try:
                with closing(self._file):
                    for document in self._documents(self._file):
                        count += 1
                        yield document
            except ExplorerError as error:
                # Half a file must not be counted, and one that the user named must not be passed over.
                if isinstance(error, Cancelled) or count > before or self._must_read(path, error):
                    raise
                self.ledger.skip(str(path), 0, str(error).removeprefix(f"{path} "))
            self._done, self._file = self._done + self.size, None
            self.report()
        if not count:
            cause = self.ledger.example() or "the files are empty, or hold only a header. Choose others."
            raise ExplorerError(f"There are no documents: {cause}")
        if corpus.column and not self._had_column:
            raise ColumnNeeded(
                f"No file has a column {corpus.column!r}. Check the name; for plain text, leave it out."
            )

    def _parts(self, text: bytes) -> Iterator[bytes]:
        for part in in_parts(text, _PART_BYTES):
            self._done += len(part)
            yield part

    def _must_read(self, path: Path, error: ExplorerError) -> bool:
        mistaken = len(self._paths) == 1 or isinstance(error, ColumnNeeded | WrongCharset)
        return (mistaken or self._whole_files) and path in self._named

    def _documents(self, file: InputFile) -> Iterator[CorpusDocument]:
        reader = reader_for(file)
        if reader and self._whole_files:
            file.remark("A table was read as plain text, with every column. To use one, choose the column")
            reader = None
        if tag := _path_label(file):
            file.label = None
        if not reader:
            name = file.text.name  # opened first, so that a binary file is reported as one
            if file.column:
                file.remark(f"No column {file.column!r}, so counted as plain text")
            if file.label:
                raise ColumnNeeded(
                    f"{name} is plain text, with no column {file.label!r}. Use the label 'file' or 'folder'."
                )
            if not self.corpus.lines:
                yield self._whole(file, tag)
                return
        line, name = 0, file.name
        for line, text, label in reader.read(file) if reader else _lines(file):
            try:
                data = text.encode()
            except UnicodeEncodeError:
                data, replaced = utf8(text)
                if replaced:
                    file.remark("A lone surrogate was counted as U+FFFD", line)
            yield CorpusDocument(name, line, data, tag or label)
        self._had_column |= bool(reader and line)

    def _whole(self, file: InputFile, label: str) -> CorpusDocument:
        chunks = map(str.encode, file.text)
        data, second = next(chunks, b""), next(chunks, None)
        if b"\r\n" in data and not self._whole_files:
            file.remark("CRLF line ends were counted as they are")
        return CorpusDocument(file.name, 0, data, label, None if second is None else chain([second], chunks))


def in_parts(data: bytes, size: int) -> Iterator[bytes]:
    """UTF-8 in parts of about `size` bytes, cut between characters."""
    start = 0
    while start < len(data):
        end = character_end(data, start + size)
        yield data[start:end]
        start = end


def _lines(file: InputFile) -> Iterator[Record]:
    for line, text in enumerate(file.text.lines(), 1):
        if text.isspace():
            file.skip(line, "empty row")
        else:
            yield line, text.rstrip("\r\n"), ""


def _size_of(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _path_label(file: InputFile) -> str:
    """The label that the file's path gives, unless the file has a column of that name."""
    label, reader = folded(file.label or ""), reader_by_suffix(file.path)
    if label not in PATH_LABELS or (reader and label in map(folded, reader.columns(file))):
        return ""
    whole = os.path.abspath(file.path)  # noqa: PTH100 - `resolve` would follow links
    return whole if label == "file" else str(Path(whole).parent)


def columns(corpus: Corpus, most_files: int = 20) -> list[str]:
    """The columns of the corpus's first tables, for a menu. A file that cannot be read has none."""
    tables = [(path, reader) for path in list_files(corpus.paths).files if (reader := reader_by_suffix(path))]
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
    reader = CorpusReader(replace(corpus, paths=(Path(file),), label=None, texts=()), progress)
    for count, document in enumerate(reader):
        if document.line == line:
            data = b"".join(document.parts())
            if len(data) == size:
                return data.decode()
            break
        if not count % 1000:
            reader.report()
    raise ExplorerError(f"{file} has changed since it was counted. Count the corpus again.")
