"""Extending BPE and WordPiece: the base's ids and merges stay, and new merges follow them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from explorer.core.models import BPE
from explorer.core.splitters import SubwordNmtSplit
from explorer.core.token_map import TokenMap
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints
from explorer.native.train import PieceCounts, Ties
from explorer.training import extension
from explorer.training.merge_seed import Seed, appended, joins_by_score
from explorer.training.merging import MergeTrainer
from explorer.training.options import TrainingOptions
from explorer.training.pieces import characters_in
from explorer.training.wordpiece import WordPieceSeed, wordpiece_trainer


@dataclass(frozen=True, eq=False)
class _MergeBase(Seed):
    def grown(self, left: Ints, right: Ints, spellings: Sequence[bytes], notes: tuple[str, ...]) -> Tokenizer:
        token_map = extension.with_merges(cast(TokenMap, self.tokenizer.token_map), left, right)
        return replace(super().grown(left, right, spellings, notes), token_map=token_map)


class _WordPieceBase(_MergeBase, WordPieceSeed):
    pass


def _with_forms(options: TrainingOptions, start: Tokenizer, forms: list[bytes]) -> tuple[Tokenizer, str]:
    """The start with those of these one-character tokens that it lacks, and what `Seed.made_of` says."""
    base, model = cast(Tokenizer, options.extend), start.model
    lacking = [form for form in dict.fromkeys(forms) if form not in start.vocabulary.ids]
    start = replace(start, token_map=extension.token_map(base, start, lacking))
    if not lacking:
        return start, f"{base.label} already has"
    vocabulary = appended(model.vocabulary, len(start.vocabulary), lacking)
    if model.has_merges and not joins_by_score(bpe := cast(BPE, model)):
        model = replace(bpe, vocabulary=vocabulary, listed=model.merges)
    else:
        model = replace(model, vocabulary=vocabulary)
    return replace(start, model=model), f"{base.label} and the characters that it lacks make"


def _bpe_seed(options: TrainingOptions, pieces: PieceCounts) -> Seed:
    start = extension.start(options)
    model = cast(BPE, start.model)
    forms = [
        prefix + character.encode() + suffix
        for character in extension.lacking(start, options, pieces)
        for prefix in (b"", model.prefix)
        for suffix in ([b""] if model.suffix_apart else [b"", model.suffix])
    ]
    ties = Ties.GREATEST_SPELLING if start.splitters == (SubwordNmtSplit(),) else Ties.SMALLEST_IDS
    return _MergeBase(*_with_forms(options, start, forms), ties)


def _wordpiece_seed(options: TrainingOptions, pieces: PieceCounts) -> WordPieceSeed:
    start, inner = extension.start(options), characters_in(pieces, initial=False)
    characters = extension.lacking(start, options, pieces)
    forms = [character.encode() for character in characters]
    forms += [start.model.prefix + character.encode() for character in characters if character in inner]
    return _WordPieceBase(*_with_forms(options, start, forms))


BPE_EXTENSION = extension.style(
    "BPE",
    partial(MergeTrainer, _bpe_seed),
    ("Byte-level BPE", "Character-level BPE", "SentencePiece BPE", "One token a byte"),
)
WORDPIECE_EXTENSION = extension.style(
    "WordPiece", partial(wordpiece_trainer, _wordpiece_seed), ("WordPiece",)
)
