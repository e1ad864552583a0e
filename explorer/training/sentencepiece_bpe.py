"""New BPE vocabularies as in SentencePiece: over characters, with "▁" for a space and byte fallback."""

from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from explorer.core.models import BPE
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Merges, Vocabulary
from explorer.native.boundary import Ints, ints
from explorer.native.train import PieceCounts, Ties
from explorer.training import sentencepiece_rules as rules
from explorer.training.interface import Style
from explorer.training.merge_seed import Seed
from explorer.training.merging import MERGE_DEFAULTS, MergeTrainer
from explorer.training.options import TrainingOptions


@dataclass(frozen=True, eq=False, kw_only=True)
class _CharacterSeed(Seed):
    """SentencePiece numbers the merged tokens before the characters, and scores them 0, -1, -2, ..."""

    reserved: int
    alphabet: list[str]

    def symbols(self, pieces: PieceCounts) -> tuple[Ints, Ints]:
        return rules.symbols_in(pieces, self.alphabet, self.reserved)

    def final_id(self, step: int) -> int:
        return self.reserved + step

    def finished(self, grown: Tokenizer) -> Tokenizer:
        tokens, merges = grown.model.vocabulary.tokens, grown.merges
        order = np.r_[: self.reserved, self.next_id : len(tokens), self.reserved : self.next_id]
        scores = np.minimum(self.reserved - np.arange(len(tokens)), 0)
        vocabulary = Vocabulary.of([tokens[id] for id in order.tolist()], scores=scores)
        new_id = ints(np.argsort(order))
        listed = Merges(new_id[merges.left], new_id[merges.right], new_id[merges.result])
        return replace(grown, model=replace(cast(BPE, grown.model), vocabulary=vocabulary, listed=listed))


def _seed(options: TrainingOptions, pieces: PieceCounts) -> Seed:
    alphabet, reserved = rules.alphabet_of(pieces), len(rules.reserved(options))
    return _CharacterSeed(
        rules.characters_only(options, alphabet),
        "the special tokens, the 256 bytes and the text's characters make",
        Ties.SHORTEST,
        groups=np.pad(rules.scripts_of(alphabet), (reserved, 0), constant_values=-1),
        reserved=reserved,
        alphabet=alphabet,
    )


STYLE = Style(
    name="sentencepiece-bpe",
    title="SentencePiece BPE",
    defaults={**MERGE_DEFAULTS, "max_token_length": rules.MAX_LENGTH, "special_tokens": ()},
    pipeline=rules.pipeline,
    rewrite=rules.as_learned,
    trainer=partial(MergeTrainer, _seed),
    split=rules.SPLIT,
)
