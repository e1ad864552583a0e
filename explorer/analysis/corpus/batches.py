"""Encode many short documents in one call, with the result that each would get alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.corpus.words import find_words
from explorer.core.marks import Loss, Mark
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints, ints

_SEPARATOR = b"\n"


@dataclass(frozen=True, eq=False)
class Batch:
    """Documents one after another, each followed by a separator that is no part of it."""

    data: bytes
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, texts: Sequence[bytes]) -> "Batch":
        sizes = np.fromiter(map(len, texts), np.int32, len(texts))
        ends = ints(np.cumsum(sizes + 1) - 1)
        return cls(_SEPARATOR.join(texts) + _SEPARATOR, ends - sizes, ends)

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
    lossless: bool


def encode_batch(tokenizer: Tokenizer, batch: Batch, parse_special: bool) -> tuple[Part, Ints]:
    """The batch's tokens, and how many each document has."""
    return _one_by_one(tokenizer, batch, parse_special)


def _one_by_one(tokenizer: Tokenizer, batch: Batch, parse_special: bool) -> tuple[Part, Ints]:
    spans = zip(batch.starts.tolist(), batch.ends.tolist(), strict=True)
    alone = [tokenizer.encode(batch.data[start:end], parse_special=parse_special) for start, end in spans]
    counts = ints([len(each) for each in alone])
    ids, starts, ends, marks = (
        np.concatenate([getattr(each, name) for each in alone]) for name in ("ids", "starts", "ends", "marks")
    )
    shift = np.repeat(batch.starts, counts)
    loss, lossless = sum((each.loss for each in alone), Loss()), all(each.lossless for each in alone)
    return Part(
        batch.data, ids, starts + shift, ends + shift, marks & Mark.UNKNOWN != 0, loss, lossless
    ), counts
