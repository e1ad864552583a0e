"""The registry of file types. A new type is one module and one line in `READERS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from explorer.corpus import columnar, delimited, extraction, jsonlines, spreadsheets
from explorer.corpus.batch import DocumentBatch
from explorer.corpus.input_file import InputFile, Record, Section

_SNIFFED_CHARACTERS = 1 << 16


@dataclass(frozen=True)
class TableReader:
    """How to read a type of file that has rows."""

    suffixes: tuple[str, ...]
    read: Callable[[InputFile], Iterator[Record | DocumentBatch]]
    columns: Callable[[InputFile], list[str]]
    sections: Callable[[InputFile], list[Section]] | None = None  # empty for a file that must be read whole
    recognizes: Callable[[str, str], bool] | None = None  # from a text's start and the column wanted
    is_text: bool = False  # whether such a file can also be taken whole, as plain text
    needs_column: bool = False  # whether it is plain text unless a column is named


@dataclass(frozen=True)
class TextReader:
    """How to extract the text of a type of file that is one document."""

    suffixes: tuple[str, ...]
    extract: Callable[[InputFile], str]


_CSV = delimited.read, delimited.columns
_JSON = jsonlines.read, jsonlines.columns, jsonlines.sections

READERS: tuple[TableReader | TextReader, ...] = (
    TableReader((".jsonl", ".ndjson"), *_JSON, jsonlines.recognizes, is_text=True),
    TableReader((".json",), *_JSON, is_text=True, needs_column=True),
    TableReader((".csv", ".tsv", ".tab"), *_CSV, recognizes=delimited.recognizes, is_text=True),
    TableReader((".parquet",), columnar.read_parquet, columnar.parquet_columns, columnar.parquet_sections),
    TableReader((".arrow", ".arrows", ".feather"), columnar.read_arrow, columnar.arrow_columns),
    TableReader((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), spreadsheets.read, spreadsheets.columns),
    TextReader((".pdf",), extraction.pdf_text),
    TextReader((".docx",), extraction.word_text),
)
"""A file that has no reader is plain text. Any may be compressed: see `packing.COMPRESSIONS`."""


def reader_by_suffix(suffix: str) -> TableReader | TextReader | None:
    return next((reader for reader in READERS if suffix in reader.suffixes), None)


def table_reader(file: InputFile, whole_files: bool) -> TableReader | None:
    """The reader of the file's rows, going by its suffix; None if it is to be one text."""
    reader = reader_by_suffix(file.suffix)
    if not isinstance(reader, TableReader):
        return None
    return None if not file.columns and (reader.needs_column or (whole_files and reader.is_text)) else reader


def table_reader_by_content(file: InputFile) -> TableReader | None:
    """For a file of an unknown suffix, when a column is named."""
    start = next(iter(file.text), "")[:_SNIFFED_CHARACTERS]
    tables = (each for each in READERS if isinstance(each, TableReader))
    return next(
        (each for each in tables if each.recognizes and each.recognizes(start, file.columns[0])), None
    )
