"""Differences between chat templates: a line diff, and what it does to some sample chats."""

import json
import re
from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice
from typing import Any

from explorer.analysis.chat.batch import measure_chats
from explorer.analysis.chat.formatter import ChatFormatter
from explorer.analysis.chat.template_sources import DEFAULT, named_templates
from explorer.analysis.vocabulary.diff.difference import NONE, Difference, Effect, Example, Pair
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.phrases import counted
from explorer.base.progress import Progress
from explorer.core.tokenizer import Tokenizer

_MOST_LINES = 5_000  # compared; difflib can take the square of their number
_LONG_LINE = 120


def _chat(*turns: tuple[str, str]) -> list[dict[str, Any]]:
    return [{"role": role, "content": text} for role, text in turns]


_TOOL = {
    "name": "weather",
    "description": "Today's weather",
    "parameters": {"type": "object", "properties": {}},
}
_TOOLS = [{"type": "function", "function": _TOOL}]
_CALL = {"id": "call00001", "type": "function", "function": {"name": "weather", "arguments": {}}}
_SAMPLES: dict[str, dict[str, Any]] = {
    "One message": {"messages": _chat(("user", "Hi"))},
    "A system message": {"messages": _chat(("system", "Be brief."), ("user", "Hi"))},
    "Several turns": {"messages": _chat(("user", " Hi "), ("assistant", "Hello."), ("user", "Bye"))},
    "A training example": {"messages": _chat(("user", "Hi"), ("assistant", "Hello."))},
    "Reasoning": {
        "messages": [*_chat(("user", "Hi")), {"role": "assistant", "content": "Hi.", "reasoning": "Greet."}]
    },
    "A tool call": {
        "messages": [
            *_chat(("user", "Rain?")),
            {"role": "assistant", "content": "", "tool_calls": [_CALL]},
            {"role": "tool", "tool_call_id": _CALL["id"], "content": "Dry."},
        ],
        "tools": _TOOLS,
    },
}


def template_differences(pair: Pair, progress: Progress) -> Iterator[Difference]:
    ours, theirs = map(named_templates, pair)
    for name in dict.fromkeys([*ours, *theirs]):
        sources = ours.get(name), theirs.get(name)
        if sources[0] == sources[1]:
            continue
        title = "Chat template" if name == DEFAULT else f"Chat template “{name}”"
        if sources[0] is None or sources[1] is None:
            a, b = (NONE if source is None else counted(len(source), "character") for source in sources)
            yield Difference("chat_template", title, a, b, None, Effect.CHAT)
            continue
        old, new = _lines(sources[0]), _lines(sources[1])
        lines = tuple(islice(unified_diff(old[:_MOST_LINES], new[:_MOST_LINES], lineterm="", n=2), 2, None))
        a, b = (
            f"{counted(sum(line[0] == sign for line in lines), 'line')} {done}"
            for sign, done in (("-", "removed"), ("+", "added"))
        )
        found, remarks = _effects(pair, name, progress)
        if max(len(old), len(new)) > _MOST_LINES:
            remarks.append(f"Only the first {_MOST_LINES:,} lines were compared.")
        yield Difference("chat_template", title, a, b, found, Effect.CHAT, lines, tuple(remarks))


def _as_text(chat: dict[str, Any]) -> str:
    return "\n".join(f"{message['role']}: {message['content']}" for message in chat["messages"])


def sample_request(example: Example | None) -> str:
    """The JSON of the sample chat that an example was made from, or else of the first."""
    found = (chat for chat in _SAMPLES.values() if example is None or _as_text(chat) == example.text)
    return json.dumps(next(found))


def _lines(source: str) -> list[str]:
    """Many templates are one long line, so those are also cut after each tag."""
    parts = (re.split(r"(?<=%})", line) if len(line) > _LONG_LINE else [line] for line in source.split("\n"))
    return [line for each in parts for line in each]


def _laid_out(tokenizer: Tokenizer, template: str, progress: Progress) -> list[tuple[str, list[int] | None]]:
    """For each sample, the prompt and its ids; or the template's complaint and None."""
    try:
        with ChatFormatter(tokenizer, template) as formatter:
            return [
                (f"({chat.error})", None) if chat.error else (chat.data.decode(), chat.ids.tolist())
                for chat in measure_chats(formatter, _SAMPLES.values(), progress)
            ]
    except Cancelled:
        raise
    except ExplorerError as error:
        return [(f"({error})", None)] * len(_SAMPLES)


def _effects(pair: Pair, template: str, progress: Progress) -> tuple[Example | None, list[str]]:
    """The sample whose prompt changes most, and a sentence for each that changes."""
    sides = [_laid_out(each, template, progress) for each in pair]
    remarks, examples = [], []
    for (name, chat), (a, ours), (b, theirs) in zip(_SAMPLES.items(), *sides, strict=True):
        if a != b and ours != theirs:
            in_a, in_b = ("an error" if ids is None else counted(len(ids), "token") for ids in (ours, theirs))
            same = f"other ids, {in_a} under both"
            remarks.append(f"{name}: {same if in_a == in_b else f'{in_a} under A, {in_b} under B'}.")
            examples.append((abs(len(ours or ()) - len(theirs or ())), Example(_as_text(chat), a, b)))
    if not examples:
        return None, [f"It changes none of {len(_SAMPLES)} sample chats, but may change others."]
    return max(examples, key=lambda each: each[0])[1], remarks
