"""The reason for each boundary of an encoding: one word at once, and an account in prose on request."""

from dataclasses import dataclass
from functools import cached_property

from explorer.analysis.explain.cut_descriptions import describe_cut
from explorer.analysis.explain.merge_trace import Merging, Rival, named
from explorer.analysis.explain.pieces import Pieces
from explorer.analysis.explain.steps import ranked_paths
from explorer.base.phrases import Words
from explorer.core.encoding import Encoding
from explorer.core.marks import Mark
from explorer.core.models import BPE, Unigram, WordPiece
from explorer.core.vocabulary import Kind

SPLIT, SPECIAL, NO_MERGE, MODEL = "split", "special", "no-merge", "model"

_REACH = 6  # tokens on each side of a boundary that its account looks at
_GLANCE = 48  # bytes on each side of a cut
_ADDED, _PIECE_START = int(Mark.ADDED | Mark.TEMPLATE), int(Mark.PIECE_START)


@dataclass(frozen=True)
class Account:
    """Why there is a boundary. The claims in `words` are repeated as data, for the tests to hold."""

    reason: str
    words: Words
    rival: Rival | None = None
    uncut: tuple[int, ...] = ()  # what merges would make of the text round a cut, without the cut


class Reasons:
    """Boundary i lies between tokens i and i + 1."""

    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding
        self.tokenizer = encoding.tokenizer
        self._model = self.tokenizer.model

    @cached_property
    def pieces(self) -> Pieces:
        return Pieces(self.encoding)

    @cached_property
    def _marks(self) -> bytes:
        return self.encoding.marks.tobytes()

    @cached_property
    def _merges_run_out(self) -> bool:
        """Whether no two final neighbours can have a merge, so that there is no need to look."""
        return self.tokenizer.sampling is None and not (self._model.vocabulary.kinds == Kind.UNUSED).any()

    def reason(self, index: int) -> str:
        left, right = self._marks[index : index + 2]
        if (left | right) & _ADDED:
            return SPECIAL
        if right & _PIECE_START:
            return SPLIT
        if isinstance(self._model, BPE) and (self._merges_run_out or self._rank(self._model, index) is None):
            return NO_MERGE
        return MODEL

    def account(self, index: int) -> Account:
        reason, model = self.reason(index), self._model
        if reason == SPECIAL:
            return Account(reason, self._special(index))
        if reason == SPLIT:
            return self._split(index)
        if stand_in := self._stand_in(index):
            return Account(reason, stand_in)
        if isinstance(model, BPE):
            return self._no_merge(model, index) if reason == NO_MERGE else self._skipped(model, index)
        if isinstance(model, WordPiece):
            left, _ = self._pair(index)
            return Account(
                reason, ("WordPiece takes the longest token that fits, and here that is ", left, ".")
            )
        if isinstance(model, Unigram):
            return Account(reason, self._best_path(model, index))
        return Account(reason, (f"{model.algorithm}: this baseline joins nothing.",))

    def _pair(self, index: int) -> tuple[int, int]:
        return self.encoding.ids.item(index), self.encoding.ids.item(index + 1)

    def _rank(self, model: BPE, index: int) -> int | None:
        return model.rank_of(*self._pair(index))

    def _around(self, index: int, reach: int = _REACH) -> range:
        piece = self.pieces.tokens_of_piece(index)
        return range(max(piece.start, index + 1 - reach), min(piece.stop, index + 1 + reach))

    def _special(self, index: int) -> Words:
        token = index + 1 if self._marks[index + 1] & _ADDED else index
        id = self.encoding.ids.item(token)
        if self._marks[token] & Mark.TEMPLATE:
            return (id, " is not in the text: it is one of the model's own start and end tokens.")
        kind = "a special" if self.tokenizer.vocabulary.kinds[id] == Kind.SPECIAL else "an added"
        return (id, f" is {kind} token. It is matched whole, and never joins its neighbours.")

    def _stand_in(self, index: int) -> Words:
        left, right = self._marks[index : index + 2]
        if (left | right) & Mark.UNKNOWN:
            id = self._pair(index)[0 if left & Mark.UNKNOWN else 1]
            return (id, " stands for text that the vocabulary cannot spell.")
        if (left | right) & Mark.FALLBACK:
            return ("The vocabulary has no token for this character, so it is spelled byte by byte.",)
        return ()

    def _split(self, index: int) -> Account:
        (start, cut), (resume, end) = self.pieces.piece_span(index), self.pieces.piece_span(index + 1)
        data = self.pieces.stream.data
        left, dropped, right = (
            data[low:high].decode(errors="ignore")
            for low, high in (
                (max(start, cut - _GLANCE), cut),
                (cut, min(resume, cut + _GLANCE)),
                (resume, min(end, resume + _GLANCE)),
            )
        )
        words = describe_cut(self.tokenizer, left, dropped, right) if left and right else "A piece ends here."
        model = self._model
        if not isinstance(model, BPE) or model.prefix or model.suffix or dropped or not len(model.merges):
            return Account(SPLIT, (words,))
        if uncut := self._uncut(model, index):
            return Account(SPLIT, (words, " Merges alone would give ", uncut, "."), uncut=uncut)
        return Account(SPLIT, (words, " No merge may cross a cut."))

    def _uncut(self, model: BPE, index: int) -> tuple[int, ...]:
        """Merge the text round a cut as one piece, and keep the stretch that comes out differently."""
        pieces, marks = self.pieces, self._marks

        def joins_next(token: int) -> bool:
            plain = not (marks[token] | marks[token + 1]) & ~_PIECE_START
            return plain and pieces.span(token)[1] == pieces.span(token + 1)[0]

        first, last = index, index + 1
        while first > max(0, index - 4 * _REACH) and joins_next(first - 1):
            first -= 1
        while last < min(len(marks) - 1, index + 4 * _REACH) and joins_next(last):
            last += 1
        start, cut = pieces.span(first)[0], pieces.span(index)[1]
        merging = Merging(model, pieces.stream.data[start : pieces.span(last)[1]])
        starts = [start + ([0, *merging.ends])[symbol] for symbol in merging.final]
        if cut in starts or self.tokenizer.sampling is not None:
            return ()
        shared = set(starts) & {pieces.span(token)[0] for token in range(first, last + 1)}
        low = max(offset for offset in shared if offset < cut)
        high = min((offset for offset in shared if offset > cut), default=pieces.span(last)[1])
        trees = [tree for at, tree in zip(starts, merging.final.values(), strict=True) if low <= at < high]
        return tuple(tree.id for tree in trees) if all(tree.text is None for tree in trees) else ()

    def _no_merge(self, model: BPE, index: int) -> Account:
        left, right = self._pair(index)
        words: Words = ("No merge joins ", left, " and ", right, ".")
        if not len(model.merges):
            return Account(NO_MERGE, (*words, " This vocabulary has no merges at all."))
        run = None if self.tokenizer.sampling else self.pieces.run(self._around(index))
        if run is None:
            return Account(NO_MERGE, words)
        offset = self.pieces.span(index)[1] - run.start
        if offset < len(run.data) and run.data[offset] & 0xC0 == 0x80:
            words += (" The boundary falls inside a character.",)
        rival = Merging(model, run.data).rival(offset)
        return Account(NO_MERGE, words + _lost(model, rival), rival)

    def _skipped(self, model: BPE, index: int) -> Account:
        left, right = self._pair(index)
        why = (
            "dropout skipped it"
            if self.tokenizer.sampling
            else "its result is marked unused, so it is undone"
        )
        return Account(
            MODEL, (left, " and ", right, f" have a merge (rank {self._rank(model, index):,}), but {why}.")
        )

    def _best_path(self, model: Unigram, index: int) -> Words:
        if self.tokenizer.sampling:
            return ("This split was drawn at random; the higher a split's score, the likelier it is.",)
        words = "Unigram takes the split with the highest total score."
        run = self.pieces.run(self._around(index, 2 * _REACH))
        if run is None:
            return (words,)
        offset = self.pieces.span(index)[1] - run.start
        best, other = (ranked_paths(model, run.data, 1, avoiding=at) for at in (None, offset))
        nearby = "" if run.whole else " of the text nearby"
        if not other:
            return (words, f" No split{nearby} avoids this boundary.")
        ours = {self.pieces.span(token)[1] - run.start for token in run.tokens}
        shared = {0, len(run.data)} | (ours & set(other[0].ends))
        low, high = max(at for at in shared if at < offset), min(at for at in shared if at > offset)
        ids = tuple(
            tree.id for tree, end in zip(other[0].trees, other[0].ends, strict=True) if low < end <= high
        )
        if min(ids) < 0:
            return (words,)
        behind = best[0].score - other[0].score
        margin = f"scores {behind:.2f} less" if behind >= 0.005 else "scores about the same"
        return (words, f" The best split{nearby} without this boundary, ", ids, f", {margin}.")


def _lost(model: BPE, rival: Rival | None) -> Words:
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
