"""The Unigram model."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.core.models.base import Model, SamplingParameter
from explorer.core.vocabulary import Kind
from explorer.native import model as native


@dataclass(frozen=True, eq=False)
class Unigram(Model):
    """Of all the ways to spell a piece, take the one whose tokens' scores have the highest sum."""

    unknown: int | None = None
    _: KW_ONLY
    sentencepiece: bool = False
    takes_best_path = True
    sampling_parameter = SamplingParameter("alpha", 1_000_000)

    def __post_init__(self) -> None:
        self._build(
            native.UNIGRAM,
            scores=self._scores,
            unknown_score=self.unknown_score,
            sentencepiece=self.sentencepiece,
        )

    @property
    def algorithm(self) -> str:
        return "Unigram"

    @property
    def local(self) -> bool:
        # SentencePiece sums float32 scores from the start of the text, and the rounding settles near-ties.
        return not self.sentencepiece

    @cached_property
    def _scores(self) -> NDArray[np.float64]:
        scores = self.vocabulary.scores
        if scores is None:
            raise ExplorerError("The vocabulary is damaged: a Unigram model needs a score for every token.")
        if not self.sentencepiece:
            distinct, places = np.unique(scores, return_inverse=True)
            return np.array(list(map(_as_tokenizers_reads, distinct.tolist())), np.float64)[places]
        return np.where(self.vocabulary.kinds == Kind.ADDED, 0.1 * (self.vocabulary.lengths - 1), scores)

    def score(self, id: int) -> float:
        """What the token adds to a path. SentencePiece gives its user-defined tokens about zero."""
        return float(self._scores[id])

    @cached_property
    def unknown_score(self) -> float:
        """What a character without a token adds: ten less than the rarest token."""
        # In a byte-level file the tokens outside the alphabet are not normal, but tokenizers counts them.
        counted = (self.vocabulary.kinds == Kind.NORMAL) | self.byte_level
        return float(self._scores[counted].min(initial=np.finfo("f").max)) - 10


def _as_tokenizers_reads(score: float) -> float:
    """Its JSON parser rounds a number's digits to a float, then divides by a power of ten and rounds again.

    That moves a quarter of T5's scores by one last bit, which settles how a long row of hyphens is cut.
    """
    mantissa, _, exponent = repr(score).partition("e")
    whole, _, fraction = mantissa.partition(".")
    if abs(power := int(exponent or 0) - len(fraction)) > 300:
        return score
    digits, scale = float(whole + fraction), float(10 ** abs(power))
    return digits / scale if power < 0 else digits * scale
