"""`Stream`, a text and its pieces between two steps of the pipeline, and the `Step` base class."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from explorer.core.pickling import PickledByFields
from explorer.native.boundary import Ints, ints
from explorer.native.scan import NO_SCANNER
from explorer.native.text import Rewritten, map_spans


@dataclass(frozen=True, eq=False)
class Layer:
    """One rewriting of a text: enough to find the way back through it, and to judge what it changed."""

    step: "Step"
    before: bytes
    edits: Ints
    """Ordered rows of (old start, old end, new start, new end). What lies between them was copied."""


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

    def rewritten(self, step: "Step", result: Rewritten | None) -> "Stream":
        """The text after `step` has edited it. No edits, no layer."""
        if result is None:
            return self
        return Stream(result.data, *result.cuts, (*self.layers, Layer(step, self.data, result.edits)))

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


class Step(PickledByFields):
    """A normalizer or a splitter: a frozen dataclass, equal to another when it does the same.

    Its attributes declare what it does. The defaults are those of a step that only rewrites.
    """

    word_by_word: ClassVar[bool] = False
    """Whether cutting the text in two before a space or a line feed changes nothing that it does."""
    aligns_to_last: ClassVar[bool] = False
    """Whether tokenizers gives all that it writes the offset of the last character replaced."""
    forgets_first_deletion: ClassVar[bool] = False
    """Whether, in tokenizers, what follows a deletion at the very start takes the offset 0."""

    def apply(self, stream: Stream) -> Stream:
        """Treat each piece that is not an added token by itself, in one call for the whole text."""
        raise NotImplementedError

    def describe(self) -> str:
        """A few words for a person, such as "Lower case"."""
        raise NotImplementedError

    @property
    def cuts(self) -> bool:
        """Whether it can cut a piece into smaller ones."""
        return False

    @property
    def rewrites(self) -> bool:
        """Whether it can change the text."""
        return not self.cuts

    @property
    def marker(self) -> str:
        """The character that it writes for a space, if any."""
        return ""

    @property
    def local(self) -> bool:
        """Whether an edit changes the result only within a few pieces, so that windows can be joined."""
        return True

    @property
    def looks_ahead(self) -> bool:
        """Whether a cut can depend on more than the two characters beside it, as a pattern's can."""
        return False

    @property
    def digit_group(self) -> int:
        """How many digits of a long number it puts in each piece; 0 if it does not say."""
        return 0

    @property
    def anchored(self) -> bool:
        """Whether it treats the start of the text unlike the start of any other piece."""
        return False

    @property
    def recent(self) -> bool:
        """Whether it uses the newer Unicode tables of tokenizer.json 2.0. A field, where it can be true."""
        return False

    @property
    def scanner(self) -> int:
        """The C scanner that makes its cuts, which the model's loop can run in its place."""
        return NO_SCANNER

    def unsplit(self) -> "Step":
        """The step that does this one's rewriting after another step's cuts, and adds no marker at them."""
        return self

    def unanchored(self) -> "Step":
        """The step that treats the start of every piece as this one treats the start of the text."""
        return self
