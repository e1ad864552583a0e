"""Lays a chat out with a Jinja template, and runs the checks that need the template. Part of the renderer."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from functools import cache
from typing import Any

from explorer.analysis.chat import checks
from explorer.analysis.chat.adaptation import Adapter, try_render
from explorer.analysis.chat.attribution import Owned, added_spans, message_spans
from explorer.analysis.chat.conversation import unread_note
from explorer.analysis.chat.environment import ChatTemplate, Refusal, Rendering, TooLong
from explorer.analysis.chat.layout import DOCUMENTS, TOOLS
from explorer.analysis.chat.replies import Reply, ReplyFinder, marked_replies
from explorer.analysis.chat.requests import REASONING_KEYS, USER, Object, is_text, text_of
from explorer.base.phrases import listed

_CUT = "CONTINUE_FINAL_MESSAGE_TAG "  # as in transformers, so that a template trims the same white space
_MAX_FINDERS = 64


class Templating:
    """One template under one vocabulary, which `vocabulary` describes by its special tokens."""

    def __init__(self, source: str, vocabulary: Object, most_characters: int) -> None:
        self._template = ChatTemplate(source, most_characters)
        self._roles: Object = vocabulary["roles"]
        self._specials, self._end_tokens = tuple(vocabulary["specials"]), tuple(vocabulary["end_tokens"])
        self._never_from_text = frozenset(vocabulary["never_from_text"])
        self._spelling = checks.spelling_pattern(self._specials)
        self._unknown_tokens = [
            name for name in ("bos_token", "eos_token") if name in self._template.reads - self._roles.keys()
        ]
        self._adapter = Adapter(self._template, self._roles)
        self._finders: dict[str, ReplyFinder] = {}

    def lay_out(self, job: Object) -> Object:
        """The fields of a `Layout`, with its text as a string. `job["detailed"]` asks for owners too."""
        notes: list[str] = []
        self._template.now = datetime.now()
        messages = self._adapter.adapt(job["messages"], notes)
        own = job["variables"]
        variables = {"tools": job["tools"] or None, "documents": None, **self._roles, **own}
        variables["add_generation_prompt"] = job["generation_prompt"]
        rendering = self._render(messages, variables, job["continues"])
        text, finder = rendering.text, self._finder(own, variables)
        found = finder.find(rendering, messages, variables)
        if found is None and not self._template.marks_replies:
            notes.append("The replies cannot be told from the rest, so no token is counted as trained on.")
        if self._template.marks_replies:
            trained = marked_replies(rendering, found or ())
        else:
            trained = [reply for reply in found or () if messages[reply[2]].get("weight") != 0]

        failed = {}
        unfinished = len(messages) - 1 if job["continues"] else None
        if problem := self._missing_end(text, trained, messages, unfinished, notes):
            failed[checks.NO_END_TOKEN] = problem
        if found and (problem := self._rewriting(text, found, messages, variables, finder)):
            failed[checks.REWRITES_TURNS] = problem
        if spelled := checks.spelled_special(self._spelling, job["messages"]):
            effect = "which the model reads as that token"
            if spelled[1] in self._never_from_text:
                effect = "which stays text under this vocabulary, but is that token under its tokenizer.json"
            failed[checks.SPECIAL_IN_MESSAGE] = f"Message {spelled[0]} spells {spelled[1]}, {effect}."
        if self._unknown_tokens and (unknown := [name for name in self._unknown_tokens if name not in own]):
            notes.append(
                f"The template reads {', '.join(unknown)}, which this vocabulary does not name, so nothing "
                "is written there. Open the model's whole folder, or set it as a variable."
            )
        if own or job["tools"]:
            notes += self._unread(own, job["tools"])

        answer: Object = {"text": text, "trained": _in_bytes(text, trained), "failed": failed, "notes": notes}
        if job["detailed"] or (spelled and self._never_from_text):
            owners = self._owners(text, found or (), messages, variables, job["continues"], notes)
            answer["owners"] = [span for group in owners for span in _in_bytes(text, group)]
            answer["spared"] = _in_bytes(text, owners[-1]) if spelled and self._never_from_text else []
        if job["detailed"]:
            if found and checks.REWRITES_TURNS not in failed and not job["continues"]:
                notes += self._future_rewriting(rendering, found, messages, variables)
            answer["marked"] = self._template.marks_replies
            answer["variables"] = list(map(asdict, self._template.variables))
        return answer

    def _render(self, messages: list[Object], variables: Object, continues: bool | str) -> Rendering:
        if not continues:
            return self._template.render(messages, variables)
        last = _with_cut(messages[-1], continues if isinstance(continues, str) else "content")
        whole = self._template.render([*messages[:-1], last], variables)
        if (at := whole.text.rfind(_CUT.strip())) < 0:
            raise Refusal("it leaves out the last message, which is to be continued")
        text = whole.text[:at] if whole.text.startswith(_CUT, at) else whole.text[:at].rstrip()
        size = len(text)
        turns = [(start, min(end, size), index) for start, end, index in whole.turns if start < size]
        return Rendering(
            text, turns, [(start, min(end, size)) for start, end in whole.marked if start < size]
        )

    def _finder(self, own: Object, variables: Object) -> ReplyFinder:
        """Tools and documents do not change a reply's header. Other variables can."""
        read = [item for item in own.items() if item[0] in self._template.reads and item[0] != "documents"]
        key = json.dumps(read) if read else ""
        if key not in self._finders:
            if len(self._finders) >= _MAX_FINDERS:
                self._finders.clear()
            self._finders[key] = ReplyFinder(self._template, self._adapter, variables, self._end_tokens)
        return self._finders[key]

    def _unread(self, own: Object, tools: Sequence[Any]) -> Iterator[str]:
        if tools and "tools" not in self._template.reads:
            yield "This template has no place for tools, so they never reach the model."
        yield from unread_note(own, self._template.reads, "the template reads no such variable")

    def _missing_end(
        self,
        text: str,
        replies: Sequence[Reply],
        messages: list[Object],
        unfinished: int | None,
        notes: list[str],
    ) -> str | None:
        """A sentence if a reply lacks an end token. One that ends in another special token gets a note."""
        for index, (start, end) in {index: (start, end) for start, end, index in replies}.items():
            if index == unfinished or text.endswith(self._end_tokens, start, end):
                continue
            reply = text[start:end].rstrip()
            # A tool call has an end token of its own in many formats.
            any_will_do = not self._end_tokens or "tool_calls" in messages[index]
            if reply.endswith(self._specials if any_will_do else self._end_tokens) or not self._specials:
                continue
            wanted = f"the end token {self._end_tokens[0]}" if self._end_tokens else "an end token"
            if other := next((token for token in self._specials if reply.endswith(token)), None):
                notes.append(f"Replies end in {other}, not in {wanted}. Tell generation to stop at it.")
                continue
            which = f"The reply in message {index + 1}" if index >= 0 else "A reply"
            return f"{which} does not end in {wanted}, so a model trained on it does not learn to stop."
        return None

    def _rewriting(
        self, text: str, replies: list[Reply], messages: list[Object], variables: Object, finder: ReplyFinder
    ) -> str | None:
        """Renders the chat up to one earlier reply: the first that has reasoning, or else the first."""
        last_user = max((i for i, message in enumerate(messages) if message["role"] == "user"), default=0)
        earlier = [index for _, _, index in replies if index < last_user]
        if not earlier:
            return None
        index = next((index for index in earlier if _has_reasoning(messages[index])), earlier[0])
        start, closed = messages[: index + 1], {**variables, "add_generation_prompt": False}
        short = try_render(self._template, start, closed)
        if short is None or text.startswith(short.text):
            return None
        found = finder.find(short, start, closed)
        if not found or text.startswith(_up_to_last_reply(short, found)):
            return None
        return (
            f"The template rewrites earlier turns: the chat up to message {index + 1} reads differently once "
            "more is added. The model is trained on that reply in a form that it would not write."
        )

    def _future_rewriting(
        self, rendering: Rendering, replies: list[Reply], messages: list[Object], variables: Object
    ) -> Iterator[str]:
        if replies[-1][2] == len(messages) - 1 and "tool_calls" not in messages[-1]:
            longer = try_render(self._template, [*messages, *self._adapter.adapt([USER], [])], variables)
            if longer and not longer.text.startswith(_up_to_last_reply(rendering, replies)):
                yield checks.NEXT_TURN_REWRITES

    def _owners(
        self,
        text: str,
        replies: Sequence[Reply],
        messages: list[Object],
        variables: Object,
        continues: bool | str,
        notes: list[str],
    ) -> list[list[Owned]]:
        """Groups of ordered spans. A later group overrides an earlier one."""

        def render(messages: list[Object], **changes: Any) -> str | None:
            try:
                return self._render(messages, variables | changes, continues).text
            except (MemoryError, TooLong):
                raise
            except Exception:
                return None

        groups = []
        for key, owner in (("tools", TOOLS), ("documents", DOCUMENTS)):
            if variables[key] and key in self._template.reads:
                without = render(messages, **{key: None}) or render(messages, **{key: []})
                if without == text:
                    notes.append(f"The template leaves the {key} out, so they never reach the model.")
                groups.append(list(added_spans(text, without or text, owner)))
        # Tool calls and reasoning are the message's too, though the template spells them its own way.
        bodies = []
        for start, end, index in replies:
            thought = str(messages[index].get("reasoning_content", "")).strip()
            if "tool_calls" in messages[index] or (thought and thought in text[start:end]):
                closing = [len(token) for token in self._specials if text.endswith(token, start, end)]
                bodies.append((start, end - max(closing, default=0), index))
        spans, certain = message_spans(messages, text, render)
        if not certain:
            notes.append("This template rewrites messages: the total is exact, its split into parts is not.")
        notes += _left_out(text, messages, replies, {index for _, _, index in spans} if certain else None)
        return [*groups, bodies, spans]


