"""Finds the tokens that encoding never gives, or does not give back."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.analysis.vocabulary.token_classes import Content
from explorer.analysis.vocabulary.token_search import containing
from explorer.base.progress import Progress
from explorer.core.batch import Documents
from explorer.core.stream import Stream
from explorer.core.tokenizer import SPACE_MARKER, Tokenizer
from explorer.core.vocabulary import Kind
from explorer.native.boundary import Ints, ints
from explorer.native.scan import NO_SCANNER

# What is put before and after a token's text, to see whether the split ever leaves it in one piece.
# The last two finish the contractions 're, 've and 'll, which split patterns name.
SETTINGS = (*product((b"", b"a", b" ", b"1", b".", b"\n"), repeat=2), (b"a", b"e"), (b"a", b"l"))
_BLOCK = 4096  # tokens at a time


def _blocks(ids: Ints, progress: Progress) -> Iterator[Ints]:
    for start in range(0, len(ids), _BLOCK):
        progress(0, 0)
        yield ids[start : start + _BLOCK]


def _ordinary(table: VocabularyTable) -> Ints:
    return ints(np.flatnonzero(table.vocabulary.kinds == Kind.NORMAL))


def _writable(table: VocabularyTable) -> Ints:
    """The ordinary tokens that can be written as text."""
    ids = _ordinary(table)
    return ints(ids[(table.classes.contents[ids] != Content.PARTIAL) & (table.plain.lengths[ids] > 0)])


def duplicates(table: VocabularyTable) -> Ints:
    """Ordinary tokens that are spelled like another token, next to each other."""
    vocabulary, known = table.vocabulary, table.vocabulary.ids
    if len(known) == len(table):
        return ints([])
    repeated = {token for id in table.ids.tolist() if known[token := vocabulary[id]] != id}
    return ints(
        sorted((id for id in table.ids.tolist() if vocabulary[id] in repeated), key=vocabulary.__getitem__)
    )


def unreachable(table: VocabularyTable) -> Ints:
    """BPE tokens of more than one symbol that the merges, applied to the token's own text, do not make."""
    model, ids = table.tokenizer.model, _ordinary(table)
    if not model.has_merges:
        return ints([])
    ids = ids[model.ranks[ids] < 0]
    spelled = ((table.vocabulary[id].removeprefix(model.prefix), id) for id in ids.tolist())
    return ints([id for token, id in spelled if model.symbol_count(token.removesuffix(model.suffix)) > 1])


def outscored(table: VocabularyTable, progress: Progress) -> Ints:
    """Unigram tokens whose own text scores higher in parts. Then so does every text that holds them."""
    model, found = table.tokenizer.model, [ints([])]
    for ids in _blocks(_writable(table), progress) if model.takes_best_path else ():
        stream = Documents.of([table.vocabulary[id] for id in ids.tolist()]).stream
        found.append(ints(np.setdiff1d(ids, model.encode(stream, NO_SCANNER)[0])))
    return np.concatenate(found)


def cut_apart(table: VocabularyTable, progress: Progress) -> Ints:
    """Tokens whose text the normalizer changes, or the split cuts, in each of `SETTINGS`."""
    ids, unknown = _writable(table), table.tokenizer.model.unknown
    if unknown is not None and table.vocabulary[unknown]:  # a merge with it is made from other text
        ids = ints(np.setdiff1d(ids, containing(table.vocabulary, table.vocabulary[unknown])))
    for before, after in SETTINGS:
        ids = ints(
            np.concatenate([[], *(_not_held(table, some, before, after) for some in _blocks(ids, progress))])
        )
    # A token that is cut in every setting may still be on the way to a longer one that is not.
    merges, cut = table.tokenizer.merges, np.zeros(len(table.vocabulary), bool)
    cut[ids] = True
    made = np.zeros(len(cut), bool)
    made[_writable(table)] = True
    while len(ids) and len(merges):
        live = (made & ~cut)[merges.result]
        cut[merges.left[live]] = cut[merges.right[live]] = False
        if cut[ids].all():
            break
        ids = ids[cut[ids]]
    return ids


