"""Finds the tokens at a caret or in a selection, in the same way for every view. Does not import numpy."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding


def token_at_caret(encoding: "LiveEncoding", caret: int) -> int:
    """The index of the token that the caret is in or after; at the start of a word, that word's first.

    It is `len(encoding)` in text that no token follows.
    """
    text = encoding.text
    before, after = text.read(max(0, caret - 1), caret), text.read(caret, min(caret + 1, text.size))
    opens_word = not before or (before.isspace() and after.strip())
    return encoding.index_at(caret if opens_word else caret - 1)


def tokens_touching(encoding: "LiveEncoding", start: int, end: int) -> range:
    """By index, the tokens that hold any of these bytes, and the inserted ones between them."""
    first, last = encoding.index_at(start), encoding.index_at(end - 1)
    if last < len(encoding) and encoding.tokens(last, last + 1).starts[0] < end:
        last += 1
    return range(first, last)


def tokens_meant(encoding: "LiveEncoding", start: int, end: int) -> range:
    """The tokens at a caret or in a selection. Selecting all includes the start and end tokens."""
    if start == end:
        index = token_at_caret(encoding, start)
        return range(index, min(index + 1, len(encoding)))
    return (
        range(len(encoding)) if end - start == encoding.text.size else tokens_touching(encoding, start, end)
    )
