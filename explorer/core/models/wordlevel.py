"""The WordLevel model."""

from dataclasses import dataclass

from explorer.core.models.base import Model
from explorer.native import model as native


@dataclass(frozen=True, eq=False)
class WordLevel(Model):
    """A piece is one token of the vocabulary, or else unknown. Without an unknown token it is dropped."""

    unknown: int | None = None

    def __post_init__(self) -> None:
        self._build(native.WORDPIECE, whole_piece=True, max_chars=2**31 - 1)

    @property
    def algorithm(self) -> str:
        return "WordLevel"
