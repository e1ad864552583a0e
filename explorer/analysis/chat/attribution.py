"""Which stretches of a rendered chat are the messages' own text.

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
class Stretch:
    """Offsets count characters; `message` is an index."""

    start: int
    end: int
    message: int


def marked_versions(conversation: Conversation) -> list[list[Message]]:
    """Marked round each whole text, and, for templates that trim it, inside its white space."""

    def outside(index: int, text: str) -> str:
        return f"{_OPEN}{index}{_END}{text}{_CLOSE}{index}{_END}"

    def inside(index: int, text: str) -> str:
        core = text.strip()
        return text.replace(core, outside(index, core), 1) if core else text

    return [conversation.rewritten(outside), conversation.rewritten(inside)]


def marked_stretches(text: str, marked: str | None, contents: list[str]) -> list[Stretch] | None:
    """None if the marks changed what the template wrote."""
    if marked is None or _MARK.sub("", marked) != text:
        return None
    stretches: list[Stretch] = []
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
            stretches.append(Stretch(opened[0], at, index))
            opened = None
        else:  # the template kept only the end, as those do that drop earlier reasoning
            floor = stretches[-1].end if stretches else 0
            kept = common_start(text[floor:at].rstrip()[::-1], contents[index].rstrip()[::-1])
            stretches.append(Stretch(floor + len(text[floor:at].rstrip()) - kept, at, index))
    return None if opened else stretches


def searched_stretches(text: str, contents: list[str]) -> list[Stretch]:
    """The fallback: each message's last place before the next one's."""
    stretches: list[Stretch] = []
    end = len(text)
    for index, content in reversed(list(enumerate(map(str.strip, contents)))):
        if content and (start := text.rfind(content, 0, end)) >= 0:
            stretches.append(Stretch(start, start + len(content), index))
            end = start
    return stretches[::-1]


def attribute(conversation: Conversation, text: str, marked: list[str | None]) -> tuple[list[Stretch], bool]:
    """The messages' stretches of `text`, in order, and whether they are certain."""
    contents = [content_of(message) for message in conversation.messages]
    for version in marked:
        if (stretches := marked_stretches(text, version, contents)) is not None:
            return stretches, True
    return searched_stretches(text, contents), False
