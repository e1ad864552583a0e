"""Checks, shared by the writers, that an exported file will give the same ids in its own library."""

from collections.abc import Iterable
from typing import cast

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken
from explorer.core.models import BPE
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind, Merges
from explorer.formats.file_errors import MAX_TOKEN_BYTES, MAX_TOKENS, quoted
from explorer.native.boundary import Ints


class Unfaithful(ExplorerError):
    """The format's own library would give other ids. The message is the reason, as a clause."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unfaithful(otherwise)


def plain_byte_bpe(tokenizer: Tokenizer) -> BPE:
    """The model, if the tokenizer is no more than a split, byte-level merges and special tokens."""
    model = cast(BPE, tokenizer.model)
    if model.algorithm != "Byte-level BPE":
        raise Unfaithful(f"the format holds only byte-level BPE, and this is {model.algorithm}")
    require(not (model.prefix or model.suffix), "the format cannot mark the start or end of a word")
    for step in tokenizer.normalizers:
        raise Unfaithful(f"the format cannot store a normalizer ({step.describe()})")
    for token in tokenizer.added.tokens:
        require(token.special, f"the format cannot store an added token such as {quoted(token.content)}")
    return model


def firing_merges(model: BPE) -> Merges:
    """The merges that can fire, in order. Two models that agree on these merge every piece alike.

    Wherever a token is made, no merge has crossed its edges, so it is made as it would be standing alone: by
    one merge, whichever others spell it.
    """
    return model.merges[np.unique(model.ranks[model.ranks >= 0])]


def unmade_tokens(model: BPE) -> Ints:
    """The tokens of several bytes that no merge makes. Only a whole-piece lookup finds them."""
    vocabulary = model.vocabulary
    unmade = (vocabulary.kinds == Kind.NORMAL) & (vocabulary.lengths > 1) & (model.ranks < 0)
    return np.flatnonzero(unmade).astype(np.int32)


def is_well_ordered(merges: Merges, size: int) -> bool:
    """Whether no merge makes a half of an earlier one.

    Then merging every occurrence of a pair at once, as subword-nmt does, equals merging one at a time.
    """
    last_made = np.full(size, -1)
    np.maximum.at(last_made, merges.result, np.arange(len(merges)))
    return bool((np.maximum(last_made[merges.left], last_made[merges.right]) < np.arange(len(merges))).all())


def ids_by_spelling(
    tokenizer: Tokenizer, spellings: list[str], added: Iterable[AddedToken]
) -> dict[str, int]:
    """The model's tokens and `added`, in id order. An added token is spelled as its text."""
    vocabulary = tokenizer.model.vocabulary
    by_id = {id: spellings[id] for id in np.flatnonzero(vocabulary.kinds).tolist()}
    for id in vocabulary.ids_of(Kind.SPECIAL):
        by_id[id] = vocabulary[id].decode(errors="replace")
    for token in added:
        by_id.setdefault(token.id, token.content)
    ids = {by_id[id]: id for id in sorted(by_id)}
    if len(ids) < len(by_id):
        twice = next(spelling for id, spelling in by_id.items() if ids[spelling] != id)
        raise Unfaithful(f"two of its tokens are spelled {quoted(twice)}")
    return ids


def require_reopenable(tokenizer: Tokenizer) -> None:
    """Refuse what no format can hold: random sampling, or a size past the limits for reading."""
    require(tokenizer.sampling is None, "it samples at random; save the vocabulary that it was made from")
    vocabulary = tokenizer.vocabulary
    require(
        len(vocabulary) <= MAX_TOKENS, f"it has over {MAX_TOKENS:,} tokens, and could not be opened again"
    )
    require(
        vocabulary.lengths.max(initial=0) <= MAX_TOKEN_BYTES,
        f"it has a token of over {MAX_TOKEN_BYTES:,} bytes, and could not be opened again",
    )
