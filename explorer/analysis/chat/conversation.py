"""A chat request: its messages, its tools, and the settings that can change the prompt."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from explorer.analysis.chat.requests import MESSAGE_KEYS, SHAPE, is_text, standard_request, text_of
from explorer.base.errors import ExplorerError
from explorer.base.limits import MB
from explorer.base.phrases import counted
from explorer.base.report import one_line
from explorer.corpus.columns import folded

Message = Mapping[str, Any]

MAX_BYTES = 10 * MB  # of a file of messages

_NOT_SPACE = re.compile(r"\S")
# Keys that say how to sample, deliver or file a reply. No server puts them in the prompt.
_NOT_IN_PROMPT = frozenset(
    """model temperature top_p top_k min_p n best_of seed stop stop_sequences stop_token_ids stream
    stream_options max_tokens max_completion_tokens max_output_tokens min_tokens presence_penalty
    frequency_penalty repetition_penalty logit_bias logprobs top_logprobs user metadata store service_tier
    include background prompt_cache_key prompt_cache_retention safety_identifier anthropic_version
    cache_control timeout extra_headers id""".split()  # noqa: SIM905 - a list would take forty lines
)
_APPLIED = frozenset(
    ("chat_template", "chat_template_kwargs", "add_generation_prompt", "continue_final_message")
)
# Servers give these to the template. Any other key may be a column of a dataset, which only looks like one.
_VARIABLES = frozenset(
    ("documents", "reasoning_effort", "enable_thinking", "thinking_budget", "tool_choice", "response_format")
)
_STORED_ELSEWHERE = frozenset(("previous_response_id", "conversation", "items_not_counted"))
_DEFAULTS: dict[str, tuple[Any, ...]] = {
    "tool_choice": ("auto", {"type": "auto"}),
    "response_format": ({"type": "text"},),
    "parallel_tool_calls": (True,),
    "truncation": ("disabled",),
    "add_special_tokens": (False,),
    "documents": ([],),
}


@dataclass(frozen=True)
class Conversation:
    """A request in the shape of OpenAI's chat completions. `options` holds all its other keys."""

    messages: tuple[Message, ...]
    tools: tuple[Any, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, request: Any) -> "Conversation":
        """Read a request or a list of messages, in any shape that `requests` knows, or the JSON of one."""
        if isinstance(request, Conversation):
            return request
        if isinstance(request, str | bytes):
            request = _parsed(request)
        messages, tools, options = standard_request(request)
        return cls(tuple(messages), tuple(tools), options)

    def json(self) -> str:
        request = {"messages": self.messages, **({"tools": self.tools} if self.tools else {}), **self.options}
        return json.dumps(request if len(request) > 1 else self.messages, ensure_ascii=False, indent=2)

    def followed_by(self, message: Message) -> "Conversation":
        """The request with one more message. Its settings for how the old last message ends are dropped."""
        ending = ("add_generation_prompt", "continue_final_message")
        options = {key: value for key, value in self.options.items() if key not in ending}
        return Conversation((*self.messages, message), self.tools, options)

    def with_variables(self, variables: Mapping[str, Any]) -> "Conversation":
        """The same request, with these added to its `chat_template_kwargs`."""
        if not variables:
            return self
        merged = {**self.options.get("chat_template_kwargs", {}), **variables}
        return replace(self, options={**self.options, "chat_template_kwargs": merged})

    @property
    def variables(self) -> dict[str, Any]:
        """The keys that a template may read, such as `documents` and `enable_thinking`."""
        own = {key: self.options[key] for key in self._other_keys() if key in _VARIABLES}
        return {**own, **self.options.get("chat_template_kwargs", {})}

    def _other_keys(self) -> list[str]:
        """The keys that could change the prompt, and have no handling of their own."""
        return [
            key
            for key, value in self.options.items()
            if key not in _NOT_IN_PROMPT and key not in _APPLIED and key not in _STORED_ELSEWHERE
            if value not in _DEFAULTS.get(key, ())
        ]

    @property
    def functions(self) -> list[Any]:
        """The tools that come with their definition, unlike those that a provider runs itself."""
        return [tool for tool in self.tools if "function" in tool or "type" not in tool]

    @property
    def continues(self) -> bool | str:
        """Whether the model is to go on with the last message; or the key of it to go on with."""
        value: bool | str = self.options.get("continue_final_message", False)
        return value

    def wants_generation_prompt(self, default: bool | None = None) -> bool:
        """The request decides, and then `default`. Failing both, yes unless a reply is the last message."""
        if self.continues:
            if self.options.get("add_generation_prompt"):
                raise ExplorerError(
                    'The request has both "continue_final_message" and "add_generation_prompt". '
                    "Remove one of them."
                )
            return False
        if default is None:
            default = self.messages[-1]["role"] != "assistant"
        return bool(self.options.get("add_generation_prompt", default))

    def notes(self, columns: Collection[str] = ()) -> list[str]:
        """What in the request no template can apply, and no count of text can cover.

        `columns` are the `folded` names of keys that are known to be no part of the request.
        """
        not_plain = (each for each in self.messages if len(each) > 2 or type(each.get("content")) is not str)
        media = [kind for message in not_plain for kind in _media(message)]
        others = [key for key in self._other_keys() if folded(key) not in columns]
        notes = unread_note(others, _VARIABLES, 'only keys in "chat_template_kwargs" are variables')
        if media:
            listed = ", ".join(counted(count, kind) for kind, count in Counter(media).items())
            notes.append(f"Not counted: {listed}. Only text is counted, so the model receives more tokens.")
        if hosted := [str(tool["type"]) for tool in self.tools if "type" in tool and "function" not in tool]:
            notes.append(f"Not counted: tools that the provider defines ({one_line(', '.join(hosted))}).")
        for key in sorted(
            key for key in self.options.keys() & _STORED_ELSEWHERE if folded(key) not in columns
        ):
            what = f'the earlier turns that "{key}" stands for'
            if key == "items_not_counted":
                what = f"input items of other kinds ({one_line(str(self.options[key]))})"
            notes.append(f"Not counted: {what}.")
        return notes


