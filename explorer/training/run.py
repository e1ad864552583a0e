"""One training run in any style: count the pieces, then advance the trainer a few steps at a time."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal
from unicodedata import category

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.source import Corpus
from explorer.native.train import PieceCounts
from explorer.training.export_checks import writable
from explorer.training.extension import split_notes
from explorer.training.history import History, Sample, general_sample
from explorer.training.options import TrainingOptions, check_number
from explorer.training.piece_counts import Counted, count_pieces, lossy_samples, token_counts
from explorer.training.styles import pipeline_for, style_for, with_defaults
from explorer.training.weights import SourceWeights
from explorer.training.word_list import EXAMPLE_WORDS, text_of

HeldOut = Corpus | Literal["tenth"] | None
"""Text to measure on and never learn from: another corpus, a tenth of the training corpus, or none."""

EXAMPLE = text_of(EXAMPLE_WORDS)
"""The four words on which BPE is usually taught."""

SMALL_PIECES, SMALL_BYTES = 120, 1_500
"""A corpus with no more distinct pieces, and bytes in them, can be followed word by word."""

_LEAST_TO_HOLD_OUT = 2_000  # bytes: a tenth of less measures nothing, and would be missed in a worked example
_MOST_AT_ONCE = 1_000
_COMMON_PIECES = 2_000
_CUT_AT_MARKS = 0.05  # this share of the common pieces starts with a combining mark


class Training:
    """Reads the corpus when it is made. It belongs to one thread at a time; its `history` can go anywhere."""

    def __init__(
        self,
        corpus: Corpus,
        options: TrainingOptions,
        *,
        held_out: HeldOut = None,
        weights: Mapping[str | Path, float] | None = None,
        threads: int | None = None,
        progress: Progress = silent,
    ) -> None:
        check_number("The number of threads", threads, 1, 4096)
        options = with_defaults(options)
        pipeline = pipeline_for(options)
        notes = list(writable(options.base)[1]) if options.base else []
        notes += split_notes(options)

        style = style_for(options)
        samples = count_samples(
            corpus,
            pipeline,
            held_out,
            SourceWeights(weights, corpus.paths) if weights else None,
            baseline=options.extend if options.new_split else None,
            threads=threads,
            progress=progress,
            note=notes.append,
        )
        if not len(samples[Sample.TRAINING].pieces):
            what = "holds nothing but spaces or special tokens" if samples[0].size else "is empty"
            raise ExplorerError(" ".join([f"The corpus {what}. Give some text to train on.", *notes]))
        if style.rewrite:
            samples = [replace(sample, pieces=style.rewrite(sample.pieces)) for sample in samples]
        self._facts = {"notes": tuple(dict.fromkeys(notes)), **_facts(options, samples)}
        if style.learned:
            samples[0] = replace(samples[0], pieces=style.learned(options, samples[0].pieces))
        self._trainer = style.trainer(options, samples, progress)
        self._latest: tuple[History, History] | None = None  # the trainer's, and the same made complete
        self._measuring_seconds = 0.0
        pieces = samples[Sample.TRAINING].pieces
        sizes = (pieces.ends - pieces.starts)[pieces.learned > 0]
        small = len(sizes) <= SMALL_PIECES and sizes.sum() <= SMALL_BYTES and not options.prune
        self.small_corpus: PieceCounts | None = pieces if small else None

    @property
    def history(self) -> History:
        history = self._trainer.history
        if self._latest is None or self._latest[0] is not history:
            start = time.monotonic()
            self._latest = history, replace(history.measured(), **self._facts)
            self._measuring_seconds = time.monotonic() - start
        return self._latest[1]

    def _work(self) -> None:
        """Work for a moment. Early merges touch far more text than late ones."""
        self._trainer.advance(min(_MOST_AT_ONCE, 1 + len(self._trainer.history) // 4))

    def advance(self, steps: int, progress: Progress = silent) -> History:
        """Take that many more steps, or as many as the goal and the text allow."""
        trainer, wanted = self._trainer, len(self._trainer.history) + steps
        while len(trainer.history) < wanted and not trainer.history.finished:
            progress(len(trainer.history), trainer.history.goal)
            trainer.advance(wanted - len(trainer.history))
        return self.history

    def advance_for(self, seconds: float) -> History:
        """Work for about that long. That may not be enough for a step.

        Where measuring the result reads the whole corpus, it works longer, so that most of the time is work.
        """
        deadline = time.monotonic() + max(seconds, 2 * self._measuring_seconds)
        while not self._trainer.history.finished:
            self._work()
            if time.monotonic() >= deadline:
                break
        return self.history

    def finish(self, progress: Progress = silent) -> History:
        while not (history := self._trainer.history).finished:
            progress(len(history), history.goal)
            self._work()
        return self.history


def count_samples(
    corpus: Corpus,
    pipeline: Tokenizer,
    held_out: HeldOut,
    weights: SourceWeights | None = None,
    **options: Any,
) -> list[Counted]:
    """The pieces of each `Sample`. `options` are those of `count_pieces`."""
    training, held = count_pieces(corpus, pipeline, hold_out=held_out == "tenth", weights=weights, **options)
    if held.size and training.size + held.size < _LEAST_TO_HOLD_OUT:
        training, held = count_pieces(corpus, pipeline, weights=weights, **options)
    if isinstance(held_out, Corpus):
        held = count_pieces(held_out, pipeline, **options)[0]
    return [training, held, count_pieces(Corpus(texts=(general_sample(),)), pipeline, **options)[0]]


def _facts(options: TrainingOptions, samples: list[Counted]) -> dict[str, Any]:
    """The fields of `History` that follow from the texts, the split and the base, whatever the algorithm."""
    facts: dict[str, Any] = {
        "pieces": tuple(int(sample.pieces.counts.sum()) + sample.added for sample in samples),
        "cuts_at_marks": _cuts_at_marks(samples[Sample.TRAINING].pieces),
    }
    if options.base:
        counts = [token_counts(options.base.model, sample) for sample in samples]
        facts["base_lossy"] = lossy_samples(counts)
        facts["base_lengths"] = tuple(
            sample.baseline if options.new_split else each.length
            for sample, each in zip(samples, counts, strict=True)
        )
    return facts


def _cuts_at_marks(pieces: PieceCounts) -> bool:
    common = np.argsort(pieces.counts)[-_COMMON_PIECES:]
    firsts = (pieces.data[start : start + 4].decode(errors="replace")[0] for start in pieces.starts[common])
    marks = [category(first).startswith("M") for first in firsts]
    return bool(pieces.counts[common][marks].sum() > _CUT_AT_MARKS * pieces.counts[common].sum())
