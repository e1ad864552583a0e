"""The trainer and history for Unigram: rounds of pruning, from many candidates down to the size wanted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted, visible
from explorer.base.progress import Progress
from explorer.base.report import Column
from explorer.core.tokenizer import Tokenizer
from explorer.native import train_unigram as native
from explorer.native.boundary import Ints, ints
from explorer.native.train import PieceCounts
from explorer.training.history import History, Lesson, Sample
from explorer.training.options import MAX_SIZE, TrainingOptions, check_number
from explorer.training.piece_counts import Counted
from explorer.training.pieces import BATCH_BYTES
from explorer.training.unigram_lesson import Standing, unigram_lesson

SHRINK = 0.75
"""The share of the learned tokens that a round keeps."""

# Candidates for each token wanted. With many more, long ones crowd out the short ones that are needed later.
_SEED_FACTOR = 4
_BUDGET = 1 << 20  # symbols between two chances to cancel
_NAMED = 5  # pruned tokens in a row of the table


class UnigramSeed(Protocol):
    """What the rounds start from: an alphabet and, when a vocabulary is extended, its tokens."""

    @property
    def alphabet(self) -> Sequence[str]:
        """The character that each symbol stands for."""

    @property
    def groups(self) -> Ints:
        """By symbol: no new token holds two groups, 0 goes with any, and -1 with none."""

    @property
    def fixed(self) -> dict[str, float]:
        """Tokens, made of the alphabet, that always stay and keep these scores."""

    @property
    def reserved(self) -> int:
        """How many tokens the result has besides the trainer's, such as special ones."""

    def symbols(self, pieces: PieceCounts) -> tuple[Ints, Ints]:
        """The pieces' symbols, and where each piece's end. Each token that stands in for text is -1."""

    def tokenizer(self, scores: dict[str, float], notes: tuple[str, ...]) -> Tokenizer:
        """The result, from all of the trainer's tokens in order of falling score."""


@dataclass(frozen=True, eq=False)
class Round:
    """The tokens before the first round, or after one."""

    candidates: Ints  # which ones they are, rising
    tokens: NDArray[np.void]  # rows of `native.TOKEN`
    log_likelihood: float


