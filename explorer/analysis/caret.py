"""Which token a caret means. Every view asks here, so that all speak of one. Imports nothing heavy."""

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
