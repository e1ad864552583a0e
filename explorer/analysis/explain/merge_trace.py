"""Replays the merges that BPE made in one piece, and finds the longer tokens that they ruled out."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from explorer.analysis.explain.trees import Tree
from explorer.base.phrases import quoted
from explorer.core.models import BPE
from explorer.core.vocabulary import Kind

_LONGEST_RIVAL = 64  # base symbols


@dataclass(frozen=True)
class Join:
    """One merge as it happened. It joined base symbols `start` to `middle` with `middle` to `end`."""

    start: int
    middle: int
    end: int
    tree: Tree


@dataclass(frozen=True)
class Rival:
    """A longer token that fits across a boundary, over base symbols `start` to `end`."""

    id: int
    rank: int
    start: int
    end: int
    thief: Join | None  # the first merge to take some of its bytes away; None if no merge reaches it anyway


def named(tree: Tree) -> int | str:
    """A symbol as a part of `LinkedText`."""
    return tree.id if tree.text is None else quoted(tree.text)


class MergeReplay:
    """What the real encoder did with one piece: "lower" is l+o, lo+w, e+r, low+er."""

    def __init__(self, model: BPE, piece: bytes) -> None:
        self.model = model
        trace = model.trace(piece)
        self.looked_up = trace.looked_up
        self.ends = [int(end) for end in trace.ends]
        self.leaves = [
            Tree(int(id), text=piece[start:end].decode(errors="backslashreplace") if id < 0 else None)
            for id, start, end in zip(trace.ids, [0, *self.ends], self.ends, strict=False)
        ]
        self.joins: list[Join] = []
        standing = {index: (leaf, index + 1) for index, leaf in enumerate(self.leaves)}
        for step in trace.steps:
            (left, _), (right, end) = standing[step.left], standing.pop(step.right)
            tree = Tree(step.result, (left, right), step.rank)
            standing[step.left] = tree, end
            self.joins.append(Join(step.left, step.right, end, tree))
        self.final = {start: tree for start, (tree, _) in standing.items()}

    def rival(self, offset: int) -> Rival | None:
        """The longest token that fits across the boundary at a byte offset, and is longer than a neighbour.

        If merges can make that token from its bytes alone, and did not here, then some merge joined one of
        its end symbols to a neighbour outside it. The first such merge is its `thief`.
        """
        edges = [*self.final, len(self.leaves)]
        place = next((i for i in range(1, len(self.final)) if self.ends[edges[i] - 1] == offset), None)
        if place is None:
            return None
        before, middle, after = edges[place - 1 : place + 2]
        for size in range(min(_LONGEST_RIVAL, len(self.leaves)), 1, -1):
            for start in range(max(0, middle - size + 1), min(middle, len(self.leaves) - size + 1)):
                end = start + size
                longer = start <= before or end >= after or size > max(middle - before, after - middle)
                if longer and (id := self._token(start, end)) is not None:
                    thief = next((join for join in self.joins if join.middle in (start, end)), None)
                    rank = int(self.model.ranks[id])
                    if (thief is not None) == (rank >= 0):
                        return Rival(id, rank, start, end, thief)
        return None

    @cached_property
    def _spelled(self) -> tuple[bytes, list[int]]:
        """The base symbols' spellings in a row, without their prefixes, and where each starts."""
        parts = [b"" if leaf.id < 0 else self.model.vocabulary[leaf.id] for leaf in self.leaves]
        parts[1:] = [part.removeprefix(self.model.prefix) for part in parts[1:]]
        return b"".join(parts), list(accumulate(map(len, parts), initial=0))

    def _token(self, start: int, end: int) -> int | None:
        """The token that some base symbols spell, if none of them merely stands in for text."""
        model, (text, offsets) = self.model, self._spelled
        id = model.vocabulary.ids.get((model.prefix if start else b"") + text[offsets[start] : offsets[end]])
        if id is None:
            return None
        stand_ins = (-1, model.unknown, *model.fallback_ids.tolist())
        real = all(leaf.id not in stand_ins for leaf in self.leaves[start:end])
        return id if real and model.vocabulary.kinds[id] == Kind.NORMAL else None
