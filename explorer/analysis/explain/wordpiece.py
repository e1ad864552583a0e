"""Explanations for WordPiece: the longest token that fits, taken again and again."""

from collections import defaultdict
from functools import partial

from explorer.analysis.explain.explainer import MODEL, Account, Candidate, Explainer, Walk, WalkStep, as_text
from explorer.analysis.explain.piece_index import PieceIndex, PiecePart
from explorer.analysis.explain.trees import Tree
from explorer.base.phrases import counted, quoted
from explorer.core.models import WordPiece


class WordPieceExplainer(Explainer[WordPiece]):
    candidates_heading = "Tokens that fit here, by length"
    figure_format = ".0f"
    learned = True

    def account(self, pieces: PieceIndex, index: int) -> Account:
        left = pieces.encoding.ids.item(index)
        rule = "WordPiece takes the longest token that fits"
        return Account(MODEL, (f"{rule}, and here that is ", left, "."), rule=f"{rule}.")

    def walk(self, pieces: PieceIndex, token: int) -> Walk:
        part, most = pieces.part(pieces.tokens_of_piece(token)), self.model.max_chars
        if part is None or self.model.symbol_count(part.data) > most:
            unit = "bytes" if self.model.byte_level else "characters"
            gives_up = f"WordPiece gives up on a word of over {most:,} {unit}: it becomes "
            return Walk.single(pieces, token, gives_up, pieces.encoding.ids.item(token), ".")
        return Walk.through(pieces, token, part, partial(_match_steps, self.model))


def _match_steps(model: WordPiece, part: PiecePart) -> tuple[WalkStep, ...]:
    fitting = defaultdict(list)
    for match in sorted(model.matches(part.data), key=lambda match: -match.end):
        fitting[match.start].append(match)
    steps: list[WalkStep] = []
    taken: tuple[Tree, ...] = ()
    at = 0
    while at < len(part.data):
        rest, newest = as_text(part.data[at:]), len(taken) - 1 if taken else None
        symbols = (*taken, Tree(-1, text=rest))
        if not fitting[at]:
            steps.append(WalkStep(symbols, (f"No token fits at the start of {quoted(rest)}.",), (), newest))
            failed = "WordPiece never goes back to try a shorter token: the whole word becomes "
            return (*steps, WalkStep(tuple(map(Tree, part.ids)), (failed, part.ids, ".")))
        longest = fitting[at][0]
        candidates = tuple(
            Candidate(
                (Tree(match.id),), model.symbol_count(part.data[at : match.end]), match is longest, len(taken)
            )
            for match in fitting[at]
        )
        words = (f"The longest token that fits at the start of {quoted(rest)} is ", longest.id, ".")
        steps.append(WalkStep(symbols, words, candidates, newest))
        taken, at = (*taken, Tree(longest.id)), longest.end
    return (
        *steps,
        WalkStep(taken, (f"Nothing is left: {counted(len(taken), 'token')}.",), (), len(taken) - 1),
    )
