"""Encodes a corpus with spans: short documents many to a call, long ones in stretches, each as if alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from explorer.core.batch import Documents, encode_documents
from explorer.core.changes import count_loss
from explorer.core.encoding import Encoding
from explorer.core.marks import Loss
from explorer.core.streaming import StreamEncoder
from explorer.core.tokenizer import Tokenizer
from explorer.core.windows import Window
from explorer.native.boundary import Ints, ints
from explorer.native.words import find_words


@dataclass(frozen=True, eq=False)
class Stretch:
    """Some of a corpus under one vocabulary. Spans are offsets into `data`."""

    data: bytes
    ids: Ints
    starts: Ints
    ends: Ints
    loss: Loss
    decodes: Callable[[], bool]

    def lossless(self, tokenizer: Tokenizer) -> bool:
        """Decoding costs more than encoding, and is needless where each token is its own span's bytes."""
        untouched = tokenizer.model.byte_level and not tokenizer.decoders and self.loss == Loss()
        if untouched and np.array_equal(tokenizer.vocabulary.lengths.take(self.ids), self.ends - self.starts):
            return True
        return self.decodes()


def encode_short(tokenizer: Tokenizer, documents: Documents, parse_special: bool) -> tuple[Stretch, Ints]:
    """The tokens of documents that lie back to back, and how many each has."""
    found = encode_documents(tokenizer, documents, parse_special=parse_special)
    ids, counts = found.ids, found.counts

    def decodes() -> bool:
        decode = tokenizer.decode_bytes
        # Decoded together, two documents get back the space that each alone would lose.
        spaced = any(decoder.spaces_texts for decoder in tokenizer.decoders)
        if decode(ids) == (b" ".join(documents.texts) if spaced else documents.data):
            return True
        each = np.split(ids, np.cumsum(counts)[:-1])
        return all(decode(own) == text for own, text in zip(each, documents.texts, strict=True))

    return Stretch(documents.data, ids, found.starts, found.ends, found.loss, decodes), counts


class LongDocument:
    """Feed it one document's text in order. It gives back stretches that are cut between words."""

    def __init__(self, tokenizer: Tokenizer, parse_special: bool) -> None:
        self._encoder = StreamEncoder(tokenizer, parse_special, _between_words)

    def feed(self, data: bytes, *, last: bool) -> Iterator[Stretch]:
        return (_settled(*settled) for settled in self._encoder.feed(data, last=last))


def _between_words(data: bytes, offsets: Ints) -> Ints:
    starts, ends = find_words(data).spans.T
    return ints(offsets[np.searchsorted(starts, offsets) == np.searchsorted(ends, offsets, "right")])


def _settled(encoding: Encoding, window: Window) -> Stretch:
    start, data = window.start, encoding.data[window.start : window.end]

    def decodes() -> bool:
        decoded = encoding.tokenizer.decode_bytes(encoding.ids)
        if window.end == len(encoding.data):
            return decoded.endswith(data) if start else decoded == data
        return data in decoded if start else decoded.startswith(data)

    loss = count_loss(encoding.data, window.changes)
    return Stretch(data, window.ids, window.starts - start, window.ends - start, loss, decodes)
