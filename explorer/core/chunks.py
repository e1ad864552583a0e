"""Cuts a text into chunks that each fit a number of tokens.

One encoding of the whole text says about where each chunk must end. A chunk can have other tokens by itself
than it has there, so each is then encoded alone, and shortened until it fits.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import regex

from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted
from explorer.core.text import character_end, character_start, count_chars
from explorer.core.text_input import checked_utf8

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

_STOPS = "|".join("。！？।؟۔።။").encode()  # end a sentence with or without a space after them
_CLOSERS = "|".join(map(re.escape, "\"')]”’」』»")).encode()
_BREAKS = [  # best first: a pattern whose last match ends at the break, and the share of a chunk it may cost
    (re.compile(rb"(?s).*\n[ \t\r]*\n"), 0.2),
    (re.compile(rb"(?s).*\n"), 0.2),
    (re.compile(rb"(?s).*(?:[.!?](?:%b)? |(?:%b)(?:%b)? ?)" % (_CLOSERS, _STOPS, _CLOSERS)), 0.2),
]
_WORD_REACH = 0.5
_SPACE = re.compile(rb"\s+")
_LAST_SPACE = re.compile(rb"(?s).*\s")
_GRAPHEME = regex.compile(r"\X")
_GRAPHEME_BYTES = 256  # how far back to look for the start of what a reader sees as one character


@dataclass(frozen=True, slots=True)
class Chunk:
    """`text` is the characters `start` to `end` of the whole. By itself it has `tokens` tokens."""

    text: str
    start: int
    end: int
    tokens: int


def chunk_text(
    tokenizer: "Tokenizer", text: str, size: int, overlap: int, **options: bool
) -> Iterator[Chunk]:
    """The chunks of `chunk_spans`, with offsets in characters."""
    data = _bytes_by_character(text)
    done = position = 0  # one offset, in bytes and in characters
    for start, end, tokens in chunk_spans(tokenizer, data, size, overlap, **options):
        first = position - count_chars(data[start:done])
        done, position = end, position + count_chars(data[done:end])
        yield Chunk(text[first:position], first, position, tokens)


def _bytes_by_character(text: str) -> bytes:
    """UTF-8 with a character for each of the text's, so that offsets carry over."""
    data, _ = checked_utf8(text)
    if count_chars(data) != len(text):
        raise ExplorerError(
            "The text holds UTF-16 surrogate pairs. Join them first: "
            "text.encode('utf-16', 'surrogatepass').decode('utf-16', 'replace')."
        )
    return data


def chunk_spans(
    tokenizer: "Tokenizer",
    data: bytes,
    size: int,
    overlap: int = 0,
    *,
    parse_special: bool = True,
    add_special: bool = False,
) -> Iterator[tuple[int, int, int]]:
    """Each chunk's start and end in bytes, and its number of tokens. Starts and ends both rise."""
    frame = len(tokenizer.template.before + tokenizer.template.after) if add_special else 0
    room = size - frame
    if room < 1:
        raise ExplorerError(f"The size of a chunk must be {frame + 1} or more, not {size}.")
    if not 0 <= overlap < room:
        raise ExplorerError(f"The overlap must be from 0 to {room - 1:,}, which leaves room for new text.")
    whole = tokenizer.encode(data, parse_special=parse_special)
    starts, ends = whole.starts.data, whole.ends.data  # bisect on a memoryview is quicker than numpy's search
    start = done = 0
    while done < len(data):
        beyond = bisect_right(ends, start) + room
        limit = starts[beyond] if beyond < len(starts) else len(data)
        while True:
            end = _best_break(data, start, done, limit)
            alone = tokenizer.encode(data[start:end], parse_special=parse_special, threads=1)
            if len(alone) <= room:
                break
            if end > character_end(data, done + 1):
                limit = min(start + int(alone.starts[room]), end - 1)
            elif start < done:  # the overlap leaves no room for new text
                start = done
            else:
                raise ExplorerError(
                    f"The character {data[start:end].decode()!r} at offset {count_chars(data[:start]):,} "
                    f"takes {counted(len(alone) + frame, 'token')}, and a chunk has {size}. Raise the size."
                )
        yield start, end, len(alone) + frame
        shared = start + int(alone.starts[-overlap]) if 0 < overlap < len(alone) else end
        start, done = _overlap_start(data, max(shared, start + 1), end), end


def _best_break(data: bytes, start: int, done: int, limit: int) -> int:
    """Where to end a chunk: after `done`, and by `limit` unless that leaves no whole character."""
    limit = max(character_start(data, limit), character_end(data, done + 1))
    if limit == len(data):
        return limit
    for pattern, reach in _BREAKS:
        if found := pattern.match(data, max(done, limit - int(reach * (limit - start))), limit):
            return found.end()
    if data[limit : limit + 1].isspace() and data[limit - 1 : limit + 1] != b"\r\n":
        return limit
    nearest = max(done, limit - int(_WORD_REACH * (limit - start)))
    if found := _LAST_SPACE.match(data, nearest, limit - (data[limit - 1] == ord("\r"))):
        return found.end()
    first = character_end(data, max(done, limit - _GRAPHEME_BYTES))
    *_, last = _GRAPHEME.findall(data[first : character_end(data, limit + 1)].decode())
    edge = character_end(data, limit + 1) - len(last.encode())
    return edge if edge > first else limit


def _overlap_start(data: bytes, earliest: int, end: int) -> int:
    """The first start of a word from `earliest` on; in text without spaces, of a character."""
    found = _SPACE.search(data, earliest - 1, end)
    if found and found.end() - earliest <= _WORD_REACH * (end - earliest):
        return found.end()
    return character_end(data, earliest)
