"""Flags on tokens, and the kinds and counts of text that was changed or lost. Imports nothing heavy."""

from dataclasses import dataclass, replace
from enum import IntEnum, IntFlag

from explorer.base.phrases import counted


class Mark(IntFlag):
    """Facts about one token of an encoding."""

    PIECE_START = 1  # the first token of a piece: a splitter or an added token cut here
    ADDED = 2  # an added token, special or not, that the text spells
    INSERTED = 4  # stands for no text: a lone "▁", or the template's "[CLS]"
    UNKNOWN = 8
    FALLBACK = 16  # one byte of a character that the vocabulary lacks
    TEMPLATE = 32  # a start or end token of the model; also INSERTED


class Change(IntEnum):
    """What became of a stretch of text that its tokens do not give back."""

    NORMALIZED = 1  # case, spacing or Unicode form: the content is still there
    CHANGED = 2  # replaced by something else, such as "é" by "e"
    DROPPED = 3
    UNKNOWN = 4


@dataclass(frozen=True)
class Loss:
    """How many characters of a text met each kind of `Change`."""

    normalized: int = 0
    changed: int = 0
    dropped: int = 0
    unknown: int = 0

    @property
    def lost(self) -> int:
        """Characters whose content is gone. A vocabulary that lost any never wins a comparison."""
        return self.changed + self.dropped + self.unknown

    def __add__(self, other: "Loss") -> "Loss":
        return Loss(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __sub__(self, other: "Loss") -> "Loss":
        return self + Loss(*(-count for count in vars(other).values()))

    def describe(self) -> str:
        """Such as "12 characters unknown, 3 dropped"; empty when the text came through untouched."""
        kinds = [(count, kind) for kind, count in reversed(vars(self).items()) if count]
        if not kinds:
            return ""
        (count, kind), *rest = kinds
        first = f"{counted(count, 'character')} {kind}"
        return ", ".join([first, *(f"{count:,} {kind}" for count, kind in rest)])

    def caveat(self, name: str) -> str:
        """What the vocabulary of this name did to the text, telling loss from mere normalization."""
        if self.lost:
            return f"{name} loses content: {replace(self, normalized=0).describe()}"
        return f"{name} keeps the content: {self.describe()}"
