"""Finds where each message's text, and the tools, lie in a rendered chat.

Searching for a message would go wrong for one such as "user". So the template is also rendered with marks
round each text; if it then writes the same but for the marks, they show where the texts went.
"""

import re
from collections.abc import Callable, Iterator

from explorer.analysis.chat.requests import Object, is_text, text_of
from explorer.core.text import common_start

Owned = tuple[int, int, int]  # start and end in characters, and the owner

# Noncharacters: Unicode sets them aside for a program's internal use.
_OPEN, _CLOSE, _END = "\ufdd1", "\ufdd2", "\ufdd3"
_MARK = re.compile(f"([{_OPEN}{_CLOSE}])([0-9]{{1,9}}){_END}")


def _marked_outside(index: int, text: str) -> str:
    return f"{_OPEN}{index}{_END}{text}{_CLOSE}{index}{_END}"


def _marked_inside(index: int, text: str) -> str:
    """The marks go inside the white space, for a template that trims it."""
    core = text.strip()
    return text.replace(core, _marked_outside(index, core), 1) if core else text


def _with_marks(messages: list[Object], mark: Callable[[int, str], str]) -> list[Object]:
    def visit(index: int, content: str | list[Object]) -> str | list[Object]:
        if isinstance(content, list):
            return [{**p, "text": mark(index, p["text"])} if is_text(p) else p for p in content]
        return mark(index, content)

    return [
        {**message, "content": visit(index, message["content"])} if message.get("content") else message
        for index, message in enumerate(messages)
    ]


def _marked_spans(text: str, marked: str | None, contents: list[str]) -> list[Owned] | None:
    """The spans that the marks enclose, or None if the marks changed what the template wrote."""
    if marked is None or _MARK.sub("", marked) != text:
        return None
    spans: list[Owned] = []
    opened: int | None = None
    removed = 0
    for mark in _MARK.finditer(marked):
        at, index = mark.start() - removed, int(mark[2])
        removed += len(mark[0])
        if index >= len(contents):
            return None
        if mark[1] == _OPEN:
            if opened is not None:
                return None
            opened = at
        elif opened is not None:
            spans.append((opened, at, index))
            opened = None
        else:  # the template kept only the end, as those do that drop earlier reasoning
            floor = spans[-1][1] if spans else 0
            kept = common_start(text[floor:at].rstrip()[::-1], contents[index].rstrip()[::-1])
            spans.append((floor + len(text[floor:at].rstrip()) - kept, at, index))
    return spans if opened is None else None


def _searched_spans(text: str, contents: list[str]) -> list[Owned]:
    """Used when marks fail: search backwards for each message's text, starting with the last."""
    spans: list[Owned] = []
    end = len(text)
    for index, content in reversed(list(enumerate(map(str.strip, contents)))):
        if content and (start := text.rfind(content, 0, end)) >= 0:
            spans.append((start, start + len(content), index))
            end = start
    return spans[::-1]


def message_spans(
    messages: list[Object], text: str, render: Callable[[list[Object]], str | None]
) -> tuple[list[Owned], bool]:
    """The messages' spans of `text`, in order, and whether they are certain."""
    contents = [text_of(message.get("content")) for message in messages]
    for mark in (_marked_outside, _marked_inside):
        if (spans := _marked_spans(text, render(_with_marks(messages, mark)), contents)) is not None:
            return spans, True
    return _searched_spans(text, contents), False


def added_spans(text: str, without: str, owner: int) -> Iterator[Owned]:
    """The lines of `text` that are there only because of what was left out to render `without`."""
    start = common_start(text, without)
    tail = common_start(text[start:][::-1], without[start:][::-1])
    kept = set(without[start : len(without) - tail].splitlines(keepends=True))
    for line in text[start : len(text) - tail].splitlines(keepends=True):
        if line in kept:
            kept.remove(line)
        else:
            yield start, start + len(line), owner
        start += len(line)
