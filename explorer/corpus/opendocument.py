"""Measures an OpenDocument spreadsheet before it is opened.

The format can say "repeat this row, cell or space a million times" in a few bytes, and calamine writes every
repeat out as it opens the file. Only the empty rows and cells after a sheet's content cost it nothing.
"""

import re
import zipfile
from typing import IO

_CONTENT = "content.xml"
_CELL_BYTES = 100  # about what a cell takes in memory besides its text, even if it is empty
# An XML parser takes five times as long over the file as calamine does, and only the counts are wanted.
_SHEET, _ROW = re.compile(rb"<table:table\s"), re.compile(rb"<table:table-row[\s>]")
_CELL = re.compile(rb"<table:(?:covered-)?table-cell")
_VALUE, _FORMULA = b"office:value", b"table:formula"  # a cell with neither is empty
_ROWS, _COLUMNS, _SPACES = (
    re.compile(name + rb"""\s*=\s*["']\+?(\d{1,20})""")
    for name in (b"number-rows-repeated", b"number-columns-repeated", b"text:c")
)


def written_out_size(file: IO[bytes]) -> int:
    """About how many bytes its sheets take with their repeats written out; 0 for another format."""
    if not zipfile.is_zipfile(file):
        return 0
    with zipfile.ZipFile(file) as archive:
        sheets = _SHEET.split(archive.read(_CONTENT)) if _CONTENT in archive.namelist() else []
    return sum(map(_sheet_size, sheets))


def _sheet_size(sheet: bytes) -> int:
    size = rows = height = width = 0  # `rows` are counted from the first that holds something
    for row in _ROW.split(sheet)[1:]:
        copies = _repeats(_ROWS, row)
        if (last := max(row.rfind(_VALUE), row.rfind(_FORMULA))) >= 0:
            row_size, row_width = _row_size(row[: max(row.find(b"</table:", last), last)])
            size, height, width = size + copies * row_size, rows + copies, max(width, row_width)
        rows += copies if height else 0
    return size + _CELL_BYTES * height * width


def _row_size(row: bytes) -> tuple[int, int]:
    """The bytes and the cells of a row that ends with its last value."""
    cells = _CELL.split(row)[1:]
    if b"columns-repeated" not in row and b"text:c" not in row:  # as most are
        return len(row), len(cells)
    size = width = 0
    for cell in cells:
        width += (copies := _repeats(_COLUMNS, cell))
        if _VALUE in cell or _FORMULA in cell:
            size += copies * (len(cell) + sum(map(int, _SPACES.findall(cell))))
    return size, width


def _repeats(attribute: re.Pattern[bytes], element: bytes) -> int:
    return int(found[1]) if (found := attribute.search(element)) else 1
