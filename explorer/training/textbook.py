"""BPE as it is usually taught: over characters, with </w> as a symbol of its own at the end of each word."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core.models import BPE, Model
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.formats import codes
from explorer.native.train import PieceCounts, Ties
from explorer.training.history import Sample
from explorer.training.interface import Style
from explorer.training.merge_seed import NAME, SOURCE, Seed
from explorer.training.merging import MergeHistory, MergeTrainer
from explorer.training.options import TrainingOptions
from explorer.training.pieces import characters_in

_END = codes.END.encode()


class _LoneEnds(BPE):
    """Keeps a </w> that has merged with nothing as a token, where subword-nmt joins it to the one before."""

    encode = Model.encode


class _TextbookSeed(Seed):
    def length(self, token: bytes) -> int:
        """</w> counts as four characters, so that ties go as in the usual example: e + s, then es + t."""
        return len(token.decode())


@dataclass(frozen=True, eq=False, kw_only=True)
class _TextbookHistory(MergeHistory):
    """The result is version 0.1 of subword-nmt's codes, in which every unit also has a word-final form.

    The sizes and lengths are that result's. The lesson shows the trainer's own symbols.
    """

    words: tuple[int, ...]  # by Sample

    def token_made(self, step: int) -> int:
        return self.tokenizer(step + 1).vocabulary.ids[self.spellings[self.seed.next_id + step]]

    def tokenizer(self, steps: int | None = None) -> Tokenizer:
        steps = len(self) if steps is None else steps
        merges = self.learned[["left", "right"]][:steps].tolist()
        pairs = [(self.spellings[left].decode(), self.spellings[right].decode()) for left, right in merges]
        alphabet = b"".join(self.spellings[1 : self.seed.next_id - 1]).decode()
        result = codes.from_pairs(NAME, pairs, version=1, alphabet=alphabet)
        return replace(result, source=SOURCE, notes=self.notes_at(steps))

    def advice(self, steps: int) -> list[str]:
        symbols = self.seed.next_id - 1 + steps
        return [
            *super().advice(steps),
            f"A textbook counts {symbols:,} symbols here. The saved vocabulary has {self.size(steps):,} "
            "tokens, as it holds each with and without </w>, and <unk>.",
        ]

    def measured(self) -> "_TextbookHistory":
        first = self.seed.next_id
        saved = self.learned["saved"] * (self.learned["right"] != first - 1)[:, None]
        lengths = self.lengths[0] - self.words - np.vstack([[0] * len(Sample), saved]).cumsum(axis=0)
        tokens, sizes = {self.spellings[0]}, []
        for token in self.spellings[1 : first + len(self)]:
            tokens |= {token, token.removesuffix(_END) + _END}
            sizes.append(len(tokens))
        return replace(self, lengths=lengths, vocab_sizes=np.array(sizes[first - 2 :], np.int64))


def _seed(options: TrainingOptions, pieces: PieceCounts) -> Seed:
    if options.merges is None:
        raise ExplorerError("The textbook style counts merges and not tokens. Give a number of merges.")
    tokens = [b"<unk>", *map(str.encode, characters_in(pieces)), _END]
    model = _LoneEnds(
        Vocabulary.of(tokens, [Kind.UNKNOWN] + [Kind.NORMAL] * (len(tokens) - 1)),
        Merges.of(),
        byte_level=False,
        unknown=0,
        suffix=_END,
        suffix_apart=True,
        all_occurrences=True,
    )
    tokenizer = replace(codes.from_pairs(NAME, []), model=model, source=SOURCE, notes=())
    return _TextbookSeed(tokenizer, "<unk>, the text's characters and </w> make", Ties.SHORTEST)


STYLE = Style(
    name="textbook",
    title="BPE, textbook form",
    defaults={"merges": None, "min_frequency": 1},
    pipeline=lambda _: codes.from_pairs(NAME, []),
    trainer=lambda options, samples, progress: MergeTrainer(
        _seed,
        options,
        samples,
        progress,
        partial(_TextbookHistory, words=tuple(int(sample.pieces.counts.sum()) for sample in samples)),
    ),
    split="splits at spaces",
    export="codes",
)
