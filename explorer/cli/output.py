"""What commands print. Results go to standard output; warnings and progress go to standard error.

Users' text passes through `printable`, so that nothing in a file can drive the terminal. rich draws on
a terminal, and is imported only then: output to a pipe or a file is plain, and is never wrapped or cut.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from explorer.base.progress import Progress, silent

if TYPE_CHECKING:
    from rich.console import Console

    from explorer.core.encoding import Encoding

PROGRAM = "tokenizer-explorer"

# C0 and C1 controls, line and paragraph separators, direction controls, the byte-order mark, lone surrogates
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_SPELLED = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}
_NUMBER = re.compile(r"(✓ )?[-+\u2212$]?[\d,.]+ ?[%×x]?( ± [\d.]+%?)?|[-\u2013\u2014]?")
_TINTS = (153, 223, 194, 225, 230)  # pale colours of the 256-colour palette, under black text
_MOST_RICH_CELLS = 5_000  # rich lays out a few thousand cells a second, so a larger table is printed plainly
_PROGRESS_DELAY_SECONDS = 0.3


def printable(text: str) -> str:
    r"""Text on one line, with control characters spelled out: `\n`, `\u001b`. (`\xNN` is a token's byte.)"""
    return _UNPRINTABLE.sub(lambda match: _SPELLED.get(match[0]) or f"\\u{ord(match[0]):04x}", text)


def _console(stream: TextIO) -> "Console":
    """A console that takes text literally. Under NO_COLOR it has no styles at all; rich would keep bold."""
    from rich.console import Console

    colours: Any = None if os.environ.get("NO_COLOR") else "auto"
    return Console(file=stream, color_system=colours, markup=False, emoji=False, highlight=False)


def coloured() -> bool:
    """Whether standard output is a terminal that shows colour, and its user wants it."""
    if not sys.stdout.isatty():
        return False
    console = _console(sys.stdout)
    return console.color_system is not None and not console.legacy_windows


def _painter(style: str) -> Callable[[str], str]:
    from rich.style import Style

    return Style.parse(style).render


def bold(text: str) -> str:
    return _painter("bold")(text) if coloured() else text


def token_painters() -> list[Callable[[str], str]]:
    """Functions to mark consecutive tokens with, in turn: tints on a terminal, and elsewhere quotes."""
    return [_painter(f"color(16) on color({tint})") for tint in _TINTS] if coloured() else ['"{}"'.format]


def complain(message: str) -> None:
    print(f"{PROGRAM}: {printable(message)}", file=sys.stderr)


def warn(message: str) -> None:
    complain(f"warning: {message}")


def warn_about(encoding: "Encoding") -> None:
    for warning in encoding.warnings:
        warn(warning)
    if encoding.loss.lost and not encoding.lossless:  # in this order: the second decodes the whole text
        warn(f"{encoding.tokenizer.label} loses some of this text ({encoding.loss.describe()}).")


def print_json(content: Any) -> None:
    """One line of ASCII, whatever the terminal's encoding. numpy arrays and numbers may be in it."""
    print(json.dumps(content, allow_nan=False, default=lambda value: value.tolist()))


def _width(text: str) -> int:
    """The columns that text takes in a terminal."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
    return "" if value is None else printable(str(value))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, under a header unless it is empty. Columns of numbers are aligned right."""
    body = [[_cell(value) for value in row] for row in rows]
    lines = [[_cell(title) for title in header], *body] if header else body
    columns = list(zip(*lines, strict=True))
    numeric = [all(map(_NUMBER.fullmatch, column[bool(header) :])) for column in columns]
    if sys.stdout.isatty() and 0 < len(lines) * len(columns) <= _MOST_RICH_CELLS:
        _draw_table(lines[0] if header else [], body, numeric)
        return
    widths = [max(map(_width, column)) for column in columns]
    for line in lines:
        pads = (" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            pad + cell if right else cell + pad for cell, pad, right in zip(line, pads, numeric, strict=True)
        )
        print("  ".join(cells).rstrip())


def _draw_table(header: list[str], body: list[list[str]], numeric: list[bool]) -> None:
    """Text wraps to fit the terminal, but numbers never do. A table that still does not fit overflows."""
    from rich.table import Table

    console = _console(sys.stdout)
    table = Table(box=None, pad_edge=False, show_header=bool(header))
    widths, least = [], []
    for index, is_number in enumerate(numeric):
        title, cells = header[index] if header else "", [row[index] for row in body]
        unbroken = title.split() + (cells if is_number else " ".join(cells).split())
        longest = max(map(_width, unbroken), default=0)
        least.append(longest if is_number else min(longest, console.width // 2))
        widths.append(max(map(_width, [title, *cells])))
        table.add_column(title, justify="right" if is_number else "left", overflow="fold")
    # Left to itself, rich would narrow every column, and break names and numbers.
    gaps = 2 * len(widths) - 2
    while sum(widths) + gaps > console.width and widths != least:
        widths[max(range(len(widths)), key=lambda index: widths[index] - least[index])] -= 1
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for row in body:
        table.add_row(*row)
    console.size = (max(console.width, sum(widths) + gaps), console.height)
    console.print(table)


@contextmanager
def progress_bar(label: str, unit: str = "B") -> Iterator[Progress]:
    """A `Progress` that shows only on a terminal, and only for work that takes a while."""
    if not sys.stderr.isatty():
        yield silent
        return
    started, bar = time.monotonic(), None

    def show(done: int, total: int) -> None:
        nonlocal bar
        if bar is None:
            if time.monotonic() - started < _PROGRESS_DELAY_SECONDS:
                return
            from rich import progress

            amount = progress.DownloadColumn() if unit == "B" else f"{{task.completed:,}}{unit}"
            bar = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                amount,
                progress.TimeRemainingColumn(),
                console=_console(sys.stderr),
                transient=True,
                redirect_stdout=False,
            )
            bar.add_task(printable(label), total=None)
            stack.enter_context(bar)
        bar.update(bar.task_ids[0], completed=done, total=total or None)

    with ExitStack() as stack:
        yield show
