"""Explanations for Unigram: the split with the highest total score, and its runners-up."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from explorer.analysis.explain.explainer import (
    MODEL,
    REACH,
    WORD_BYTES,
    Account,
    Candidate,
    Explainer,
    SamplingLabels,
    Walk,
    WalkStep,
    as_text,
)
from explorer.analysis.explain.piece_index import PieceIndex, PiecePart
from explorer.analysis.explain.trees import Tree
from explorer.base.phrases import LinkedText
from explorer.core.models import Unigram
from explorer.core.text import is_continuation

_PATHS = 6


class UnigramExplainer(Explainer[Unigram]):
    candidates_heading = "The best paths, by total score"
    figure_format = ".2f"
    learned = True
    sampling_labels = SamplingLabels(
        title="Sampling",
        action="Sample a path",
        amount="Smoothing",
        help="A path is drawn with its probability to this power: the lower, the more varied.",
        least=0.01,
    )

    def account(self, pieces: PieceIndex, index: int) -> Account:
        if self.tokenizer.sampling:
            rule = "This split was drawn at random; the higher a split's score, the likelier it is."
            return Account.by_rule(MODEL, rule)
        rule = "Unigram takes the split with the highest total score."
        return Account.by_rule(MODEL, rule, *self._against_next_best(pieces, index))

    def walk(self, pieces: PieceIndex, token: int) -> Walk:
        return Walk.through(pieces, token, pieces.word(token, WORD_BYTES), partial(_path_steps, self.model))

    def _against_next_best(self, pieces: PieceIndex, index: int) -> LinkedText:
        part = pieces.around(index, 2 * REACH)
        if part is None:
            return ()
        offset = pieces.span(index)[1] - part.start
        best, other = (ranked_paths(self.model, part.data, 1, avoiding=at) for at in (None, offset))
        nearby = "" if part.whole else " of the text nearby"
        if not other:
            return (f" No split{nearby} avoids this boundary.",)
        ours = {pieces.span(token)[1] - part.start for token in part.tokens}
        shared = {0, len(part.data)} | (ours & set(other[0].ends))
        low, high = max(at for at in shared if at < offset), min(at for at in shared if at > offset)
        ids = tuple(
            tree.id for tree, end in zip(other[0].trees, other[0].ends, strict=True) if low < end <= high
        )
        if min(ids) < 0:
            return ()
        behind = best[0].score - other[0].score
        margin = f"scores {behind:.2f} less" if behind >= 0.005 else "scores about the same"
        return (f" The best split{nearby} without this boundary, ", ids, f", {margin}.")


@dataclass(frozen=True)
class Segmentation:
    """One way to split a piece into Unigram's tokens."""

    score: float = 0.0
    trees: tuple[Tree, ...] = ()
    ends: tuple[int, ...] = ()
    scores: tuple[float, ...] = ()


def ranked_paths(model: Unigram, piece: bytes, count: int, avoiding: int | None = None) -> list[Segmentation]:
    """The `count` splits with the highest total scores, among those with no boundary at `avoiding`."""
    arcs: defaultdict[int, list[tuple[int, Tree, float]]] = defaultdict(list)
    for match in model.matches(piece):
        arcs[match.end].append((match.start, Tree(match.id), model.score(match.id)))
    edges = [at for at, byte in enumerate(piece) if model.byte_level or not is_continuation(byte)]
    best = {0: [Segmentation()]}
    for previous, end in pairwise([*edges, len(piece)]):
        if all(start != previous for start, _, _ in arcs[end]):
            arcs[end].append((previous, Tree(-1, text=as_text(piece[previous:end])), model.unknown_score))
        longer = (
            Segmentation(path.score + score, (*path.trees, tree), (*path.ends, end), (*path.scores, score))
            for start, tree, score in arcs[end]
            for path in best.get(start, ())
        )
        if end != avoiding:
            best[end] = heapq.nlargest(count, longer, key=lambda path: path.score)
    return best.get(len(piece), [])


def _path_steps(model: Unigram, part: PiecePart) -> tuple[WalkStep, ...]:
    paths = ranked_paths(model, part.data, _PATHS)
    # Of paths that tie, to within the encoder's rounding, the one that it took comes first.
    paths.sort(key=lambda path: tuple(tree.id for tree in path.trees) != part.ids)
    steps = []
    for place, path in enumerate(paths):
        words: LinkedText = (f"Runner-up {place}: {paths[0].score - path.score:z.2f} behind the best path.",)
        if not place:
            alone = "This is the only path" if len(paths) == 1 else "This is the best path"
            total = f"{path.score:.2f}".replace("-", "−")
            words = (f"A token's score is its log probability. {alone}: its scores add up to {total}.",)
            if any(tree.id < 0 for tree in path.trees):
                words += (" Some characters have no token, so it is written ", part.ids, ".")
        candidates = tuple(Candidate(other.trees, other.score, other is paths[0]) for other in paths)
        steps.append(WalkStep(path.trees, words, candidates, scores=path.scores))
    return tuple(steps)
