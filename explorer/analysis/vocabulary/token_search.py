"""Find tokens by their text, and order them by it, without a Python loop over the vocabulary."""

import re

import numpy as np
from numpy.typing import NDArray

from explorer.core.tokenizer import SPACE_MARKER, Tokenizer
from explorer.core.vocabulary import Kind, Vocabulary
from explorer.native.boundary import Ints, ints

_ESCAPE = re.compile(rb"\\(x[0-9a-fA-F]{2}|[nrt\\])")
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"\\": b"\\"}
_SORTED_BYTES = 24  # numpy sorts by this much of each token; Python sorts the few that are longer


def unescaped(text: bytes) -> bytes:
    r"""What \n, \r, \t, \\ and \xNN stand for."""
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1]) or bytes.fromhex(found[1][1:].decode()), text)


def containing(vocabulary: Vocabulary, needle: bytes, *, fold: bool = False) -> Ints:
    """The ids of the tokens that hold `needle`; with `fold`, whatever the case of its ASCII letters."""
    return _occurrences(vocabulary, needle, fold=fold)[0]


def without_markers(tokenizer: Tokenizer, vocabulary: Vocabulary) -> Vocabulary:
    """`Tokenizer.token_bytes` of all its `vocabulary` at once: " low" for "▁low", "er" for "##er"."""
    model, offsets = tokenizer.model, vocabulary.offsets
    if model.byte_level and not (model.prefix or model.suffix):
        return vocabulary
    blob, kept = np.frombuffer(vocabulary.blob, np.uint8).copy(), np.ones(len(vocabulary.blob), bool)
    marked = ~np.isin(vocabulary.kinds, [Kind.SPECIAL, Kind.UNKNOWN, Kind.BYTE])

    def cut(at: Ints, size: int) -> None:
        kept[at[:, None] + np.arange(size)] = False

    if size := len(model.prefix):
        ids, at = _occurrences(vocabulary, model.prefix)
        cut(at[marked[ids] & (at == offsets[ids]) & (vocabulary.lengths[ids] > size)], size)
    if size := len(model.suffix):
        ids, at = _occurrences(vocabulary, model.suffix)
        cut(at[marked[ids] & (at + size == offsets[ids + 1])], size)
    ids, at = _occurrences(vocabulary, SPACE_MARKER)
    ids, at = ids[marked[ids]], at[marked[ids]]
    if len(ids) and SPACE_MARKER not in tokenizer.token_bytes(int(ids[0])):
        blob[at] = ord(" ")
        cut(at + 1, len(SPACE_MARKER) - 1)
    for id in np.flatnonzero(vocabulary.kinds == Kind.BYTE).tolist():
        blob[offsets[id]] = tokenizer.token_bytes(id)[0]
        kept[offsets[id] + 1 : offsets[id + 1]] = False
    return Vocabulary(blob[kept].tobytes(), ints(np.append(0, np.cumsum(kept))[offsets]), vocabulary.kinds)


def _occurrences(vocabulary: Vocabulary, needle: bytes, *, fold: bool = False) -> tuple[Ints, Ints]:
    """For each occurrence of `needle`, the token's id and the offset in the vocabulary's blob."""
    blob = np.frombuffer(vocabulary.blob.lower() if fold else vocabulary.blob, np.uint8)
    needle = needle.lower() if fold else needle
    at = np.flatnonzero(blob[: max(0, len(blob) - len(needle) + 1)] == needle[0])
    for step, byte in enumerate(needle[1:], 1):
        if not len(at):
            break
        at = at[blob[at + step] == byte]
    ids = np.searchsorted(vocabulary.offsets, at.astype(np.int32), "right") - 1
    inside = at + len(needle) <= vocabulary.offsets[ids + 1]
    return ints(ids[inside]), ints(at[inside])


def text_order(vocabulary: Vocabulary) -> Ints:
    """By id, each token's place when all are sorted by their bytes."""
    starts, lengths = vocabulary.offsets[:-1], vocabulary.lengths
    padded = np.frombuffer(vocabulary.blob + bytes(_SORTED_BYTES), np.uint8)
    heads: NDArray[np.uint8] = np.lib.stride_tricks.sliding_window_view(padded, _SORTED_BYTES)[starts]
    heads[np.arange(_SORTED_BYTES) >= lengths[:, None]] = 0
    ties = lengths.copy()
    long = sorted(np.flatnonzero(lengths > _SORTED_BYTES).tolist(), key=vocabulary.__getitem__)
    ties[long] = _SORTED_BYTES + 1 + np.arange(len(long))
    words = heads.view(">u8").astype(np.uint64)
    places = np.empty(len(vocabulary), np.int32)
    places[np.lexsort((ties, *words.T[::-1]))] = np.arange(len(vocabulary))
    return places
