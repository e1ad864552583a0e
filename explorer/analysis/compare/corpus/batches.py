"""Encodes a corpus: short documents many to a call, long ones in parts, each as it would be alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.compare.corpus.words import find_words
from explorer.core.changes import count_loss
from explorer.core.encoding import Encoding
from explorer.core.marks import Loss
from explorer.core.stream import Stream
from explorer.core.streaming import StreamEncoder
from explorer.core.tokenizer import Tokenizer
from explorer.core.windows import Window
from explorer.native.boundary import Ints, ints

_SEPARATOR = b"\n"


@dataclass(frozen=True, eq=False)
class Batch:
    """Documents one after another, each followed by a separator that is no part of it."""

    texts: Sequence[bytes]
    data: bytes
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, texts: Sequence[bytes]) -> "Batch":
        sizes = np.fromiter(map(len, texts), np.int32, len(texts))
        ends = ints(np.cumsum(sizes + 1) - 1)
        return cls(texts, _SEPARATOR.join(texts) + _SEPARATOR, ends - sizes, ends)

    @cached_property
    def stream(self) -> Stream:
        filled = self.starts < self.ends
        return Stream(self.data, self.starts[filled], self.ends[filled], np.full(filled.sum(), -1, np.int32))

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
    """Each document is a piece of one stream, and no step looks from one piece into another."""

    def __init__(self, tokenizer: Tokenizer, parse_special: bool) -> None:
        self._tokenizer, self._parse_special = tokenizer, parse_special
        self._together = _for_batches(tokenizer)

    def encode(self, batch: Batch) -> tuple[Part, Ints]:
        """The batch's tokens, and how many each document has."""
        if self._together is None:
            return self._one_by_one(batch)
        encoding = self._together.encode_stream(batch.stream, parse_special=self._parse_special)
        if self._together is not self._tokenizer and (encoding.stream.ids >= 0).any():
            return self._one_by_one(batch)
        counts = ints(np.diff(np.searchsorted(encoding.starts, batch.ends, "right"), prepend=0))
        # The separators are no loss; a space that a document alone would lose is one.
        normalized = encoding.loss.normalized - len(counts) + self._hidden_spaces(batch, counts, encoding)
        loss = replace(encoding.loss, normalized=normalized)
        return self._part(batch, counts, encoding.ids, encoding.starts, encoding.ends, loss), counts

    def _one_by_one(self, batch: Batch) -> tuple[Part, Ints]:
        alone = [self._tokenizer.encode(text, parse_special=self._parse_special) for text in batch.texts]
        counts = ints([len(each) for each in alone])
        ids, starts, ends = map(np.concatenate, zip(*((e.ids, e.starts, e.ends) for e in alone), strict=True))
        shift, loss = np.repeat(batch.starts, counts), sum((each.loss for each in alone), Loss())
        return self._part(batch, counts, ids, starts + shift, ends + shift, loss), counts

    def _part(self, batch: Batch, counts: Ints, ids: Ints, starts: Ints, ends: Ints, loss: Loss) -> Part:
        # Decoded together, two documents get back the space that each alone would lose.
        glue = b" " if any(decoder.spaces_texts for decoder in self._tokenizer.decoders) else b""

        def decodes() -> bool:
            decode = self._tokenizer.decode_bytes
            if decode(ids) == glue.join(batch.texts):
                return True
            each = np.split(ids, np.cumsum(counts)[:-1])
            return all(decode(own) == text for own, text in zip(each, batch.texts, strict=True))

        return Part(batch.data, ids, starts, ends, unknown_tokens(self._tokenizer, ids), loss, decodes)

    def _hidden_spaces(self, batch: Batch, counts: Ints, together: Encoding) -> int:
        """T5 drops a document's leading space. After another document, its "▁" seems to stand for it."""
        if not any(step.rewrites for step in self._tokenizer.splitters[1:]):
            return 0
        documents = np.flatnonzero(counts)[1:]
        starts = together.starts[(np.cumsum(counts) - counts)[documents]]
        spaced = np.flatnonzero(np.frombuffer(batch.data, np.uint8)[starts] == ord(" "))
        if not len(spaced):
            return 0
        document = documents[spaced[0]]  # the pipeline treats them all alike
        alone = self._tokenizer.encode(batch.texts[document], parse_special=self._parse_special)
        return len(spaced) if alone.starts[0] != starts[spaced[0]] - batch.starts[document] else 0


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


def _for_batches(tokenizer: Tokenizer) -> Tokenizer | None:
    """The tokenizer, or one that does for a batch what it does for each document, if there is such a one."""
    steps = tokenizer.steps
    anchored = [at for at, step in enumerate(steps) if step.anchored]
    if tokenizer.sampling is not None:
        return None
    if not anchored:
        return tokenizer
    if anchored != [0] or tokenizer.normalizers:
        return None
    # To mark the first piece of each document is to mark every piece, while no added token makes a second.
    return replace(tokenizer, splitters=(steps[0].unanchored(), *steps[1:]))
