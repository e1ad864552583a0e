"""Encodes a corpus: short documents many to a call, long ones in parts, each as it would be alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.compare.corpus.words import find_words
from explorer.core.batch import Documents, encode_documents
from explorer.core.changes import count_loss
from explorer.core.encoding import Encoding
from explorer.core.marks import Loss
from explorer.core.streaming import StreamEncoder
from explorer.core.tokenizer import Tokenizer
from explorer.core.windows import Window
from explorer.native.boundary import Ints, ints


class Batch(Documents):
    """Separated documents, and the words in them."""

    @cached_property
    def words(self) -> tuple[Ints, Ints]:
        return find_words(self.data)


@dataclass(frozen=True, eq=False)
class Part:
    """Some of a corpus under one vocabulary. Spans are offsets into `data`."""

    data: bytes
    ids: Ints
    starts: Ints
    ends: Ints
    unknown: NDArray[np.bool_]
    loss: Loss
    decodes: Callable[[], bool]

    def lossless(self, tokenizer: Tokenizer) -> bool:
        """Decoding costs more than encoding, and is needless where each token is its own span's bytes."""
        untouched = tokenizer.model.byte_level and not tokenizer.decoders and self.loss == Loss()
        if untouched and np.array_equal(tokenizer.vocabulary.lengths[self.ids], self.ends - self.starts):
            return True
        return self.decodes()


def unknown_tokens(tokenizer: Tokenizer, ids: Ints) -> NDArray[np.bool_]:
    unknown = tokenizer.model.unknown
    return np.zeros(len(ids), bool) if unknown is None else np.equal(ids, unknown)


class BatchEncoder:
    def __init__(self, tokenizer: Tokenizer, parse_special: bool) -> None:
        self._tokenizer, self._parse_special = tokenizer, parse_special

    def encode(self, batch: Batch) -> tuple[Part, Ints]:
        """The batch's tokens, and how many each document has."""
        found = encode_documents(self._tokenizer, batch, parse_special=self._parse_special)
        ids, counts = found.ids, found.counts
        # Decoded together, two documents get back the space that each alone would lose.
        glue = b" " if any(decoder.spaces_texts for decoder in self._tokenizer.decoders) else b""

        def decodes() -> bool:
            decode = self._tokenizer.decode_bytes
            if decode(ids) == glue.join(batch.texts):
                return True
            each = np.split(ids, np.cumsum(counts)[:-1])
            return all(decode(own) == text for own, text in zip(each, batch.texts, strict=True))

        unknown = unknown_tokens(self._tokenizer, ids)
        return Part(batch.data, ids, found.starts, found.ends, unknown, found.loss, decodes), counts


class LongDocument:
    """Feed it one document's text in order. It gives back parts that are cut between words."""

    def __init__(self, tokenizer: Tokenizer, parse_special: bool) -> None:
        self._encoder = StreamEncoder(tokenizer, parse_special, _between_words)

    def feed(self, data: bytes, *, last: bool) -> Iterator[Part]:
        return (_settled_part(*settled) for settled in self._encoder.feed(data, last=last))


def _between_words(data: bytes, offsets: Ints) -> Ints:
    starts, ends = find_words(data)
    return ints(offsets[np.searchsorted(starts, offsets) == np.searchsorted(ends, offsets, "right")])


def _settled_part(encoding: Encoding, window: Window) -> Part:
    start, data = window.start, encoding.data[window.start : window.end]

    def decodes() -> bool:
        decoded = encoding.tokenizer.decode_bytes(encoding.ids)
        if window.end == len(encoding.data):
            return decoded.endswith(data) if start else decoded == data
        return data in decoded if start else decoded.startswith(data)

    unknown, loss = unknown_tokens(encoding.tokenizer, window.ids), count_loss(encoding.data, window.changes)
    return Part(data, window.ids, window.starts - start, window.ends - start, unknown, loss, decodes)
