"""A corpus's columns, the note on its chats, and the text of a document that was counted."""

from contextlib import closing, suppress
from dataclasses import replace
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
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import split
from explorer.corpus.readers import TableReader, reader_by_suffix
from explorer.corpus.source import Corpus
from explorer.corpus.walk import list_files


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
