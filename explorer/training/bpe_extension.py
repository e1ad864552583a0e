"""Extending a BPE vocabulary: its ids and merges stay, and new merges follow them."""

from dataclasses import replace
from functools import partial
from typing import cast

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.models import BPE
from explorer.core.splitters import SubwordNmtSplit
from explorer.core.tokenizer import Tokenizer
from explorer.native.train import PieceCounts, Ties
from explorer.training.export_checks import writable
from explorer.training.interface import Style
from explorer.training.merge_seed import SOURCE, Seed, appended
from explorer.training.merging import MERGE_DEFAULTS, MergeTrainer
from explorer.training.options import TrainingOptions
from explorer.training.pieces import characters_in, within_words


def _base(options: TrainingOptions) -> tuple[Tokenizer, BPE]:
    """The base under a name of its own, with the special tokens that it lacks."""
    base = writable(cast(Tokenizer, options.extend))[0]
    model = cast(BPE, base.model)
    if model.listed is None and model.vocabulary.scores is not None:
        raise ExplorerError(
            f"{base.label} joins by SentencePiece's scores, and has no list of merges to add to. "
            "Extend the same model's tokenizer.json instead."
        )
    present = {token.content for token in base.added.tokens}
    tokens, next_id = list(base.added.tokens), len(base.vocabulary)
    for content in options.special_tokens:
        if content not in present:
            if content.encode() in model.vocabulary.ids:
                raise ExplorerError(
                    f"{content!r} is an ordinary token of {base.label}. Spell the special token otherwise."
                )
            tokens.append(AddedToken(next_id, content))
            next_id += 1
    notes = (
        *base.notes,
        f"Extended from {base.label}. Its model knows only the ids below {len(base.vocabulary):,}.",
    )
    renamed = replace(
        base, name=f"{base.name}, extended", variant="", sampling=None, source=SOURCE, notes=notes
    )
    return replace(renamed, added=AddedTokens(tuple(tokens))), model


def _seed(options: TrainingOptions, pieces: PieceCounts) -> Seed:
    base, (tokenizer, model) = cast(Tokenizer, options.extend), _base(options)
    made_of = f"{base.label} already has"
    if lacking := [] if model.byte_level else _lacking(tokenizer, model, pieces, options.min_frequency or 1):
        vocabulary = appended(model.vocabulary, len(tokenizer.vocabulary), lacking)
        model = replace(model, vocabulary=vocabulary, listed=model.merges)
        tokenizer = replace(tokenizer, model=model)
        made_of = f"{base.label} and the characters that it lacks make"
    is_subword_nmt = tokenizer.splitters == (SubwordNmtSplit(),)
    return Seed(tokenizer, made_of, Ties.GREATEST_SPELLING if is_subword_nmt else Ties.SMALLEST_IDS)


def _lacking(tokenizer: Tokenizer, model: BPE, pieces: PieceCounts, min_count: int) -> list[bytes]:
    """Tokens for the text's characters that the model does not have, since nothing can merge with those."""
    suffixes = [b""] if model.suffix_apart else [b"", model.suffix]
    forms = {
        prefix + character.encode() + suffix: None
        for character, count in characters_in(pieces).items()
        if count >= min_count and not (model.byte_fallback and character.isascii())  # one token already
        for prefix in (b"", model.prefix)
        for suffix in suffixes
    }
    return [form for form in forms if form not in tokenizer.vocabulary.ids]


EXTENSION = Style(
    name="BPE extension",
    title="BPE",
    defaults={**MERGE_DEFAULTS, "special_tokens": ()},
    pipeline=lambda options: within_words(_base(options)[0]),
    trainer=partial(MergeTrainer, _seed),
    extends=("Byte-level BPE", "Character-level BPE", "SentencePiece BPE", "One token a byte"),
)