def _left_out(
    text: str, messages: list[Object], replies: Sequence[Reply], written: set[int] | None
) -> Iterator[str]:
    """Notes on the parts of messages that are missing from the text."""
    missing: dict[str, list[str]] = {}
    is_written = cache(text.__contains__)
    reply_texts: dict[int, str] = {}
    for start, end, index in replies:
        reply_texts[index] = reply_texts.get(index, "") + text[start:end]
    for index, message in enumerate(messages):
        content, thought = text_of(message.get("content")).strip(), message.get("reasoning_content")
        calls, own = message.get("tool_calls", ()), reply_texts.get(index, text)
        for part, is_missing in (
            ("text", content and (content[-20:] not in text if written is None else index not in written)),
            ("reasoning", isinstance(thought, str) and thought.strip() not in own),
            ("tool call", not all(_shows_call(own, call) for call in calls)),
            ("name", message["role"] != "tool" and not is_written(str(message.get("name", "")))),
        ):
            if is_missing:
                missing.setdefault(part, []).append(f"{index + 1} ({message['role'][:20]})")
    for part, which in missing.items():
        yield f"The {part} of message{'s' if which[1:] else ''} {listed(which, 5)} never reaches the model."


def _up_to_last_reply(rendering: Rendering, replies: list[Reply]) -> str:
    """What a template writes after its loop, such as one more end token, is no part of a turn."""
    return rendering.text[: min(spans[-1][1] for spans in (replies, rendering.turns) if spans)]


