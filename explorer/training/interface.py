"""What a training algorithm provides: a `Style` that describes it, a `Trainer`, and a `History`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from explorer.base.progress import Progress
from explorer.core.tokenizer import Tokenizer
from explorer.native.train import PieceCounts
from explorer.training.history import History
from explorer.training.options import TrainingOptions
from explorer.training.piece_counts import Counted


class Trainer(Protocol):
    """Works a few steps at a time, so that its caller can show progress, pause and cancel."""

    @property
    def history(self) -> History: ...

    def advance(self, steps: int) -> None:
        """Take up to that many more steps. A long step may need several calls."""


@dataclass(frozen=True, kw_only=True)
class Style:
    """One kind of vocabulary that can be trained, or one way to extend or prune a base."""

    name: str
    title: str
    defaults: Mapping[str, Any]  # the fields of `TrainingOptions` that it takes; any other is refused
    pipeline: Callable[[TrainingOptions], Tokenizer]  # cuts text into the pieces to count
    trainer: Callable[[TrainingOptions, Sequence[Counted], Progress], Trainer]  # gets the pieces by Sample
    rewrite: Callable[[PieceCounts], PieceCounts] | None = None  # of the pieces, once they are counted
    learned: Callable[[TrainingOptions, PieceCounts], PieceCounts] | None = None  # what to learn from
    split: str = ""  # how it splits text if it takes no pattern, such as "splits at spaces"
    byte_level: bool = False
    export: str | None = None  # the format for an output name whose ending names none
    extends: tuple[str, ...] = ()  # the `Model.algorithm` of each base that it extends
    prunes: tuple[str, ...] = ()  # and of each that it prunes
