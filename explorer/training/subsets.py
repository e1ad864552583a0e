"""Which tokens of a vocabulary may go, in what order, and the vocabulary that is left."""

import heapq
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from explorer.core.models import BPE, Model
from explorer.core.token_map import TokenMap
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.native.boundary import Ints, ints
from explorer.native.train import PieceCounts
from explorer.training.pieces import encode_pieces

Mask = NDArray[np.bool_]  # by the base's id


class RemovalOrder:
    """The least used token that no other is built from goes first, so that all the others stay reachable.

    Its uses pass to its two halves. Of tokens used equally, those that no text reaches go first, and then
    those that the base ranks lowest: by score in Unigram, and otherwise by id.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        model, count = tokenizer.model, len(tokenizer.vocabulary)
        made = np.flatnonzero(model.ranks >= 0)
        self._halves = np.full((count, 2), -1, np.int32)
        self._halves[made] = np.column_stack([model.merges.left, model.merges.right])[model.ranks[made]]
        self._stays = _must_stay(tokenizer)
        while not self._stays[halves := _present(self._halves[self._stays])].all():
            self._stays[halves] = True
        self.least = int(self._stays.sum())
        scores = None if model.has_merges else model.vocabulary.scores
        worth = -np.arange(len(model.vocabulary)) if scores is None else scores
        self._place = np.argsort(np.lexsort((worth, _reachable(model)))).tolist()

    def next(self, kept: Mask, uses: NDArray[np.float64], count: int) -> Ints:
        """The next `count` of the kept tokens to go."""
        users = np.bincount(_present(self._halves[kept]), minlength=len(kept))
        leaves = np.flatnonzero(kept & ~self._stays & (users == 0)).tolist()
        used, place, removed = uses.tolist(), self._place, list[int]()
        heap = [(used[id], place[id], id) for id in leaves]
        heapq.heapify(heap)
        while len(removed) < count:
            removed.append(id := heapq.heappop(heap)[2])
            for half in self._halves[id].tolist():
                if half >= 0:
                    used[half] += used[id]
                    users[half] -= 1
                    if not users[half] and not self._stays[half]:
                        heapq.heappush(heap, (used[half], place[half], half))
        return ints(removed)


def _present(ids: NDArray[Any]) -> NDArray[Any]:
    return ids[ids >= 0]


def _must_stay(tokenizer: Tokenizer) -> Mask:
    """Every token that is not an ordinary one, and those without which some character would be lost."""
    model, vocabulary, template = tokenizer.model, tokenizer.vocabulary, tokenizer.template
    stays = ~np.isin(vocabulary.kinds, (Kind.NORMAL, Kind.ABSENT))
    named = [*template.before, *template.after, *(id for id, _ in template.pair), *tokenizer.stop_ids]
    named += (vocabulary.ids.get(content.encode(), -1) for content in tokenizer.roles.values())
    stays[[id for id in named if vocabulary.has(id)]] = True
    charset = "latin-1" if model.byte_level else "utf-8"
    texts = {
        id: _unmarked(vocabulary.tokens[id], model).decode(charset, errors="replace")
        for id in np.flatnonzero(vocabulary.kinds == Kind.NORMAL).tolist()
    }
    alphabet = {text for text in texts.values() if len(text) == 1}
    by_match = not (model.has_merges or model.byte_fallback)
    for id, text in texts.items():
        stays[id] |= len(text) == 1 or (by_match and not alphabet.issuperset(text))
    return np.asarray(stays)


def _unmarked(token: bytes, model: Model) -> bytes:
    token = token.removeprefix(model.prefix) or token
    return token.removesuffix(model.suffix) or token


def _reachable(model: Model) -> Mask:
    vocabulary = model.vocabulary
    if model.has_merges:
        return np.asarray((model.ranks >= 0) | model.whole_piece)
    reached = np.ones(len(vocabulary), bool)
    if vocabulary.scores is not None:  # in Unigram, a token's own spelling may score higher in parts
        spellings = PieceCounts(vocabulary.blob, vocabulary.offsets[1:], np.ones(len(vocabulary), np.int64))
        reached = np.diff(encode_pieces(model, spellings)[1], prepend=0) == 1
    return reached


def model_of(model: Model, kept: Mask, *, warm: bool = False) -> Model:
    """With only the kept tokens, numbered afresh in their old order."""
    if kept.all():
        return model
    old, new_id = model.vocabulary, _new_ids(kept)
    own = kept[: len(old)]
    vocabulary = Vocabulary(
        np.frombuffer(old.blob, np.uint8)[np.repeat(own, old.lengths)].tobytes(),
        ints(np.r_[0, np.cumsum(old.lengths[own])]),
        old.kinds[own],
        None if old.scores is None else old.scores[own],
    )
    changes: dict[str, Any] = {"unknown": None if model.unknown is None else int(new_id[model.unknown])}
    if model.has_merges and (listed := cast(BPE, model).listed) is not None:
        whole = kept[listed.left] & kept[listed.right] & kept[listed.result]
        changes["listed"] = Merges(
            *(new_id[ids[whole]] for ids in (listed.left, listed.right, listed.result))
        )
    return replace(model, vocabulary=vocabulary, warm=warm, **changes)


def tokenizer_of(base: Tokenizer, kept: Mask) -> Tokenizer:
    new_id, template = _new_ids(kept).tolist(), base.template

    def renumbered(ids: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(new_id[id] for id in ids if base.vocabulary.has(id))

    pair = tuple((new_id[id] if base.vocabulary.has(id) else id, type_id) for id, type_id in template.pair)
    return replace(
        base,
        model=model_of(base.model, kept, warm=base.model.warm),
        added=replace(
            base.added, tokens=tuple(replace(each, id=new_id[each.id]) for each in base.added.tokens)
        ),
        template=Template(renumbered(template.before), renumbered(template.after), pair),
        stop_ids=renumbered(base.stop_ids),
        token_map=TokenMap.one_each(ints(np.flatnonzero(kept))),
    )


def _new_ids(kept: Mask) -> Ints:
    return np.cumsum(kept, dtype=np.int32) - np.int32(1)
