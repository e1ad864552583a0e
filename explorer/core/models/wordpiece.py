"""The WordPiece model."""

from dataclasses import dataclass, field

from explorer.core.models.base import Model
from explorer.native import model as native


@dataclass(frozen=True, eq=False)
class WordPiece(Model):
    """Take the longest token that fits, again and again. If none fits, the whole piece is unknown."""

    unknown: int = field()
    prefix: bytes = b"##"
    max_chars: int = 100

    def __post_init__(self) -> None:
        self._build(native.WORDPIECE, max_chars=max(-1, min(self.max_chars, 2**31 - 1)))

    @property
    def algorithm(self) -> str:
        return "WordPiece"
