"""The kinds of note that are shown beside a count. A plain string in `Tokenizer.notes` is only a fact."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer


class CountNote(str):
    """A reason why the model's own tokenizer may give other ids for ordinary text."""

    __slots__ = ()


class AddSpecialNote(str):
    """A doubt about the start and end tokens, which matters only to a count with `add_special`."""

    __slots__ = ()


def noted(tokenizer: "Tokenizer", *notes: str) -> "Tokenizer":
    """With these notes after its own. Empty ones are left out."""
    return replace(tokenizer, notes=(*tokenizer.notes, *filter(None, notes)))


def add_special_notes(notes: Iterable[str]) -> tuple[str, ...]:
    return tuple(note for note in notes if isinstance(note, AddSpecialNote))