def content_of(message: Message) -> str:
    """A message's text, whether it came as one string or in parts."""
    return text_of(message.get("content"))


def variable_value(text: str) -> Any:
    """What a typed value stands for: `false` and `512` are read as JSON, and `high` is text."""
    try:
        return json.loads({"True": "true", "False": "false"}.get(text, text))
    except (ValueError, RecursionError):
        return text


def unread_note(variables: Collection[str], read: Collection[str], reason: str) -> list[str]:
    """A note that names the variables that are not among `read`, if there are any."""
    names = [f'"{one_line(name, 40)}"' for name in variables if name not in read]
    return [f"Not applied, as {reason}: {', '.join(names[:20])}."] if names else []


def media_kind(part: Mapping[str, Any]) -> str:
    """What a part that is not text holds: "image", "audio", "video", or else its own type."""
    kind = str(part.get("type") or next(iter(part), "empty"))
    return next((known for known in ("image", "audio", "video") if known in kind), one_line(kind, 40))


def _media(message: Message) -> Iterator[str]:
    content = message.get("content")
    for part in content if isinstance(content, list) else ():
        if not is_text(part):
            yield "image" if (kind := media_kind(part)) == "image" else f"{kind} part"
    if "audio" in message:
        yield "audio part"
    if isinstance(images := message.get("images"), list):  # Ollama's shape
        yield from ["image"] * len(images)


def _parsed(source: str | bytes) -> Any:
    """The JSON of a request, a list of messages, or one message a line."""
    try:
        text = source if isinstance(source, str) else source.decode(json.detect_encoding(source))
    except UnicodeDecodeError as error:
        raise ExplorerError(
            f"The request is not {error.encoding} at byte {error.start:,}. Give it as text."
        ) from None
    values = list(_values(text.removeprefix("\ufeff")))
    value = values[0] if len(values) == 1 else values
    if not (isinstance(value, list) and any(map(_is_whole_chat, value))):
        return value
    if len(value) > 1:
        raise ExplorerError(
            f"The JSON holds {len(value):,} conversations. Give one of them, or measure them all "
            "with the compare command or the Files tab."
        )
    return value[0]


def _is_whole_chat(value: Any) -> bool:
    if isinstance(value, dict):
        return "role" not in value and any(isinstance(value.get(key), list) for key in MESSAGE_KEYS)
    return isinstance(value, list)


def _values(text: str) -> Iterator[Any]:
    """The JSON values that follow one another in a text."""
    at, decoder = 0, json.JSONDecoder()
    try:
        while start := _NOT_SPACE.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            yield value
    except json.JSONDecodeError as error:
        problem, place = error.msg.removesuffix(" at"), f"line {error.lineno}, column {error.colno}"
        raise ExplorerError(f"The messages are not JSON: {problem} at {place}. {SHAPE}") from None
    except (RecursionError, ValueError):
        raise ExplorerError(f"The JSON is nested too deeply, or holds a huge number. {SHAPE}") from None