def _not_held(table: VocabularyTable, ids: Ints, before: bytes, after: bytes) -> Ints:
    """The tokens that, between `before` and `after`, no piece holds in a place that their markers allow."""
    tokenizer, model = table.tokenizer, table.tokenizer.model
    documents = Documents.of([before + table.plain[id] + after for id in ids.tolist()])
    stream = tokenizer.added.cut_raw(documents.stream, True).through(tokenizer.normalizers)
    stream = tokenizer.added.cut_normalized(stream, True, tokenizer.normalizers).through(tokenizer.splitters)
    tokens, held = table.vocabulary.tokens, set()
    for id, piece in zip(ids[_owners(documents, stream)].tolist(), _pieces(stream), strict=True):
        token = tokens[id]
        if not model.prefix:
            fits = token in piece + model.suffix
        elif token.startswith(model.prefix) and token != model.prefix:
            fits = token[len(model.prefix) :] in piece[1:] + model.suffix
        else:
            fits = (piece + model.suffix).startswith(token)
        if fits and piece:
            held.add(id)
    return ids[~np.isin(ids, list(held))]


def _owners(documents: Documents, stream: Stream) -> NDArray[np.intp]:
    """The document of each piece."""
    return np.searchsorted(documents.ends, stream.original_spans(stream.starts, stream.ends)[0])


def _pieces(stream: Stream) -> list[bytes]:
    """Each piece's text. An added token's is empty, since the model never sees it."""
    ends = np.where(stream.ids < 0, stream.ends, stream.starts)
    return [stream.data[start:end] for start, end in zip(stream.starts.tolist(), ends.tolist(), strict=True)]


def not_returned(table: VocabularyTable, explained: Ints, progress: Progress) -> Ints:
    """Tokens for which `encode(decode([id]))` is not `[id]`, besides those already `explained`.

    Only a token that can be a whole text is tried: "▁low" and "low</w>", but not "##er".
    """
    tokenizer, found = table.tokenizer, []
    ids = ints(np.setdiff1d(_writable(table), explained))
    trimmed = any(decoder.spaces_texts for decoder in tokenizer.decoders)
    for some in _blocks(ids[_stand_alone(table, ids)], progress):
        # Decoding a token at a time is slow, so it is kept for those that fail a quicker test.
        texts = [table.plain[id].removeprefix(b" " * trimmed) for id in some.tolist()]
        if tokenizer.decode_bytes(some).replace(b" ", b"") == b"".join(texts).replace(b" ", b""):
            some = _changed(tokenizer, some, texts)
        found += _changed(tokenizer, some, [tokenizer.decode_bytes([id]) for id in some.tolist()]).tolist()
    return ints(found)


def _stand_alone(table: VocabularyTable, ids: Ints) -> NDArray[np.bool_]:
    tokenizer, model = table.tokenizer, table.tokenizer.model
    first, _, last = b"".join(_pieces(tokenizer.prepare(b"a"))).partition(b"a")  # put round every text
    strips = not first and _pieces(tokenizer.prepare(b" a")) == _pieces(tokenizer.prepare(b"a"))
    return np.array(
        [
            token.startswith(first)
            and token != first + last
            and not (strips and token.startswith((b" ", SPACE_MARKER)))
            and token.endswith(last + model.suffix)
            and not (model.prefix and token.startswith(model.prefix))
            for token in map(table.vocabulary.__getitem__, ids.tolist())
        ],
        bool,
    )


def _changed(tokenizer: Tokenizer, ids: Ints, texts: list[bytes]) -> Ints:
    batch = tokenizer.encode_batch([text.decode(errors="replace") for text in texts])
    firsts = np.append(batch.ids, -1)[batch.offsets[:-1]]
    return ints(ids[(batch.counts != 1) | (firsts != ids)])