@dataclass(frozen=True, eq=False, kw_only=True)
class UnigramHistory(History):
    step_name = "round"
    step_columns = (
        Column("Most useful pruned", help="The pruned tokens that had saved the most."),
        Column("Pruned", ",", "How many tokens the round removed."),
        Column("Tokens left", ","),
        Column("Text longer by", "+.2%", "How many more tokens the training text needs afterwards."),
        Column("Likelihood", "+,.1f", "The change in the log likelihood of the training text's best split."),
    )

    seed: UnigramSeed
    text: str  # every candidate, end to end
    ends: Ints
    rounds: tuple[Round, ...]  # by steps

    def _spelled(self, candidates: Ints) -> list[str]:
        starts, ends = np.where(candidates, self.ends[candidates - 1], 0), self.ends[candidates]
        return [self.text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def tokenizer(self, steps: int | None = None) -> Tokenizer:
        steps = len(self) if steps is None else steps
        now = self.rounds[steps]
        order = np.argsort(-now.tokens["score"], kind="stable")
        scores = zip(self._spelled(now.candidates[order]), now.tokens["score"][order].tolist(), strict=True)
        return self.seed.tokenizer(dict(scores), self.notes_at(steps))

    def step_row(self, step: int) -> tuple[str | float | None, ...]:
        before, after = self.rounds[step : step + 2]
        gone = np.flatnonzero(~np.isin(before.candidates, after.candidates, kind="table"))
        useful = gone[np.argsort(-before.tokens["loss"][gone], kind="stable")[:_NAMED]]
        return (
            " ".join(map(visible, self._spelled(before.candidates[useful]))),
            len(gone),
            self.size(step + 1),
            self._growth(step),
            after.log_likelihood - before.log_likelihood,
        )

    def _growth(self, step: int) -> float:
        before, after = self.lengths[step : step + 2, Sample.TRAINING].tolist()
        return float(after / before - 1)

    def advice(self, steps: int) -> list[str]:
        held = self.lengths[:, Sample.HELD_OUT]
        larger = self.steps_to(2 * self.size(steps))
        if not held[0] or larger == steps:
            return []
        change = held[larger] / held[steps] - 1
        return [
            f"With {self.size(larger):,} tokens, held-out text is {abs(change):.1%} "
            f"{'longer' if change > 0 else 'shorter'}."
        ]

    def lesson(self, pieces: PieceCounts, steps: int) -> Lesson:
        def standing(steps: int) -> Standing:
            now, length = self.rounds[steps], int(self.lengths[steps, Sample.TRAINING])
            spellings = self._spelled(now.candidates)
            return Standing(self.tokenizer(steps), spellings, now.tokens, length, now.log_likelihood)

        size, wanted = self.size(steps), self.options.vocab_size
        if size <= wanted:
            wanted = self.options.smallest_size or wanted
        going = size - next_size(self.rounds[steps], size, wanted)
        return unigram_lesson(pieces, steps, standing(steps - 1) if steps else None, standing(steps), going)


def next_size(now: Round, size: int, wanted: int) -> int:
    """The vocabulary's size after one more round."""
    return _smaller(size, size - int(np.isfinite(now.tokens["loss"]).sum()), wanted)


def _smaller(size: int, least: int, wanted: int) -> int:
    return min(size, max(wanted, least + int((size - least) * SHRINK)))


class UnigramTrainer:
    def __init__(
        self,
        make_seed: Callable[[TrainingOptions, PieceCounts], UnigramSeed],
        options: TrainingOptions,
        samples: Sequence[Counted],
        progress: Progress,
    ) -> None:
        check_number("The length of a Unigram token", options.max_token_length, 1, native.LONGEST)
        training = samples[Sample.TRAINING].pieces
        seed = make_seed(options, training)
        least = seed.reserved + len({*seed.alphabet, *seed.fixed})
        if options.merges is not None:  # of an extension, where they stand for new tokens
            options = replace(options, vocab_size=least + options.merges)
        if options.vocab_size < least:
            raise ExplorerError(
                f"A size of {options.vocab_size:,} is impossible: the characters and the tokens that "
                f"must stay make {least:,}. Choose a larger size."
            )
        # Beside a base, the strings that cover the most text are mostly parts of its tokens, and of no use.
        candidates = _SEED_FACTOR * (options.vocab_size - least) + len(seed.fixed)
        self._native = native.NativeUnigramTrainer(
            seed.groups,
            max_length=options.max_token_length or native.LONGEST,
            min_count=min((options.min_frequency or 1) * training.unit, 2**62),
            unit=training.unit,
            seed_size=min(least + candidates, MAX_SIZE) - seed.reserved,
        )
        self._constant = self._feed(seed, samples, progress)
        while not self._native.work(_BUDGET):
            progress(0, 0)
        symbols, ends = self._native.spellings()
        first, lengths = self._read(np.arange(len(ends), dtype=np.int32))
        sizes = [seed.reserved + len(ends)]
        for wanted in options.vocab_size, max(options.smallest_size or options.vocab_size, least):
            while sizes[-1] > wanted:
                sizes.append(_smaller(sizes[-1], least, wanted))
        self._sizes = np.array(sizes, np.int64)
        self._next: Ints | None = None  # the candidates of the round under way
        self.history = UnigramHistory(
            options=options,
            goal=len(sizes) - 1,
            sizes=tuple(sample.size for sample in samples),
            unit=training.unit,
            vocab_sizes=self._sizes[:1],
            lengths=lengths,
            shortfall=_shortfall(options, sizes[0])
            if len(sizes) == 1 and sizes[0] < options.vocab_size
            else "",
            seed=seed,
            text=ints(list(map(ord, seed.alphabet)))[symbols].tobytes().decode("utf-32-le"),
            ends=ends,
            rounds=(first,),
        )

    def _feed(self, seed: UnigramSeed, samples: Sequence[Counted], progress: Progress) -> list[int]:
        """Returns, by Sample, the tokens that no round changes: added ones, and stand-ins for text."""
        constant = [sample.added for sample in samples]
        for sample in Sample:
            for batch in samples[sample].pieces.batches(BATCH_BYTES):
                progress(0, 0)
                symbols, ends = seed.symbols(batch)
                self._native.add(sample, symbols, ends, batch)
                constant[sample] += int(
                    batch.counts[ends.searchsorted(np.flatnonzero(symbols < 0), "right")].sum()
                )
        if fixed := seed.fixed:
            symbol_of = {character: symbol for symbol, character in enumerate(seed.alphabet)}
            symbols = ints([symbol_of[character] for character in "".join(fixed)])
            self._native.fix(symbols, ints(np.cumsum(list(map(len, fixed)))), list(fixed.values()))
        return constant

    def _read(self, candidates: Ints) -> tuple[Round, NDArray[np.int64]]:
        estimate = self._native.estimate()
        lengths = np.array([estimate.lengths], np.int64) + self._constant
        return Round(candidates, estimate.tokens, estimate.log_likelihood), lengths

    def advance(self, steps: int) -> None:
        """Works on one round, for a moment."""
        history = self.history
        if history.finished or steps < 1:
            return
        if self._next is None:
            stays = self._native.prune(int(self._sizes[len(history) + 1]) - history.seed.reserved)
            self._next = history.rounds[-1].candidates[stays]
        if self._native.work(_BUDGET):
            (latest, lengths), self._next = self._read(self._next), None
            self.history = replace(
                history,
                vocab_sizes=self._sizes[: len(history) + 2],
                lengths=np.vstack([history.lengths, lengths]),
                rounds=(*history.rounds, latest),
            )
            if self.history.finished:
                del self._native  # its memory is better spent on building the result


def _shortfall(options: TrainingOptions, size: int) -> str:
    least = options.min_frequency or 1
    more = "More text, or a lower minimum frequency," if least > 1 else "More text"
    return (
        f"The candidates ran out at {size:,} tokens, short of {options.vocab_size:,}: no other useful string "
        f"occurs {counted(least, 'time')} or more. {more} would give more."
    )
