"""Formats counts, percentages and tokens as text for people. Imports nothing heavy."""

import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

LinkedText = tuple[str | int | tuple[int, ...], ...]
"""Prose in which an int is a token's id and a tuple a row of tokens, so that a view can link to them."""

_MARKS = {" ": "·", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def counted(count: int, noun: str) -> str:
    """Such as "1 token" or "2,048 tokens"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int, separator: str = ", ") -> str:
    """
    >>> listed(["a", "b", "c", "d"], 2)
    'a, b and 2 more'
    """
    return separator.join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def percent(part: float, whole: float) -> str:
    """A whole percentage that reads 0% and 100% only when it is exactly that."""
    share = 100 * part / whole
    if 0 < share < 1:
        return "<1%"
    return ">99%" if 99 < share < 100 else f"{share:.0f}%"


def visible(text: str) -> str:
    r"""Text on one line, with nothing invisible in it: " a\n" is shown as "·a\n", spelled out."""
    shown = "".join(_MARKS.get(c) or (c if c.isprintable() else _escape(ord(c))) for c in text)
    return f"◌{shown}" if shown and unicodedata.category(shown[0]).startswith("M") else shown


def _escape(code: int) -> str:
    r"""Never \xNN, which stands for a byte."""
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def quoted(text: str) -> str:
    return f"“{visible(text)}”"


def barred(tokenizer: "Tokenizer", ids: Sequence[int]) -> str:
    """Such as "st|raw|berry"."""
    return "|".join(visible(tokenizer.token_text(id)) for id in ids)


def spell(tokenizer: "Tokenizer", words: LinkedText) -> str:
    """Prose as plain text."""
    return "".join(
        part if isinstance(part, str) else f"“{barred(tokenizer, [part] if isinstance(part, int) else part)}”"
        for part in words
    )
