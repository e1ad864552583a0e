"""The cost of each Markdown heading of a text, and of each top-level key of the JSON in it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import regex

from explorer.analysis.explain.json_spans import STRING, json_spans
from explorer.base.progress import Progress, silent
from explorer.native.boundary import Ints, ints

_LONGEST_NAME = 200  # bytes
_HEADING_OR_FENCE = regex.compile(
    rb"^ {0,3}(?:(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?P<info>[^\n]*+)"
    rb"|(?P<marks>#{1,6})[ \t]++(?P<title>\S[^\n]*+)"
    rb"|(?<=(?:\A|\n\r?\n) *)(?P<title>[^\s-][^\n]*+)\n {0,3}(?P<line>={3,}+|-{3,}+)[ \t\r]*+$)",
    regex.M,
)
_KEY_OR_BRACE = re.compile(rf"({STRING})([ \t\r\n]*+:)?|[{{}}]")


@dataclass(frozen=True, eq=False)
class Share:
    """A named part of a text, which may lie in several places, and its tokens."""

    name: str
    tokens: int
    starts: Ints
    ends: Ints
    summary: str = ""
    depth: int = 0  # how many headings it lies under


def by_heading(data: bytes, token_ends: Ints, progress: Progress = silent) -> list[Share]:
    """Each heading's tokens, in the text's order, including those of the headings under it.

    `token_ends` is the end of each token. One that lies across two parts counts with the later.
    """
    headings = list(_headings(data, progress))
    if not headings:
        return []
    ends, depths = [len(data)] * len(headings), []
    unclosed: list[int] = []
    for index, (start, level, _) in enumerate(headings):
        while unclosed and headings[unclosed[-1]][1] >= level:
            ends[unclosed.pop()] = start
        depths.append(len(unclosed))
        unclosed.append(index)
    summary = "The heading and all that is under it."
    shares = [
        _share(title, [(start, end)], token_ends, summary, depth)
        for (start, _, title), end, depth in zip(headings, ends, depths, strict=True)
    ]
    opening = _share("Before the first heading", [(0, headings[0][0])], token_ends, "")
    return [opening, *shares] if opening.tokens else shares


def by_json_key(data: bytes, token_ends: Ints, progress: Progress = silent) -> list[Share]:
    """Each key's tokens, the most first. A key that recurs, as in JSON Lines, is summed."""
    text = data.decode("latin-1")  # a character for each byte, so that offsets stay bytes
    places = defaultdict(list)
    for start, end in json_spans(text, progress):
        for key, span in _members(text, start, end, progress):
            places[key].append(span)
    summary = "The key, its value and the punctuation after them."
    shares = [_share(key, spans, token_ends, summary) for key, spans in places.items()]
    return sorted(shares, key=lambda share: -share.tokens)


def _share(name: str, spans: list[tuple[int, int]], token_ends: Ints, summary: str, depth: int = 0) -> Share:
    edges = ints(spans)
    before = np.searchsorted(token_ends, edges, "right")
    return Share(name, int((before[:, 1] - before[:, 0]).sum()), edges[:, 0], edges[:, 1], summary, depth)


def _headings(data: bytes, progress: Progress) -> Iterator[tuple[int, int, str]]:
    """The start, level and title of each heading outside a fenced block of code."""
    fence = b""
    for found in _HEADING_OR_FENCE.finditer(data, concurrent=True):
        progress(found.start(), len(data))
        if fence:
            if found["fence"] and found["fence"].startswith(fence) and not found["info"].strip():
                fence = b""
        elif found["fence"]:
            fence = found["fence"]
        else:
            level = len(found["marks"]) if found["marks"] else 1 + found["line"].startswith(b"-")
            title = re.sub(rb"[ \t]#+$", b"", found["title"][:_LONGEST_NAME].strip())
            yield found.start(), level, title.decode(errors="ignore").strip()


def _members(text: str, start: int, end: int, progress: Progress) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each key of the objects that lie in no other object, from its quote to the next key or the brace."""
    depth, key, opened = 0, None, 0
    for found in _KEY_OR_BRACE.finditer(text, start, end):
        progress(found.start(), len(text))
        if depth == 1 and (found[2] or found[0] == "}"):
            if key is not None:
                yield json.loads(key.encode("latin-1")), (opened, found.start())
            key, opened = found[1], found.start()
        depth += (found[0] == "{") - (found[0] == "}")
