"""Finds and replaces in a `Text`, a part at a time, so that a long text is never held as one string."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.core.document import check_size
from explorer.core.text import Text, utf8, whole_characters

PART_BYTES = 1 << 19
CONTEXT_BYTES = 1 << 16  # at least this much on each side of a match is in the expression's sight
SECONDS_PER_PART = 5.0


@dataclass(frozen=True)
class TextQuery:
    """What to find: plain text, or a regular expression in which `^` and `$` match at each line."""

    source: str
    match_case: bool = False
    is_regex: bool = False

    def compiled(self) -> "regex.Pattern[str]":
        source = self.source if self.is_regex else regex.escape(self.source)
        try:
            return regex.compile(source, regex.MULTILINE | (0 if self.match_case else regex.IGNORECASE))
        except (regex.error, ValueError, OverflowError, RecursionError) as error:
            raise ExplorerError(f"Not a valid expression: {error}.") from None


@dataclass(frozen=True)
class Replacement:
    """`inserted` is to take the place of the bytes `start` to `end`, which held `count` matches."""

    start: int
    end: int
    inserted: Text
    count: int


def find(text: Text, query: TextQuery, progress: Progress = silent) -> tuple[Sequence[int], Sequence[int]]:
    """The starts and the ends of the matches, in bytes."""
    starts, ends = array("i"), array("i")
    for start, end, _ in _matches(text, query, 0, progress):
        starts.append(start)
        ends.append(end)
    return starts, ends


def replacement(
    text: Text,
    query: TextQuery,
    template: str,
    only: tuple[int, int] | None = None,
    progress: Progress = silent,
) -> Replacement | None:
    r"""One edit that replaces every match, or `only` the one with this span; None if there is none.

    After a regular expression, `template` may hold `\1`, `\g<name>` and escapes such as `\n`.
    """
    data, first, done, count = bytearray(), 0, 0, 0
    for start, end, match in _matches(text, query, only[0] if only else 0, progress):
        if only and (start, end) != only:
            if start > only[0]:
                break
            continue
        if not count:
            first = done = start
        data += text.read(done, start)
        data += utf8(_expanded(match, template) if query.is_regex else template)[0]
        done, count = end, count + 1
        check_size(first + len(data))
    parts = (bytes(data[at : at + PART_BYTES]) for at in range(0, len(data), PART_BYTES))
    return Replacement(first, done, Text.of_parts(parts), count) if count else None


def _expanded(match: "regex.Match[str]", template: str) -> str:
    try:
        return str(match.expand(template))
    except (regex.error, IndexError) as error:
        raise ExplorerError(f"Not a valid replacement: {error}.") from None


def _matches(
    text: Text, query: TextQuery, start: int, progress: Progress
) -> "Iterator[tuple[int, int, regex.Match[str]]]":
    """From byte `start` on: each match's span in bytes, and the match."""
    pattern, reach, last = query.compiled(), PART_BYTES, (-1, -1)
    context = max(CONTEXT_BYTES, 4 * len(query.source))
    while True:
        progress(start, text.size)
        low, high = whole_characters(text, max(0, start - context), start + reach + context)
        sure = text.size if high >= text.size else whole_characters(text, start, start + reach)[1]
        before = text.read(low, start).decode()
        string, place, offset = before + text.read(start, high).decode(), len(before), start
        try:
            for match in pattern.finditer(string, place, concurrent=True, timeout=SECONDS_PER_PART):
                first = offset + len(string[place : match.start()].encode())
                place, offset = match.end(), first + len(match[0].encode())
                if offset > sure:  # the end of the part may have cut it short
                    sure = min(sure, first)
                    break
                if (first, offset) != last:  # an empty match where two parts meet is found by both
                    last = first, offset
                    yield first, offset, match
        except TimeoutError:
            raise ExplorerError("This expression takes too long. Make it simpler.") from None
        if high >= text.size:
            return
        start, reach = sure, PART_BYTES if sure > start else 2 * reach
