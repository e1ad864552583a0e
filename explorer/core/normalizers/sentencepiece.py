"""Normalizers that use SentencePiece's character map."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core import characters
from explorer.core.normalizers.simple import listed_actions
from explorer.core.normalizers.spaces import MARKER
from explorer.core.stream import Step, Stream
from explorer.native import text


def _read_charsmap(blob: bytes) -> text.Charsmap:
    size = int.from_bytes(blob[:4], "little")
    pool = blob[4 + size :]
    if blob and (size % 4 or len(blob) < 4 + size or pool.decode(errors="ignore").encode() != pool):
        raise ExplorerError("The vocabulary's character map is damaged. Download or export the file again.")
    return text.Charsmap(np.frombuffer(blob[4 : 4 + size], "<u4").astype(np.uint32), pool)


@dataclass(frozen=True)
class _WithCharsmap(Step):
    charsmap: bytes = field(default=b"", repr=False)

    def __post_init__(self) -> None:
        _ = self._map  # a damaged map is refused when the file is opened, not at the first keystroke

    @cached_property
    def _map(self) -> text.Charsmap:
        return _read_charsmap(self.charsmap)


@dataclass(frozen=True)
class Precompiled(_WithCharsmap):
    """SentencePiece's character map as tokenizers applies it, which is not always as SentencePiece does."""

    forgets_first_deletion = True

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, self._map.by_graphemes(stream, characters.grapheme_breaks()))

    def describe(self) -> str:
        return "SentencePiece's character map"


@dataclass(frozen=True)
class SentencePieceNormalizer(_WithCharsmap):
    user_defined: tuple[str, ...] = field(default=(), repr=False)
    """Symbols that the character map must leave alone."""
    add_dummy_prefix: bool = True
    remove_extra_whitespaces: bool = True
    escape_whitespaces: bool = True
    whitespace_as_suffix: bool = False
    llama_cpp: bool = False

    @property
    def marker(self) -> str:
        return MARKER if self.escape_whitespaces else ""

    @cached_property
    def _spared(self) -> text.Literals | None:
        return text.Literals([symbol.encode() for symbol in self.user_defined]) if self.user_defined else None

    def apply(self, stream: Stream) -> Stream:
        result = self._map.as_sentencepiece(
            stream,
            self._spared,
            dummy=self.add_dummy_prefix,
            collapse=self.remove_extra_whitespaces,
            escape=self.escape_whitespaces,
            as_suffix=self.whitespace_as_suffix,
            llama_cpp=self.llama_cpp,
        )
        return stream.rewritten(self, result)

    def describe(self) -> str:
        actions = {
            "character map": bool(self.charsmap),
            "trim and collapse spaces": self.remove_extra_whitespaces,
            f"add a space at the {'end' if self.whitespace_as_suffix else 'start'}": self.add_dummy_prefix,
            f"space to {MARKER}": self.escape_whitespaces,
        }
        return listed_actions("SentencePiece", actions)
