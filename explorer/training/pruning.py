"""Pruning a vocabulary to a corpus, in rounds. Each removes the least used tokens, and measures the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted, visible
from explorer.base.progress import Progress
from explorer.base.report import Column
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints
from explorer.native.train import Counts, PieceCounts
from explorer.training import extension, subsets
from explorer.training.history import History, Lesson, Sample
from explorer.training.interface import Style
from explorer.training.options import TrainingOptions
from explorer.training.piece_counts import Counted, lossy_samples, token_counts
from explorer.training.pieces import within_words

_ROUNDS = 16
_NAMED = 5  # pruned tokens in a row of the table


@dataclass(frozen=True, eq=False, kw_only=True)
class PruningHistory(History):
    step_name = "round"
    step_columns = (
        Column("Most used pruned", help="The pruned tokens that the text had used the most."),
        Column("Pruned", ",", "How many tokens the round removed."),
        Column("Tokens left", ","),
        Column("Text longer by", "+.2%", "How many more tokens the corpus needs than under the base."),
    )

    start: Tokenizer
    removed: tuple[Ints, ...]  # by step, the base's ids in the order in which they went

    def tokenizer(self, steps: int | None = None) -> Tokenizer:
        steps = len(self) if steps is None else steps
        kept = self.start.vocabulary.kinds > 0
        for ids in self.removed[:steps]:
            kept[ids] = False
        return replace(
            subsets.tokenizer_of(self.start, kept), notes=(*self.start.notes, *self.notes_at(steps))
        )

    def step_row(self, step: int) -> tuple[str | float | None, ...]:
        ids, lengths = self.removed[step], self.lengths[:, Sample.TRAINING]
        named = " ".join(visible(self.start.token_text(id)) for id in ids[::-1][:_NAMED].tolist())
        return named, len(ids), self.size(step + 1), float(lengths[step + 1] / lengths[0] - 1)

    def lesson(self, pieces: PieceCounts, steps: int) -> Lesson:
        explanation = "Each round removes the tokens that the text uses least and no other is built from."
        return Lesson(self.tokenizer(steps), [], "", [], explanation)


class Pruner:
    def __init__(self, options: TrainingOptions, samples: Sequence[Counted], progress: Progress) -> None:
        base, start = cast(Tokenizer, options.prune), _start(options)
        self._samples, self._start = samples, start
        self._order = subsets.RemovalOrder(start)
        size, wanted = start.vocabulary.size, options.vocab_size
        if wanted < self._order.least:
            raise ExplorerError(
                f"A size of {wanted:,} is impossible: the alphabet and the special tokens of {base.label}, "
                f"which must stay, make {self._order.least:,}. Choose a larger size."
            )
        if wanted > size:
            raise ExplorerError(
                f"{base.label} has only {counted(size, 'token')}, so it cannot be pruned to {wanted:,}. "
                "Choose a smaller size."
            )
        self._sizes = np.unique(np.geomspace(wanted, size, _ROUNDS + 1).round().astype(np.int64))[::-1]
        self._kept = start.vocabulary.kinds > 0
        progress(0, 0)
        lengths, lossy = self._measure()
        self.history = PruningHistory(
            options=options,
            goal=len(self._sizes) - 1,
            sizes=tuple(sample.size for sample in samples),
            unit=samples[Sample.TRAINING].pieces.unit,
            vocab_sizes=self._sizes[:1],
            lengths=lengths,
            lossy=lossy,
            start=start,
            removed=(),
        )

    def _measure(self) -> tuple[Counts, frozenset[Sample]]:
        """Encodes every text afresh, as tokens fall in new ways once others are gone."""
        model, ids = subsets.model_of(self._start.model, self._kept), np.flatnonzero(self._kept)
        counts = [token_counts(model, sample) for sample in self._samples]
        self._uses = np.zeros(len(self._kept))
        self._uses[ids[: len(model.vocabulary)]] = counts[Sample.TRAINING].uses
        return np.array([[each.length for each in counts]], np.int64), lossy_samples(counts)

    def advance(self, steps: int) -> None:
        history = self.history
        if history.finished or steps < 1:
            return
        done = len(history) + 1
        removed = self._order.next(self._kept, self._uses, int(self._sizes[done - 1] - self._sizes[done]))
        self._kept[removed] = False
        self.history = replace(
            history,
            vocab_sizes=self._sizes[: done + 1],
            lengths=np.vstack([history.lengths, self._measure()[0]]),
            removed=(*history.removed, removed),
        )


def _start(options: TrainingOptions) -> Tokenizer:
    base = cast(Tokenizer, options.prune)
    note = f"Pruned from {base.label}. Its ids are new, also for special tokens, so the model needs new rows."
    return extension.derived(base, "pruned", note)


PRUNING = Style(
    name="pruning",
    title="Pruning",
    defaults={},
    pipeline=lambda options: within_words(_start(options)),
    trainer=Pruner,
    split="keeps the base's split",
    prunes=("Byte-level BPE", "Character-level BPE", "SentencePiece BPE", "WordPiece", "Unigram"),
)
