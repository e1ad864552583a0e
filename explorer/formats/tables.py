"""Converts tokens and merges between their spellings in files and the core's arrays."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.byte_symbols import ALPHABET, in_alphabet
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.formats.file_errors import MAX_MERGES, MAX_TOKEN_BYTES, MAX_TOKENS, check_limit, damaged, quoted

_BYTE_OF = np.full(max(map(ord, ALPHABET)) + 2, -1, np.int16)  # the last entry stands for all beyond it
_BYTE_OF[list(map(ord, ALPHABET))] = range(256)


def checked(vocabulary: Vocabulary) -> Vocabulary:
    if not vocabulary.size:
        raise damaged("it holds no tokens")
    check_limit(len(vocabulary), MAX_TOKENS, "tokens")
    check_limit(int(vocabulary.lengths.max()), MAX_TOKEN_BYTES, "bytes in one token")
    if vocabulary.scores is not None and not np.isfinite(vocabulary.scores).all():
        raise damaged(
            f"the score of token {np.isfinite(vocabulary.scores).argmin():,} is not a finite number"
        )
    return vocabulary


def vocabulary_of(
    spellings: Sequence[str], kinds: ArrayLike, scores: ArrayLike | None = None, *, byte_level: bool = False
) -> Vocabulary:
    """Build a vocabulary from spellings in id order.

    In a byte-level file, a token spelled outside the alphabet is plain text that the model can never produce,
    such as "<｜User｜>". It is kept as that text, and as special.
    """
    check_limit(len(spellings), MAX_TOKENS, "tokens")
    if not byte_level:
        return checked(Vocabulary.of([spelling.encode() for spelling in spellings], kinds, scores))
    offsets = np.cumsum([0, *map(len, spellings)], dtype=np.int32)
    data = _BYTE_OF.take(np.frombuffer("".join(spellings).encode("utf-32-le"), "<u4"), mode="clip")
    vocabulary = Vocabulary(data.astype(np.uint8).tobytes(), offsets, np.array(kinds, np.uint8))
    vocabulary = replace(vocabulary, scores=None if scores is None else np.array(scores, np.float64))
    foreign = sorted(set((offsets.searchsorted(np.flatnonzero(data < 0), "right") - 1).tolist()))
    if not foreign:
        return checked(vocabulary)
    respelled = list(spellings)
    for id in foreign:
        respelled[id] = in_alphabet(spellings[id].encode())
    vocabulary.kinds[foreign] = Kind.SPECIAL
    return vocabulary_of(respelled, vocabulary.kinds, scores, byte_level=True)


def vocabulary_by_id(ids: Mapping[str, Any], *, byte_level: bool = False) -> Vocabulary:
    """Build a vocabulary from a JSON object of spelling: id."""
    for spelling, id in ids.items():
        if type(id) is not int or not 0 <= id < MAX_TOKENS:
            raise damaged(
                f"token {quoted(spelling)} has the id {quoted(id)}, not a whole number from 0 to "
                f"{MAX_TOKENS - 1:,}"
            )
    spellings = [""] * (max(ids.values(), default=-1) + 1)
    kinds = bytearray(len(spellings))
    normal = int(Kind.NORMAL)
    for spelling, id in ids.items():
        if kinds[id]:
            raise damaged(f"tokens {quoted(spellings[id])} and {quoted(spelling)} share the id {id:,}")
        spellings[id], kinds[id] = spelling, normal
    return vocabulary_of(spellings, np.frombuffer(kinds, np.uint8), byte_level=byte_level)


def merges_of(
    pairs: Sequence[Any], ids: Mapping[str, int], vocabulary: Vocabulary, prefix: str = ""
) -> Merges:
    """Build merges from "left right" or [left, right] items. The result drops a right half's `prefix`."""
    check_limit(len(pairs), MAX_MERGES, "merges")
    flat = array("i")
    skip = len(prefix)
    try:
        for pair in pairs:
            left, right = pair if type(pair) is list else pair.split(" ")
            flat.extend((ids[left], ids[right], ids[left + right[skip:]]))
    except KeyError as error:
        needed = quoted(error.args[0])
        raise damaged(
            f"merge {len(flat) // 3 + 1:,}, {quoted(pair)}, needs the token {needed}, which the vocabulary "
            "lacks"
        ) from error
    except (ValueError, TypeError, AttributeError) as error:
        raise damaged(f"merge {len(flat) // 3 + 1:,}, {quoted(pair)}, is not a pair of tokens") from error
    rows = np.frombuffer(flat, np.intc).reshape(-1, 3)
    # A merge of tokens that the model never produces can never fire.
    return Merges.of(rows[(vocabulary.kinds[rows] != Kind.SPECIAL).all(axis=1)])


def first_of_each_pair(merges: Merges) -> Merges:
    """Drop repeated pairs, for the formats in which a pair keeps its first rank."""
    _, firsts = np.unique(merges.left.astype(np.int64) << 32 | merges.right, return_index=True)
    return merges[np.sort(firsts)]


def spellings_of(vocabulary: Vocabulary, *, byte_level: bool) -> list[str]:
    """Every token as a file spells it, by id."""
    if not byte_level:
        return [token.decode() for token in vocabulary.tokens]
    text = in_alphabet(vocabulary.blob)
    return [text[start:end] for start, end in pairwise(vocabulary.offsets.tolist())]
