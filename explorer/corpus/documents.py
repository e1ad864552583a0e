"""From files and folders to documents, one at a time."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from explorer.base.charsets import WrongEncoding, encoding_title
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.limits import EDITOR_BYTES, describe_size
from explorer.base.progress import Progress, silent
from explorer.base.textfile import TextStream, list_files, open_text
from explorer.core.text import utf8
from explorer.corpus import delimited, jsonlines
from explorer.corpus.records import ColumnNeeded, Ledger, Record, folded, place

PATH_LABELS = ("file", "folder")  # what can label plain text, which has no columns
_TABLES = (".csv", ".tsv", ".tab")
_JSON_LINES = (".jsonl", ".ndjson")
_SNIFFED_CHARACTERS = 1 << 16


@dataclass(frozen=True)
class Corpus:
    """Where the documents are. A plain text file is one, exactly as it is, unless `lines` is set."""

    paths: tuple[Path, ...]
    column: str | None = None
    label: str | None = None
    lines: bool = False
    encoding: str | None = None


@dataclass(slots=True)
class Document:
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


class Reader:
    """One pass over a corpus. `progress` counts bytes of its files."""

    def __init__(self, corpus: Corpus, progress: Progress = silent) -> None:
        self.corpus, self.ledger, self._progress = corpus, Ledger(self.report), progress
        listing = list_files(corpus.paths)
        self._files = listing.files
        for path, reason in listing.skipped:
            self.ledger.skip(str(path), 0, reason)
        self._total, self._done = sum(map(size_of, self._files)), 0
        self._stream: TextStream | None = None
        self._had_column = False

    def report(self, *_: int) -> None:
        """Tell `progress` how far reading has come, which also lets it cancel."""
        done = self._done + (self._stream.position if self._stream else 0)
        self._progress(done, self._total if done <= self._total else 0)

    def __iter__(self) -> Iterator[Document]:
        count = 0
        for path in self._files:
            before = count
            try:
                with open_text(path, self.corpus.encoding, progress=self.report) as self._stream:
                    for document in self._documents(path, self._stream):
                        count += 1
                        yield document
            except ExplorerError as error:
                # Half a file must not be counted, and one that the user named must not be passed over.
                if isinstance(error, Cancelled) or count > before or self._must_read(path, error):
                    raise
                self.ledger.skip(str(path), 0, str(error).removeprefix(f"{path} "))
            self._done, self._stream = self._done + size_of(path), None
            self.report()
        if not count:
            raise ExplorerError(self._why_empty())
        if self.corpus.column and not self._had_column:
            raise ColumnNeeded(
                f"No file has a column {self.corpus.column!r}. Check the name; for plain text, leave it out."
            )

    def _must_read(self, path: Path, error: ExplorerError) -> bool:
        mistaken = len(self._files) == 1 or isinstance(error, ColumnNeeded | WrongEncoding)
        return mistaken and path in self.corpus.paths

    def _why_empty(self) -> str:
        if not self.ledger.listed:
            return "There are no documents: the files are empty, or hold only a header. Choose others."
        return f"There are no documents: {self.ledger.example()}"

    def _documents(self, path: Path, stream: TextStream) -> Iterator[Document]:
        file, corpus = stream.name, self.corpus
        if not stream.certain:
            title = encoding_title(stream.encoding)
            self.ledger.remark(f"Not UTF-8, and read as {title}, which is a guess", file)
        records: Iterator[Record]
        if kind := _kind(path, stream, corpus.column):
            read = delimited.read_table if kind == "table" else jsonlines.read_json_records
            label = None if corpus.label and _path_label(path, stream, corpus.label) else corpus.label
            records = read(file, stream.lines(), corpus.column, label, self.ledger)
        else:
            if corpus.column:
                self.ledger.remark(f"No column {corpus.column!r}, so counted as plain text", file)
            records = self._lines(stream)
        tag = _path_label(path, stream, corpus.label) if corpus.label else ""
        if not kind and corpus.label and not tag:
            raise ColumnNeeded(
                f"{file} is plain text, with no column {corpus.label!r}. Use the label 'file' or 'folder'."
            )
        if not kind and not corpus.lines:
            yield self._whole(stream, tag)
            return
        line = 0
        for line, text, label in records:
            try:
                data = text.encode()
            except UnicodeEncodeError:
                data, replaced = utf8(text)
                if replaced:
                    self.ledger.remark("A lone surrogate was counted as U+FFFD", file, line)
            yield Document(file, line, data, tag or label)
        self._had_column |= bool(kind and line)

    def _whole(self, stream: TextStream, label: str) -> Document:
        chunks = (chunk.encode() for chunk in stream)
        data, second = next(chunks, b""), next(chunks, None)
        if b"\r\n" in data:
            self.ledger.remark("CRLF line ends were counted as they are", stream.name)
        return Document(stream.name, 0, data, label, None if second is None else chain([second], chunks))

    def _lines(self, stream: TextStream) -> Iterator[Record]:
        for line, text in enumerate(stream.lines(), 1):
            if text.isspace():
                self.ledger.skip(stream.name, line, "empty row")
            else:
                yield line, text.rstrip("\r\n"), ""


def size_of(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _kind(path: Path, stream: TextStream, column: str | None) -> str:
    """ "table", "json", or "" for plain text. Only a wish for a column makes us look past the suffix."""
    suffix = path.suffix.lower()
    if suffix in _TABLES or suffix in _JSON_LINES:
        return "table" if suffix in _TABLES else "json"
    if column is None:
        return ""
    start = next(iter(stream), "")[:_SNIFFED_CHARACTERS]
    if suffix == ".json" or start.lstrip().startswith(('{"', '[{"')):
        return "json"
    header = delimited.find_header(start.splitlines(keepends=True)[: delimited.HEADER_LINES], column)
    is_table = header and (header.first_line == 1 or (header.filled > 1 and header.agreement >= 0.9))
    return "table" if is_table else ""


def _path_label(path: Path, stream: TextStream, label: str) -> str:
    """The label that the file's place gives, unless the file has a column of that name."""
    if folded(label) not in PATH_LABELS or folded(label) in map(folded, _columns(path, stream)):
        return ""
    whole = os.path.abspath(path)  # noqa: PTH100 - `resolve` would follow links
    return whole if folded(label) == "file" else str(Path(whole).parent)


