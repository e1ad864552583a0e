"""Explanations for WordLevel: each piece is looked up whole."""

from explorer.analysis.explain.explainer import Explainer, Walk
from explorer.analysis.explain.piece_index import PieceIndex
from explorer.core.marks import Mark
from explorer.core.models import WordLevel


class WordLevelExplainer(Explainer[WordLevel]):
    """A piece has one token, so every boundary is a cut of the pre-tokenizer."""

    learned = True

    def walk(self, pieces: PieceIndex, token: int) -> Walk:
        found = not pieces.encoding.marks[token] & int(Mark.UNKNOWN)
        outcome = "is in the vocabulary, as " if found else "is not in the vocabulary, so it becomes "
        words = f"WordLevel looks each piece up whole. This one {outcome}"
        return Walk.single(pieces, token, words, pieces.encoding.ids.item(token), ".")
