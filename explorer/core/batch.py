"""Encodes many documents in one call to the C, each with the tokens that it would get alone.

Each document is one piece of a stream, and no step looks from one piece into another.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from explorer.core.encoding import Encoding
from explorer.core.marks import Loss
from explorer.core.stream import Stream
from explorer.core.text_input import check_text_size, checked_utf8
from explorer.native.boundary import Ints, byte_offsets, counts_below, ints, widened
from explorer.native.threads import in_order, thread_count

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

SEPARATOR = b"\n"
_CALL_CHARACTERS = 1 << 18  # enough to hide the cost of a call, little enough to stay in the cache
_GROUP = 64
_FIRST_ROOM = 1 << 28  # ids


@dataclass(frozen=True, eq=False)
class Documents:
    """Document i is `data[starts[i]:ends[i]]`. They lie back to back, or each has a `SEPARATOR` after it."""

    data: bytes
    starts: Ints
    ends: Ints

    @classmethod
    def at(cls, data: bytes, offsets: Ints) -> "Documents":
        """Back to back: valid UTF-8, and offsets from 0 to its end."""
        return cls(data, offsets[:-1], offsets[1:])

    @classmethod
    def of(cls, texts: Sequence[bytes]) -> Self:
        """Each with a separator after it."""
        sizes = np.fromiter(map(len, texts), np.int32, len(texts))
        ends = ints(np.cumsum(sizes + 1) - 1)
        return cls(SEPARATOR.join([*texts, b""]), ends - sizes, ends)

    @property
    def is_separated(self) -> bool:
        return not len(self.ends) or bool(self.ends[-1] < len(self.data))

    @cached_property
    def texts(self) -> list[bytes]:
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [self.data[start:end] for start, end in spans]

    @cached_property
    def stream(self) -> Stream:
        starts, ends = self.starts, self.ends
        if not (filled := starts < ends).all():
            starts, ends = starts[filled], ends[filled]
        return Stream(self.data, starts, ends, np.full(len(starts), -1, np.int32))


@dataclass(frozen=True, eq=False)
class DocumentTokens:
    """Document i has `counts[i]` tokens. Spans are offsets into the documents' `data`."""

    ids: Ints
    starts: Ints
    ends: Ints
    counts: Ints
    _count_loss: Callable[[], Loss]

    @cached_property
    def loss(self) -> Loss:
        return self._count_loss()


def encode_documents(
    tokenizer: "Tokenizer", documents: Documents, *, parse_special: bool = True, threads: int | None = 1
) -> DocumentTokens:
    """Without the template's tokens."""
    together = _batch_variant(tokenizer)
    if together is None:
        return _one_by_one(tokenizer, documents, parse_special)
    separated = documents.is_separated
    if not separated and (tokenizer.model.suffix or any(step.rewrites for step in tokenizer.steps)):
        # A token with an empty span could belong to the document on either side of it.
        apart = Documents.of(documents.texts)
        found = encode_documents(tokenizer, apart, parse_special=parse_special, threads=threads)
        shift = np.repeat(apart.starts - documents.starts, found.counts)
        return replace(found, starts=found.starts - shift, ends=found.ends - shift)
    encoding = together.encode_stream(documents.stream, parse_special=parse_special, threads=threads)
    if together is not tokenizer and (encoding.stream.ids >= 0).any():
        return _one_by_one(tokenizer, documents, parse_special)
    counts = counts_below(encoding.starts, documents.ends + separated)

    def count_loss() -> Loss:
        if not separated:
            return encoding.loss
        # The separators are no loss; a space that a document alone would lose is one.
        hidden = _hidden_spaces(tokenizer, documents, counts, encoding, parse_special)
        return replace(encoding.loss, normalized=encoding.loss.normalized - len(counts) + hidden)

    return DocumentTokens(encoding.ids, encoding.starts, encoding.ends, counts, count_loss)


def _batch_variant(tokenizer: "Tokenizer") -> "Tokenizer | None":
    """The tokenizer, or one that does for a batch what it does for each document, if there is such a one."""
    steps = tokenizer.steps
    anchored = [at for at, step in enumerate(steps) if step.anchored]
    if tokenizer.sampling is not None:  # a piece's draws depend on its offset
        return None
    if not anchored:
        return tokenizer
    if anchored != [0] or tokenizer.normalizers:
        return None
    # To mark the first piece of each document is to mark every piece, while no added token makes a second.
    return replace(tokenizer, splitters=(steps[0].unanchored(), *steps[1:]))


def _one_by_one(tokenizer: "Tokenizer", documents: Documents, parse_special: bool) -> DocumentTokens:
    alone = [tokenizer.encode(text, parse_special=parse_special) for text in documents.texts]
    counts = ints([len(each) for each in alone])
    columns = zip((ints([]),) * 3, *((each.ids, each.starts, each.ends) for each in alone), strict=True)
    ids, starts, ends = map(np.concatenate, columns)
    shift = np.repeat(documents.starts, counts)
    return DocumentTokens(
        ids, starts + shift, ends + shift, counts, lambda: sum((each.loss for each in alone), Loss())
    )


