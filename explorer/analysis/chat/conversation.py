"""A conversation, in the JSON that chat APIs take."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from explorer.base.errors import ExplorerError
from explorer.base.limits import MB

Message = Mapping[str, Any]

MAX_BYTES = 10 * MB  # of a file of messages, or of a template

_NOT_SPACE = re.compile(r"\S")
_SHAPE = 'Give a list such as [{"role": "user", "content": "Hi"}], or an object with "messages".'


@dataclass(frozen=True)
class Conversation:
    """Each message has a "role". Whatever else it holds, such as tool calls, goes to the template as is."""

    messages: tuple[Message, ...]
    tools: tuple[Any, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Conversation":
        """Read a list of messages, JSON Lines of them, or a request with "messages", "system" and "tools"."""
        values = list(_values(text.removeprefix("\ufeff")))
        value: Any = values[0] if len(values) == 1 else values
        if len(values) > 1 and any(isinstance(each, dict) and "messages" in each for each in values):
            raise ExplorerError(f"The JSON holds {len(values):,} conversations. Give one of them.")
        tools = system = None
        if isinstance(value, dict):
            tools, system = value.get("tools"), value.get("system")
            value = value.get("messages", [value] if "role" in value else None)
        if not isinstance(value, list) or not value:
            raise ExplorerError(f"The JSON holds no messages. {_SHAPE}")
        if not isinstance(tools, list | None):
            raise ExplorerError('"tools" is not a list. Give a list of tool definitions, or leave it out.')
        if system:
            value = [{"role": "system", "content": system}, *value]
        for number, message in enumerate(value, 1):
            _check(number, message)
        return cls(tuple(value), tuple(tools or ()))

    def json(self) -> str:
        value = {"messages": self.messages, "tools": self.tools} if self.tools else self.messages
        return json.dumps(value, ensure_ascii=False, indent=2)

    def rewritten(self, rewrite: Callable[[int, str], str]) -> list[Message]:
        """The messages, with `rewrite(index of the message, text)` in place of each text."""

        def visit(index: int, content: Any) -> Any:
            if isinstance(content, list):
                return [{**p, "text": visit(index, p["text"])} if _is_text(p) else p for p in content]
            return rewrite(index, content)

        return [
            {**message, "content": visit(index, message["content"])} if message.get("content") else message
            for index, message in enumerate(self.messages)
        ]


def _values(text: str) -> Iterator[Any]:
    """The JSON values that follow one another in a text."""
    at, decoder = 0, json.JSONDecoder()
    try:
        while start := _NOT_SPACE.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            yield value
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise ExplorerError(f"The messages are not JSON: {error.msg} at {place}. {_SHAPE}") from None
    except (RecursionError, ValueError):
        raise ExplorerError(f"The JSON is nested too deeply, or holds a huge number. {_SHAPE}") from None


def content_of(message: Message) -> str:
    """A message's text, whether it came as one string or in parts."""
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p["text"] for p in content if _is_text(p))


def is_only_text(message: Message) -> bool:
    """Whether it has no tool calls, images or other parts."""
    content = message.get("content")
    return not message.get("tool_calls") and (not isinstance(content, list) or all(map(_is_text, content)))


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)


def _check(number: int, message: Any) -> None:
    if not isinstance(message, dict) or not isinstance(message.get("role"), str):
        raise ExplorerError(f'Message {number} has no "role". {_SHAPE}')
    if "content" not in message and "tool_calls" not in message:
        raise ExplorerError(f'Message {number} has no "content". {_SHAPE}')
    if not isinstance(message.get("content"), str | list | None):
        raise ExplorerError(f'The "content" of message {number} is not text. Put it in quotes.')
