"""Tokens by id, and the merges between them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from explorer.core.pickling import PickledByFields
from explorer.native.boundary import Ints, ints


class Kind(IntEnum):
    """What a token is. From 1 on, these are SentencePiece's and GGUF's numbers."""

    ABSENT = 0  # no token has this id
    NORMAL = 1
    UNKNOWN = 2
    SPECIAL = 3
    ADDED = 4  # SentencePiece's "user-defined"
    UNUSED = 5
    BYTE = 6  # spelled <0xAB>


BYTE_TOKENS = tuple(f"<0x{byte:02X}>" for byte in range(256))
"""How byte fallback spells each byte."""


@dataclass(frozen=True, eq=False)
class Vocabulary(PickledByFields):
    """Token i is `blob[offsets[i]:offsets[i + 1]]`, spelled as the model sees it.

    For a byte-level model that is raw bytes (b" low", never "Ġlow"); for any other it is the UTF-8 of the
    token with its markers: "▁low", "##est", "low</w>", "<0xAB>".
    """

    blob: bytes
    offsets: Ints
    kinds: NDArray[np.uint8]
    scores: NDArray[np.float64] | None = None

    @classmethod
    def of(
        cls, tokens: Sequence[bytes], kinds: ArrayLike | None = None, scores: ArrayLike | None = None
    ) -> "Vocabulary":
        """From tokens in id order. Without `kinds`, an empty token is absent and every other is normal."""
        lengths = np.fromiter(map(len, tokens), np.int32, len(tokens))
        offsets = np.zeros(len(tokens) + 1, np.int32)
        np.cumsum(lengths, out=offsets[1:])
        return cls(
            b"".join(tokens),
            offsets,
            np.array(lengths > 0 if kinds is None else kinds, np.uint8),
            None if scores is None else np.array(scores, np.float64),
        )

    def __len__(self) -> int:
        """One more than the highest id."""
        return len(self.kinds)

    def __getitem__(self, id: int) -> bytes:
        return self.blob[self.offsets[id] : self.offsets[id + 1]]

    def with_kinds(self, kinds: NDArray[np.uint8]) -> "Vocabulary":
        """The same tokens as other kinds. Those made absent lose their spelling, and go if they are last."""
        count = int(np.flatnonzero(kinds).max(initial=-1)) + 1
        spelled = np.repeat(kinds != Kind.ABSENT, self.lengths)
        lengths = np.where(kinds != Kind.ABSENT, self.lengths, 0)[:count]
        return Vocabulary(
            np.frombuffer(self.blob, np.uint8)[spelled].tobytes(),
            ints(np.concatenate([[0], np.cumsum(lengths)])),
            kinds[:count],
            None if self.scores is None else self.scores[:count],
        )

    def with_tokens(self, tokens: Mapping[int, tuple[bytes, Kind]]) -> "Vocabulary":
        """With these spellings and kinds laid over it, by id."""
        if not tokens:
            return self
        extra = max(0, max(tokens) + 1 - len(self))
        kinds, lengths = np.pad(self.kinds, (0, extra)), np.pad(self.lengths, (0, extra))
        offsets = np.pad(self.offsets, (0, extra), "edge")
        parts, done = [], 0
        for id, (spelling, kind) in sorted(tokens.items()):
            parts += [self.blob[done : offsets[id]], spelling]
            done, kinds[id], lengths[id] = offsets[id + 1], kind, len(spelling)
        return Vocabulary(
            b"".join([*parts, self.blob[done:]]),
            ints(np.concatenate([[0], np.cumsum(lengths)])),
            kinds,
            None if self.scores is None else np.pad(self.scores, (0, extra)),
        )

    def has(self, id: int) -> bool:
        return 0 <= id < len(self) and bool(self.kinds[id] != Kind.ABSENT)

    def ids_of(self, *kinds: Kind) -> list[int]:
        """The ids of the tokens of these kinds, in order."""
        return list(np.flatnonzero(np.isin(self.kinds, kinds)).tolist())

    @property
    def missing_bytes(self) -> list[int]:
        """The bytes for which a byte-level model has no token."""
        single = (self.lengths == 1) & (self.kinds != Kind.ABSENT) & (self.kinds != Kind.SPECIAL)
        return sorted(set(range(256)) - {self.blob[start] for start in self.offsets[:-1][single]})

    @property
    def size(self) -> int:
        """The number of tokens, not counting gaps between ids."""
        return int(np.count_nonzero(self.kinds))

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def tokens(self) -> list[bytes]:
        return [self.blob[start:end] for start, end in pairwise(self.offsets.tolist())]

    @cached_property
    def ids(self) -> dict[bytes, int]:
        """The id of each spelling; the highest, if several tokens share one."""
        return {self.tokens[id]: id for id in np.flatnonzero(self.kinds).tolist()}


@dataclass(frozen=True)
class Merge:
    """`left` and `right`, side by side, become `result`: "lo" + "w" gives "low". All three are ids."""

    left: int
    right: int
    result: int


@dataclass(frozen=True, eq=False)
class Merges(Sequence[Merge]):
    """Merges by rank, as three arrays of ids. The lowest rank is applied first."""

    left: Ints
    right: Ints
    result: Ints

    @classmethod
    def of(cls, rows: ArrayLike = ()) -> "Merges":
        """From (left, right, result) rows."""
        return cls(*map(ints, ints(rows).reshape(-1, 3).T))

    def __len__(self) -> int:
        return len(self.result)

    @overload
    def __getitem__(self, rank: int) -> Merge: ...
    @overload
    def __getitem__(self, rank: slice | NDArray[Any]) -> "Merges": ...
    def __getitem__(self, rank: int | slice | NDArray[Any]) -> "Merge | Merges":
        if isinstance(rank, slice | np.ndarray):
            return Merges(ints(self.left[rank]), ints(self.right[rank]), ints(self.result[rank]))
        return Merge(int(self.left[rank]), int(self.right[rank]), int(self.result[rank]))

    def __iter__(self) -> Iterator[Merge]:
        return map(Merge, self.left.tolist(), self.right.tolist(), self.result.tolist())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Merges):
            return all(map(np.array_equal, vars(self).values(), vars(other).values()))
        return isinstance(other, Sequence) and list(self) == list(other)
