"""Restates a tokenizer between SentencePiece's terms and tokenizers', where both give the same ids.

SentencePiece has one normalizer, and its BPE joins by score. tokenizers has a row of steps, and lists merges.
"""

from dataclasses import replace

import numpy as np

from explorer.core import decoders as d
from explorer.core.models import BPE, Model, Unigram
from explorer.core.normalizers import MARKER, Prepend, Replace, Scheme, SentencePieceNormalizer
from explorer.core.splitters import Metaspace
from explorer.core.stream import Step
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind, Vocabulary
from explorer.formats import charsmaps
from explorer.formats.export_checks import Unfaithful, firing_merges, require
from explorer.formats.file_errors import quoted

NEVER_CHOSEN = -10_000.0
"""A Unigram score so low that a token's own characters always beat it."""

_ESCAPING = tuple(Replace(*rule) for rule in charsmaps.ESCAPES.items())
_UNESCAPING = tuple(d.ReplaceDecoder(new, old) for old, new in reversed(charsmaps.ESCAPES.items()))
_SCORE_STEPS = 128  # sums of multiples of its inverse are exact in float32 as in float64
_START_OVER = "; start from the model's own tokenizer.json"


def for_tokenizers(tokenizer: Tokenizer) -> Tokenizer:
    """The same tokenizer without the parts that only SentencePiece has."""
    model, vocabulary = tokenizer.model, tokenizer.model.vocabulary
    by_score = isinstance(model, BPE) and model.listed is None and vocabulary.scores is not None
    as_sentencepiece = isinstance(model, Unigram) and model.sentencepiece
    if by_score or as_sentencepiece:
        added = {token.id for token in tokenizer.added.tokens}
        for id in vocabulary.ids_of(Kind.ADDED):
            name = quoted(tokenizer.token_text(id))
            require(id in added, f"tokenizers cannot match {name} as SentencePiece does{_START_OVER}")
        require(Kind.UNUSED not in vocabulary.kinds, "tokenizers cannot undo SentencePiece's unused pieces")
        model = _with_listed_merges(model) if isinstance(model, BPE) else _with_plain_scores(model)
    normalizers = tuple(each for step in tokenizer.normalizers for each in _plain_steps(step))
    decoders = tuple(each for step in tokenizer.decoders for each in _plain_decoders(step))
    return replace(tokenizer, model=model, normalizers=normalizers, decoders=decoders)


def _plain_steps(step: Step) -> tuple[Step, ...]:
    if not isinstance(step, SentencePieceNormalizer):
        return (step,)
    require(
        step.charsmap in (b"", charsmaps.escaping()),
        f"tokenizers applies a character map differently from SentencePiece{_START_OVER}",
    )
    require(
        step.escape_whitespaces and not (step.remove_extra_whitespaces or step.whitespace_as_suffix),
        f"tokenizers trims and marks spaces differently from SentencePiece{_START_OVER}",
    )
    prefix = (Prepend(MARKER),) * step.add_dummy_prefix
    return (*_ESCAPING * bool(step.charsmap), *prefix, Replace(" ", MARKER))


def _plain_decoders(step: d.Decoder) -> tuple[d.Decoder, ...]:
    is_ours = isinstance(step, d.Denormalizer) and step.rules.charsmap == charsmaps.unescaping()
    return _UNESCAPING if is_ours else (step,)


def _with_listed_merges(model: BPE) -> BPE:
    """Of merges with equal scores SentencePiece takes the leftmost, which a list cannot say in general.

    It can for runs of one character, such as Llama's spaces: the leftmost is the run that is already longest.
    """
    merges, vocabulary = firing_merges(model), model.vocabulary
    scores = np.asarray(vocabulary.scores)[merges.result]
    _, places, counts = np.unique(scores, return_inverse=True, return_counts=True)
    require(
        all(len(set(vocabulary[id].decode())) == 1 for id in merges.result[counts[places] > 1].tolist()),
        "SentencePiece joins by score, and settles equal scores in a way that no list of merges can state",
    )
    order = np.lexsort((-vocabulary.lengths[merges.result], -scores))
    return replace(model, listed=merges[order])


