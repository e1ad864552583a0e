"""Finds the piece that each token came from, and cuts out parts short enough to explain."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from explorer.core.encoding import Encoding
from explorer.core.marks import Mark
from explorer.core.text import is_continuation

LONGEST_PART = 4096  # bytes


@dataclass(frozen=True)
class PiecePart:
    """Neighbouring tokens of one piece, and the bytes that the model made them from.

    No merge and no token of a best path crosses a final boundary, so BPE and Unigram treat a part by itself
    just as they treat it within its piece.
    """

    tokens: range  # indices into the encoding
    ids: tuple[int, ...]
    data: bytes
    start: int  # of `data` in the stream
    whole: bool  # the part is its whole piece


class PieceIndex:
    """Maps an encoding's tokens to their pieces in the normalized text, which is `stream`."""

    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding
        self.stream = encoding.stream
        self._starts, self._ends = encoding.stream_spans
        inserted = encoding.marks & int(Mark.TEMPLATE)
        self._skipped = int(np.argmin(inserted)) if len(self._starts) else 0

    @cached_property
    def _firsts(self) -> NDArray[np.intp]:
        """The first token of each piece, and the end of the last."""
        end = self._skipped + len(self._starts)
        opens = self.encoding.marks[self._skipped : end] & int(Mark.PIECE_START)
        return np.append(np.flatnonzero(opens) + self._skipped, end)

    def span(self, token: int) -> tuple[int, int]:
        """A token's start and end in the stream. A model's own start and end tokens have none."""
        return int(self._starts[token - self._skipped]), int(self._ends[token - self._skipped])

    def tokens_of_piece(self, token: int) -> range:
        piece = self._firsts.searchsorted(token, "right")
        return range(self._firsts[piece - 1], self._firsts[piece])

    def piece_span(self, token: int) -> tuple[int, int]:
        start, _ = self.span(self.tokens_of_piece(token).start)
        piece = np.searchsorted(self.stream.starts, np.int32(start), "right") - 1
        return int(self.stream.starts[piece]), int(self.stream.ends[piece])

    def part(self, tokens: range) -> PiecePart | None:
        """Some tokens of one piece, widened as far as the model needs; None if that is too long."""
        piece = self.tokens_of_piece(tokens.start)
        model = self.encoding.tokenizer.model
        first, last = max(tokens.start, piece.start), min(tokens.stop, piece.stop)
        if model.prefix or model.suffix:
            first, last = piece.start, piece.stop  # markers tell where in its piece a token stands
        elif not model.byte_level:
            while first > piece.start and self._inside_character(first):
                first -= 1
            while last < piece.stop and self._inside_character(last):
                last += 1
        start, end = self.piece_span(first)
        start = start if first == piece.start else self.span(first)[0]
        end = end if last == piece.stop else self.span(last)[0]
        if end - start > LONGEST_PART:
            return None
        ids = tuple(self.encoding.ids[first:last].tolist())
        return PiecePart(
            range(first, last), ids, self.stream.data[start:end], start, last - first == len(piece)
        )

    def around(self, boundary: int, reach: int) -> PiecePart | None:
        """Up to `reach` tokens on each side of a boundary inside a piece."""
        piece = self.tokens_of_piece(boundary)
        return self.part(range(max(piece.start, boundary + 1 - reach), boundary + 1 + reach))

    def word(self, token: int, size: int) -> PiecePart | None:
        """A token's piece or, of a long piece or an unsplit text, the word around it, up to `size` bytes."""
        piece = self.tokens_of_piece(token)
        first, last = token, token + 1

        def fits(first: int, last: int) -> bool:
            return self.span(last - 1)[1] - self.span(first)[0] <= size

        if self.encoding.tokenizer.model.byte_level and fits(piece.start, piece.stop):
            return self.part(piece)
        while True:
            width = last - first
            if first > piece.start and not self._opens_word(first) and fits(first - 1, last):
                first -= 1
            if last < piece.stop and not self._opens_word(last) and fits(first, last + 1):
                last += 1
            if last - first == width:
                return self.part(range(first, last))

    def _inside_character(self, token: int) -> bool:
        start, end = self.span(token)
        return start == end or is_continuation(self.stream.data[start])

    def _opens_word(self, token: int) -> bool:
        return self.stream.data.startswith((b" ", b"\n", "▁".encode()), self.span(token)[0])