def _shows_call(reply: str, call: Object) -> bool:
    """Whether a reply holds the function's name, or the call's id, which some templates write instead."""
    return call["function"]["name"] in reply or str(call.get("id", _CUT)) in reply


def _has_reasoning(message: Object) -> bool:
    return "reasoning_content" in message or "</think>" in text_of(message.get("content"))


def _with_cut(message: Object, key: str) -> Object:
    """The message with a tag at the end of its text, which shows where the rendered chat is to be cut."""
    value = message.get(key)
    if isinstance(value, str):
        return message | dict.fromkeys(REASONING_KEYS if key in REASONING_KEYS else (key,), value + _CUT)
    texts = [at for at, part in enumerate(value) if is_text(part)] if isinstance(value, list) else []
    if not value or not texts:
        raise Refusal("the last message has no text to continue")
    parts = list(value)
    parts[texts[-1]] = {"type": "text", "text": parts[texts[-1]]["text"] + _CUT}
    return {**message, key: parts}


def _in_bytes(text: str, spans: Sequence[Owned]) -> Sequence[Owned]:
    """Spans of characters as spans of UTF-8."""
    if text.isascii():
        return spans
    offsets, at, offset = {}, 0, 0
    for place in sorted({place for span in spans for place in span[:2]}):
        offset += len(text[at:place].encode(errors="surrogatepass"))
        offsets[place], at = offset, place
    return [(offsets[start], offsets[end], owner) for start, end, owner in spans]