def _with_plain_scores(model: Model) -> Unigram:
    _require_alike_unigrams(model, model.vocabulary.kinds != Kind.NORMAL, _START_OVER)
    vocabulary = replace(model.vocabulary, kinds=np.full(len(model.vocabulary), Kind.NORMAL, np.uint8))
    return Unigram(vocabulary, model.unknown, byte_fallback=model.byte_fallback, warm=False)


def _require_alike_unigrams(model: Model, reserved: np.ndarray, advice: str = "") -> None:
    """tokenizers sums scores in float64, and lets text match a reserved token such as "<0x41>"."""
    scores = np.asarray(model.vocabulary.scores)
    require(
        not (scores * _SCORE_STEPS % 1).any() and (scores[reserved] <= NEVER_CHOSEN).all(),
        f"tokenizers adds scores and treats control tokens differently from SentencePiece{advice}",
    )


def for_sentencepiece(tokenizer: Tokenizer) -> tuple[Vocabulary, SentencePieceNormalizer]:
    """The pieces and the normalizer of a .model file. There, text never spells a special token."""
    model = tokenizer.model
    if not isinstance(model, BPE | Unigram) or model.byte_level or model.prefix or model.suffix:
        marked = " that marks words in another way" if model.algorithm == "Character-level BPE" else ""
        raise Unfaithful(
            f"the format holds BPE and Unigram over characters and {MARKER}, and this is {model.algorithm}"
            f"{marked}"
        )
    require(model.unknown is not None, "the format needs an unknown token")
    require(
        not model.byte_fallback or model.fallback_ids.min() >= 0, "byte fallback there needs all 256 bytes"
    )
    pieces, normalizer = tokenizer.vocabulary, _normalizer(tokenizer)
    require(pieces.kinds.all(), "the format cannot leave an id without a token")
    require(len(pieces.ids) == len(pieces), "two of its tokens are spelled alike")
    for token in tokenizer.added.tokens:
        user_defined = model.vocabulary.has(token.id) and model.vocabulary.kinds[token.id] == Kind.ADDED
        require(
            token.special or user_defined,
            f"SentencePiece would match the added token {quoted(token.content)} differently",
        )
    if isinstance(model, BPE) and not (model.listed is None and pieces.scores is not None):
        return _scored(model, pieces), normalizer
    if isinstance(model, Unigram) and not model.sentencepiece:
        _require_alike_unigrams(model, pieces.kinds[: len(model.vocabulary)] != Kind.NORMAL)
    return pieces, normalizer


def _normalizer(tokenizer: Tokenizer) -> SentencePieceNormalizer:
    steps = tokenizer.steps
    if len(steps) == 1 and isinstance(steps[0], SentencePieceNormalizer):
        return steps[0]
    escapes = steps[: len(_ESCAPING)] == _ESCAPING
    steps = steps[len(_ESCAPING) * escapes :]
    prefix = steps[:1] == (Prepend(MARKER),)
    marks = [(Replace(" ", MARKER),), (Metaspace(prepend=Scheme.NEVER, split=False),)]
    if not any(MARKER.encode() in token[1:] for token in tokenizer.model.vocabulary.tokens):
        marks.append((Metaspace(prepend=Scheme.NEVER),))  # no token could cross its cuts
    described = "; ".join(step.describe() for step in tokenizer.steps) or "none"
    require(
        steps[prefix:] in marks, f"SentencePiece cannot prepare text exactly as its steps do ({described})"
    )
    charsmap = charsmaps.escaping() if escapes else b""
    return SentencePieceNormalizer(charsmap, add_dummy_prefix=prefix, remove_extra_whitespaces=False)


def _scored(model: BPE, pieces: Vocabulary) -> Vocabulary:
    """With scores by which SentencePiece makes the same merges in the same order."""
    require(not (model.whole_piece or model.all_occurrences), "SentencePiece would merge in another order")
    require(model.fuse_unknown or model.byte_fallback, "SentencePiece would join unknown characters")
    merges = firing_merges(model)
    order = np.r_[merges.result, np.setdiff1d(np.flatnonzero(pieces.kinds == Kind.NORMAL), merges.result)]
    scores = np.zeros(len(pieces))
    scores[order] = -np.arange(len(order))
    scored = replace(pieces, scores=scores)
    by_score = firing_merges(replace(model, vocabulary=scored, listed=None, warm=False))
    require(
        by_score == merges, "SentencePiece joins any two tokens that spell a third, and would join others"
    )
    return scored
