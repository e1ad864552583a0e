"""Cutting pieces further, counting their characters, and encoding them."""

from collections import Counter
from collections.abc import Mapping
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
BATCH_BYTES = 1 << 18  # of the pieces that are turned into symbols at once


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

    Llama 2's kind leaves a text in one piece. These cuts change nothing in how its tokens fall, and give
    words to count. They go by the byte before the marker, so some stay joined: `habits` parts those.
    """
    model = tokenizer.model
    if model.byte_level or _MARKER not in model.vocabulary.blob:
        return tokenizer
    joined_to = {part[-1] for token in model.vocabulary.tokens for part in token.split(_MARKER)[:-1] if part}
    if any(_MARKER * 2 in token for token in model.vocabulary.tokens):
        joined_to.add(_MARKER[-1])
    return replace(tokenizer, splitters=(*tokenizer.splitters, _WordStarts(tuple(sorted(joined_to)))))


def characters_in(pieces: PieceCounts, *, initial: bool = True) -> dict[str, float]:
    """How often each character counts in learning, in order of code point.

    Without `initial`, the first character of each piece is left out.
    """
    totals = np.zeros(0)
    for batch in pieces.batches(BATCH_BYTES):
        points, ends = code_points(batch)
        sizes = np.diff(ends, prepend=0)
        weights = np.repeat(batch.learned, sizes)
        if not initial:
            weights[ends - sizes] = 0
        found = np.bincount(points, weights, len(totals)).astype(np.float64)
        found[: len(totals)] += totals
        totals = found
    return {chr(point): float(totals[point]) / pieces.unit for point in np.flatnonzero(totals).tolist()}


def code_points(pieces: PieceCounts) -> tuple[Ints, Ints]:
    """The characters of all the pieces, and where in them each piece ends."""
    firsts = np.frombuffer(pieces.data, np.uint8) & 0xC0 != 0x80
    points = np.frombuffer(pieces.data.decode().encode("utf-32-le"), np.int32)
    return points, np.cumsum(firsts, dtype=np.int32)[pieces.ends - 1]


def learned_words(pieces: PieceCounts) -> dict[bytes, int]:
    """The weight of each distinct piece that is learned from, the heaviest first. For small texts."""
    words: Counter[bytes] = Counter()
    for start, end, weight in zip(pieces.starts, pieces.ends, pieces.learned.tolist(), strict=True):
        words[pieces.data[start:end]] += weight
    return dict(sorted((+words).items(), key=lambda word: (-word[1], word[0])))


def pieces_of(words: Mapping[bytes, int]) -> PieceCounts:
    ends = ints(np.cumsum([len(word) for word in words]))
    return PieceCounts(b"".join(words), ends, np.array(list(words.values()), np.int64))


def stream_of(pieces: PieceCounts) -> Stream:
    return Stream(pieces.data, pieces.starts, pieces.ends, np.full(len(pieces), -1, np.int32))


def encode_pieces(model: Model, pieces: PieceCounts) -> tuple[Ints, Ints]:
    """The ids of all the pieces, and where in them each piece ends."""
    ids, _, ends = model.encode(stream_of(pieces), NO_SCANNER)
    return ids, ints(ends.searchsorted(pieces.ends, "right"))
