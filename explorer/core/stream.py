"""A text on its way through the pipeline."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from explorer.native.boundary import Ints, ints
from explorer.native.text import Rewritten, map_spans


@dataclass(frozen=True, eq=False)
class Layer:
    """One rewriting of a text: enough to find the way back through it, and to judge what it changed."""

    step: "Step"
    before: bytes
    edits: Ints
    """Ordered rows of (old start, old end, new start, new end). What lies between them was copied."""
    marker: str = ""
    """The character that the step writes for a space, if it has one."""


@dataclass(frozen=True, eq=False)
class Stream:
    """The text as the steps so far have left it, and the pieces they have cut it into.

    Pieces are in order and never overlap; bytes between them were dropped. Piece i is an added token if
    `ids[i] >= 0`, and no later step touches it; otherwise `ids[i]` is -1.
    """

    data: bytes
    starts: Ints
    ends: Ints
    ids: Ints
    layers: tuple[Layer, ...] = ()
    """The rewritings that made `data` from the user's text, earliest first."""

    @classmethod
    def of(cls, data: bytes) -> "Stream":
        """The whole text as one piece; an empty text has none."""
        count = 1 if data else 0
        return cls(data, ints([0] * count), ints([len(data)] * count), ints([-1] * count))

    def cut(self, starts: Ints, ends: Ints, ids: Ints) -> "Stream":
        """The same text in other pieces."""
        return Stream(self.data, starts, ends, ids, self.layers)

    def rewritten(self, step: "Step", result: Rewritten | None, marker: str = "") -> "Stream":
        """The text after `step` has edited it. No edits, no layer."""
        if result is None:
            return self
        return Stream(result.data, *result.cuts, (*self.layers, Layer(step, self.data, result.edits, marker)))

    def through(self, steps: Iterable["Step"]) -> "Stream":
        """After each of these steps in turn."""
        stream = self
        for step in steps:
            stream = step.apply(stream)
        return stream

    def original_spans(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Ordered spans of `data` as spans of the text that the user gave. The arguments stay unchanged.

        What was inserted gets an empty span and what was deleted a gap. Where one character became several
        spans, the first takes its bytes.
        """
        return self._traced(starts, ends, exclusive=True)

    def inserted(self, starts: Ints, ends: Ints) -> NDArray[np.bool_]:
        """Which of these ordered spans of `data` stand for no text at all, as a lone prefix "▁" does.

        An empty original span does not tell: the "i" that came from "ﬁ" has one too.
        """
        old_starts, old_ends = self._traced(starts, ends, exclusive=False)
        return np.equal(old_starts, old_ends)

    def _traced(self, starts: Ints, ends: Ints, exclusive: bool) -> tuple[Ints, Ints]:
        if not self.layers:
            return starts, ends
        return map_spans(
            [layer.edits for layer in reversed(self.layers)], ints(starts), ints(ends), exclusive
        )


class Step(Protocol):
    """A normalizer or a splitter: a frozen dataclass, equal to another when it does the same."""

    @property
    def local(self) -> bool:
        """Whether an edit can change the result only within a few pieces of itself.

        Only a pipeline of local steps is re-encoded incrementally.
        """

    def apply(self, stream: Stream) -> Stream:
        """Treat each piece that is not an added token by itself, in one call for the whole text."""

    def describe(self) -> str:
        """A few words for a person, such as "Lower case"."""
