"""An immutable sequence of sized items, with edits and look-ups that cost about the same at any length.

It is a tree of two levels, which is enough for the tens of thousands of items that a text comes to.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import add
from typing import Generic, TypeVar

T = TypeVar("T")
Sizes = Sequence[int]
GROUP = 128  # about the square root of the most items: an edit rebuilds one group and the list of groups


@dataclass(frozen=True, eq=False)
class _Run(Generic[T]):
    """Items with their sizes, and for each measure the running sums from 0."""

    items: tuple[T, ...]
    sizes: tuple[Sizes, ...]
    sums: tuple[list[int], ...]

    @classmethod
    def of(cls, entries: Sequence[tuple[T, Sizes]]) -> "_Run[T]":
        items, sizes = zip(*entries, strict=True)
        return cls(items, sizes, tuple([0, *accumulate(column)] for column in zip(*sizes, strict=True)))

    def entries(self) -> list[tuple[T, Sizes]]:
        return list(zip(self.items, self.sizes, strict=True))

    def find(self, measure: int, position: int) -> int:
        return min(max(bisect_right(self.sums[measure], position), 1), len(self.items)) - 1

    def before(self, index: int) -> list[int]:
        return [sums[index] for sums in self.sums]


@dataclass(frozen=True, eq=False)
class Rope(Generic[T]):
    """Each item has a size in several measures, such as bytes and tokens. The last measure counts items."""

    _groups: _Run[_Run[T]] | None
    totals: Sizes

    @classmethod
    def of(cls, entries: Sequence[tuple[T, Sizes]], measures: int) -> "Rope[T]":
        return cls(None, [0] * (measures + 1)).replaced(0, 0, entries)

    def walk(self, measure: int = -1, position: int = 0) -> Iterator[tuple[T, Sizes]]:
        """Items, each with the totals before it, from the one that holds `position` (or else the last) on."""
        if (groups := self._groups) is None:
            return
        first = groups.find(measure, position)
        for g in range(first, len(groups.items)):
            group, base = groups.items[g], groups.before(g)
            for i in range(
                group.find(measure, position - base[measure]) if g == first else 0, len(group.items)
            ):
                yield group.items[i], list(map(add, base, group.before(i)))

    def entries(self) -> list[tuple[T, Sizes]]:
        """Each item with its sizes, as `of` and `replaced` take them."""
        groups = self._groups.items if self._groups else ()
        return [(item, sizes[:-1]) for group in groups for item, sizes in group.entries()]

    def replaced(self, first: int, last: int, entries: Sequence[tuple[T, Sizes]]) -> "Rope[T]":
        """With these items in place of those from index `first` up to `last`."""
        middle: list[tuple[T, Sizes]] = [(item, (*sizes, 1)) for item, sizes in entries]
        head: list[tuple[_Run[T], Sizes]] = []
        tail = head
        if (groups := self._groups) is not None:
            low, high = groups.find(-1, first), groups.find(-1, max(first, last - 1))
            middle[:0] = groups.items[low].entries()[: first - groups.sums[-1][low]]
            middle += groups.items[high].entries()[last - groups.sums[-1][high] :]
            others = groups.entries()
            head, tail = others[:low], others[high + 1 :]
        size = -(-len(middle) // max(1, round(len(middle) / GROUP))) or 1
        runs = [_Run.of(middle[start : start + size]) for start in range(0, len(middle), size)]
        if not (joined := [*head, *((run, run.before(-1)) for run in runs), *tail]):
            return Rope(None, [0] * len(self.totals))
        top = _Run.of(joined)
        return Rope(top, top.before(-1))

    def shared(self, other: "Rope[T]", measure: int, *, backwards: bool = False) -> int:
        """The size of the items at the start (or the end) that are the very same objects in both."""
        if self._groups is None or other._groups is None:
            return 0
        step, total = -1 if backwards else 1, 0
        for ours, theirs in zip(self._groups.items[::step], other._groups.items[::step], strict=False):
            if ours is not theirs:
                for a, b, sizes in zip(
                    ours.items[::step], theirs.items[::step], ours.sizes[::step], strict=False
                ):
                    if a is not b:
                        break
                    total += sizes[measure]
                break
            total += ours.sums[measure][-1]
        return total
