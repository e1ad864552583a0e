"""Encodes a long `str` a block at a time, with the tokens that it would get whole.

Fresh memory costs as much to touch as text does to encode. A block's UTF-8, rewritten text and pieces fit in
the processor's cache and the next block reuses their memory, so only the result is new. Threads share the
blocks out.
"""

import re
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from explorer.core.encoding import Encoding, LongEncoding
from explorer.core.stream import Stream
from explorer.core.text_input import check_text_size
from explorer.native.boundary import Ints, widened
from explorer.native.scan import NO_SCANNER, safe_cut
from explorer.native.threads import in_order, thread_count

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

BLOCK = 1 << 18  # characters
_SLICE = 1 << 13  # a slice that is all ASCII is simply copied, so short ones make UTF-8 faster
_REACH = 256  # characters in which to look for a cut
_SPACE = re.compile(r"(?<=\S)[ \n]")

_Room = tuple[Ints, Ints]  # for ids and for their bounds


class _Block(NamedTuple):
    """The size of its UTF-8, and its tokens with spans in that."""

    size: int
    ids: Ints
    starts: Ints
    ends: Ints


def encode_in_blocks(
    tokenizer: "Tokenizer", text: str | bytes, parse_special: bool, threads: int | None
) -> Encoding | None:
    """None if the text is not a long `str`, has a surrogate, or has no cut that is known to be safe."""
    if not isinstance(text, str) or len(text) < 2 * BLOCK:
        return None
    check_text_size(len(text))
    model, threads = tokenizer.model.compiled, thread_count(threads, len(text))

    scratch: list[_Room] = []  # what earlier blocks were encoded into

    def encode(span: tuple[int, int]) -> tuple[_Block, _Room | None]:
        assert model is not None
        start, end = span
        data = b"".join([text[at : min(at + _SLICE, end)].encode() for at in range(start, end, _SLICE)])
        stream, scanner = tokenizer.for_model(Stream.of(data), parse_special)
        # With one thread, the tokens before this block's are in place already.
        borrowed = None if threads == 1 and scanner != NO_SCANNER else _taken(scratch)
        pieces = stream.starts, stream.ends, stream.ids
        ids, *spans = model.encode_into(stream.data, pieces, scanner, borrowed or joined.spare)
        return _Block(len(data), ids, *stream.original_spans(*spans)), borrowed

    try:
        if model is None or len(cuts := _cuts(tokenizer, text)) < 3:
            return None
        joined = _Joined(len(text) * (1 if text.isascii() else 2) + 4 * BLOCK)
        for block, borrowed in in_order(encode, pairwise(cuts), threads):
            joined.add(block)
            if borrowed:
                scratch.append(borrowed)
    except UnicodeEncodeError:
        return None
    return LongEncoding.of(tokenizer, text, parse_special, *joined.tokens())


def _taken(scratch: list[_Room]) -> _Room:
    try:
        return scratch.pop()
    except IndexError:
        # Under 4 MB each: numpy would ask for huge pages, which are cleared whole however little is used.
        return np.empty(7 * BLOCK // 2, np.int32), np.empty(7 * BLOCK // 2 + 1, np.int32)


def _cuts(tokenizer: "Tokenizer", text: str) -> list[int]:
    """Both ends of the text, and offsets between them at which cutting it changes no token."""
    steps, added = tokenizer.steps, tokenizer.added
    scanner = steps[0].scanner if len(steps) == 1 else NO_SCANNER
    at_spaces = tokenizer.splits and all(step.word_by_word for step in steps)
    # Such a token can match text of any length, since a normalizer may delete what lies within it.
    elastic = tokenizer.normalizers and any(token.normalized for token in added.tokens)
    if not tokenizer.local or elastic:
        return []
    cuts, margin = [0], tokenizer.longest_added
    for target in range(BLOCK, len(text) - BLOCK // 2, BLOCK) if scanner != NO_SCANNER or at_spaces else ():
        cut = _cut_within(text[target : target + _REACH], scanner)
        if cut is not None and (cut := target + cut) > cuts[-1]:
            near = text[max(0, cut - margin) : cut + margin].encode()
            if not len(added.spellings.find(Stream.of(near))):
                cuts.append(cut)
    return [*cuts, len(text)]


def _cut_within(text: str, scanner: int) -> int | None:
    if scanner == NO_SCANNER:
        return space.start() if (space := _SPACE.search(text)) else None
    data = text.encode()
    cut = safe_cut(scanner, data, 0, len(data))
    return len(data[:cut].decode()) if cut < len(data) else None


class _Joined:
    """The tokens of the blocks so far. Room that is never written takes no memory."""

    def __init__(self, room: int) -> None:
        self._ids, self._bounds = np.empty(room, np.int32), np.empty(room + 1, np.int32)
        self._starts: Ints | None = None  # while no token leaves a gap, `_bounds` holds the starts too
        self._count = self._size = self._last_end = 0

    @property
    def spare(self) -> _Room:
        return self._ids[self._count :], self._bounds[self._count :]

    def add(self, block: _Block) -> None:
        count, stop, offset = self._count, self._count + len(block.ids), self._size
        check_text_size(offset + block.size)
        # The model gives spans that leave no gap as two views of one array.
        tiles = np.may_share_memory(block.starts, block.ends) and self._last_end == offset
        if stop > len(self._ids):
            self._ids = widened(self._ids[:count], 2 * stop)
            self._bounds = widened(self._bounds[: count + 1], 2 * stop + 1)
            self._starts = None if self._starts is None else widened(self._starts[:count], 2 * stop)
        if self._starts is None and not tiles:
            self._starts = widened(self._bounds[:count], len(self._ids))
        if self._starts is not None:
            np.add(block.starts, offset, out=self._starts[count:stop])
        self._ids[count:stop] = block.ids
        self._bounds[count] = self._last_end  # the model may have written the block's first bound here
        np.add(block.ends, offset, out=self._bounds[count + 1 : stop + 1])
        self._count, self._size, self._last_end = stop, offset + block.size, int(self._bounds[stop])

    def tokens(self) -> tuple[Ints, Ints, Ints]:
        self._ids.resize(self._count, refcheck=False)
        self._bounds.resize(self._count + 1, refcheck=False)
        if self._starts is None:
            return self._ids, self._bounds[:-1], self._bounds[1:]
        self._starts.resize(self._count, refcheck=False)
        return self._ids, self._starts, self._bounds[1:]
