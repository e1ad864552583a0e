"""Reads one part of a corpus into batches of documents."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from explorer.base.charsets import WrongCharset
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.progress import Progress, silent
from explorer.core.text import character_end, utf8
from explorer.corpus.batch import BATCH_BYTES, BatchBuilder, DocumentBatch, Tags
from explorer.corpus.columns import ColumnNeeded, folded
from explorer.corpus.input_file import InputFile, Record
from explorer.corpus.ledger import Ledger
from explorer.corpus.packing import is_misnamed_text
from explorer.corpus.parts import Part, PartEntry
from explorer.corpus.readers import (
    TableReader,
    TextReader,
    reader_by_suffix,
    table_reader,
    table_reader_by_content,
)
from explorer.corpus.source import PATH_LABELS

_CHAT_BATCHES = 4  # a batch of chats is this much larger, as the renderer works ahead only within one
_WRITTEN_CHAT = re.compile(r"""\[\s*\{\s*["'](role|from|content)["']""")


class PartReader:
    """Iterate it once. `progress` counts the part's bytes. Afterwards `ledger` says what was left out."""

    def __init__(self, part: Part, progress: Progress = silent, ledger: Ledger | None = None) -> None:
        self.corpus, self._part, self._progress = part.corpus, part, progress
        self.ledger = ledger or (part.loaded[1] if part.loaded else Ledger())
        self._done = 0
        self._reading: tuple[PartEntry, InputFile] | None = None
        tagged = bool(self.corpus.label), bool(self.corpus.group)
        self._texts, self._chats = BatchBuilder(*tagged), BatchBuilder(*tagged)

    @property
    def done(self) -> int:
        """About how many of the part's bytes have been read."""
        entry, file = self._reading or (None, None)
        return self._done + (int(entry.size * file.progress) if entry and file else 0)

    def report(self) -> None:
        """Tell `progress` how far reading has come, which also lets it cancel."""
        self._progress(self.done, self._part.size)

    def __iter__(self) -> Iterator[DocumentBatch]:
        if self._part.loaded:
            yield from self._part.loaded[0]
            return
        with self.ledger.ticking(self.report):
            yield from self._entries()

    def _entries(self) -> Iterator[DocumentBatch]:
        for entry in self._part.entries:
            if entry.strings is not None:
                cells = _cells(entry.strings, "" if self.corpus.exact_strings else "\n")
                yield from self._rows(InputFile(entry.path, ledger=self.ledger), cells, "", "")
            elif entry.text is None:
                yield from self._file_or_skip(entry)
                self._done, self._reading = self._done + entry.size, None
            else:
                yield from self._whole(str(entry.path), self._counted(entry.text), "", "")
            self.report()
        yield from self._texts.flush()

    def blocks(self, batch: DocumentBatch) -> Iterator[bytes]:
        """The text of a long document in blocks, none of them empty, with a report before each."""
        for data in chain([batch.data], batch.more or ()):
            for block in _cut_up(data, BATCH_BYTES // 2):  # with larger blocks, the heap fragments and grows
                self.report()
                yield block

    def _counted(self, text: bytes) -> Iterator[bytes]:
        for block in _cut_up(text, 2 * BATCH_BYTES):
            self._done += len(block)
            yield block

    def _file_or_skip(self, entry: PartEntry) -> Iterator[DocumentBatch]:
        corpus, before = self.corpus, self.ledger.documents
        file = InputFile(
            entry.path,
            corpus.charset,
            corpus.columns,
            corpus.label,
            corpus.group,
            self.ledger,
            entry.section,
            self._part.folder,
        )
        self._reading = entry, file
        try:
            with closing(file):
                yield from self._file(file)
        except ExplorerError as error:
            # Half a file must not be counted, and a mistake about one that the user named must be shown.
            begun = self.ledger.documents > before or entry.section is not None
            mistaken = self._part.only_file or corpus.strict or isinstance(error, ColumnNeeded | WrongCharset)
            if isinstance(error, Cancelled) or begun or (mistaken and entry.named):
                raise
            self.ledger.skip(file.name, 0, str(error).removeprefix(f"{file.name} "))

    def _file(self, file: InputFile) -> Iterator[DocumentBatch]:
        known, reader = reader_by_suffix(file.suffix), table_reader(file, self.corpus.whole_files)
        if known is None and is_misnamed_text(file.path):
            file.remark(f"A file named {file.path.suffix} holds text, and was read as it is")
        if known is None and file.columns:
            reader = table_reader_by_content(file)
        label, group = _path_tag(file, file.label, known), _path_tag(file, file.group, known)
        file.label, file.group = None if label else file.label, None if group else file.group
        if reader:
            before = self.ledger.documents
            yield from self._rows(file, _watched(file, reader.read(file)), label, group)
            self.ledger.had_table |= self.ledger.documents > before
            return
        if isinstance(known, TextReader):
            file.set_text(utf8(known.extract(file))[0])
        name = file.text.name  # opened first, so that a binary file is reported as one
        if isinstance(known, TableReader) and not known.needs_column:
            file.remark(
                "A table was read as plain text, with every column. For one, or for chats, name the column"
            )
        if file.columns:
            file.remark(f"No column {file.columns[0]!r}, so counted as plain text")
        if wanted := file.label or file.group:
            raise ColumnNeeded(f"{name} is plain text, with no column {wanted!r}. Use 'file' or 'folder'.")
        if self.corpus.lines:
            yield from self._rows(file, _lines(file), label, group)
        else:
            yield from self._whole(name, self._blocks(file), label, group)

    def _blocks(self, file: InputFile) -> Iterator[bytes]:
        for index, block in enumerate(map(str.encode, file.text)):
            if not index and not self.corpus.whole_files and b"\r\n" in block:
                file.remark("CRLF line ends were counted as they are")
            yield block

    def _whole(self, name: str, blocks: Iterator[bytes], label: str, group: str) -> Iterator[DocumentBatch]:
        data, second = next(blocks, b""), next(blocks, None)
        self.ledger.documents += 1
        if second is not None or self._texts.weight + len(data) > BATCH_BYTES:
            yield from self._texts.flush()
        self._texts.add(name, 0, data, label, group)
        if second is not None or len(data) > BATCH_BYTES:
            yield from self._texts.flush(None if second is None else chain([second], blocks))

    def _rows(
        self, file: InputFile, rows: Iterator[Record | DocumentBatch], label: str, group: str
    ) -> Iterator[DocumentBatch]:
        """`label` and `group`, which come from the path, stand in for each row's own."""
        texts, chats, ledger, name = self._texts, self._chats, self.ledger, file.name
        for row in rows:
            if isinstance(row, DocumentBatch):
                ledger.documents += len(row)
                yield from texts.flush()
                yield replace(
                    row, labels=_same(label, row) or row.labels, groups=_same(group, row) or row.groups
                )
                continue
            line, content, own_label, own_group = row
            ledger.documents += 1
            if isinstance(content, str):
                data, replaced = utf8(content)
                if replaced:
                    file.remark("A lone surrogate was counted as U+FFFD", line)
                if texts.weight + len(data) > BATCH_BYTES:
                    yield from texts.flush()
                texts.add(name, line, data, label or own_label, group or own_group)
            else:
                if chats.weight > _CHAT_BATCHES * BATCH_BYTES:
                    yield from chain(texts.flush(), chats.flush())
                chats.add_chat(name, line, content, label or own_label, group or own_group)
        if chats.weight:
            yield from chain(texts.flush(), chats.flush())


def _watched(file: InputFile, rows: Iterator[Record | DocumentBatch]) -> Iterator[Record | DocumentBatch]:
    """The same rows, with a remark if the first is a chat that was written out, as pandas does in CSV."""
    for row in islice(rows, 1):
        text = row.text(0)[:99].decode(errors="ignore") if isinstance(row, DocumentBatch) else row[1]
        if isinstance(text, str) and _WRITTEN_CHAT.match(text):
            file.remark(
                "Chats in strings were counted as text, with no template. Save them as lists in JSON Lines"
            )
        yield row
    yield from rows


def _same(tag: str, batch: DocumentBatch) -> Tags | None:
    return Tags([tag], np.zeros(len(batch), np.int32)) if tag else None


def _cut_up(data: bytes, size: int) -> Iterator[bytes]:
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
            yield line, text.rstrip("\r\n"), "", ""


def _cells(strings: Iterable[str], ending: str) -> Iterator[Record]:
    for number, text in enumerate(strings, 1):
        if not isinstance(text, str):
            raise TypeError(f"each text must be str, but number {number:,} is {type(text).__name__}")
        yield number, text.removesuffix(ending), "", ""


def _path_tag(file: InputFile, name: str | None, reader: TableReader | TextReader | None) -> str:
    """The label or group that the file's path gives, unless the file has a column of that name."""
    if name is None or (name := folded(name)) not in PATH_LABELS:
        return ""
    if isinstance(reader, TableReader):
        with closing(InputFile(file.path, file.charset)) as apart:
            if name in map(folded, reader.columns(apart)):
                return ""
    whole = os.path.abspath(file.path)  # noqa: PTH100 - `resolve` would follow links
    return whole if name == "file" else str(Path(whole).parent)
