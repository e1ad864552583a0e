"""A style with no merges, to check that nothing outside a trainer's module assumes them.

Its Unigram vocabulary starts with every character and word, and each round drops the two rarest words.
"""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from explorer.base.report import Column
from explorer.core.models import Unigram
from explorer.core.vocabulary import Vocabulary
from explorer.training import bpe
from explorer.training.history import History, Lesson, LessonRow
from explorer.training.interface import Style
from explorer.training.options import TrainingOptions
from explorer.training.pieces import characters_in, encode_pieces


def spaces(_=None):
    return bpe.BYTE_LEVEL.pipeline(TrainingOptions(pattern="whitespace"))


def unigram(tokens):
    vocabulary = replace(Vocabulary.of(tokens), scores=-np.ones(len(tokens)))
    return replace(spaces(), model=Unigram(vocabulary, 0))


@dataclass(frozen=True, eq=False, kw_only=True)
class Rounds(History):
    step_name = "round"
    step_columns = (Column("Tokens left", ","), Column("Dropped"))
    tokens: list

    def tokenizer(self, steps=None):
        return unigram(self.tokens[: self.size(-1 if steps is None else steps)])

    def step_row(self, step):
        return self.size(step + 1), b"".join(self.tokens[self.size(step + 1) : self.size(step)]).decode()

    def lesson(self, pieces, steps):
        rarest = [LessonRow("-1.0", (self.size(steps) - 1,))]
        return Lesson(self.tokenizer(steps), [], "Rarest words", rarest, "The rarest go next.")


class Pruner:
    def __init__(self, options, samples, progress):
        self.samples, pieces = samples, samples[0].pieces
        words = (pieces.data[start:end] for start, end in pairwise([0, *pieces.ends]))
        common = [word for word, _ in Counter(dict(zip(words, pieces.counts, strict=True))).most_common()]
        tokens = list(dict.fromkeys([b"<unk>", *map(str.encode, characters_in(pieces)), *common]))
        self.history = Rounds(
            options=options,
            goal=max(0, len(tokens) - options.vocab_size) // 2,
            sizes=tuple(sample.size for sample in samples),
            vocab_sizes=np.array([len(tokens)]),
            lengths=np.array([self.measure(tokens)]),
            tokens=tokens,
        )

    def measure(self, tokens):
        ends = (encode_pieces(unigram(tokens).model, sample.pieces)[1] for sample in self.samples)
        return [
            np.diff(at, prepend=0) @ each.pieces.counts for at, each in zip(ends, self.samples, strict=True)
        ]

    def advance(self, steps):
        for _ in range(min(steps, self.history.goal - len(self.history))):
            old, size = self.history, self.history.size(-1) - 2
            lengths = np.vstack([old.lengths, self.measure(old.tokens[:size])])
            self.history = replace(old, vocab_sizes=np.append(old.vocab_sizes, size), lengths=lengths)


PRUNING = Style(
    name="pruning", title="by pruning", defaults={}, pipeline=spaces, trainer=Pruner, split="splits at spaces"
)
