"""Extending Unigram: the base's tokens keep their ids and scores, and the rounds choose new ones."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core.models import Unigram
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind, Vocabulary
from explorer.formats.sentencepiece_conversion import NEVER_CHOSEN
from explorer.native.boundary import Ints, ints
from explorer.native.train import PieceCounts
from explorer.native.train_unigram import LONGEST
from explorer.training import extension
from explorer.training import sentencepiece_rules as rules
from explorer.training.options import TrainingOptions
from explorer.training.pieces import code_points, encode_pieces, pieces_of
from explorer.training.unigram_rounds import UnigramTrainer


@dataclass(frozen=True, eq=False)
class _UnigramBase:
    base: Tokenizer
    start: Tokenizer
    alphabet: list[str]
    fixed: dict[str, float]

    @property
    def groups(self) -> Ints:
        return np.zeros(len(self.alphabet), np.int32)  # the pieces to learn from obey the habits already

    @cached_property
    def reserved(self) -> int:
        return self.start.vocabulary.size - len(self.fixed)

    def symbols(self, pieces: PieceCounts) -> tuple[Ints, Ints]:
        if self.start.model.byte_fallback:
            return rules.symbols_in(pieces, self.alphabet)
        points, ends = code_points(pieces)
        ids = np.full(max(points.max(), ord(self.alphabet[-1])) + 1, -1, np.int32)
        ids[list(map(ord, self.alphabet))] = np.arange(len(self.alphabet))
        symbols = ids[points]
        fused = np.r_[False, (symbols[1:] < 0) & (symbols[:-1] < 0)]  # a run is one unknown token
        fused[ends[:-1]] = False
        return symbols[~fused], np.cumsum(~fused, dtype=np.int32)[ends - 1]

    def tokenizer(self, scores: dict[str, float], notes: tuple[str, ...]) -> Tokenizer:
        start, model = self.start, cast(Unigram, self.start.model)
        old, whole = model.vocabulary, start.vocabulary
        new = {token.encode(): score for token, score in scores.items() if token not in self.fixed}
        for token in new.keys() & whole.ids.keys():
            raise ExplorerError(
                f"The corpus spells {token.decode()}, a reserved token of {self.base.label}, so often that "
                "it would be learned again. Remove it from the text, or keep new tokens to chosen scripts."
            )
        # A Unigram model has no gaps, so it takes in the added tokens that come before the new ones.
        added = range(len(old), len(whole))
        lowest = min(np.asarray(old.scores).min(), 0 if model.sentencepiece else np.inf)
        kinds = whole.kinds[len(old) :] if model.sentencepiece else [Kind.NORMAL] * len(added)
        vocabulary = Vocabulary.of(
            [*old.tokens, *(whole[id] for id in added), *new],
            [*old.kinds, *kinds, *[Kind.NORMAL] * len(new)],
            [*np.asarray(old.scores), *[max(lowest, NEVER_CHOSEN)] * len(added), *new.values()],
        )
        ids, ends = encode_pieces(model, pieces_of(dict.fromkeys(new, 1)))
        rows = [row.tolist() for row in np.split(ids, ints(ends))[:-1]]
        return replace(
            start,
            model=replace(model, vocabulary=vocabulary),
            notes=(*start.notes, *notes),
            token_map=extension.token_map(self.base, start).appended(rows),
        )


def _seed(options: TrainingOptions, pieces: PieceCounts) -> _UnigramBase:
    base, start = cast(Tokenizer, options.extend), extension.start(options)
    model = cast(Unigram, start.model)
    if model.byte_level:
        raise ExplorerError(
            f"{base.label} is Unigram over bytes, which cannot be extended. Choose another base."
        )
    matched = np.flatnonzero(np.isin(model.vocabulary.kinds, (Kind.NORMAL, Kind.ADDED))).tolist()
    scores = {model.vocabulary.tokens[id].decode(): model.score(id) for id in matched}
    alphabet = {token for token in scores if len(token) == 1} | {*extension.lacking(start, options, pieces)}
    fixed = {
        token: score
        for token, score in scores.items()
        if len(token) <= LONGEST and alphabet.issuperset(token)
    }
    return _UnigramBase(base, start, sorted(alphabet), fixed)


UNIGRAM_EXTENSION = extension.style(
    "Unigram",
    partial(UnigramTrainer, _seed),
    ("Unigram",),
    min_frequency=2,
    max_token_length=rules.MAX_LENGTH,
)
