"""Results as tables and charts: what the commands print, the window draws, and both export."""

import codecs
import csv
import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from explorer.base.progress import Progress, silent
from explorer.base.storage import atomic_writer

Cell = str | int | float | None
Row = TypeVar("Row", covariant=True)

WINNER_MARK = "✓"

# A spreadsheet set to another separator starts a cell at each of these, whatever our quotes say.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\ufeff\"]{0,64}[-=+@＝＋－＠])|^(?=\s*[-=+@]|[\t\r])")


@dataclass(frozen=True)
class Column:
    """`format` is a format specification such as "," or ".1%"; a column without one holds text."""

    title: str
    format: str = ""
    help: str = ""
    of: str = ""  # the vocabulary that the column describes, if `title` does not name it

    @property
    def full_title(self) -> str:
        return f"{self.of}: {self.title}" if self.of else self.title

    def show(self, cell: Cell) -> str:
        if cell is None:
            return "–"
        return cell if isinstance(cell, str) else format(cell, self.format)


@dataclass(frozen=True)
class LazyRows(Sequence[Row]):
    """Rows that are made when they are looked at, for a table with a row for every document or token."""

    size: int
    row: Callable[[int], Row]

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        chosen = range(self.size)[index]
        return [self.row(each) for each in chosen] if isinstance(index, slice) else self.row(chosen)


@dataclass(frozen=True)
class Table:
    """Cells hold values, so that they sort and export exactly; None is a value that does not exist."""

    title: str
    columns: tuple[Column, ...]
    rows: Sequence[Sequence[Cell]]
    best: Collection[tuple[int, int]] = ()  # the row and column of each cell that is marked as a winner

    def shown(self, limit: int | None = None) -> list[list[str]]:
        return [list(map(Column.show, self.columns, row)) for row in self.rows[:limit]]

    def save_csv(self, path: Path, progress: Progress = silent) -> None:
        """UTF-8 with the byte-order mark that Excel needs. No cell can become a formula."""
        with atomic_writer(path) as file:
            writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "backslashreplace"))
            writer.writerow(inert(column.full_title) for column in self.columns)
            for index, row in enumerate(self.rows):
                writer.writerow(inert(cell) if isinstance(cell, str) else cell for cell in row)
                if not index % 4096:
                    progress(index, len(self.rows))


@dataclass(frozen=True)
class Series:
    """One vocabulary's values. A value is `flagged` if the vocabulary lost some of that text."""

    name: str
    values: Sequence[float]
    flagged: Sequence[bool] = ()
    remark: str = ""
    median: float | None = None  # of what a histogram counts


@dataclass(frozen=True)
class Chart:
    """Bars, a group for each of `categories`; or, given `edges`, a histogram for each series."""

    x_title: str
    y_title: str
    series: tuple[Series, ...]
    categories: Sequence[str] = ()
    edges: Sequence[float] = ()
    logarithmic: bool = False
    baseline: float | None = None
    title: str = ""  # for a page

    @property
    def top(self) -> float:
        return max(max(series.values) for series in self.series) or 1

    @property
    def axis_title(self) -> str:
        return self.x_title + (", log scale" if self.logarithmic else "")

    @property
    def lanes_key(self) -> str:
        """How to read histograms that are drawn one above another, with no axis for their heights."""
        median = " Line: median." * any(each.median is not None for each in self.series)
        return f"{self.y_title} in the tallest bar: {self.top:,.0f}.{median}"

    def logarithmic_marks(self) -> list[float]:
        steps = (1,) if self.edges[-1] > 1000 * self.edges[0] else (1, 2, 5)
        return [step * 10**power for power in range(int(math.log10(self.edges[-1])) + 1) for step in steps]


def inert(text: str) -> str:
    """Text that a spreadsheet shows and never runs: "=1+1" becomes "'=1+1"."""
    return _FORMULA_START.sub(lambda match: f"{match[0]}'", text)


def one_line(text: str, length: int = 80) -> str:
    """The start of a text, fit for a table cell or a terminal."""
    words = " ".join(text[: 4 * length].split())
    line = "".join(c if c.isprintable() or c in "\u200c\u200d" else "·" for c in words[:length])
    return line + "…" if len(words) > length or len(text) > 4 * length else line


def distinct(names: Sequence[str]) -> list[str]:
    """Two files can both be called "tokenizer": the second becomes "tokenizer (2)"."""
    repeats = (names[:index].count(name) for index, name in enumerate(names))
    return [f"{name} ({count + 1})" if count else name for name, count in zip(names, repeats, strict=True)]
