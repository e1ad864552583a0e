"""One way in which two vocabularies differ, and how much it matters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from explorer.base.phrases import visible
from explorer.core.tokenizer import Tokenizer

Pair = tuple[Tokenizer, Tokenizer]
NONE = "none"
_RUN = re.compile(r"(\s)\1{4,}(?!\1|\d)")


class Effect(StrEnum):
    """What a difference changes, the worst first."""

    TEXT = "text"
    SPECIAL = "special"
    CHAT = "chat"
    DECODING = "decoding"
    SETTING = "setting"
    UNKNOWN = "unknown"  # it could change the ids of ordinary text, but no text was found where it does
    NOTHING = "nothing"

    @property
    def words(self) -> str:
        return _EFFECT_WORDS[self]


_EFFECT_WORDS = {
    Effect.TEXT: "Ids of text",
    Effect.SPECIAL: "Special tokens",
    Effect.CHAT: "Chats",
    Effect.DECODING: "Decoded text",
    Effect.SETTING: "Some libraries",
    Effect.UNKNOWN: "Nothing found",
    Effect.NOTHING: "Nothing",
}


@dataclass(frozen=True)
class Example:
    """A text or chat whose ids differ, and what A and B make of it."""

    text: str
    a: str
    b: str


@dataclass(frozen=True)
class Difference:
    """`kind` and `effect` are fixed words for programs; the rest is for people.

    `lines` is a line diff, each line starting with "-", "+", " " or "@@". `remarks` are sentences.
    """

    kind: str
    title: str
    a: str
    b: str
    example: Example | None
    effect: Effect
    lines: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()


def boxed(text: str) -> str:
    """Tokens in brackets, with long runs shortened: fifty spaces are "[·×50]"."""
    short = _RUN.sub(lambda run: f"{run[1]}×{len(run[0])}", text)
    return f"[{visible(short)}]"


def boxed_token(tokenizer: Tokenizer, id: int) -> str:
    return boxed(tokenizer.token_text(id))


def first_few(names: Sequence[str], count: int) -> str:
    """The first four of `count` names."""
    return ", ".join(names[:4]) + (f" and {count - 4:,} more" if count > 4 else "") if count else NONE
