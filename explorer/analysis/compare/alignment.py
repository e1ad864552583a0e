"""Finds where two encodings of one text cut it differently.

A *cut* is the room between two neighbouring tokens: one offset, or a range where text was dropped. Two
encodings share a boundary where their cuts touch, so "a", "b" with the space dropped agrees with "a", " b".
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.compare.matching import MULTIPLIER, Keys, scrambled
from explorer.base.progress import Progress, silent
from explorer.core.live import LiveEncoding
from explorer.core.marks import Change
from explorer.core.text import Text
from explorer.core.windows import Tokens
from explorer.native.boundary import Ints, ints

LONGEST_WORD = 64  # bytes; longer ones, as in scripts without spaces, are reported in their smallest parts
LONGEST_REPEAT = 256  # bytes; longer stretches are not searched for elsewhere in the text
CURVE_POINTS = 400
PART_BYTES = 1 << 16

_BEYOND = np.iinfo(np.int32).max
_ENDS_WORD = np.array([byte < 128 and not chr(byte).isalnum() for byte in range(256)])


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


def unshared(own: Tokens, other: Tokens) -> Ints:
    """The offsets of the boundaries between `own` tokens that `other` lacks.

    "low|est" against "lo|w|est" has none; the other way round it has 2. Both may be parts of longer
    encodings, if `other` reaches at least as far as `own` on each side.
    """
    lows, highs = own.ends[:-1], own.starts[1:]
    other_lows, other_highs = _cuts(other)
    return ints(lows[other_lows[np.searchsorted(other_highs, lows)] > highs])


def stretches(
    text: Text, a: LiveEncoding, b: LiveEncoding, *, limit: int = 200, progress: Progress = silent
) -> list[Disagreement]:
    """The words on which two encodings of `text` differ, the largest total difference first.

    A model's start and end tokens belong to no stretch. The text is studied in parts, to save memory.
    """
    parts = []
    for start in range(0, text.size, PART_BYTES):
        progress(start, text.size)
        parts.append(_Part.of(*_differing(text, a, b, start, start + PART_BYTES)))
    if not sum(len(part.keys) for part in parts):
        return []
    keys, index, group = np.unique(
        np.concatenate([part.keys for part in parts]), return_index=True, return_inverse=True
    )
    progress(text.size, text.size)
    times = np.bincount(group, np.concatenate([part.times for part in parts]))
    firsts = np.concatenate([part.firsts for part in parts])[index]
    weights = np.abs(firsts[:, 2] - firsts[:, 3]) * times
    best = np.lexsort((firsts[:, 0], -weights))[:limit]
    places = []
    for part in parts:
        progress(text.size, text.size)
        places.append(part.places(keys[best]))
    return [
        Disagreement(
            text.read(start, end).decode(),
            end - start,
            np.concatenate([starts[low[rank] : high[rank]] for starts, low, high in places]),
            (in_a, in_b),
            (_loses(a, start, end), _loses(b, start, end)),
        )
        for rank, (start, end, in_a, in_b) in enumerate(firsts[best].tolist())
    ]


@dataclass(frozen=True, eq=False)
class _Part:
    """The differing stretches of a part of the text, in groups that have the same text and counts."""

    keys: Keys  # of the groups, sorted
    times: Ints
    firsts: Ints  # each group's first row of `_differing`
    starts: Ints  # of every stretch, group after group

    @classmethod
    def of(cls, keys: Keys, rows: Ints) -> "_Part":
        order = np.argsort(keys, kind="stable")
        bounds = np.flatnonzero(np.append(True, np.diff(keys[order]) != 0)[: len(order)])
        firsts = order[bounds]
        return cls(keys[firsts], ints(np.diff(bounds, append=len(order))), rows[firsts], rows[order, 0])

    def places(self, keys: Keys) -> tuple[Ints, list[int], list[int]]:
        """`starts`, and where in it each of these groups begins and ends."""
        bounds = np.append(0, self.times.cumsum())
        low, high = self.keys.searchsorted(keys, "left"), self.keys.searchsorted(keys, "right")
        return self.starts, bounds[low].tolist(), bounds[high].tolist()


def _differing(text: Text, a: LiveEncoding, b: LiveEncoding, start: int, end: int) -> tuple[Keys, Ints]:
    """For each differing stretch that begins in a range: a key, and a row of start, end and both counts."""
    unsure = 4 * LONGEST_WORD  # this near to where the text is cut off, words and edges may be false
    low, reach = max(0, start - unsure), 4 * unsure
    while True:
        high = min(end + reach, text.size)
        raw = np.frombuffer(text.read(low, high) + bytes(8), np.uint8)
        ours, theirs = (_clipped(side.overlapping(low, high), low, high) for side in (a, b))
        edges = _whole_words(raw, _shared_edges(raw, high - low, ours, theirs))
        kept = (edges[:-1] >= start - low) & (edges[:-1] < end - low)
        if high == text.size or edges[1:][kept].max(initial=0) <= high - low - unsure:
            break
        reach *= 4
    in_a, in_b = _tokens_between(ours, edges), _tokens_between(theirs, edges)
    differs = in_a != in_b
    differs[np.searchsorted(edges[:-1], unshared(ours, theirs), "right") - 1] = True
    starts, ends, in_a, in_b = (values[differs & kept] for values in (edges[:-1], edges[1:], in_a, in_b))
    keys = _fingerprints(raw, starts, ends, low) ^ ((in_a << 32) + in_b).astype(np.uint64) * MULTIPLIER
    return keys, ints(np.stack([starts + low, ends + low, in_a, in_b], axis=1))


def _clipped(tokens: Tokens, low: int, high: int) -> Tokens:
    """The tokens with their spans cut to a part of the text, and counted from its start."""
    return replace(tokens, starts=tokens.starts.clip(low, high) - low, ends=tokens.ends.clip(low, high) - low)


def running_count(
    size: int, tokens_before: Callable[[int], int], progress: Progress = silent
) -> tuple[Ints, Ints]:
    """Offsets spread evenly over a text of `size` bytes, and the tokens finished by each.

    `tokens_before` is `LiveEncoding.index_at`, so the cost does not grow with the text.
    """
    offsets = ints(np.linspace(0, size, min(size, CURVE_POINTS) + 1).round())
    counts = []
    for offset in offsets.tolist():
        progress(0, 0)
        counts.append(tokens_before(offset))
    return offsets, ints(counts)


def _cuts(tokens: Tokens) -> tuple[Ints, Ints]:
    """The low and high end of each cut, those before the first token and after the last included."""
    return np.append(np.int32(0), tokens.ends), np.append(tokens.starts, np.int32(_BEYOND))


def _shared_edges(raw: NDArray[np.uint8], size: int, a: Tokens, b: Tokens) -> Ints:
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


def _tokens_between(tokens: Tokens, edges: Ints) -> NDArray[np.int64]:
    """The tokens between each two edges. An inserted one counts with the text after it, if there is any."""
    before = np.searchsorted(tokens.starts, edges)
    before[0] = np.searchsorted(tokens.ends, 0, "right")
    return np.diff(before)


def _fingerprints(raw: NDArray[np.uint8], starts: Ints, ends: Ints, base: int) -> Keys:
    """A 64-bit hash of each stretch, eight bytes a round, so that no Python loop holds the GIL."""
    words = np.ndarray((len(raw) - 7,), "<u8", raw, strides=(1,))
    sizes = ends - starts
    keys = np.where(sizes > LONGEST_REPEAT, -1 - base - starts, sizes).astype(np.uint64) * MULTIPLIER
    active = np.flatnonzero(sizes <= LONGEST_REPEAT)
    for done in range(0, LONGEST_REPEAT, 8):
        active = active[sizes[active] > done]
        spare = (8 * np.maximum(0, done + 8 - sizes[active])).astype(np.uint64)
        keys[active] = scrambled(keys[active] ^ (words[starts[active] + done] << spare >> spare))
    return keys


def _loses(side: LiveEncoding, start: int, end: int) -> bool:
    return bool((side.changes(start, end)[:, 2] != Change.NORMALIZED).any())
