"""The checks for people who fine-tune, and the search for special tokens inside messages."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

DOUBLED_START = "doubled_start"
NO_END_TOKEN = "no_end_token"
REWRITES_TURNS = "rewrites_turns"
SPECIAL_IN_MESSAGE = "special_in_message"
LOSES_TEXT = "loses_text"

CHECKS = {
    DOUBLED_START: "Doubled start token",
    NO_END_TOKEN: "Reply without end token",
    REWRITES_TURNS: "Earlier turn rewritten",
    SPECIAL_IN_MESSAGE: "Special token in a message",
    LOSES_TEXT: "Text lost by the vocabulary",
}
"""The title of each check, by its name in JSON output."""

NEXT_TURN_REWRITES = "The template rewrites earlier turns: adding another would change this chat's text."


def spelling_pattern(spellings: Collection[str]) -> re.Pattern[str]:
    """Finds any of these spellings, the longest first."""
    return re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)")


def spelled_special(
    pattern: re.Pattern[str], messages: Sequence[Mapping[str, Any]]
) -> tuple[int, str] | None:
    """The number of the first message that spells a special token, and the token."""
    for number, message in enumerate(messages, 1):
        content = message.get("content")
        is_plain = len(message) == 2 and type(content) is str
        for text in (content,) if is_plain else _strings(message):
            if found := pattern.search(text or ""):
                return number, found[0]
    return None


def _strings(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)
