"""Puts messages in the form that a template expects, as servers do before they render it.

Templates differ: some want content as a string and some as parts, some want a tool call's arguments as an
object and some as JSON text. Each such question is settled once, by rendering a tiny chat.
"""

import json
from collections.abc import Callable
from itertools import product
from typing import Any

from explorer.analysis.chat.conversation import media_kind
from explorer.analysis.chat.environment import ChatTemplate, Rendering
from explorer.analysis.chat.requests import REASONING_KEYS, USER, Object, is_text, text_of

PROBE = "Zq7probe"
_PROBE_TOOL = {
    "type": "function",
    "function": {
        "name": "look",
        "description": "Look.",
        "parameters": {"type": "object", "properties": {"at": {"type": "string", "description": "What."}}},
    },
}
_SHORT_ID = "call12345"
_PROBE_RESULT = {"role": "tool", "tool_call_id": _SHORT_ID, "name": "look", "content": "Seen"}
_EMPTY_CONTENTS: tuple[Object, ...] = ({}, {"content": ""}, {"content": None})


def try_render(template: ChatTemplate, messages: list[Object], variables: Object) -> Rendering | None:
    """The rendering, or None if the template cannot take these messages."""
    try:
        return template.render(messages, variables)
    except Exception:
        return None


class Adapter:
    def __init__(self, template: ChatTemplate, tokens: Object) -> None:
        self._template = template
        self._variables = {**tokens, "tools": None, "documents": None, "add_generation_prompt": False}
        self._answers: dict[object, Any] = {}
        if self._probe([USER]) is None:  # a template for tool use may need tools
            self._variables["tools"] = [_PROBE_TOOL]
        self._wants_parts = not self._shows("user", PROBE) and self._takes_parts("user")

    def adapt(self, messages: list[Object], notes: list[str]) -> list[Object]:
        """The messages for the template, one for each that was given."""
        return [
            message
            if len(message) == 2
            and type(message.get("content")) is str
            and message["role"] != "developer"
            and not self._wants_parts
            else self._message(message, notes)
            for message in messages
        ]

    def _message(self, message: Object, notes: list[str]) -> Object:
        message = message.copy()
        if message["role"] == "developer" and not self._once("developer", self._shows_developer):
            message["role"] = "system"
            notes.append("This template has no developer role, so that message is given as the system's.")
        if "reasoning_content" in message:
            message |= dict.fromkeys(REASONING_KEYS, message["reasoning_content"])
        content = message.get("content")
        if isinstance(content, list):
            takes_parts = self._takes_parts(message["role"])
            message["content"] = _placeholders(content) if takes_parts else text_of(content)
        elif isinstance(content, str) and self._wants_parts:
            message["content"] = [{"type": "text", "text": content}]
        if message.keys() & {"tool_calls", "tool_call_id"} and self._once("ids", self._wants_short_ids):
            _shorten_ids(message, notes)
        if "tool_calls" not in message:
            return message if "content" in message else {**message, "content": ""}
        empty, form = self._once("calls", self._call_form)
        message["tool_calls"] = [_with_arguments(call, form, notes) for call in message["tool_calls"]]
        return message if "content" in message else {**message, **empty}

    def _once(self, question: object, answer: Callable[[], Any]) -> Any:
        if question not in self._answers:
            self._answers[question] = answer()
        return self._answers[question]

    def _probe(self, messages: list[Object]) -> str | None:
        rendering = try_render(self._template, messages, self._variables)
        return rendering.text if rendering else None

    def _shows(self, role: str, content: Any) -> bool:
        """Whether the template writes this content as text, and not as the list that holds it."""
        message = {"role": role, "content": content}
        messages = {"user": [message], "assistant": [USER, message]}.get(role, [message, USER])
        text = self._probe(messages) or ""
        return PROBE in text and f"'{PROBE}'" not in text and f'"{PROBE}"' not in text

    def _shows_developer(self) -> bool:
        return self._shows("developer", PROBE)

    def _takes_parts(self, role: str) -> bool:
        if role not in ("system", "developer", "user", "assistant"):
            return False
        return bool(self._once(("parts", role), lambda: self._shows(role, [{"type": "text", "text": PROBE}])))

    def tool_round(self) -> list[Object]:
        """A question, a tool call and its result, as this template takes them."""
        return self.adapt([USER, _probe_call({}, {}), _PROBE_RESULT], [])

    def _wants_short_ids(self) -> bool:
        """Mistral's templates refuse a tool call unless its id has nine characters."""
        calls = (_probe_call({}, {"content": ""}, id) for id in (_SHORT_ID, f"{_SHORT_ID}0"))
        short, long = (self._probe([USER, call]) for call in calls)
        return short is not None and long is None

    def _call_form(self) -> tuple[Object, str]:
        """The content to give a tool call that has none, and the form for its arguments.

        The content is the one for which the template writes least: for another it may write "None", or an
        empty reply. Some templates read it only when a message follows.
        """
        for form, after in product(("object", "text"), ([_PROBE_RESULT], [])):
            arguments = {"at": PROBE} if form == "object" else json.dumps({"at": PROBE})
            texts = (self._probe([USER, _probe_call(arguments, each), *after]) for each in _EMPTY_CONTENTS)
            shown = [(t, each) for t, each in zip(texts, _EMPTY_CONTENTS, strict=True) if t and PROBE in t]
            if shown:
                text, empty = min(shown, key=lambda pair: len(pair[0]))
                # A template that prints an object as Python does was written for JSON text.
                return empty, "as given" if repr({"at": PROBE}) in text else form
        return {"content": ""}, "object"


def _probe_call(arguments: Any, content: Object, id: str = _SHORT_ID) -> Object:
    call = {"id": id, "type": "function", "function": {"name": "look", "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call], **content}


def _placeholders(parts: list[Object]) -> list[Object]:
    """Text parts, and the bare type of each image, sound or video, for which a template writes a marker."""
    bare = (part if is_text(part) else {"type": media_kind(part)} for part in parts)
    return [part for part in bare if "text" in part or part["type"] in ("image", "audio", "video")]


def _shorten_ids(message: Object, notes: list[str]) -> None:
    """Keep the last nine characters of each id, as vLLM does."""

    def short(id: object) -> str:
        fitted = str(id)[-len(_SHORT_ID) :].rjust(len(_SHORT_ID), "0")
        if fitted != id:
            notes.append("This template needs tool call ids of nine characters, so they are cut or padded.")
        return fitted

    if "tool_call_id" in message:
        message["tool_call_id"] = short(message["tool_call_id"])
    if "tool_calls" in message:
        message["tool_calls"] = [{**call, "id": short(call.get("id", ""))} for call in message["tool_calls"]]


def _with_arguments(call: Object, form: str, notes: list[str]) -> Object:
    arguments = call["function"]["arguments"]
    if form == "text" and not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    elif form == "object" and isinstance(arguments, str):
        try:
            arguments = json.loads(arguments or "{}")
        except ValueError:
            notes.append("The arguments of a tool call are not JSON, so the template gets them as text.")
    return {**call, "function": {**call["function"], "arguments": arguments}}
