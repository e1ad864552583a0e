"""The registry of file types that have rows. A new type is one module and one line in `READERS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from explorer.corpus import delimited, jsonlines
from explorer.corpus.input_file import InputFile, Record

_SNIFFED_CHARACTERS = 1 << 16


@dataclass(frozen=True)
class Reader:
    """How to read one type of file. A file that has no reader is plain text."""

    suffixes: tuple[str, ...]
    read: Callable[[InputFile], Iterator[Record]]
    columns: Callable[[InputFile], list[str]]
    recognizes: Callable[[str, str], bool] | None = None  # from a text's start and the column wanted
    needs_column: bool = False  # whether such a file is plain text unless a column is named


READERS = (
    Reader((".jsonl", ".ndjson"), jsonlines.read, jsonlines.columns, jsonlines.recognizes),
    Reader((".json",), jsonlines.read, jsonlines.columns, needs_column=True),
    Reader((".csv", ".tsv", ".tab"), delimited.read, delimited.columns, delimited.recognizes),
)


def reader_by_suffix(path: Path) -> Reader | None:
    return next((reader for reader in READERS if path.suffix.lower() in reader.suffixes), None)


def reader_for(file: InputFile) -> Reader | None:
    """By the suffix. Only when a column is named is a file of another suffix judged by its content."""
    reader = reader_by_suffix(file.path)
    if file.column is None:
        return None if reader is None or reader.needs_column else reader
    if reader:
        return reader
    start = next(iter(file.text), "")[:_SNIFFED_CHARACTERS]
    return next((each for each in READERS if each.recognizes and each.recognizes(start, file.column)), None)
