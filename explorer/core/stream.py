"""A text on its way through the pipeline."""

from dataclasses import dataclass
from typing import Protocol

from explorer.native.boundary import Ints, ints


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

    @classmethod
    def of(cls, data: bytes) -> "Stream":
        """The whole text as one piece; an empty text has none."""
        count = 1 if data else 0
        return cls(data, ints([0] * count), ints([len(data)] * count), ints([-1] * count))

    def original_spans(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Ordered spans of `data` as spans of the text that the user gave. The arguments stay unchanged.

        What was inserted gets an empty span and what was deleted a gap. Where one character became several
        spans, the first takes its bytes.
        """
        return starts, ends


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
