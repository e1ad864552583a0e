"""Groups of tokens: the form that every part of an audit takes, so that each figure can list its tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.base.report import Cell, Column, Table
from explorer.native.boundary import Ints

_MOST_BINS = 70


@dataclass(frozen=True, eq=False)
class TokenGroup:
    """`ids` are in the order in which to list them. `meaning` is a sentence or two for the user."""

    title: str
    ids: Ints
    meaning: str

    @property
    def count(self) -> int:
        return len(self.ids)


@dataclass(frozen=True, eq=False)
class Breakdown:
    """A vocabulary's tokens sorted one way, such as by script. `summary` says what stands out."""

    title: str
    groups: Sequence[TokenGroup]
    summary: str = ""

    def __getitem__(self, title: str) -> TokenGroup:
        return {group.title: group for group in self.groups}[title]

    def as_json(self) -> dict[str, Any]:
        return {group.title: group.count for group in self.groups}


def bin_width(ids: int) -> int:
    """A round number of ids for each bar of a plot, so that a seam at a round id lies between two bars.

    >>> bin_width(50_257), bin_width(128_256), bin_width(10)
    (1000, 2000, 1)
    """
    widths = (step * 10**power for power in count() for step in (1, 2, 5))
    return int(next(width for width in widths if ids <= width * _MOST_BINS))


def binned(ids: Ints, size: int) -> NDArray[np.intp]:
    """How many of these ids lie in each bin of a vocabulary whose ids are below `size`."""
    width = bin_width(size)
    return np.bincount(ids // width, minlength=-(-size // width))


def side_by_side(names: Sequence[str], breakdowns: Sequence[Breakdown], order: Sequence[str] = ()) -> Table:
    """A column of counts for each vocabulary. The rows are the groups in `order`, or all that have tokens."""
    counts = [each.as_json() for each in breakdowns]
    titles = order or dict.fromkeys(title for each in counts for title in each)
    rows: list[list[Cell]] = [[title, *(each.get(title, 0) for each in counts)] for title in titles]
    columns = Column(breakdowns[0].title), *(Column(name, ",") for name in names)
    return Table(breakdowns[0].title, columns, [row for row in rows if order or any(row[1:])])
