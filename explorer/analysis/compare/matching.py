"""Finds the stretches that two long sequences of numbers share, in the same order in both.

`difflib` does this in quadratic time, so it gets only short parts. Longer ones are first cut at runs that
occur once on each side. Where there is no such run, as in a text of identical lines, nothing is matched.
"""

from bisect import bisect
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.base.progress import Progress, silent

Keys = NDArray[np.uint64]

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHORT = 40_000  # the product of the two lengths
_ANCHOR_LENGTHS = (8, 3, 1)  # tried in turn
_MOST_ANCHORS = 50_000
_DEEPEST = 8


class EqualRun(NamedTuple):
    """`a[first : first + size]` equals `b[second : second + size]`."""

    first: int
    second: int
    size: int


def matches(a: Keys, b: Keys, progress: Progress = silent) -> Iterator[EqualRun]:
    """The equal runs, in order. [1, 2, 3, 4] and [1, 9, 3, 4] have (0, 0, 1) and (2, 2, 2)."""

    def within(low_a: int, high_a: int, low_b: int, high_b: int, depth: int) -> Iterator[EqualRun]:
        progress(low_a, len(a))
        head = equal_start(a[low_a:high_a], b[low_b:high_b])
        yield EqualRun(low_a, low_b, head)
        low_a, low_b = low_a + head, low_b + head
        tail = equal_start(a[low_a:high_a][::-1], b[low_b:high_b][::-1])
        high_a, high_b = high_a - tail, high_b - tail
        ours, theirs = a[low_a:high_a], b[low_b:high_b]
        if len(ours) * len(theirs) > _SHORT:
            anchors = _anchors(ours, theirs, progress) if depth < _DEEPEST else []
            at_a, at_b = low_a, low_b
            for first, second, size in anchors:
                yield from within(at_a, low_a + first, at_b, low_b + second, depth + 1)
                yield EqualRun(low_a + first, low_b + second, size)
                at_a, at_b = low_a + first + size, low_b + second + size
            if anchors:
                yield from within(at_a, high_a, at_b, high_b, depth + 1)
        elif len(ours) and len(theirs):
            matcher = SequenceMatcher(None, ours.tolist(), theirs.tolist(), autojunk=False)
            for first, second, size in matcher.get_matching_blocks():
                yield EqualRun(low_a + first, low_b + second, size)
        yield EqualRun(high_a, high_b, tail)

    last = EqualRun(0, 0, 0)
    for match in within(0, len(a), 0, len(b), 0):
        if (match.first, match.second) == (last.first + last.size, last.second + last.size):
            last = last._replace(size=last.size + match.size)
        elif match.size:
            if last.size:
                yield last
            last = match
    if last.size:
        yield last


def scrambled(keys: Keys) -> Keys:
    """A hash of each key, in which every bit depends on all of the key's."""
    mixed: Keys = keys * MULTIPLIER
    mixed = (mixed ^ (mixed >> np.uint64(32))) * MULTIPLIER
    mixed ^= mixed >> np.uint64(29)
    return mixed


def equal_start(a: NDArray[np.integer], b: NDArray[np.integer]) -> int:
    """How many items two arrays begin with alike."""
    size = min(len(a), len(b))
    return int(np.append(a[:size] != b[:size], True).argmax())


def _anchors(a: Keys, b: Keys, progress: Progress) -> list[EqualRun]:
    """Matches made of runs that occur once on each side. Of two that cross, the longer is kept."""
    for length in _ANCHOR_LENGTHS:
        progress(0, 0)
        (runs_a, places_a), (runs_b, places_b) = _unique_runs(a, length), _unique_runs(b, length)
        _, in_a, in_b = np.intersect1d(runs_a, runs_b, assume_unique=True, return_indices=True)
        if len(in_a):
            break
    else:
        return []
    order = np.argsort(places_a[in_a])
    firsts, seconds = places_a[in_a][order], places_b[in_b][order]
    # Only the first item of each run is taken, so that no two anchors overlap.
    heads = np.flatnonzero(np.append(True, (np.diff(firsts) != 1) | (np.diff(seconds) != 1)))
    sizes = np.diff(heads, append=len(firsts))
    longest = np.argsort(-sizes, kind="stable")[:_MOST_ANCHORS]
    kept: list[EqualRun] = []
    for row in np.column_stack([firsts[heads], seconds[heads], sizes])[longest].tolist():
        at = bisect(kept, anchor := EqualRun(*row))
        follows = at == 0 or kept[at - 1].second < anchor.second
        if follows and (at == len(kept) or anchor.second < kept[at].second):
            kept.insert(at, anchor)
    return kept


def _unique_runs(keys: Keys, length: int) -> tuple[Keys, NDArray[np.intp]]:
    """The hash and the place of each run of that length which occurs once."""
    count = max(0, len(keys) - length + 1)
    hashes = np.zeros(count, np.uint64)
    for step in range(length):
        hashes = (hashes ^ (hashes >> np.uint64(29))) * MULTIPLIER + keys[step : step + count]
    distinct, places, times = np.unique(hashes, return_index=True, return_counts=True)
    return distinct[times == 1], places[times == 1]
