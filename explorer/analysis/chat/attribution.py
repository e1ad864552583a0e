"""Finds where each message's text lies in a rendered chat.

Searching for it would go wrong for a message such as "user". So the template is also rendered with marks
round each text; if it then writes the same but for the marks, they show where the texts went.
"""

import re
from dataclasses import dataclass

from explorer.analysis.chat.conversation import Conversation, Message, content_of
from explorer.core.text import common_start

# Noncharacters: Unicode sets them aside for a program's internal use.
_OPEN, _CLOSE, _END = "\ufdd1", "\ufdd2", "\ufdd3"
_MARK = re.compile(f"([{_OPEN}{_CLOSE}])([0-9]{{1,9}}){_END}")


@dataclass(frozen=True, order=True)
class MessageSpan:
    """Where the message with index `message` lies in the rendered text, in characters."""

    start: int
    end: int
    message: int


def marked_versions(conversation: Conversation) -> list[list[Message]]:
    """The messages with marks round each text, twice: outside its white space, and inside it."""

    def outside(index: int, text: str) -> str:
        return f"{_OPEN}{index}{_END}{text}{_CLOSE}{index}{_END}"

    def inside(index: int, text: str) -> str:
        core = text.strip()
        return text.replace(core, outside(index, core), 1) if core else text

    return [conversation.rewritten(outside), conversation.rewritten(inside)]


def marked_spans(text: str, marked: str | None, contents: list[str]) -> list[MessageSpan] | None:
    """The spans that the marks enclose, or None if the marks changed what the template wrote."""
    if marked is None or _MARK.sub("", marked) != text:
        return None
    spans: list[MessageSpan] = []
    opened: tuple[int, int] | None = None
    removed = 0
    for mark in _MARK.finditer(marked):
        at, index = mark.start() - removed, int(mark[2])
        removed += len(mark[0])
        if index >= len(contents):
            return None
        if mark[1] == _OPEN:
            if opened:
                return None
            opened = (at, index)
        elif opened:
            spans.append(MessageSpan(opened[0], at, index))
            opened = None
        else:  # the template kept only the end, as those do that drop earlier reasoning
            floor = spans[-1].end if spans else 0
            kept = common_start(text[floor:at].rstrip()[::-1], contents[index].rstrip()[::-1])
            spans.append(MessageSpan(floor + len(text[floor:at].rstrip()) - kept, at, index))
    return None if opened else spans


def searched_spans(text: str, contents: list[str]) -> list[MessageSpan]:
    """Used when marks fail: search backwards for each message's text, starting with the last."""
    spans: list[MessageSpan] = []
    end = len(text)
    for index, content in reversed(list(enumerate(map(str.strip, contents)))):
        if content and (start := text.rfind(content, 0, end)) >= 0:
            spans.append(MessageSpan(start, start + len(content), index))
            end = start
    return spans[::-1]


def attribute(
    conversation: Conversation, text: str, marked: list[str | None]
) -> tuple[list[MessageSpan], bool]:
    """The messages' spans of `text`, in order, and whether they are certain."""
    contents = [content_of(message) for message in conversation.messages]
    for version in marked:
        if (spans := marked_spans(text, version, contents)) is not None:
            return spans, True
    return searched_spans(text, contents), False
