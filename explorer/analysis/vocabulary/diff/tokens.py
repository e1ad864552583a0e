"""Which tokens and merges two vocabularies have in common."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from explorer.core.models import BPE
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind, Merges
from explorer.formats.export_checks import firing_merges
from explorer.native.boundary import Ints, ints


@dataclass(frozen=True, eq=False)
class TokenDiff:
    """`shared_a[i]` and `shared_b[i]` are the ids of one token. All but `shared_b` are in order of id."""

    shared_a: Ints
    shared_b: Ints
    only_a: Ints
    only_b: Ints
    respelled: bool

    @property
    def shared(self) -> int:
        return len(self.shared_a)

    @property
    def moved(self) -> tuple[Ints, Ints]:
        differs = self.shared_a != self.shared_b
        return self.shared_a[differs], self.shared_b[differs]

    @property
    def same_id(self) -> int:
        return int(np.count_nonzero(self.shared_a == self.shared_b))


def diff_tokens(a: Tokenizer, b: Tokenizer) -> TokenDiff:
    """Across families, tokens match by the text they stand for: "▁low" is " low", and "##est" is "est"."""
    respelled = _markers(a) != _markers(b)
    spelled_a, spelled_b = (_as_text(each) if respelled else each.vocabulary.tokens for each in (a, b))
    ids_a, ids_b = (np.flatnonzero(each.vocabulary.kinds) for each in (a, b))
    # Several ids can have one spelling. Those that stay put pair off first, so that nothing moves needlessly.
    partner = np.full(len(spelled_a), -1, np.int32)
    both = np.intersect1d(ids_a, ids_b, assume_unique=True).tolist()
    kept = ints([id for id in both if spelled_a[id] == spelled_b[id]])
    partner[kept] = kept
    free = {spelled_b[id]: id for id in np.setdiff1d(ids_b, kept, assume_unique=True).tolist()}
    rest = np.setdiff1d(ids_a, kept, assume_unique=True)[::-1]
    partner[rest] = [free.pop(spelled_a[id], -1) for id in rest.tolist()]
    shared = np.flatnonzero(partner >= 0)
    only_a, only_b = np.setdiff1d(ids_a, shared, True), np.setdiff1d(ids_b, partner[shared], True)
    return TokenDiff(ints(shared), partner[shared], ints(only_a), ints(only_b), respelled)


def _markers(tokenizer: Tokenizer) -> tuple[bool, bytes, bytes]:
    model = tokenizer.model
    return model.byte_level, model.prefix, model.suffix


def _as_text(tokenizer: Tokenizer) -> list[bytes]:
    byte_level, prefix, suffix = _markers(tokenizer)
    vocabulary = tokenizer.vocabulary

    def text(token: bytes, kind: int) -> bytes:
        if kind == Kind.BYTE:
            return bytes([int(token[3:5], 16)])
        if kind in (Kind.SPECIAL, Kind.UNKNOWN):
            return token
        if suffix and token.endswith(suffix):
            token = token.removesuffix(suffix) + b" "
        if prefix:
            return token.removeprefix(prefix) if token.startswith(prefix) else b" " + token
        return token if byte_level else token.replace("▁".encode(), b" ")

    return [text(*each) for each in zip(vocabulary.tokens, vocabulary.kinds.tolist(), strict=True)]


def first_different_merge(a: Tokenizer, b: Tokenizer, tokens: TokenDiff) -> int | None:
    """The lowest rank at which they join different tokens, or at which one list ends; None if they agree."""
    count = min(len(a.merges), len(b.merges))
    differing = _differing(a.merges[:count], b.merges[:count], len(a.vocabulary), tokens)
    if len(differing):
        return int(differing[0])
    return None if len(a.merges) == len(b.merges) else count


def merge_alike(a: Tokenizer, b: Tokenizer, tokens: TokenDiff) -> bool:
    """Whether the merges that can apply are the same, and in the same order."""
    if not (a.model.has_merges and b.model.has_merges):
        return False
    if (a.vocabulary.scores is None) != (b.vocabulary.scores is None):  # scores can tie, and ranks cannot
        return False
    ours, theirs = (firing_merges(cast(BPE, each.model)) for each in (a, b))
    return len(ours) == len(theirs) and not len(_differing(ours, theirs, len(a.vocabulary), tokens))


def _differing(ours: Merges, theirs: Merges, size: int, tokens: TokenDiff) -> Ints:
    """The ranks at which two lists of one length join different tokens. A has `size` ids."""
    in_b = np.full(size, -1, np.int32)
    in_b[tokens.shared_a] = tokens.shared_b
    return ints(np.flatnonzero((in_b[ours.left] != theirs.left) | (in_b[ours.right] != theirs.right)))