def _hidden_spaces(
    tokenizer: "Tokenizer", documents: Documents, counts: Ints, together: Encoding, parse_special: bool
) -> int:
    """T5 drops a document's leading space. After another document, its "▁" seems to stand for it."""
    if not any(step.rewrites for step in tokenizer.splitters[1:]):
        return 0
    later = np.flatnonzero(counts)[1:]
    starts = together.starts[(np.cumsum(counts) - counts)[later]]
    spaced = np.flatnonzero(np.frombuffer(documents.data, np.uint8)[starts] == ord(" "))
    if not len(spaced):
        return 0
    document = later[spaced[0]]  # the pipeline treats them all alike
    alone = tokenizer.encode(documents.texts[document], parse_special=parse_special)
    return len(spaced) if alone.starts[0] != starts[spaced[0]] - documents.starts[document] else 0


@dataclass(frozen=True, eq=False, repr=False)
class EncodingBatch(Sequence[Encoding]):
    """Text i has the ids `ids[offsets[i]:offsets[i + 1]]`. `batch[i]` encodes it again, with spans."""

    ids: Ints
    offsets: NDArray[np.int64]
    tokenizer: "Tokenizer"
    _texts: list[Any]
    _parse_special: bool
    _add_special: bool

    @property
    def counts(self) -> NDArray[np.int64]:
        """The number of tokens in each text."""
        return np.diff(self.offsets)

    def tolist(self) -> list[list[int]]:
        """The ids of each text."""
        ids = self.ids.tolist()
        return [ids[start:end] for start, end in pairwise(self.offsets.tolist())]

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return self.tokenizer.encode(
            self._texts[index], parse_special=self._parse_special, add_special=self._add_special
        )

    def __repr__(self) -> str:
        return (
            f"<EncodingBatch: {len(self.ids):,} tokens of {self.tokenizer.label!r} for {len(self):,} texts>"
        )


def encode_texts(
    tokenizer: "Tokenizer", texts: list[Any], parse_special: bool, add_special: bool, threads: int | None
) -> EncodingBatch:
    try:
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    except TypeError:
        _checked(texts, 0)
        raise
    starts, size = np.cumsum(lengths) - lengths, int(lengths.sum())
    cuts = np.flatnonzero(np.diff(starts // _CALL_CHARACTERS, prepend=-1)).tolist()
    # The word baseline, which is not compiled, numbers words in the order in which it meets them.
    workers = min(thread_count(threads, size), len(cuts)) if cuts and tokenizer.model.compiled else 1
    for_each = threads if workers == 1 else 1  # threads share either the calls or the text of each

    def encode(span: tuple[int, int]) -> tuple[Ints, Ints]:
        first, last = span
        documents = _documents(texts[first:last], lengths[first:last], first)
        found = encode_documents(tokenizer, documents, parse_special=parse_special, threads=for_each)
        return found.ids, found.counts

    spans = list(pairwise([*cuts, len(texts)]))
    ids, offsets = np.empty(min(size, _FIRST_ROOM), np.int32), np.zeros(len(texts) + 1, np.int64)
    for (first, last), (found, counts) in zip(spans, in_order(encode, spans, workers), strict=True):
        offsets[first + 1 : last + 1] = offsets[first] + np.cumsum(counts)
        if offsets[last] > len(ids):
            ids = widened(ids[: offsets[first]], 2 * int(offsets[last]))
        ids[offsets[first] : offsets[last]] = found
    ids.resize(offsets[-1], refcheck=False)
    before, after = tokenizer.template.before, tokenizer.template.after
    if add_special and (frame := ints(before + after)).size:
        places = np.column_stack([offsets[:-1]] * len(before) + [offsets[1:]] * len(after))
        ids = np.insert(ids, places.ravel(), np.tile(frame, len(texts)))
        offsets += len(frame) * np.arange(len(offsets))
    ids.flags.writeable = offsets.flags.writeable = False
    return EncodingBatch(ids, offsets, tokenizer, texts, parse_special, add_special)


def _documents(texts: list[Any], lengths: NDArray[np.int64], first: int) -> Documents:
    """Joined in small groups, since a group that is all ASCII becomes UTF-8 by being copied."""
    try:
        data = b"".join(["".join(texts[at : at + _GROUP]).encode() for at in range(0, len(texts), _GROUP)])
    except (TypeError, UnicodeEncodeError):
        checked = _checked(texts, first)
        data, lengths = b"".join(checked), np.fromiter(map(len, checked), np.int64, len(checked))
    check_text_size(len(data))
    offsets = np.zeros(len(texts) + 1, np.int32)
    offsets[1:] = np.cumsum(lengths)
    return Documents.at(data, offsets if offsets[-1] == len(data) else byte_offsets(data, offsets))


def _checked(texts: list[Any], first: int) -> list[bytes]:
    return [checked_utf8(text, f"texts[{index}]")[0] for index, text in enumerate(texts, first)]
