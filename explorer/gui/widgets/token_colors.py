"""The colour of a token. It follows from its spelling, so it is the same in every view and vocabulary."""

from enum import IntEnum
from functools import lru_cache
from typing import TYPE_CHECKING
from zlib import crc32

from PySide6.QtGui import QColor

from explorer.base.phrases import visible
from explorer.gui.widgets import theme

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

TINTS = len(theme.LIGHT.tints)


class Look(IntEnum):
    """The tokens that do not get an ordinary tint, numbered after those."""

    ADDED = TINTS
    UNKNOWN = TINTS + 1
    FALLBACK = TINTS + 2
    INSERTED = TINTS + 3


_BY_KIND = {"SPECIAL": Look.ADDED, "ADDED": Look.ADDED, "UNKNOWN": Look.UNKNOWN, "BYTE": Look.FALLBACK}


def tint_of_shown(text: str) -> int:
    """For a token as `visible` spells it. Only its start counts, as some views cut long tokens short."""
    return crc32(text[:32].encode()) % TINTS


@lru_cache(maxsize=8192)
def _tint(spelling: bytes) -> int:
    return tint_of_shown(visible(spelling[:200].decode(errors="backslashreplace")))


def tint_of(tokenizer: "Tokenizer", id: int) -> int:
    return _tint(tokenizer.vocabulary[id]) if 0 <= id < len(tokenizer.vocabulary) else 0


def look_of(tokenizer: "Tokenizer", id: int) -> int:
    """The token's tint or `Look`, for `fill_and_edge`."""
    from explorer.core.vocabulary import Kind  # here, as it loads numpy

    kinds, tint = tokenizer.vocabulary.kinds, tint_of(tokenizer, id)
    return _BY_KIND.get(Kind(kinds[id]).name, tint) if 0 <= id < len(kinds) else tint


def fill_and_edge(look: int, colors: theme.Colors) -> tuple[QColor, QColor]:
    if look < TINTS:
        return colors.tints[look], colors.edges[look]
    edge = {Look.UNKNOWN: colors.error, Look.FALLBACK: colors.warning}.get(Look(look), colors.special)
    return theme.faded(edge, 0.06 if look == Look.INSERTED else 0.16), edge
