"""The colour of a token. It follows from the token alone, so it is the same in every view."""

from enum import IntEnum
from typing import TYPE_CHECKING

from PySide6.QtGui import QColor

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


def tint_of(id: int) -> int:
    return id % TINTS


def look_of(tokenizer: "Tokenizer", id: int) -> int:
    """The token's tint or `Look`, for `fill_and_edge`."""
    from explorer.core.vocabulary import Kind  # here, as it loads numpy

    kinds = tokenizer.vocabulary.kinds
    return _BY_KIND.get(Kind(kinds[id]).name, tint_of(id)) if 0 <= id < len(kinds) else tint_of(id)


def fill_and_edge(look: int, colors: theme.Colors) -> tuple[QColor, QColor]:
    if look < TINTS:
        return colors.tints[look], colors.edges[look]
    edge = {Look.UNKNOWN: colors.error, Look.FALLBACK: colors.warning}.get(Look(look), colors.special)
    return theme.faded(edge, 0.06 if look == Look.INSERTED else 0.16), edge
