"""Models: what turns a piece into tokens. Constructing one builds and validates it in C.

Text matches the normal, added and unused tokens of a model's vocabulary, and no others.
"""

from explorer.core.models.base import Match, Model, Sampling
from explorer.core.models.bpe import BPE, MergeStep, MergeTrace
from explorer.core.models.unigram import Unigram
from explorer.core.models.wordlevel import WordLevel
from explorer.core.models.wordpiece import WordPiece

__all__ = [
    "BPE", "Match", "MergeStep", "MergeTrace", "Model", "Sampling", "Unigram", "WordLevel", "WordPiece",
]  # fmt: skip
