"""CSV and TSV as spreadsheets and people write them. The `csv` module parses; we find the header."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, dropwhile, islice

from explorer.base.report import one_line
from explorer.corpus.columns import find_column, folded, no_such_column
from explorer.corpus.input_file import InputFile, Record

MAX_CELL_CHARACTERS = 64_000_000
HEADER_LINES = 100  # the header must be among these
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # a table of one column: its commas are text
_PREAMBLE = ("#", "sep=")  # a comment, and Excel's line that names the delimiter

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


@dataclass(frozen=True)
class Header:
    """A row that might be the header if the file is read with `delimiter`."""

    delimiter: str
    names: list[str]
    first_line: int
    last_line: int
    below: list[list[str]]

    @cached_property
    def filled(self) -> int:
        return _filled(self.names)

    @property
    def agreement(self) -> float:
        """The share of the rows below that are as wide."""
        return sum(len(row) == len(self.names) for row in self.below) / len(self.below) if self.below else 1

    @property
    def is_full(self) -> bool:
        """Whether it fills as many cells as most rows below. A data frame's index has no name."""
        widths = Counter(map(_filled, self.below)).most_common(1)
        return not widths or self.filled + (not self.names[0].strip()) >= widths[0][0]

    @property
    def indexed(self) -> bool:
        """Whether it heads a data frame's one column, after an index that has no name."""
        numbered = bool(self.below) and all(row[0].isdecimal() for row in self.below)
        return len(self.names) == 2 and not self.names[0] and numbered

    @property
    def width(self) -> int:
        """The most cells that a row may have. Some programs end every row but the header with a delimiter."""
        extra = [len(row) for row in self.below if len(row) > len(self.names) and not row[-1].strip()]
        return min(extra) if len(extra) >= max(2, 0.9 * len(self.below)) else len(self.names)

    @property
    def padded(self) -> bool:
        """Whether the file puts a space after its delimiters, so that it is no part of the text."""
        spaced = [cell.startswith(" ") for row in self.below for cell in row[1:] if cell]
        named = len(self.names) > 1 and all(name.startswith(" ") for name in self.names[1:])
        return named and 2 * sum(spaced) >= len(spaced)


def find_header(head: list[str], column: str | None = None) -> Header | None:
    """The row of these lines that names `column`; without one, the first that is as wide as the table."""
    rows = [header for delimiter in _DELIMITERS for header in _rows(head, delimiter)]
    if column is None:
        if frame := next((header for header in rows if header.first_line == 1 and header.indexed), None):
            return frame
        wide = [header for header in rows if header.filled > 1 and header.is_full]
        lone = list(dropwhile(lambda h: h.names[0].startswith(_PREAMBLE), _rows(head, _NO_DELIMITER)))
        wide = [header for header in wide if header.agreement >= 0.5 and (header.below or len(lone) == 1)]
    else:
        wanted = folded(column)
        wide = [h for h in rows if len(h.names) > 1 and wanted in (folded(n.strip(' "')) for n in h.names)]
        lone = [h for h in _rows(head, _NO_DELIMITER) if folded(h.names[0]) == wanted]
    best = min(wide, key=lambda h: (h.filled < 2, h.agreement < 0.5, h.first_line, -h.filled), default=None)
    # One column of sentences with commas in them can look like a title above a ragged table.
    if lone and (best is None or (lone[0].first_line < best.first_line and best.agreement < 0.9)):
        name = lone[0].names[0].strip(_DELIMITERS)  # "text," also has a column with no name
        return (find_header(head, name) if column is None and name != lone[0].names[0] else None) or lone[0]
    return best


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _rows(head: list[str], delimiter: str) -> Iterator[Header]:
    reader = csv.reader(head, delimiter=delimiter)
    rows, line = [], 1
    try:
        for row in reader:
            if _filled(row):
                rows.append((row, line, reader.line_num))
            line = reader.line_num + 1
    except csv.Error:  # a cell over the limit: the rows before it are enough
        pass
    for index, (row, first, last) in enumerate(rows):
        if max(map(len, row)) < 1000:
            yield Header(delimiter, row, first, last, [below[0] for below in rows[index + 1 :]])


def recognizes(start: str, column: str) -> bool:
    header = find_header(start.splitlines(keepends=True)[:HEADER_LINES], column)
    return header is not None and (header.first_line == 1 or (header.filled > 1 and header.agreement >= 0.9))


def columns(file: InputFile) -> list[str]:
    header = find_header(list(islice(file.text.lines(), HEADER_LINES)))
    return [name.strip() for name in header.names if name.strip()] if header else []


