"""The checks for people who fine-tune: their names, and those that need only the messages."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from explorer.analysis.chat.requests import is_text
from explorer.base.report import one_line

NO_FINAL_REPLY = "no_final_reply"
EMPTY_MESSAGE = "empty_message"
UNKNOWN_ROLE = "unknown_role"
REPEATED_ROLE = "repeated_role"
DOUBLED_START = "doubled_start"
NO_END_TOKEN = "no_end_token"
REWRITES_TURNS = "rewrites_turns"
SPECIAL_IN_MESSAGE = "special_in_message"
LOSES_TEXT = "loses_text"

CHECKS = {
    NO_FINAL_REPLY: "No final reply",
    EMPTY_MESSAGE: "Empty message",
    UNKNOWN_ROLE: "Unknown role",
    REPEATED_ROLE: "Same role twice in a row",
    DOUBLED_START: "Doubled start token",
    NO_END_TOKEN: "Reply without end token",
    REWRITES_TURNS: "Earlier turn rewritten",
    SPECIAL_IN_MESSAGE: "Special token in a message",
    LOSES_TEXT: "Text lost by the vocabulary",
}
"""The title of each check, by its name in JSON output."""

NEXT_TURN_REWRITES = "The template rewrites earlier turns: adding another would change this chat's text."


_SPEAKERS = ("user", "assistant")
_OTHER_ROLES = ("system", "developer", "tool")
_CONTENT_KEYS = ("tool_calls", "audio", "images")  # with one of these, a message needs no text


def message_problems(messages: Sequence[Mapping[str, Any]], template: str, continues: bool) -> dict[str, str]:
    """What is wrong with the messages themselves, by the check's name. `template` may name more roles."""
    failed: dict[str, str] = {}
    previous = ""
    for number, message in enumerate(messages, 1):
        role = message["role"]
        if role in _SPEAKERS:
            if _is_empty(message) and not (continues and number == len(messages)):
                failed.setdefault(EMPTY_MESSAGE, f"Message {number} ({role}) is empty.")
            # A reply's words and its tool calls may come as messages of their own.
            if role == previous and not any("tool_calls" in each for each in messages[number - 2 : number]):
                failed.setdefault(REPEATED_ROLE, f"Messages {number - 1} and {number} are both the {role}'s.")
        elif role not in _OTHER_ROLES and f'"{role}"' not in template and f"'{role}'" not in template:
            unknown = f'Message {number} has the role "{one_line(role, 20)}", which the model may not know.'
            failed.setdefault(UNKNOWN_ROLE, unknown)
        previous = role
    if previous != "assistant":
        failed[NO_FINAL_REPLY] = "The last message is not the assistant's, so nothing is learned from it."
    return failed


def _is_empty(message: Mapping[str, Any]) -> bool:
    content = message.get("content")
    if isinstance(content, list):
        has_content = any(not is_text(part) or part["text"].strip() for part in content)
    else:
        has_content = bool(content and not content.isspace())
    return not has_content and not any(message.get(key) for key in _CONTENT_KEYS)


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
