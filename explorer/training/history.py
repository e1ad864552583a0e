"""What a training run has done so far, for any algorithm.

A run is a row of steps, such as merges or rounds of pruning. There is a vocabulary before the first step and
after each one. It may grow or shrink, by any number of tokens a step.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import ClassVar

from explorer.base.limits import describe_size
from explorer.base.phrases import counted
from explorer.base.report import Column
from explorer.base.storage import resource
from explorer.core.tokenizer import Tokenizer
from explorer.native.train import Counts, PieceCounts
from explorer.training.options import TrainingOptions


class Sample(IntEnum):
    """The texts that a run is measured on. It learns from the first alone."""

    TRAINING = 0
    HELD_OUT = 1
    GENERAL = 2


@cache
def general_sample() -> bytes:
    """Everyday English, with some code and other languages."""
    return resource("general-sample.txt").read_bytes()


LEADERS = 12
"""How many candidates a lesson lists."""


def times(weight: int, unit: int) -> str:
    """A weight as a number of occurrences: "1,200", or "2.5" if sources have such weights."""
    return f"{weight / unit:,.3f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class LessonRow:
    figure: str  # a count or a score
    ids: tuple[int, ...]
    remark: str = ""
    marked: tuple[range, ...] = ()  # the places in `ids` that the next step changes


@dataclass(frozen=True)
class Lesson:
    """A small corpus between two steps: how its words split, what the next step may choose, and why."""

    tokenizer: Tokenizer
    words: list[LessonRow]
    candidates_title: str
    candidates: list[LessonRow]
    explanation: str  # of the step, in a sentence or two
    detail: str = ""  # the rule behind it
    past_title: str = ""
    past: Sequence[LessonRow] = ()  # what the steps so far did
    past_tokenizer: Tokenizer | None = None  # if `tokenizer` no longer has those tokens

    def split(self, text: str) -> LessonRow:
        """Any word, as the vocabulary so far encodes it."""
        ids = tuple(map(int, self.tokenizer.encode(text).ids))
        by_match = self.tokenizer.model.algorithm == "WordPiece"
        return LessonRow("", ids, "by the longest match" if by_match else "")


@dataclass(frozen=True, eq=False, kw_only=True)
class History(ABC):
    """Never changes, so any thread may read it. An argument `steps` means "after that many steps"."""

    step_name: ClassVar[str]
    step_columns: ClassVar[tuple[Column, ...]]  # of the table of steps

    options: TrainingOptions
    goal: int  # steps
    sizes: tuple[int, ...]  # bytes, by Sample
    unit: int = 1  # the weight that stands for one occurrence
    vocab_sizes: Counts  # by steps
    lengths: Counts  # tokens, by steps and Sample
    base_lengths: tuple[int, ...] = ()  # tokens under `options.base` as it is, by Sample
    base_lossy: frozenset[Sample] = frozenset()  # the texts with characters that the base lacks
    pieces: tuple[int, ...] = ()  # by Sample; no token crosses a cut, so no vocabulary gives fewer tokens
    cuts_at_marks: bool = False  # the split cuts many of the training text's words at combining marks
    lossy: frozenset[Sample] = frozenset()  # the texts with characters that the vocabulary lacks
    shortfall: str = ""  # why the run ended before its goal, if it did
    notes: tuple[str, ...] = ()  # about the input, such as files that were passed over

    def __len__(self) -> int:
        return len(self.vocab_sizes) - 1

    @property
    def finished(self) -> bool:
        return bool(self.shortfall) or len(self) >= self.goal

    def size(self, steps: int) -> int:
        return int(self.vocab_sizes[steps])

    def steps_to(self, size: float) -> int:
        """The number of steps that gives the vocabulary nearest to this size."""
        return int(abs(self.vocab_sizes - size).argmin())

    def measured(self) -> "History":
        """With `lengths` for every step. A trainer may leave them to this call if they are costly."""
        return self

    def compression(self, steps: int) -> float | None:
        """The compression ratio, where the run is set up as a compressor."""
        return None

    def advice(self, steps: int) -> list[str]:
        """Sentences for the verdict that only this algorithm can give."""
        return []

    def token_made(self, step: int) -> int | None:
        """The id of the token that a step (counted from 0) adds, if it adds just one."""
        return None

    def notes_at(self, steps: int) -> tuple[str, ...]:
        """What the vocabulary after that many steps says about how it was made."""
        size = describe_size(self.sizes[Sample.TRAINING])
        shortfall = [self.shortfall] if steps == len(self) and self.shortfall else []
        return (f"Learned from {size} of text in {counted(steps, self.step_name)}.", *shortfall, *self.notes)

    @abstractmethod
    def tokenizer(self, steps: int | None = None) -> Tokenizer:
        """The vocabulary after that many steps, or after all."""

    @abstractmethod
    def step_row(self, step: int) -> tuple[str | float | None, ...]:
        """A value for each of `step_columns`. Steps are counted from 0."""

    @abstractmethod
    def lesson(self, pieces: PieceCounts, steps: int) -> Lesson:
        """Explains the next step. `pieces` is the whole of a small training text."""
