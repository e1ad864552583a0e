"""Encode a document of any length in windows, with the result that it would get whole.

A window has lost the text before it and the text after it, so its tokens are only sure away from its edges.
Windows therefore overlap. Where two of them agree on every token in the middle of their overlap, one knowing
what came before and the other what comes after, we pass from one to the other. Where they do not, as inside a
very long number, the window grows.
"""

from collections.abc import Iterator

import numpy as np

from explorer.analysis.compare.corpus.batches import Part, unknown_tokens
from explorer.analysis.compare.corpus.words import find_words
from explorer.base.errors import ExplorerError
from explorer.base.limits import MB, describe_size
from explorer.core.changes import count_loss
from explorer.core.encoding import Encoding
from explorer.core.marks import Mark
from explorer.core.text import character_start
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import ints

OVERLAP = 1 << 13
MAX_WINDOW = 200 * MB
_AGREEING_TOKENS = 8


class Splicer:
    """Feed it a document's text in order; it gives back the parts whose tokens are settled."""

    def __init__(self, tokenizer: Tokenizer, parse_special: bool) -> None:
        self._tokenizer, self._parse_special = tokenizer, parse_special
        self._window: Encoding | None = None
        self._begin = 0  # the window's text before this offset has been given out
        self._waiting = bytearray()
        self._wanted = 2 * OVERLAP

    def feed(self, data: bytes, *, last: bool) -> Iterator[Part]:
        self._waiting += data
        if len(self._waiting) + (len(self._window.data) if self._window else 0) > MAX_WINDOW:
            raise ExplorerError(
                f"{self._tokenizer.label} cannot take this document in parts, and it is over the limit of "
                f"{describe_size(MAX_WINDOW)} for one. Split it, or count each line as a document."
            )
        if last or (self._tokenizer.local and len(self._waiting) >= self._wanted):
            yield from self._advance(bytes(self._waiting))
            self._waiting.clear()
        if last and self._window is not None:
            yield _part(self._window, self._begin, None)

    def _encode(self, data: bytes) -> Encoding:
        return self._tokenizer.encode(data, parse_special=self._parse_special)

    def _advance(self, data: bytes) -> Iterator[Part]:
        old = self._window
        if old is None:
            self._window = self._encode(data)
        elif data:
            shift = character_start(old.data, len(old.data) - OVERLAP)
            new = self._encode(old.data[shift:] + data)
            if (cut := _meeting(old, new, shift)) is None:
                self._window = self._encode(old.data + data)
                self._wanted = len(self._window.data)  # doubling keeps the whole linear
            else:
                yield _part(old, self._begin, shift + cut)
                self._window, self._begin, self._wanted = new, cut, 2 * OVERLAP


def _meeting(old: Encoding, new: Encoding, shift: int) -> int | None:
    """An offset in `new`, which starts at `shift` in `old`, at which to pass from one to the other."""
    zone = ints([OVERLAP // 4, OVERLAP * 3 // 4])
    ours, theirs = (
        slice(*np.searchsorted(old.starts, zone + shift)),
        slice(*np.searchsorted(new.starts, zone)),
    )
    starts, marks = new.starts[theirs], new.marks[theirs]
    if len(starts) < _AGREEING_TOKENS or not (
        np.array_equal(old.ids[ours], new.ids[theirs])
        and np.array_equal(old.starts[ours] - shift, starts)
        and np.array_equal(old.marks[ours], marks)
    ):
        return None
    # The text must be cut between characters and between words, and between pieces if it has any.
    usable = np.frombuffer(new.data, np.uint8)[starts] & 0xC0 != 0x80
    if not _is_one_piece(new.tokenizer):
        usable &= marks & Mark.PIECE_START != 0
    word_starts, word_ends = find_words(old.data[shift:])
    usable &= np.searchsorted(word_starts, starts) == np.searchsorted(word_ends, starts, "right")
    cuts = starts[usable]
    return int(cuts[len(cuts) // 2]) if len(cuts) > 2 else None


def _is_one_piece(tokenizer: Tokenizer) -> bool:
    """Whether its model gets whole texts, as SentencePiece's BPE does. Agreeing tokens must then suffice."""
    return len(tokenizer.prepare(b"one two, 3").starts) == 1


def _part(window: Encoding, begin: int, end: int | None) -> Part:
    first = int(np.searchsorted(window.starts, np.int32(begin)))
    tokens = slice(first, None if end is None else int(np.searchsorted(window.starts, np.int32(end))))
    changes = window.changes.copy()
    changes[:, :2] = changes[:, :2].clip(begin, end)
    changes = changes[changes[:, 0] < changes[:, 1]]
    data = window.data[begin:end]

    def decodes() -> bool:
        decoded = window.tokenizer.decode_bytes(window.ids)
        if end is None:
            return decoded.endswith(data) if begin else decoded == data
        return data in decoded if begin else decoded.startswith(data)

    return Part(
        data,
        window.ids[tokens],
        window.starts[tokens] - begin,
        window.ends[tokens] - begin,
        unknown_tokens(window.tokenizer, window.ids[tokens]),
        count_loss(window.data, changes),
        decodes,
    )
