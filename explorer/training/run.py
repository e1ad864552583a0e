"""One training run, a few merges at a time."""

import time
from dataclasses import replace
from typing import Literal

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.base.storage import resource
from explorer.native.train import LEARNED, PieceCounts
from explorer.training.base_vocabulary import pipeline_for, seed_for
from explorer.training.history import History, Sample
from explorer.training.options import Options, check_number
from explorer.training.piece_counts import Corpus, Counted, count_pieces
from explorer.training.pieces import encode_pieces
from explorer.training.saving import writable

HeldOut = Corpus | Literal["tenth"] | None
"""Text to measure on and never learn from: another corpus, a tenth of the training corpus, or none."""

SMALL_PIECES, SMALL_BYTES = 120, 1_500
"""A corpus with no more distinct pieces, and bytes in them, can be followed word by word."""

_LEAST_TO_HOLD_OUT = 2_000  # bytes: a tenth of less measures nothing, and would be missed in a worked example
_BATCH_BYTES = 1 << 18
_MOST_AT_ONCE = 1_000


class Training:
    """Reads the corpus when it is made. It belongs to one thread at a time; its `history` can go anywhere."""

    def __init__(
        self,
        corpus: Corpus,
        options: Options,
        *,
        held_out: HeldOut = None,
        threads: int | None = None,
        progress: Progress = silent,
    ) -> None:
        check_number("The number of threads", threads, 1, 4096)
        pipeline = pipeline_for(options)
        notes = list(writable(options.extend)[1]) if options.extend else []

        def count(corpus: Corpus, hold_out: bool = False) -> tuple[Counted, Counted]:
            return count_pieces(
                corpus, pipeline, hold_out=hold_out, threads=threads, progress=progress, note=notes.append
            )

        training, held = count(corpus, held_out == "tenth")
        if held.size and training.size + held.size < _LEAST_TO_HOLD_OUT:
            training, held = count(corpus)
        if not len(training.pieces):
            what = "holds nothing but spaces or special tokens" if training.size else "is empty"
            raise ExplorerError(" ".join([f"The corpus {what}. Give some text to train on.", *notes]))
        if isinstance(held_out, Corpus):
            held = count(held_out)[0]
        general = count(Corpus(texts=(resource("general-sample.txt").read_bytes(),)))[0]

        seed = seed_for(options, training.pieces)
        goal = options.merges_from(seed.size, seed.made_of)
        self._trainer = seed.trainer(options)
        self._spellings = list(seed.tokenizer.vocabulary.tokens)
        samples = (training, held, general)
        lengths = [counted.added for counted in samples]
        base_lengths = lengths.copy()
        base = seed.model if options.extend is None else options.extend.model
        lossy = set()
        for sample, counted in zip(Sample, samples, strict=True):
            for batch in counted.pieces.batches(_BATCH_BYTES):
                progress(0, 0)
                symbols, ends = seed.symbols(batch)
                self._trainer.add(sample, symbols, ends, batch.counts)
                if not seed.model.byte_fallback and (symbols < 0).any():
                    lossy.add(sample)
                base_ends = ends if base is seed.model else encode_pieces(base, batch)[1]
                lengths[sample] += int(np.diff(ends, prepend=0) @ batch.counts)
                base_lengths[sample] += int(np.diff(base_ends, prepend=0) @ batch.counts)

        small = len(training.pieces) <= SMALL_PIECES and len(training.pieces.data) <= SMALL_BYTES
        self.small_corpus: PieceCounts | None = training.pieces if small else None
        sizes = tuple(counted.size for counted in samples)
        nothing = np.zeros(0, LEARNED)
        self.history = History(
            options,
            seed,
            goal,
            sizes,
            tuple(lengths),
            tuple(base_lengths),
            nothing,
            self._spellings,
            frozenset(lossy),
            notes=tuple(dict.fromkeys(notes)),
        )

    @property
    def _stride(self) -> int:
        """A number of merges that takes moments. Early merges touch far more text than late ones."""
        return min(_MOST_AT_ONCE, 1 + len(self.history) // 4)

    def advance(self, merges: int) -> History:
        """Learn that many more, or as many as the goal and the text allow."""
        history = self.history
        wanted = min(merges, history.goal - len(history))
        learned = self._trainer.merge(wanted)
        for left, right in zip(learned["left"].tolist(), learned["right"].tolist(), strict=True):
            self._spellings.append(history.seed.joined(self._spellings[left], self._spellings[right]))
        ran_out = history.ran_out or len(learned) < wanted
        self.history = replace(history, learned=np.concatenate([history.learned, learned]), ran_out=ran_out)
        return self.history

    def advance_for(self, seconds: float) -> History:
        """Learn merges for about that long, and at least one."""
        deadline = time.monotonic() + seconds
        while not self.advance(self._stride).finished and time.monotonic() < deadline:
            pass
        return self.history

    def finish(self, progress: Progress = silent) -> History:
        while not self.history.finished:
            progress(len(self.history), self.history.goal)
            self.advance(self._stride)
        return self.history
