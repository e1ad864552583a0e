"""What commands print. Results go to standard output; warnings and progress go to standard error.

Users' text passes through `printable`, so that nothing in a file can drive the terminal.
"""

import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

from explorer.base.progress import Progress, silent

PROGRAM = "tokenizer-explorer"

# C0 and C1 controls, line and paragraph separators, direction controls, the byte-order mark, lone surrogates
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_SPELLED = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}
_NUMBER = re.compile(r"[-+\u2212$]?[\d,.]+ ?[%×x]?( ± [\d.]+%?)?|[-\u2013\u2014]?")
_TINTS = (153, 223, 194, 225, 230)  # pale colours of the 256-colour palette, under black text


def printable(text: str) -> str:
    r"""Text on one line, with control characters spelled out: `\n`, `\u001b`. (`\xNN` is a token's byte.)"""
    return _UNPRINTABLE.sub(lambda match: _SPELLED.get(match[0]) or f"\\u{ord(match[0]):04x}", text)


def coloured(stream: TextIO | None = None) -> bool:
    """Whether standard output, or `stream`, is a terminal whose user wants colour."""
    refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    understood = sys.platform != "win32" or "WT_SESSION" in os.environ
    return (stream or sys.stdout).isatty() and understood and not refused


def bold(text: str) -> str:
    return f"\x1b[1m{text}\x1b[0m" if coloured() else text


def tinted(text: str, index: int) -> str:
    """On a terminal, text on the background of the `index`-th token."""
    return f"\x1b[38;5;16;48;5;{_TINTS[index % len(_TINTS)]}m{text}\x1b[0m" if coloured() else text


def complain(message: str) -> None:
    print(f"{PROGRAM}: {printable(message)}", file=sys.stderr)


def warn(message: str) -> None:
    complain(f"warning: {message}")


def print_json(content: Any) -> None:
    """One line of ASCII, whatever the terminal's encoding. numpy arrays and numbers may be in it."""
    print(json.dumps(content, allow_nan=False, default=lambda value: value.tolist()))


def width(text: str) -> int:
    """The columns that text takes in a terminal."""
    if text.isascii():
        return len(text)
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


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
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    numeric = [all(_NUMBER.fullmatch(row[index]) for row in body) for index in range(len(widths))]
    for number, line in enumerate(lines):
        pads = (" " * (columns - width(cell)) for cell, columns in zip(line, widths, strict=True))
        cells = (
            pad + cell if right else cell + pad for cell, pad, right in zip(line, pads, numeric, strict=True)
        )
        text = "  ".join(cells).rstrip()
        print(bold(text) if header and number == 0 else text)


@contextmanager
def progress_bar(label: str, unit: str = "B") -> Iterator[Progress]:
    """A `Progress` that shows only on a terminal, and only for work that takes a while."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    with tqdm(desc=printable(label), unit=unit, unit_scale=True, leave=False, delay=0.3) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total or None
            bar.update(done - bar.n)

        yield show