def _columns(path: Path, stream: TextStream) -> list[str]:
    suffix = path.suffix.lower()
    if suffix in _TABLES:
        return delimited.column_names(list(islice(stream.lines(), delimited.HEADER_LINES)))
    return jsonlines.field_names(stream.name, stream.lines()) if suffix in (*_JSON_LINES, ".json") else []


def columns(corpus: Corpus, most_files: int = 20) -> list[str]:
    """The columns of the corpus's first tables, for a menu. A file that cannot be read has none."""
    tables = (*_TABLES, *_JSON_LINES, ".json")
    paths = [path for path in list_files(corpus.paths).files if path.suffix.lower() in tables]
    names: dict[str, str] = {}
    for path in paths[:most_files]:
        with suppress(ExplorerError), open_text(path, corpus.encoding) as stream:
            for name in _columns(path, stream):
                names.setdefault(folded(name), name)
    return list(names.values())


def read_document(corpus: Corpus, file: str, line: int, size: int, progress: Progress = silent) -> str:
    """The text of a document that an earlier pass found at this place, with this many bytes."""
    if size > EDITOR_BYTES:
        raise ExplorerError(
            f"{place(file, line)} is over the editor's limit of {describe_size(EDITOR_BYTES)}. "
            "Open a shorter document."
        )
    reader = Reader(replace(corpus, paths=(Path(file),), label=None), progress)
    for count, document in enumerate(reader):
        if document.line == line:
            data = b"".join(document.parts())
            if len(data) == size:
                return data.decode()
            break
        if not count % 1000:
            reader.report()
    raise ExplorerError(f"{file} has changed since it was counted. Count the corpus again.")
