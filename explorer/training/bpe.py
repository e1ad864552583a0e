"""New BPE vocabularies: over bytes as in GPT-2, or over characters as in subword-nmt."""

from dataclasses import replace
from functools import partial

import numpy as np

from explorer.core.added import AddedToken, AddedTokens
from explorer.core.byte_symbols import ALPHABET
from explorer.core.models import BPE
from explorer.core.splitters import splitters_for
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.formats import codes
from explorer.native.boundary import ints
from explorer.native.train import PieceCounts, Ties
from explorer.training.interface import Style
from explorer.training.merge_seed import NAME, SOURCE, Seed
from explorer.training.merging import MERGE_DEFAULTS, MergeTrainer
from explorer.training.options import DEFAULT_PATTERN, DEFAULT_STYLE, TrainingOptions
from explorer.training.pieces import characters_in

_BYTES = sorted(range(256), key=ALPHABET.__getitem__)  # in the order in which tokenizers numbers them


def _bytes_only(options: TrainingOptions) -> Tokenizer:
    specials = [token.encode() for token in options.special_tokens]
    kinds = [Kind.SPECIAL] * len(specials) + [Kind.NORMAL] * 256
    vocabulary = Vocabulary.of([*specials, *(bytes([byte]) for byte in _BYTES)], kinds)
    added = AddedTokens(tuple(AddedToken(*token) for token in enumerate(options.special_tokens)))
    splitters = splitters_for(options.pattern)
    return Tokenizer(NAME, BPE(vocabulary, Merges.of()), added=added, splitters=splitters, source=SOURCE)


def _byte_seed(options: TrainingOptions, pieces: PieceCounts) -> Seed:
    tokenizer, specials = _bytes_only(options), len(options.special_tokens)
    made_of = "the bytes and special tokens make" if specials else "the bytes alone make"
    return Seed(tokenizer, made_of, id_of_byte=ints(np.argsort(_BYTES) + specials))


def _character_seed(options: TrainingOptions, pieces: PieceCounts) -> Seed:
    tokenizer = codes.from_pairs(NAME, [], alphabet="".join(characters_in(pieces)))
    made_of = "<unk>, the text's characters and their word-final forms make"
    return Seed(replace(tokenizer, source=SOURCE, notes=()), made_of, ties=Ties.GREATEST_SPELLING)


BYTE_LEVEL = Style(
    name=DEFAULT_STYLE,
    title="Byte-level BPE",
    defaults={**MERGE_DEFAULTS, "pattern": DEFAULT_PATTERN, "special_tokens": ()},
    pipeline=_bytes_only,
    trainer=partial(MergeTrainer, _byte_seed),
    byte_level=True,
)
SUBWORD_NMT = Style(
    name="subword-nmt",
    title="BPE as in subword-nmt",
    defaults={**MERGE_DEFAULTS, "min_frequency": 2},
    pipeline=lambda _: codes.from_pairs(NAME, []),
    trainer=partial(MergeTrainer, _character_seed),
    split="splits at spaces",
    export="codes",  # subword-nmt's users give their codes any name, such as bpe.ref
)
