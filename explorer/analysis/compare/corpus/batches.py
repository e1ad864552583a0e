"""Encode many short documents in one call, with the result that each would get alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.compare.corpus.words import find_words
from explorer.core.marks import Loss
from explorer.core.normalizers import Scheme
from explorer.core.stream import Stream
from explorer.core.tokenizer import Tokenizer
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
        normalized = encoding.loss.normalized - len(counts)  # the separators
        if self._hides_leading_space:
            firsts = (np.cumsum(counts) - counts)[counts > 0][1:]
            normalized += int(
                (np.frombuffer(batch.data, np.uint8)[encoding.starts[firsts]] == ord(" ")).sum()
            )
        loss = replace(encoding.loss, normalized=normalized)
        return self._part(batch, counts, encoding.ids, encoding.starts, encoding.ends, loss), counts

    def _one_by_one(self, batch: Batch) -> tuple[Part, Ints]:
        alone = [self._tokenizer.encode(text, parse_special=self._parse_special) for text in batch.texts]
        counts = ints([len(each) for each in alone])
        ids, starts, ends = map(np.concatenate, zip(*((e.ids, e.starts, e.ends) for e in alone), strict=True))
        shift, loss = np.repeat(batch.starts, counts), sum((each.loss for each in alone), Loss())
        return self._part(batch, counts, ids, starts + shift, ends + shift, loss), counts

    def _part(self, batch: Batch, counts: Ints, ids: Ints, starts: Ints, ends: Ints, loss: Loss) -> Part:
        def decodes() -> bool:
            decode = self._tokenizer.decode_bytes
            if decode(ids) == self._glue.join(batch.texts):
                return True
            each = np.split(ids, np.cumsum(counts)[:-1])
            return all(decode(own) == text for own, text in zip(each, batch.texts, strict=True))

        return Part(batch.data, ids, starts, ends, unknown_tokens(self._tokenizer, ids), loss, decodes)

    @cached_property
    def _hides_leading_space(self) -> bool:
        """T5 drops a document's leading space. After another piece, its "▁" would seem to stand for it."""
        together = (self._together or self._tokenizer).encode_stream(Batch.of([b"a", b" a"]).stream)
        return together.loss.normalized - 2 < self._tokenizer.encode(" a").loss.normalized

    @cached_property
    def _glue(self) -> bytes:
        """What decoding puts between two documents: the space that a lone one loses, or nothing."""
        ids = self._tokenizer.encode("a").ids
        return b" " if self._tokenizer.decode_bytes(np.tile(ids, 2)) == b"a a" else b""


def _for_batches(tokenizer: Tokenizer) -> Tokenizer | None:
    """The tokenizer, or one that does for a batch what it does for each document, if there is such a one."""
    steps = (*tokenizer.normalizers, *tokenizer.splitters)
    anchored = [at for at, step in enumerate(steps) if getattr(step, "anchored", False)]
    if tokenizer.sampling is not None:
        return None
    if not anchored:
        return tokenizer
    if anchored != [0] or tokenizer.normalizers:
        return None
    # To mark the first piece of each document is to mark every piece, while no added token makes a second.
    every = replace(steps[0], prepend=Scheme.ALWAYS)  # type: ignore[type-var]
    return replace(tokenizer, splitters=(every, *steps[1:]))
