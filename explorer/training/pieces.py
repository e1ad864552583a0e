"""Cutting pieces further, counting their characters, and encoding them."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.core.models import Model
from explorer.core.normalizers import MARKER
from explorer.core.stream import Step, Stream
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints, ints
from explorer.native.scan import NO_SCANNER
from explorer.native.train import PieceCounts

_MARKER = MARKER.encode()
_BATCH_BYTES = 1 << 20


def cut_at(stream: Stream, cuts: Ints) -> Stream:
    """Cut further at these rising offsets, wherever one lies inside a piece that is not an added token."""
    if not len(stream.ids):
        return stream
    cuts = cuts[cuts < stream.ends[-1]]
    piece = stream.ends.searchsorted(cuts, "right")
    inside = (stream.starts[piece] < cuts) & (stream.ids[piece] < 0)
    cuts, piece = cuts[inside], piece[inside]
    starts, ends = np.insert(stream.starts, piece + 1, cuts), np.insert(stream.ends, piece, cuts)
    return stream.cut(starts, ends, np.insert(stream.ids, piece, -1))


@dataclass(frozen=True)
class _WordStarts(Step):
    joined_to: tuple[int, ...]  # the bytes that some token has before a marker
    cuts = True

    def apply(self, stream: Stream) -> Stream:
        data = np.frombuffer(stream.data, np.uint8)
        before = np.flatnonzero(
            (data[1:-2] == _MARKER[0]) & (data[2:-1] == _MARKER[1]) & (data[3:] == _MARKER[2])
        )
        return cut_at(stream, ints(before[~np.isin(data[before], self.joined_to)] + 1))

    def describe(self) -> str:
        return "Split before each word"


def within_words(tokenizer: Tokenizer) -> Tokenizer:
    """The same pipeline, which also cuts before each "▁" that no token joins to what precedes it.

    Llama 2's kind leaves a text in one piece, yet its tokens stay within words, and so must new ones. These
    cuts change nothing in how the old tokens fall.
    """
    model = tokenizer.model
    if model.byte_level or _MARKER not in model.vocabulary.blob:
        return tokenizer
    joined_to = {part[-1] for token in model.vocabulary.tokens for part in token.split(_MARKER)[:-1] if part}
    if any(_MARKER * 2 in token for token in model.vocabulary.tokens):
        joined_to.add(_MARKER[-1])
    return replace(tokenizer, splitters=(*tokenizer.splitters, _WordStarts(tuple(sorted(joined_to)))))


def characters_in(pieces: PieceCounts) -> dict[str, int]:
    """How often each character occurs, in order of code point."""
    totals = np.zeros(0x110000)
    for batch in pieces.batches(_BATCH_BYTES):
        firsts = np.flatnonzero(np.frombuffer(batch.data, np.uint8) & 0xC0 != 0x80)
        points = np.frombuffer(batch.data.decode().encode("utf-32-le"), "<u4")
        found = np.bincount(points, batch.counts[batch.ends.searchsorted(firsts, "right")])
        totals[: len(found)] += found
    return {chr(point): int(totals[point]) for point in np.flatnonzero(totals).tolist()}


def encode_pieces(model: Model, pieces: PieceCounts) -> tuple[Ints, Ints]:
    """The ids of all the pieces, and where in them each piece ends."""
    stream = Stream(pieces.data, pieces.starts, pieces.ends, np.full(len(pieces), -1, np.int32))
    ids, _, ends = model.encode(stream, NO_SCANNER)
    return ids, ints(ends.searchsorted(pieces.ends, "right"))
