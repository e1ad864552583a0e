"""Find tokens by their text, and order them by it, without a Python loop over the vocabulary."""

import re

import numpy as np
from numpy.typing import NDArray

from explorer.core.vocabulary import Vocabulary
from explorer.native.boundary import Ints, ints

_ESCAPE = re.compile(rb"\\(x[0-9a-fA-F]{2}|[nrt\\])")
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"\\": b"\\"}
_SORTED_BYTES = 24  # numpy sorts by this much of each token; Python sorts the few that are longer


def unescaped(text: bytes) -> bytes:
    r"""What \n, \r, \t, \\ and \xNN stand for."""
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1]) or bytes.fromhex(found[1][1:].decode()), text)


def containing(vocabulary: Vocabulary, needle: bytes, *, fold: bool = False) -> Ints:
    """The ids of the tokens that hold `needle`; with `fold`, whatever the case of its ASCII letters."""
    blob = np.frombuffer(vocabulary.blob.lower() if fold else vocabulary.blob, np.uint8)
    needle = needle.lower() if fold else needle
    at = np.flatnonzero(blob[: max(0, len(blob) - len(needle) + 1)] == needle[0])
    for step, byte in enumerate(needle[1:], 1):
        if not len(at):
            break
        at = at[blob[at + step] == byte]
    ids = np.searchsorted(vocabulary.offsets, at.astype(np.int32), "right") - 1
    return ints(ids[at + len(needle) <= vocabulary.offsets[ids + 1]])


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
