"""Excel and OpenDocument workbooks, through calamine. Each visible sheet is a table, read as CSV is."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from explorer.base.errors import ExplorerError
from explorer.corpus import delimited, opendocument
from explorer.corpus.columns import ColumnNeeded, folded, no_such_column
from explorer.corpus.delimited import HEADER_LINES, Header
from explorer.corpus.input_file import InputFile, Record
from explorer.corpus.packing import check_office_file, check_unpacked, damage_errors, encrypted

MAX_CELLS = 20_000_000  # of one sheet, in the rectangle that its content spans
_STRAY = "any stray cell far from the table, or save it as CSV"

Rows = list[tuple[int, list[str]]]
_EMPTY: list[str] = []


def _text(cell: Any) -> str:
    """A number is stored as a float, and shown without its ".0"."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _sheets(file: InputFile) -> dict[str, Rows]:
    """The numbered rows of each visible sheet that has any."""
    import python_calamine as calamine

    sheets = {}
    with damage_errors(file.name, "a workbook"):
        check_office_file(file.name, file.binary)
        size = opendocument.written_out_size(file.binary)
        check_unpacked(file.name, file.size, size, f"Delete repeated rows and {_STRAY}")
        try:
            book = calamine.CalamineWorkbook.from_filelike(file.binary)
        except calamine.PasswordError:
            raise encrypted(file.name) from None
        with book:
            for about in book.sheets_metadata:
                file.ledger.tick()
                if about.visible != calamine.SheetVisibleEnum.Visible:
                    file.remark(f"The hidden sheet {about.name!r} was not read")
                elif about.typ == calamine.SheetTypeEnum.WorkSheet:
                    sheets[about.name] = _rows(file, book, about.name)
    return {name: rows for name, rows in sheets.items() if rows}


def _rows(file: InputFile, book: Any, name: str) -> Rows:
    from python_calamine import CalamineError

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        if "Cell limit" not in str(error):  # its own is higher than ours
            raise
        sheet = None
    if sheet is None or sheet.height * sheet.width > MAX_CELLS:
        raise ExplorerError(
            f"{file.name} has a sheet {name!r} that spans over {MAX_CELLS:,} cells, the limit. "
            f"Clear {_STRAY}."
        )
    rows = islice(enumerate(sheet.iter_rows(), 1), sheet.start[0], None) if sheet.start else ()
    # There may be a million empty rows above a stray cell.
    return [(line, _EMPTY if row.count("") == len(row) else list(map(_text, row))) for line, row in rows]


def _find_header(rows: Rows, column: str | None) -> Header | None:
    """The first row that names `column` and is as wide as the table. A title is narrower."""
    head = [(line, row) for line, row in islice(rows, HEADER_LINES) if any(map(str.strip, row))]
    headers = [
        Header("", row, line, line, [below for _, below in head[index + 1 :]])
        for index, (line, row) in enumerate(head)
        if column is None or folded(column) in map(folded, row)
    ]
    if column is None:
        return next((header for header in headers if header.is_full), None)
    return min(headers, key=lambda header: header.filled < 2 and not header.is_full, default=None)


def _names(sheets: dict[str, Rows]) -> list[str]:
    headers = filter(None, (_find_header(rows, None) for rows in sheets.values()))
    return list({name.strip(): None for header in headers for name in header.names if name.strip()})


def columns(file: InputFile) -> list[str]:
    return _names(_sheets(file))


def read(file: InputFile) -> Iterator[Record]:
    sheets, column = _sheets(file), next(iter(file.columns), None)
    if not sheets:
        raise ExplorerError(f"{file.name} has no cells with anything in them.")
    tables, lacking = {}, {}
    for name, rows in sheets.items():
        header = _find_header(rows, column)
        try:
            if header is None or (column is None and header.filled > 1):
                raise no_such_column(file.name, _names(sheets), column)
            tables[name] = header, delimited.wanted_cells(file, header)
        except ColumnNeeded as error:
            lacking[name] = error
    if lacking and (not tables or column is None):
        raise next(iter(lacking.values()))
    for name in lacking:
        file.remark(f"The sheet {name!r} lacks a column that was named, and was not read")
    for done, (name, (header, cells)) in enumerate(tables.items()):
        file.sheet, file.share_read = name if len(sheets) > 1 else "", done / len(tables)
        above = [line for line, _ in sheets[name] if line < header.first_line]
        yield from delimited.records(file, header, cells, above, sheets[name][len(above) + 1 :])
    file.sheet = ""
