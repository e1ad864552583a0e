"""The vocabulary that merging starts from: an alphabet, or a base to extend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from explorer.core.models import BPE, Model
from explorer.core.tokenizer import Source, Tokenizer
from explorer.core.vocabulary import Merges, Vocabulary
from explorer.native.boundary import Ints, ints
from explorer.native.train import NativeMergeTrainer, PieceCounts, Ties
from explorer.training.options import TrainingOptions
from explorer.training.pieces import encode_pieces

NAME = "Trained vocabulary"
SOURCE = Source("trained here")


@dataclass(frozen=True, eq=False)
class Seed:
    tokenizer: Tokenizer
    made_of: str  # completes "... N tokens before any new merge"
    ties: Ties = Ties.SMALLEST_IDS
    id_of_byte: Ints | None = None  # if every token is one byte, this is faster than encoding
    groups: Ints | None = None  # by id: no token holds two groups, 0 goes with any, and -1 with none
    by_likelihood: bool = False

    @property
    def model(self) -> Model:
        return self.tokenizer.model

    @property
    def size(self) -> int:
        return self.tokenizer.vocabulary.size

    @property
    def next_id(self) -> int:
        return len(self.tokenizer.vocabulary)

    def final_id(self, step: int) -> int:
        """The id that a merge's token has in the result."""
        return self.next_id + step

    def joined(self, left: bytes, right: bytes) -> bytes:
        return left + right[len(self.model.prefix) :]

    def length(self, token: bytes) -> int:
        """In bytes, or in characters if the model starts from those. Markers such as </w> do not count."""
        text = token.removeprefix(self.model.prefix).removesuffix(self.model.suffix)
        return len(text if self.model.byte_level else text.decode(errors="replace"))

    def trainer(self, options: TrainingOptions, unit: int) -> NativeMergeTrainer:
        vocabulary, limit = self.tokenizer.vocabulary, options.max_token_length
        needs_lengths = limit or self.ties == Ties.SHORTEST
        return NativeMergeTrainer(
            vocabulary.blob,
            vocabulary.offsets,
            ints(list(map(self.length, vocabulary.tokens))) if needs_lengths else vocabulary.lengths,
            prefix_size=len(self.model.prefix),
            max_length=limit or 0,
            min_count=min((options.min_frequency or 1) * unit, 2**62),
            ties=self.ties,
            groups=self.groups,
            by_likelihood=self.by_likelihood,
        )

    def symbols(self, pieces: PieceCounts) -> tuple[Ints, Ints]:
        """The pieces' tokens under the seed, and where each piece's end.

        A token that stands in for text, such as <unk> or <0xAB>, is -1: merged, it would spell nothing.
        """
        if self.id_of_byte is not None:
            return self.id_of_byte[np.frombuffer(pieces.data, np.uint8)], pieces.ends
        ids, ends = encode_pieces(self.model, pieces)
        stands_in = np.isin(ids, self.model.fallback_ids) | (ids == self.model.unknown)
        return ints(np.where(stands_in, -1, ids)), ends

    def grown(self, left: Ints, right: Ints, spellings: Sequence[bytes], notes: tuple[str, ...]) -> Tokenizer:
        """The seed with these merges after its own, and the tokens that they spell."""
        old = self.model.merges
        result = ints(self.next_id + np.arange(len(spellings)))
        columns = zip((old.left, old.right, old.result), (left, right, result), strict=True)
        merges = Merges(*(ints(np.concatenate(parts)) for parts in columns))
        vocabulary = appended(self.model.vocabulary, self.next_id, spellings)
        model = cast(BPE, self.model)
        model = replace(model, vocabulary=vocabulary, listed=None if joins_by_score(model) else merges)
        return replace(self.tokenizer, model=model, notes=(*self.tokenizer.notes, *notes))

    def finished(self, grown: Tokenizer) -> Tokenizer:
        """The result of training, from what `grown` gave. It may number the tokens afresh."""
        return grown


def joins_by_score(model: BPE) -> bool:
    return model.listed is None and model.vocabulary.scores is not None


def appended(vocabulary: Vocabulary, first_id: int, tokens: Sequence[bytes]) -> Vocabulary:
    """With these tokens from `first_id` on. The ids up to there are the added tokens', and stay empty.

    If the vocabulary has scores, each new token scores lower than all before it, and so is joined after them.
    """
    more = Vocabulary.of([*[b""] * (first_id - len(vocabulary)), *tokens])
    offsets = np.concatenate([vocabulary.offsets, more.offsets[1:] + len(vocabulary.blob)])
    if (scores := vocabulary.scores) is not None:
        step = max(1.0, 4 * float(np.spacing(np.float32(abs(scores.min())))))  # a .model file holds float32
        scores = np.r_[scores, step * (scores.min() // step - 1 - np.arange(len(more)))]
    kinds = np.concatenate([vocabulary.kinds, more.kinds])
    return Vocabulary(vocabulary.blob + more.blob, ints(offsets), kinds, scores)