def read(file: InputFile) -> Iterator[Record]:
    lines, column = file.text.lines(), next(iter(file.columns), None)
    head = list(islice(lines, HEADER_LINES))
    if not any(map(str.strip, head)):
        file.skip(0, "empty")
        return
    header = find_header(head, column)
    if header is None or (column is None and header.filled > 1):
        raise no_such_column(file.name, columns(file), column)
    rows = _parse(chain(head[header.last_line :], lines), header, file)
    yield from records(file, header, wanted_cells(file, header), range(1, header.first_line), rows)


@dataclass(frozen=True)
class Cells:
    """Where a row has its texts, its label and its group."""

    texts: list[int]
    label: int | None
    group: int | None


def wanted_cells(file: InputFile, header: Header) -> Cells:
    names = [name.strip(' "') for name in header.names]

    def find(name: str) -> int:
        if (index := find_column(file.name, names, name)) is None:
            raise no_such_column(file.name, names, name)
        return index

    wanted = file.columns or (next(name for name in names if name),)
    if not file.columns:
        file.remark(f"{one_line(wanted[0], 30)!r} was taken for the name of the only column")
    return Cells(
        list(map(find, wanted)), *(find(name) if name else None for name in (file.label, file.group))
    )


def records(
    file: InputFile,
    header: Header,
    cells: Cells,
    above: Iterable[int],
    rows: Iterable[tuple[int, list[str] | None]],
) -> Iterator[Record]:
    """The documents in the rows below a header, of a text file or a sheet. `above` are the lines over it."""
    for line in above:
        file.skip(line, "above the header")
    width, most = len(header.names), header.width
    if most > width:
        file.remark("Rows end in an empty cell that the header lacks, which was ignored")
    for line, row in rows:
        if row is None:
            file.skip(line, "a quote is never closed, or is not doubled inside its cell")
        elif len(row) > width and _filled(row if len(row) > most else row[width:]):
            cause = f"a {header.delimiter!r} lacks its quotes"
            file.skip(line, f"{len(row)} cells under a header of {width}: {cause}")
        elif not any(map(str.strip, row)):
            file.skip(line, "empty row")
        elif width > 1 and row == header.names:
            file.skip(line, "the header again")
        else:
            label, group = _cell(row, cells.label), _cell(row, cells.group)
            for at in cells.texts:
                if not (text := _cell(row, at)) or text.isspace():
                    name = header.names[at].strip(' "')
                    file.skip(line, f"nothing in column {name!r}")
                    continue
                if len(row) < header.filled:
                    file.remark("A row has fewer cells than the header, and was counted", line)
                if "\r" in text:  # which it is depends on the program that saved the file, not on the text
                    text = text.replace("\r\n", "\n").replace("\r", "\n")
                    file.remark("Line breaks inside a cell were counted as LF", line)
                yield line, text, label, group


def _cell(row: list[str], index: int | None) -> str:
    return row[index] if index is not None and index < len(row) else ""


def _parse(lines: Iterator[str], header: Header, file: InputFile) -> Iterator[tuple[int, list[str] | None]]:
    """Rows with their line numbers; None for a malformed one.

    The lines that a stray quote swallowed are parsed once more, each by itself, so time stays linear.
    """
    parse = partial(csv.reader, delimiter=header.delimiter, strict=True, skipinitialspace=header.padded)
    line, taken = header.last_line + 1, list[str]()

    def feed(again: list[str]) -> Iterator[str]:
        for text in chain(again, lines):
            taken.append(text)
            yield text

    def is_plain_tsv(text: str) -> bool:
        """Many programs write TSV with no quoting, so that a quote in a whole row is text."""
        whole = header.delimiter == "\t" and text.count("\t") == len(header.names) - 1
        return whole and len(text) < MAX_CELL_CHARACTERS

    again: list[str] = []
    while True:
        with suppress(csv.Error):
            for row in parse(feed(again)):
                if len(taken) > 1 and all(map(is_plain_tsv, taken)):
                    break
                yield line, row
                line += len(taken)
                taken.clear()
            else:
                return
        again = [taken.pop()] if len(taken) > 1 else []  # it may begin a sound row of several lines
        for text in taken:
            try:
                yield line, next(parse([text]))
            except csv.Error:
                if plain := is_plain_tsv(text):
                    file.remark("Quotes that do not enclose a cell were counted as text", line)
                yield line, next(parse([text], quoting=csv.QUOTE_NONE)) if plain else None
            line += 1
        taken.clear()
