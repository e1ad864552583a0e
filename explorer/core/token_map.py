"""How the ids of an extended or pruned vocabulary relate to those of its base."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from explorer.native.boundary import Ints, ints


@dataclass(frozen=True, eq=False)
class TokenMap:
    """Token i is spelled by the base's tokens `ids[offsets[i]:offsets[i + 1]]`."""

    ids: Ints
    offsets: Ints

    @classmethod
    def one_each(cls, ids: Sequence[int] | Ints) -> "TokenMap":
        return cls(ints(ids), np.arange(len(ids) + 1, dtype=np.int32))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, id: int) -> list[int]:
        row: list[int] = self.ids[self.offsets[id] : self.offsets[id + 1]].tolist()
        return row

    def appended(self, rows: Sequence[Sequence[int]]) -> "TokenMap":
        ends = len(self.ids) + np.cumsum([len(row) for row in rows], dtype=np.int32)
        ids = np.concatenate([self.ids, ints(list(chain.from_iterable(rows)))])
        return TokenMap(ids, ints(np.concatenate([self.offsets, ends])))

    def rows(self) -> list[list[int]]:
        ids = self.ids.tolist()
        return [ids[start:end] for start, end in pairwise(self.offsets.tolist())]
