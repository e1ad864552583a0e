"""Describes a token of the text in words, and finds the tokens that a selection covers."""

import unicodedata
from typing import TYPE_CHECKING

from explorer.analysis.caret import tokens_meant, tokens_touching
from explorer.base.phrases import quoted
from explorer.core.marks import Change, Mark
from explorer.core.text import whole_characters
from explorer.gui.editor.token_styles import EVERYDAY, SIGNS
from explorer.gui.state.workspace import Selection
from explorer.gui.widgets.chips import token_facts

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding

_MARKS = {
    Mark.TEMPLATE: "inserted: the model's own start or end token",
    Mark.INSERTED: "inserted: it stands for no text",
    Mark.UNKNOWN: "unknown: the model never sees this text",
    Mark.FALLBACK: "byte fallback: the vocabulary lacks this character",
    Mark.ADDED: "an added or special token",
}
CHANGES = {
    Change.NORMALIZED: "normalized (case, spacing or Unicode form)",
    Change.CHANGED: "changed before tokenizing",
    Change.DROPPED: "dropped: no token stands for it",
}
_CONTROLS = {"\r": "carriage return", "\x85": "next line"}


def selected_tokens(encoding: "LiveEncoding", selection: Selection) -> range:
    """By index, the tokens that were picked, or else those that the caret or the selection means."""
    if selection.tokens is not None:
        return selection.tokens
    if not len(encoding):
        return range(0)
    return tokens_meant(encoding, selection.start, selection.end)


def describe_token(encoding: "LiveEncoding", index: int) -> list[str]:
    """Its text, id, bytes and rank, then whatever is unusual about it."""
    token, text = encoding.tokens(index, index + 1), encoding.text
    start, end, marks = int(token.starts[0]), int(token.ends[0]), Mark(int(token.marks[0]))
    facts = token_facts(encoding.tokenizer, int(token.ids[0]))
    facts += [words for mark, words in _MARKS.items() if mark in marks][:1]
    if start == end and Mark.INSERTED not in marks:
        facts.append("made from the same character as the token before")
    for low, high in sorted({whole_characters(text, offset, offset) for offset in (start, end)}):
        if low < high:
            count = len(tokens_touching(encoding, low, high))
            facts.append(f"one of {count} tokens for {quoted(text.read(low, high).decode())}")
    kinds = {kind for low, high, kind in encoding.changes(start, end).tolist() if low < end and start < high}
    facts += [f"text {words}" for kind, words in CHANGES.items() if kind in kinds]
    unusual = [c for c in text.read(start, min(end, start + 64)).decode(errors="ignore") if c in SIGNS]
    return facts + [_name(c) for c in dict.fromkeys(unusual) if c not in EVERYDAY][:3]


def _name(character: str) -> str:
    name = unicodedata.name(character, _CONTROLS.get(character, "control"))
    return f"U+{ord(character):04X} {name.lower()}"
