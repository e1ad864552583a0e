"""Explanations for BPE: which merges were made, in what order, and which longer tokens lost."""

from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.explain.explainer import (
    MODEL,
    NO_CROSSING,
    NO_MERGE,
    REACH,
    SPLIT,
    WORD_BYTES,
    Account,
    Candidate,
    Explainer,
    SamplingLabels,
    Walk,
    WalkStep,
    as_text,
)
from explorer.analysis.explain.merge_trace import MergeReplay, Rival, named
from explorer.analysis.explain.piece_index import PieceIndex, PiecePart
from explorer.analysis.explain.trees import Tree
from explorer.base.phrases import LinkedText, counted, quoted
from explorer.core.marks import Mark
from explorer.core.models import BPE
from explorer.core.text import is_continuation
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind
from explorer.native.boundary import Ints

_DROPOUT = SamplingLabels(
    title="BPE dropout",
    action="Use dropout",
    amount="Probability",
    help="The chance that a merge is skipped: 0 is the plain encoding, and 1 leaves base symbols.",
    least=0,
)


class BPEExplainer(Explainer[BPE]):
    candidates_heading = "Pairs that have a merge, by rank"
    figure_format = ",.0f"

    def __init__(self, tokenizer: Tokenizer, model: BPE) -> None:
        super().__init__(tokenizer, model)
        self.learned = len(model.merges) > 0
        self.sampling_labels = _DROPOUT if self.learned else None

    @cached_property
    def _can_skip_merges(self) -> bool:
        """Whether two final neighbours can have a merge: only with dropout, or tokens marked unused."""
        return self.tokenizer.sampling is not None or Kind.UNUSED in self.model.vocabulary.kinds

    def reason(self, ids: Ints, index: int) -> str:
        skipped = self._can_skip_merges and self.model.rank_of(*ids[index : index + 2].tolist()) is not None
        return MODEL if skipped else NO_MERGE

    def account(self, pieces: PieceIndex, index: int) -> Account:
        model, sampled = self.model, self.tokenizer.sampling is not None
        left, right = pieces.encoding.ids[index : index + 2].tolist()
        if self.reason(pieces.encoding.ids, index) == MODEL:
            why = "dropout skipped it" if sampled else "its result is marked unused, so it is undone"
            rank = model.rank_of(left, right)
            return Account(MODEL, (left, " and ", right, f" have a merge (rank {rank:,}), but {why}."))
        words: LinkedText = ("No merge joins ", left, " and ", right, ".")
        rule, rival = "No merge joins these neighbours.", None
        detail: LinkedText = ()
        if not self.learned:
            detail = (" This vocabulary has no merges at all.",)
        elif not sampled and (part := pieces.around(index, REACH)):
            offset = pieces.span(index)[1] - part.start
            if offset < len(part.data) and is_continuation(part.data[offset]):
                detail = (" The boundary falls inside a character.",)
            rival = MergeReplay(model, part.data).rival(offset)
            detail += _lost(model, rival)
        return Account(NO_MERGE, words + detail, rival, rule=rule, detail=detail)

    def account_of_cut(self, pieces: PieceIndex, index: int, cut: str) -> Account:
        if self.model.prefix or self.model.suffix or not self.learned:
            return Account.by_rule(SPLIT, cut)
        if uncut := self._uncut(pieces, index):
            return replace(Account.by_rule(SPLIT, cut, " Merges alone would give ", uncut, "."), uncut=uncut)
        return Account(SPLIT, (cut, NO_CROSSING), rule=cut)

    def _uncut(self, pieces: PieceIndex, index: int) -> tuple[int, ...]:
        """Merge the text round a cut as one piece, and return the tokens that come out differently."""
        marks = pieces.encoding.marks

        def joins_next(token: int) -> bool:
            plain = not int(marks[token] | marks[token + 1]) & ~int(Mark.PIECE_START)
            return plain and pieces.span(token)[1] == pieces.span(token + 1)[0]

        first, last = index, index + 1
        while first > max(0, index - 4 * REACH) and joins_next(first - 1):
            first -= 1
        while last < min(len(marks) - 1, index + 4 * REACH) and joins_next(last):
            last += 1
        start, cut = pieces.span(first)[0], pieces.span(index)[1]
        merging = MergeReplay(self.model, pieces.stream.data[start : pieces.span(last)[1]])
        starts = [start + ([0, *merging.ends])[symbol] for symbol in merging.final]
        if cut in starts or self.tokenizer.sampling is not None:
            return ()
        shared = set(starts) & {pieces.span(token)[0] for token in range(first, last + 1)}
        low = max(offset for offset in shared if offset < cut)
        high = min((offset for offset in shared if offset > cut), default=pieces.span(last)[1])
        trees = [tree for at, tree in zip(starts, merging.final.values(), strict=True) if low <= at < high]
        return tuple(tree.id for tree in trees) if all(tree.text is None for tree in trees) else ()

    def walk(self, pieces: PieceIndex, token: int) -> Walk:
        part = pieces.word(token, WORD_BYTES)
        return Walk.through(pieces, token, part, partial(_merge_steps, self.model), joins_pairs=True)

    def origin(self, id: int) -> str:
        if self.model.ranks[id] >= 0:
            return "merged"
        plain = self.tokenizer.token_bytes(id)
        symbols = len(plain) if self.model.byte_level else len(plain.decode(errors="ignore").strip())
        return "base" if symbols <= 1 else "no merge"

    def remark(self, id: int) -> str:
        if not self.learned:
            return super().remark(id)
        normal = self.tokenizer.vocabulary.kinds[id] == Kind.NORMAL
        if normal and self.model.whole_piece and self.origin(id) == "no merge":
            return "No merge makes it: it is found only when it is a whole piece."
        return ""

    def merge_uses(self, ids: Ints) -> NDArray[np.int64]:
        return self.model.uses(ids)


