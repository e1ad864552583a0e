"""What a training run has learned so far. Any point of it is a vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from explorer.base.limits import describe_size
from explorer.core.tokenizer import Tokenizer
from explorer.native.train import Counts
from explorer.training.base_vocabulary import Seed
from explorer.training.options import Options


class Sample(IntEnum):
    """The texts that a run is measured on. Merges are learned from the first alone."""

    TRAINING = 0
    HELD_OUT = 1
    GENERAL = 2


@dataclass(frozen=True, eq=False)
class History:
    """The merges in order. Wherever a method takes `merges`, it means the point after that many of them."""

    options: Options
    seed: Seed
    goal: int  # merges
    sizes: tuple[int, ...]  # bytes, by Sample
    first_lengths: tuple[int, ...]  # tokens before any merge, by Sample
    base_lengths: tuple[int, ...]  # the same, before the base was given the characters that it lacks
    learned: NDArray[np.void]  # rows of `native.train.LEARNED`
    spellings: Sequence[bytes]  # by id; the run may have added to it since
    lossy: frozenset[Sample] = frozenset()  # the texts with characters that the vocabulary lacks
    ran_out: bool = False
    notes: tuple[str, ...] = ()  # about the input, such as files that were passed over

    def __len__(self) -> int:
        return len(self.learned)

    @property
    def finished(self) -> bool:
        return self.ran_out or len(self) >= self.goal

    def size(self, merges: int) -> int:
        return self.seed.size + merges

    def result(self, rank: int) -> int:
        """The id of the token that this run's merge number `rank` makes."""
        return self.seed.next_id + rank

    @cached_property
    def lengths(self) -> Counts:
        """`lengths[merges, sample]` is that text's length in tokens."""
        saved = np.vstack([np.zeros((1, len(Sample)), np.int64), self.learned["saved"]])
        return np.asarray(self.first_lengths - saved.cumsum(axis=0), np.int64)

    def bytes_per_token(self, sample: Sample) -> NDArray[np.float64] | None:
        """By number of merges, from none to all; or None if there is no such text."""
        return self.sizes[sample] / self.lengths[:, sample] if self.first_lengths[sample] else None

    def compression(self, merges: int) -> float:
        """The training text's size over that of its ids plus the pair table, at a fixed number of bits."""
        bits = max(1, (self.size(merges) - 1).bit_length())
        return (
            8
            * self.sizes[Sample.TRAINING]
            / (bits * (int(self.lengths[merges, Sample.TRAINING]) + 2 * merges))
        )

    @property
    def shortfall(self) -> str:
        """Why the goal was not reached and what was, or "" if the pairs have not run out."""
        if not self.ran_out:
            return ""
        options = self.options
        short = " that is short enough" if options.max_token_length else ""
        often = f"occurs {options.min_count:,} times or more" if options.min_count > 1 else "is left"
        return (
            f"The pairs ran out at {self.size(len(self)):,} tokens ({_merges(len(self))}), short of "
            f"{self.size(self.goal):,}: no pair{short} {often}. More text would give more."
        )

    def tokenizer(self, merges: int | None = None) -> Tokenizer:
        merges = len(self) if merges is None else merges
        learned = self.learned[:merges]
        notes = [f"{_merges(merges)} learned from {describe_size(self.sizes[Sample.TRAINING])} of text."]
        if merges == len(self) and self.ran_out:
            notes.append(self.shortfall)
        spellings = self.spellings[self.result(0) : self.result(merges)]
        return self.seed.grown(learned["left"], learned["right"], spellings, (*notes, *self.notes))


def _merges(count: int) -> str:
    return f"{count:,} merge{'' if count == 1 else 's'}"
