"""The trainer and history for every style that learns by merging pairs. A style supplies the `Seed`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted, visible
from explorer.base.progress import Progress
from explorer.base.report import Column
from explorer.core.tokenizer import Tokenizer
from explorer.native.train import LEARNED, PieceCounts
from explorer.training.history import History, Lesson, Sample
from explorer.training.merge_lesson import merge_lesson
from explorer.training.merge_seed import Seed
from explorer.training.options import MAX_SIZE, TrainingOptions, check_number
from explorer.training.piece_counts import Counted
from explorer.training.pieces import BATCH_BYTES

MERGE_DEFAULTS = {"merges": None, "min_frequency": 1, "max_token_length": None}

_LONGEST_SHOWN = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class MergeHistory(History):
    step_name = "merge"
    step_columns: ClassVar[tuple[Column, ...]] = (
        Column("Pair"),
        Column("Token"),
        Column("Tied with", help="The next pair in line, where it occurred just as often."),
        Column("Count", ",", "How often the pair occurred."),
    )

    seed: Seed
    learned: NDArray[np.void]  # rows of `native.train.LEARNED`
    spellings: Sequence[bytes]  # by id; the run may have added to it since

    def token_made(self, step: int) -> int:
        return self.seed.final_id(step)

    def tokenizer(self, steps: int | None = None) -> Tokenizer:
        return self.seed.finished(self._grown(len(self) if steps is None else steps))

    def _grown(self, steps: int) -> Tokenizer:
        learned, first = self.learned[:steps], self.seed.next_id
        spellings = self.spellings[first : first + steps]
        return self.seed.grown(learned["left"], learned["right"], spellings, self.notes_at(steps))

    def step_row(self, step: int) -> tuple[str | float | None, ...]:
        def text(*ids: int) -> str:
            tokens = (self.spellings[id][:_LONGEST_SHOWN].decode(errors="backslashreplace") for id in ids)
            return " ".join(map(visible, tokens))

        row = self.learned[step]
        rival = text(row["rival_left"], row["rival_right"]) if row["rival_left"] >= 0 else None
        count = round(int(row["count"]) / self.unit)
        return text(row["left"], row["right"]), text(self.seed.next_id + step), rival, count

    def lesson(self, pieces: PieceCounts, steps: int) -> Lesson:
        merges = self.learned[["left", "right"]][:steps].tolist()
        return merge_lesson(self.seed, self.options, self._grown(steps), merges, pieces)

    def compression(self, steps: int) -> float | None:
        """The training text's size over that of its ids plus the pair table, at a fixed number of bits."""
        if self.options.pattern != "none" or self.options.extend:
            return None
        bits = max(1, (self.size(steps) - 1).bit_length())
        ids = int(self.lengths[steps, Sample.TRAINING]) + 2 * steps
        return 8 * self.sizes[Sample.TRAINING] / (bits * ids)

    def advice(self, steps: int) -> list[str]:
        sentences, held = [], self.lengths[:, Sample.HELD_OUT]
        if held[0] and steps > 1:
            sentence = (
                f"With half the merges, held-out text is {held[steps // 2] / held[steps] - 1:.1%} longer"
            )
            if steps < len(self):
                sentence += f"; with all {len(self):,}, {1 - held[-1] / held[steps]:.1%} shorter"
            sentences.append(f"{sentence}.")
        return sentences


class MergeTrainer:
    def __init__(
        self,
        make_seed: Callable[[TrainingOptions, PieceCounts], Seed],
        options: TrainingOptions,
        samples: Sequence[Counted],
        progress: Progress,
        make_history: Callable[..., MergeHistory] = MergeHistory,
    ) -> None:
        training = samples[Sample.TRAINING].pieces
        seed = make_seed(options, training)
        goal = _merges_wanted(options, seed)
        self._native = seed.trainer(options, training.unit)
        self._spellings = list(seed.tokenizer.vocabulary.tokens)
        lengths = [sample.added for sample in samples]
        lossy = set()
        for sample in Sample:
            for batch in samples[sample].pieces.batches(BATCH_BYTES):
                progress(0, 0)
                symbols, ends = seed.symbols(batch)
                self._native.add(sample, symbols, ends, batch)
                if not seed.model.byte_fallback and (symbols < 0).any():
                    lossy.add(sample)
                lengths[sample] += int(np.diff(ends, prepend=0) @ batch.counts)
        # Each history holds the start of these, so no step copies what came before it.
        self._learned = np.empty(goal, LEARNED)
        self._sizes = seed.size + np.arange(goal + 1, dtype=np.int64)
        self._lengths = np.empty((goal + 1, len(Sample)), np.int64)
        self._lengths[0] = lengths
        self.history = make_history(
            options=options,
            goal=goal,
            sizes=tuple(sample.size for sample in samples),
            unit=training.unit,
            vocab_sizes=self._sizes[:1],
            lengths=self._lengths[:1],
            lossy=frozenset(lossy),
            seed=seed,
            learned=self._learned[:0],
            spellings=self._spellings,
        )

    def advance(self, steps: int) -> None:
        history = self.history
        if history.finished:
            return
        wanted = min(steps, history.goal - len(history))
        learned = self._native.merge(wanted)
        spellings, skip = self._spellings, len(history.seed.model.prefix)
        for left, right in zip(learned["left"].tolist(), learned["right"].tolist(), strict=True):
            spellings.append(spellings[left] + spellings[right][skip:])
        before, done = len(history), len(history) + len(learned)
        self._learned[before:done] = learned
        self._lengths[before + 1 : done + 1] = self._lengths[before] - learned["saved"].cumsum(axis=0)
        self.history = replace(
            history,
            learned=self._learned[:done],
            vocab_sizes=self._sizes[: done + 1],
            lengths=self._lengths[: done + 1],
            shortfall=_shortfall(history, done) if len(learned) < wanted else history.shortfall,
        )
        if self.history.finished:
            del self._native  # its memory is better spent on building the result


def _merges_wanted(options: TrainingOptions, seed: Seed) -> int:
    if options.merges is None and options.vocab_size < seed.size:
        raise ExplorerError(
            f"A size of {options.vocab_size:,} is impossible: {seed.made_of} {seed.size:,} tokens before any "
            "new merge. Choose a larger size, or a number of merges."
        )
    wanted = options.vocab_size - seed.size if options.merges is None else options.merges
    check_number("The vocabulary size", seed.size + wanted, 1, MAX_SIZE)
    return wanted


def _shortfall(history: MergeHistory, merges: int) -> str:
    least, start = history.options.min_frequency or 1, history.size(0)
    short = " that is short enough" if history.options.max_token_length else ""
    often = f"occurs {least:,} times or more" if least > 1 else "is left"
    if history.seed.by_likelihood:
        often += " that would raise the likelihood" if least == 1 else " and would raise the likelihood"
    return (
        f"The pairs ran out at {start + merges:,} tokens ({counted(merges, 'merge')}), short of "
        f"{start + history.goal:,}: no pair{short} {often}. More text would give more."
    )
