"""Finds where two encodings of one text cut it differently.

A *cut* is the room between two neighbouring tokens: one offset, or a range where text was dropped. Two
encodings share a boundary where their cuts touch, so "a", "b" with the space dropped agrees with "a", " b".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from explorer.base.progress import Progress, silent
from explorer.core.marks import Change
from explorer.native.boundary import Ints, ints

LONGEST_WORD = 64  # bytes; longer ones, as in scripts without spaces, are reported in their smallest parts
LONGEST_REPEAT = 256  # bytes; longer stretches are not searched for elsewhere in the text
CURVE_POINTS = 400

_BEYOND = np.iinfo(np.int32).max
_ENDS_WORD = np.array([byte < 128 and not chr(byte).isalnum() for byte in range(256)])
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Spans(Protocol):
    """Consecutive tokens: an `Encoding`, or the `Tokens` of a live one."""

    @property
    def starts(self) -> Ints: ...
    @property
    def ends(self) -> Ints: ...


@dataclass(frozen=True, eq=False)
class Disagreement:
    """Text that A and B cut differently, with every place where it is cut in those same numbers."""

    text: str
    size: int  # bytes
    starts: Ints
    tokens: tuple[int, int]  # of A and of B, each time
    lost: tuple[bool, bool]  # whether A, or B, lost content here

    @property
    def difference(self) -> int:
        """How many more tokens B spends on it than A in the whole text."""
        return (self.tokens[1] - self.tokens[0]) * len(self.starts)


def unshared(own: Spans, other: Spans) -> Ints:
    """The offsets of the boundaries between `own` tokens that `other` lacks.

    "low|est" against "lo|w|est" has none; the other way round it has 2. Both may be parts of longer
    encodings, if `other` reaches at least as far as `own` on each side.
    """
    lows, highs = own.ends[:-1], own.starts[1:]
    other_lows, other_highs = _cuts(other)
    return ints(lows[other_lows[np.searchsorted(other_highs, lows)] > highs])


def stretches(
    data: bytes,
    a: Spans,
    b: Spans,
    changes: Sequence[Ints] = (ints([]), ints([])),
    *,
    limit: int = 200,
    progress: Progress = silent,
) -> list[Disagreement]:
    """The words on which two whole encodings of `data` differ, the largest total difference first.

    `changes` holds the `Encoding.changes` of each. A model's start and end tokens belong to no stretch.
    """
    raw = np.frombuffer(data + bytes(8), np.uint8)
    edges = _shared_edges(raw, len(data), a, b)
    progress(1, 4)
    edges = _whole_words(raw, edges)
    starts, ends = edges[:-1], edges[1:]
    in_a, in_b = _tokens_between(a, edges), _tokens_between(b, edges)
    progress(2, 4)
    differs = in_a != in_b
    differs[np.searchsorted(edges, unshared(a, b), "right") - 1] = True
    starts, ends, in_a, in_b = starts[differs], ends[differs], in_a[differs], in_b[differs]
    progress(3, 4)

    keys = _fingerprints(raw, starts, ends) ^ ((in_a << 32) + in_b).astype(np.uint64) * _MIX
    order = np.argsort(keys, kind="stable")
    bounds = np.flatnonzero(np.append(True, np.diff(keys[order]) != 0)[: len(order)])
    firsts, times = order[bounds], np.diff(bounds, append=len(order))
    progress(4, 4)
    weights = np.abs(in_a - in_b)[firsts] * times
    lost_a, lost_b = (_touches_loss(rows, starts[firsts], ends[firsts]) for rows in changes)
    return [
        Disagreement(
            data[starts[first] : ends[first]].decode(),
            int(ends[first] - starts[first]),
            starts[order[bounds[group] : bounds[group] + times[group]]],
            (int(in_a[first]), int(in_b[first])),
            (bool(lost_a[group]), bool(lost_b[group])),
        )
        for group in np.lexsort((firsts, -weights))[:limit]
        for first in [firsts[group]]
    ]


def running_count(size: int, tokens_before: Callable[[int], int]) -> tuple[Ints, Ints]:
    """Offsets spread evenly over a text of `size` bytes, and the tokens finished by each.

    `tokens_before` is `LiveEncoding.index_at`, so the cost does not grow with the text.
    """
    offsets = ints(np.linspace(0, size, min(size, CURVE_POINTS) + 1).round())
    return offsets, ints([tokens_before(offset) for offset in offsets.tolist()])


def _cuts(tokens: Spans) -> tuple[Ints, Ints]:
    """The low and high end of each cut, those before the first token and after the last included."""
    return np.append(np.int32(0), tokens.ends), np.append(tokens.starts, np.int32(_BEYOND))


def _shared_edges(raw: NDArray[np.uint8], size: int, a: Spans, b: Spans) -> Ints:
    """The offsets between characters that lie inside no token of either side, one to a shared cut."""
    found = np.zeros(size + 1, bool)
    for own, other in ((a, b), (b, a)):
        lows, highs = _cuts(other)
        found[own.ends[lows[np.searchsorted(highs, own.ends)] <= own.ends]] = True
    found &= raw[: size + 1] & 0xC0 != 0x80
    found[[0, size]] = True
    return ints(np.flatnonzero(found))


def _whole_words(raw: NDArray[np.uint8], edges: Ints) -> Ints:
    """Leave out the edges inside words: " straw|berry" reads better than "berry"."""
    keep = _ENDS_WORD[raw[edges]] | _ENDS_WORD[raw[edges - 1]]  # the padding after the text ends a word
    lengths = np.diff(edges[keep], append=edges[-1])
    keep |= (lengths > LONGEST_WORD)[np.cumsum(keep) - 1]
    return ints(edges[keep])


def _tokens_between(tokens: Spans, edges: Ints) -> NDArray[np.int64]:
    """An inserted token counts with the text after it; at either end of the text it counts nowhere."""
    before = np.searchsorted(tokens.starts, edges)
    before[0] = np.searchsorted(tokens.ends, 0, "right")
    return np.diff(before)


def _fingerprints(raw: NDArray[np.uint8], starts: Ints, ends: Ints) -> NDArray[np.uint64]:
    """A 64-bit hash of each stretch, eight bytes a round, so that no Python loop holds the GIL."""
    words = np.ndarray((len(raw) - 7,), "<u8", raw, strides=(1,))
    sizes = ends - starts
    keys = np.where(sizes > LONGEST_REPEAT, -1 - starts, sizes).astype(np.uint64) * _MIX
    active = np.flatnonzero(sizes <= LONGEST_REPEAT)
    for done in range(0, LONGEST_REPEAT, 8):
        active = active[sizes[active] > done]
        spare = (8 * np.maximum(0, done + 8 - sizes[active])).astype(np.uint64)
        mixed = (keys[active] ^ (words[starts[active] + done] << spare >> spare)) * _MIX
        mixed = (mixed ^ (mixed >> np.uint64(32))) * _MIX
        keys[active] = mixed ^ (mixed >> np.uint64(29))
    return keys


def _touches_loss(changes: Ints, starts: Ints, ends: Ints) -> NDArray[np.bool_]:
    rows = changes.reshape(-1, 3)
    rows = rows[rows[:, 2] != Change.NORMALIZED]
    return np.searchsorted(rows[:, 0], ends) > np.searchsorted(rows[:, 1], starts, "right")
