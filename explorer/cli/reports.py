"""Print an analysis's tables, and export them and its chart."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.base.report import WINNER_MARK, Chart, Table
from explorer.cli.options import check_output
from explorer.cli.output import bold, print_table, printable


def add_exports(parser: ArgumentParser, table: str, chart: str = "", *, page: bool = False) -> None:
    add = partial(parser.add_argument, type=Path, metavar="FILE")
    add("--csv", help=f"also write {table} as CSV")
    if chart:
        add("--png", help=f"also draw {chart} as PNG")
    if page:
        add("--html", help="also write the verdict, tables and charts as one HTML page")
    parser.add_argument("--overwrite", action="store_true", help="let an export replace a file")


def check_exports(arguments: Namespace) -> None:
    for path in filter(None, (vars(arguments).get(kind) for kind in ("csv", "png", "html"))):
        check_output(path, arguments.overwrite)


def export(arguments: Namespace, table: Callable[[], Table], chart: Callable[[], Chart]) -> None:
    if arguments.csv:
        table().save_csv(arguments.csv)
    if arguments.png:
        try:
            from explorer.gui.reports.charts import save_chart
        except ImportError as error:
            raise ExplorerError(f"--png needs Qt, which did not load: {error}. Use --csv instead.") from None
        save_chart(chart(), arguments.png)


def print_report(table: Table, *, rows: int | None = None, titled: bool = False) -> None:
    """The first `rows` of a table, then an empty line. An empty table prints nothing."""
    if not table.rows:
        return
    shown = table.shown(rows)
    for row, column in table.best:
        if row < len(shown):
            shown[row][column] = f"{WINNER_MARK} {shown[row][column]}"
    if titled:
        cut = f" (the first {len(shown):,} of {len(table.rows):,})" * (len(shown) < len(table.rows))
        print(bold(printable(table.title)) + cut)
    print_table([column.full_title for column in table.columns], shown)
    print()


def print_lines(lines: Iterable[str]) -> None:
    for line in filter(None, lines):
        print(printable(line))
