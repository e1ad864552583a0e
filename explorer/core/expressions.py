"""Finding a pattern, literal or regular, in every piece of a text."""

import re
import time
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.core import characters
from explorer.core.dialects import Dialect, Translation, shown
from explorer.core.pickling import PickledByFields
from explorer.core.stream import Stream
from explorer.native import text
from explorer.native.boundary import Ints, ints

__all__ = ["Dialect", "Pattern", "Regex", "finder", "is_local", "replaced"]

SECONDS = 5.0
SECONDS_PER_BYTE = 5e-6
"""A regex may take `SECONDS`, and this much more for each byte: about twenty times what real ones need."""

_ASCII_SET = re.compile(r"\[(?:\\U000000[0-7]\w-?)+\]")  # as `Translation` spells one
_NOT_UTF8 = re.compile("([\udc80-\udcff]+)")  # as "surrogateescape" decodes such bytes

_RECLASSIFIED = {0x0295: 0x0296}
"""Letters whose category has changed since Unicode 16, each with one that still has its old category."""


@dataclass(frozen=True, repr=False)
class Regex(PickledByFields):
    """A regular expression, matched as its own engine would on Unicode 16."""

    source: str
    dialect: Dialect = Dialect.ONIGURUMA

    def __post_init__(self) -> None:
        _ = self._compiled  # a pattern is refused when the file is opened, not at the first keystroke

    def __repr__(self) -> str:
        return shown(self.source)

    @cached_property
    def _translation(self) -> Translation:
        return Translation(self.source, self.dialect)

    @cached_property
    def _compiled(self) -> Any:
        import regex  # slow to import, and most vocabularies never need it

        try:
            return regex.compile(self._translation.result, regex.V1)
        except regex.error as error:
            raise ExplorerError(f"The pattern {self!r} is not valid: {error.msg}. Correct it.") from None

    @property
    def portable(self) -> bool:
        """Whether it means what tiktoken would take it to mean."""
        try:
            return self._translation.result == Translation(self.source, Dialect.FANCY).result
        except ExplorerError:
            return False

    @property
    def local(self) -> bool:
        return self._translation.shortest_run is not None

    @cached_property
    def group_size(self) -> int:
        """3 for `[0-9][0-9][0-9]`: how often the pattern repeats its one set of ASCII characters; or 0."""
        sets = self._translation.sets
        repeats = len(sets) > 1 and self._translation.result == sets[0] * len(sets)
        return len(sets) if repeats and _ASCII_SET.fullmatch(sets[0]) else 0

    def find(self, stream: Stream) -> Ints:
        """Rows of (piece, start, end, 0), as `Literals.find` gives them."""
        if self._run is not None:
            runs = text.find_runs(stream, *self._run)
            return _in_groups(runs, self.group_size) if self.group_size else runs
        string, offsets = self._masked(stream.data)
        pieces = np.flatnonzero(stream.ids < 0)
        starts, ends = stream.starts[pieces], stream.ends[pieces]
        if offsets is not None:
            starts, ends = ints(offsets.searchsorted(starts)), ints(offsets.searchsorted(ends))
        deadline = time.thread_time() + SECONDS + SECONDS_PER_BYTE * len(stream.data)
        seen: dict[str, list[int]] = {}
        edges = []
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            if (piece := string[start:end]) not in seen:
                seen[piece] = self._edges(piece, deadline)
            edges.append(seen[piece])
        counts = np.fromiter(map(len, edges), np.intp, len(edges)) // 2
        spans = (
            np.fromiter(chain.from_iterable(edges), np.int32).reshape(-1, 2) + starts.repeat(counts)[:, None]
        )
        rows = np.zeros((len(spans), 4), np.int32)
        rows[:, 0], rows[:, 1:3] = pieces.repeat(counts), spans if offsets is None else offsets[spans]
        return rows

    @cached_property
    def _run(self) -> tuple[text.Table, int] | None:
        """What C needs to find the matches of a pattern as simple as " {2,}", `\\s+` or `\\p{N}`."""
        import regex

        if (shortest := self.group_size or self._translation.shortest_run) is None:
            return None
        members = self._translation.sets[0]
        every = np.arange(text.CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
        found = regex.finditer(members + "+", every, regex.V1, concurrent=True)
        table = characters.table(([slice(*match.span()) for match in found], 1))
        if "\\p" in members.replace(r"\p{White_Space}", "").lower():
            doubtful = characters.membership("unassigned").copy()
            doubtful[_unassigned_in_regex()] = 0
            for code in [*np.flatnonzero(doubtful).tolist(), *_RECLASSIFIED]:
                table[code] = table[self._stand_in(code)]
        return table, shortest

    def _edges(self, piece: str, deadline: float) -> list[int]:
        """The start and the end of each match, in one flat list."""
        try:
            edges: list[int] = []
            for match in self._compiled.finditer(piece, concurrent=True, timeout=_remaining(deadline)):
                span = match.span()
                if span[0] == span[1]:
                    return list(self._edges_with_empty_matches(piece, deadline))
                edges += span
        except TimeoutError:
            raise ExplorerError(
                f"The pattern {self!r} takes too long on this text. Use a simpler pattern or a shorter text."
            ) from None
        return edges

    def _edges_with_empty_matches(self, piece: str, deadline: float) -> Iterator[int]:
        """Unlike Python, the references move on after an empty match, and allow none at a match's end."""
        at, last_end = 0, -1
        while at <= len(piece):
            match = self._compiled.search(piece, at, concurrent=True, timeout=_remaining(deadline))
            if match is None:
                return
            start, end = match.span()
            if end != last_end:
                yield from (start, end)
            at, last_end = end + (start == end), end

    def _masked(self, data: bytes) -> tuple[str, NDArray[np.intp] | None]:
        """The text with a stand-in for each character that `regex` knows better than the references do,
        and the byte offset of each character and of the end; None if they are the characters' indices."""
        string = data.decode()
        if len(string) == len(data):
            return string, None
        codes = np.frombuffer(string.encode("utf-32-le"), "<u4")
        doubtful = codes[
            (characters.membership("unassigned")[codes] != 0) | np.isin(codes, list(_RECLASSIFIED))
        ]
        if len(doubtful):
            string = string.translate({code: self._stand_in(code) for code in np.unique(doubtful).tolist()})
        return string, np.flatnonzero(np.frombuffer(data + b" ", np.uint8) & 0xC0 != 0x80)

    def _stand_in(self, code: int) -> int:
        """A character of `code`'s category in Unicode 16, which the pattern's literals treat like `code`."""
        edges = self._edges_of_literals
        place = bisect(edges, code)
        low, high = edges[place - 1], edges[place]
        if code in _RECLASSIFIED:
            return _RECLASSIFIED[code] if low <= _RECLASSIFIED[code] < high else code
        unassigned = _unassigned_in_regex()
        index = int(unassigned.searchsorted(np.uint32(code)))
        for candidate in unassigned[max(index - 1, 0) : index + 1].tolist()[::-1]:
            if low <= candidate < high:
                return int(candidate)
        return code  # the pattern lists it among characters that all exist by now, so it knows of it

    @cached_property
    def _edges_of_literals(self) -> list[int]:
        return sorted(self._translation.edges | {0, text.CODE_POINTS})


def _in_groups(runs: Ints, size: int) -> Ints:
    """A match for each `size` bytes of each run, from its start."""
    counts = (runs[:, 2] - runs[:, 1]) // size
    rows = runs.repeat(counts, axis=0)
    rows[:, 1] += size * (np.arange(len(rows)) - (counts.cumsum() - counts).repeat(counts))
    rows[:, 2] = rows[:, 1] + size
    return rows


def _remaining(deadline: float) -> float:
    if (remaining := deadline - time.thread_time()) <= 0:
        raise TimeoutError
    return remaining


@lru_cache(1)
def _unassigned_in_regex() -> NDArray[np.uint32]:
    import regex

    candidates = (
        np.flatnonzero(characters.membership("unassigned")).astype("<u4").tobytes().decode("utf-32-le")
    )
    return np.frombuffer(regex.sub(r"\P{Cn}+", "", candidates).encode("utf-32-le"), "<u4")


Pattern = str | Regex
"""A string stands for itself."""


@lru_cache(64)
def finder(pattern: Pattern) -> Regex | text.Literals:
    if isinstance(pattern, Regex):
        return pattern
    return text.Literals([pattern.encode()]) if pattern else Regex("")


def is_local(pattern: Pattern) -> bool:
    """Whether an edit is sure to move no distant match. In "aaaa…", one more "a" moves every "aa"."""
    if isinstance(pattern, Regex):
        return pattern.local
    return not any(pattern.endswith(pattern[:size]) for size in range(1, len(pattern)))


def replaced(pattern: Pattern, content: str, data: bytes) -> bytes:
    """`data` with `content` in place of each match. Bytes that are not UTF-8 match no regex."""
    if isinstance(pattern, str) and pattern:
        return data.replace(pattern.encode(), content.encode())
    parts = _NOT_UTF8.split(data.decode(errors="surrogateescape"))
    if len(parts) > 1:
        raw = [part.encode(errors="surrogateescape") for part in parts]
        raw[::2] = [replaced(pattern, content, part) for part in raw[::2]]
        return b"".join(raw)
    stream = Stream.of(data)
    result = text.replace_matches(stream, finder(pattern).find(stream), content.encode())
    return result.data if result else data
