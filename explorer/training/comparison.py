"""Training runs on one text, set side by side at one size, and beside a vocabulary that already exists."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explorer.base.progress import Progress, silent
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.source import Corpus
from explorer.native.train import Counts, PieceCounts
from explorer.training.history import History, Sample
from explorer.training.piece_counts import lossy_samples, token_counts
from explorer.training.pieces import within_words
from explorer.training.run import HeldOut, count_samples
from explorer.training.styles import pipeline_for
from explorer.training.verdict import (
    Findings,
    SizeFigures,
    base_figures,
    bytes_per_token,
    figures_at,
    findings,
    more_or_fewer,
)

_TEXTS = {Sample.TRAINING: "the training text", Sample.HELD_OUT: "held-out text"}


@dataclass(frozen=True, eq=False)
class Run:
    title: str
    history: History
    small_corpus: PieceCounts | None = None  # the whole text, if it can be followed word by word

    @cached_property
    def amounts(self) -> Counts:
        """By steps: the size of the vocabulary or, if it extends a base, the tokens added."""
        base = self.history.options.extend
        return self.history.vocab_sizes - (base.vocabulary.size if base else 0)

    def name(self, steps: int) -> str:
        """Such as "WordPiece 8000" or "GPT-2 + 500"."""
        options, amount = self.history.options, self.amounts[steps]
        if options.base:
            return f"{options.base.name.rpartition('/')[2]} {'+' if options.extend else 'pruned to'} {amount}"
        return f"{self.title} {amount}"

    def steps_to(self, amount: float) -> int:
        return int(abs(self.amounts - amount).argmin())


@dataclass(frozen=True, eq=False)
class RunComparison:
    """One run or several. An argument `steps` has a number of steps for each."""

    runs: tuple[Run, ...]
    existing: SizeFigures | None = None  # from `measure`
    problems: tuple[str, ...] = ()  # why a run, or `existing`, is missing

    @property
    def sample(self) -> Sample:
        """The text to judge by."""
        return Sample.HELD_OUT if self.runs[0].history.sizes[Sample.HELD_OUT] else Sample.TRAINING

    @property
    def base(self) -> SizeFigures | None:
        return self.existing or base_figures([run.history for run in self.runs])

    @cached_property
    def stops(self) -> Counts:
        """The amounts that can be chosen, rising. Unigram has only its rounds, so the others stop there."""
        coarse = [run.amounts for run in self.runs if (abs(np.diff(run.amounts)) > 1).any()]
        every = np.unique(np.concatenate(coarse or [run.amounts for run in self.runs]))
        if len(self.runs) == 1:
            return every
        if self._no_common_size:  # so each is shown at its best, and not cut back to its alphabet
            every = np.unique(np.concatenate([run.amounts for run in self.runs]))
            return every[every <= max(self._goal, every[0])]
        most = min(self._goal, *(run.amounts.max() for run in self.runs))
        return every[every <= max(most, every[0])]

    @property
    def _no_common_size(self) -> bool:
        """Whether one kind ran out below another's smallest size, as on a few words."""
        return bool(min(run.amounts.max() for run in self.runs) < max(run.amounts.min() for run in self.runs))

    @property
    def _goal(self) -> int:
        options = self.runs[0].history.options
        return options.vocab_size - (options.extend.vocabulary.size if options.extend else 0)

    def figures(self, steps: tuple[int, ...]) -> list[SizeFigures]:
        """A row for each run, and then the base's."""
        rows = [
            replace(figures_at(run.history, at), name=run.title)
            for run, at in zip(self.runs, steps, strict=True)
        ]
        return rows + ([self.base] if self.base else [])

    def findings(self, steps: tuple[int, ...]) -> Findings:
        """It may build a vocabulary, which takes up to a second."""
        rows, text = self.figures(steps)[: len(self.runs)], _TEXTS[self.sample]

        def rate(row: SizeFigures) -> float:
            return row.bytes_per_token[self.sample] or 1

        best, *others = sorted(rows, key=rate, reverse=True)
        if others:
            result = f"{best.name} needs the fewest tokens for {text}, at {rate(best):.2f} bytes per token."
            more = "; ".join(
                f"{row.name} needs {more_or_fewer(rate(best) / rate(row) - 1)}" for row in others
            )
            if rate(others[-1]) == rate(best):
                result = f"All need as many tokens for {text}, at {rate(best):.2f} bytes per token."
                return Findings("", result, remarks=(*self._cautions(steps), *self.problems))
            return Findings("", result, remarks=(f"{more}.", *self._cautions(steps), *self.problems))
        found = findings(self.runs[0].history, steps[0], self.base)
        figure = f"With {best.size:,} tokens, {text} has {rate(best):.2f} bytes per token."
        remarks = (*[figure] * bool(found.result), *found.remarks, *self.problems)
        return replace(found, result=found.result or figure, remarks=remarks)

    def _cautions(self, steps: tuple[int, ...]) -> list[str]:
        said, first_out = [], min(self.runs, key=lambda run: int(run.amounts.max()))
        if (most := first_out.amounts.max()) < self._goal and not self._no_common_size:
            said.append(f"The sizes end where {first_out.title} ran out, at {most:,} tokens.")
        if len({run.amounts[at] for run, at in zip(self.runs, steps, strict=True)}) > 1:
            said.append("Not every kind has this size: see the table.")
        said += (
            f"{run.title} is larger, with {run.history.size(at):,} tokens in all."
            for run, at in zip(self.runs, steps, strict=True)
            if run.history.options.extend
        )
        if names := [run.title for run in self.runs if _drops_line_breaks(run.history)]:
            said.append(f"Dropping line breaks and spacing flatters {' and '.join(names)}.")
        rows = self.figures(steps)
        if names := [row.name for row in rows if self.sample in row.lossy]:
            said.append(f"Characters that become unknown flatter {' and '.join(names)}.")
        elif names := [row.name for row in rows if Sample.GENERAL in row.lossy]:
            said.append(f"In the general sample, unknown characters flatter {' and '.join(names)}.")
        if self.sample is Sample.TRAINING:
            said.append("No text is held out, so overfitting cannot show.")
        return said


def measure(
    tokenizer: Tokenizer, corpus: Corpus, held_out: HeldOut, progress: Progress = silent
) -> SizeFigures:
    """A vocabulary's bytes per token on the texts that a run is measured on."""
    # The run has passed on the notes about these files.
    samples = count_samples(corpus, within_words(tokenizer), held_out, progress=progress, note=lambda _: None)
    counts = [token_counts(tokenizer.model, sample) for sample in samples]
    rates = bytes_per_token([sample.size for sample in samples], [each.length for each in counts])
    return SizeFigures(tokenizer.label, tokenizer.vocabulary.size, rates, lossy_samples(counts))


def _drops_line_breaks(history: History) -> bool:
    stream = pipeline_for(history.options).prepare(b"a\n\nb")
    return not any(
        b"\n" in stream.data[start:end] for start, end in zip(stream.starts, stream.ends, strict=True)
    )