def _lost(model: BPE, rival: Rival | None) -> LinkedText:
    if rival is None:
        return ()
    if rival.thief is None:
        only = ": it is used only where it is a whole piece" if model.whole_piece else ""
        return (" The longer token ", rival.id, f" exists, but merges never reach it{only}.")
    left, right = map(named, rival.thief.tree.children)
    taken = right if rival.thief.middle == rival.start else left
    return (
        *(" The longer token ", rival.id, f" (rank {rival.rank:,}) lost: "),
        *(left, " + ", right, f" (rank {rival.thief.tree.rank:,}) merged first and took its ", taken, "."),
    )


def _merge_steps(model: BPE, part: PiecePart) -> tuple[WalkStep, ...]:
    merging = MergeReplay(model, part.data)
    rank_of = cache(lambda left, right: model.rank_of(left, right) if min(left, right) >= 0 else None)
    standing = dict(enumerate(merging.leaves))
    unit = "byte" if model.byte_level else "symbol"
    opening = f"{quoted(as_text(part.data))} starts as {counted(len(standing), unit)}. "
    steps, newest = [], None
    for join in merging.joins:
        symbols, place = tuple(standing.values()), list(standing).index(join.start)
        winner = Candidate(join.tree.children, join.tree.rank, True, place)
        others = [
            Candidate((left, right), rank, False, at)
            for at, (left, right) in enumerate(pairwise(symbols))
            if at != place and (rank := rank_of(left.id, right.id)) is not None
        ]
        others.sort(key=lambda candidate: candidate.figure)
        left, right = map(named, join.tree.children)
        words = (opening, left, " + ", right, _why_first(model, winner, others), join.tree.id, ".")
        steps.append(WalkStep(symbols, words, (winner, *others), newest))
        del standing[join.middle]
        standing[join.start] = join.tree
        opening, newest = "", place
    return (*steps, *_last_steps(model, part, merging, tuple(standing.values()), opening, newest))


def _last_steps(
    model: BPE,
    part: PiecePart,
    merging: MergeReplay,
    symbols: tuple[Tree, ...],
    opening: str,
    newest: int | None,
) -> tuple[WalkStep, ...]:
    """The step at which merging stops, and one more if the encoder's tokens differ from its symbols."""
    stop = opening + ("One symbol is left" if len(symbols) == 1 else "No two neighbours have a merge")
    looked_up = merging.looked_up if part.whole else None
    if tuple(symbol.id for symbol in symbols) == part.ids:
        stop += f": {counted(len(symbols), 'token')}."
        if looked_up is not None and merging.joins:
            stop += " The encoder gets there sooner, by looking the whole piece up."
        return (WalkStep(symbols, (stop,), (), newest),)
    last: LinkedText = (
        "Last, what is no usable token gives way to its parts, its bytes or the unknown token.",
    )
    if model.suffix_apart:
        last = ("Last, the end-of-word mark, which is no token by itself, goes with the one before it.",)
    if looked_up is not None:
        last = ("Found by whole-piece lookup: ", looked_up, " is a token, though merges never reach it.")
    stop += f", so merging stops at {counted(len(symbols), 'symbol')}."
    return WalkStep(symbols, (stop,), (), newest), WalkStep(tuple(map(Tree, part.ids)), last)


def _why_first(model: BPE, winner: Candidate, others: list[Candidate]) -> str:
    rank = f"{winner.figure:,.0f}"
    if not others:
        return f" is the only pair with a merge (rank {rank}), and becomes "
    if others[0].figure > winner.figure:
        return f" has the lowest rank, {rank}, and becomes "
    if others[0].figure == winner.figure:
        return f" has the lowest rank, {rank}, in more than one place; the leftmost becomes "
    if model.all_occurrences:
        return f" (rank {rank}) is merged wherever it occurs before the next pair is chosen, and becomes "
    return f" (rank {rank}) ties for the best score and stands further left, so it becomes "
