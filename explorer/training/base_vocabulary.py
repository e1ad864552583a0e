"""The vocabulary that training starts from. A new one is its alphabet alone, so all training is extending."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.models import BPE
from explorer.core.splitters import SubwordNmtSplit, splitters_for
from explorer.core.tokenizer import Source, Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.formats import codes
from explorer.formats.tables import ALPHABET
from explorer.native.boundary import Ints, ints
from explorer.native.train import PieceCounts, Trainer
from explorer.training.options import SUBWORD_NMT, Options
from explorer.training.pieces import characters_in, encode_pieces, within_words
from explorer.training.saving import writable

NAME = "Trained vocabulary"
_SOURCE = Source("trained here")
_BYTES = sorted(range(256), key=ALPHABET.__getitem__)  # in the order in which tokenizers numbers them


@dataclass(frozen=True, eq=False)
class Seed:
    tokenizer: Tokenizer
    model: BPE
    made_of: str  # completes "... N tokens before any new merge"
    ties_by_spelling: bool = False
    id_of_byte: Ints | None = None  # where the model is no more than that

    @property
    def size(self) -> int:
        return self.tokenizer.vocabulary.size

    @property
    def next_id(self) -> int:
        return len(self.tokenizer.vocabulary)

    def joined(self, left: bytes, right: bytes) -> bytes:
        return left + right[len(self.model.prefix) :]

    def length(self, token: bytes) -> int:
        """In bytes, or in characters if the model starts from those. Markers such as </w> do not count."""
        text = token.removeprefix(self.model.prefix).removesuffix(self.model.suffix)
        return len(text if self.model.byte_level else text.decode(errors="replace"))

    def trainer(self, options: Options) -> Trainer:
        vocabulary, limit = self.tokenizer.vocabulary, options.max_token_length
        return Trainer(
            vocabulary.blob,
            vocabulary.offsets,
            ints(list(map(self.length, vocabulary.tokens))) if limit else vocabulary.lengths,
            prefix_size=len(self.model.prefix),
            max_length=limit or 0,
            min_count=options.min_count,
            ties_by_spelling=self.ties_by_spelling,
        )

    def symbols(self, pieces: PieceCounts, tokenizer: Tokenizer | None = None) -> tuple[Ints, Ints]:
        """The pieces' tokens under the seed, or under one grown from it, and where each piece's end.

        A token that stands in for text, such as <unk> or <0xAB>, is -1: merged, it would spell nothing.
        """
        if tokenizer is None and self.id_of_byte is not None:
            return self.id_of_byte[np.frombuffer(pieces.data, np.uint8)], pieces.ends
        ids, ends = encode_pieces(self.model if tokenizer is None else tokenizer.model, pieces)
        stands_in = np.isin(ids, self.model.fallback_ids) | (ids == self.model.unknown)
        return ints(np.where(stands_in, -1, ids)), ends

    def grown(self, left: Ints, right: Ints, spellings: Sequence[bytes], notes: tuple[str, ...]) -> Tokenizer:
        """The seed with these merges after its own, and the tokens that they spell."""
        old = self.model.merges
        result = ints(self.next_id + np.arange(len(spellings)))
        columns = zip((old.left, old.right, old.result), (left, right, result), strict=True)
        merges = Merges(*(ints(np.concatenate(parts)) for parts in columns))
        model = replace(
            self.model, vocabulary=_appended(self.model.vocabulary, self.next_id, spellings), listed=merges
        )
        return replace(self.tokenizer, model=model, notes=(*self.tokenizer.notes, *notes))


def pipeline_for(options: Options) -> Tokenizer:
    """A tokenizer that cuts text into the pieces to count. Its alphabet may be yet to come."""
    if options.extend is not None:
        return within_words(_base(options.extend, options.special_tokens)[0])
    if options.style == SUBWORD_NMT:
        return codes.from_pairs(NAME, [])
    specials = [token.encode() for token in options.special_tokens]
    kinds = [Kind.SPECIAL] * len(specials) + [Kind.NORMAL] * 256
    vocabulary = Vocabulary.of([*specials, *(bytes([byte]) for byte in _BYTES)], kinds)
    added = AddedTokens(tuple(AddedToken(*token) for token in enumerate(options.special_tokens)))
    splitters = splitters_for(options.pattern)
    return Tokenizer(NAME, BPE(vocabulary, Merges.of()), added=added, splitters=splitters, source=_SOURCE)


def seed_for(options: Options, pieces: PieceCounts) -> Seed:
    if options.extend is not None:
        return _extending(options.extend, options, pieces)
    if options.style == SUBWORD_NMT:
        tokenizer = codes.from_pairs(NAME, [], alphabet="".join(characters_in(pieces)))
        tokenizer = replace(tokenizer, source=_SOURCE, notes=())
        made_of = "<unk>, the text's characters and their word-final forms make"
        return Seed(tokenizer, _bpe_of(tokenizer), made_of, ties_by_spelling=True)
    tokenizer = pipeline_for(options)
    made_of = "the bytes and special tokens make" if options.special_tokens else "the bytes alone make"
    return Seed(
        tokenizer,
        _bpe_of(tokenizer),
        made_of,
        id_of_byte=ints(np.argsort(_BYTES) + len(options.special_tokens)),
    )


def _bpe_of(tokenizer: Tokenizer) -> BPE:
    model = tokenizer.model
    if not isinstance(model, BPE):
        raise ExplorerError(
            f"Only BPE can be extended, and {tokenizer.label} is {model.algorithm}. Choose another base."
        )
    if model.listed is None and model.vocabulary.scores is not None:
        raise ExplorerError(
            f"{tokenizer.label} joins by SentencePiece's scores, and has no list of merges to add to. "
            "Extend the same model's tokenizer.json instead."
        )
    return model


def _base(base: Tokenizer, special_tokens: tuple[str, ...]) -> tuple[Tokenizer, BPE]:
    """The base under a name of its own, with the special tokens that it lacks."""
    model, base = _bpe_of(base), writable(base)[0]
    present = {token.content for token in base.added.tokens}
    tokens, next_id = list(base.added.tokens), len(base.vocabulary)
    for content in special_tokens:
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
        base, name=f"{base.name}, extended", variant="", sampling=None, source=_SOURCE, notes=notes
    )
    return replace(renamed, added=AddedTokens(tuple(tokens))), model


def _extending(base: Tokenizer, options: Options, pieces: PieceCounts) -> Seed:
    tokenizer, model = _base(base, options.special_tokens)
    made_of = f"{base.label} already has"
    if lacking := [] if model.byte_level else _lacking(tokenizer, model, pieces, options.min_count):
        vocabulary = _appended(model.vocabulary, len(tokenizer.vocabulary), lacking)
        model = replace(model, vocabulary=vocabulary, listed=model.merges)
        tokenizer = replace(tokenizer, model=model)
        made_of = f"{base.label} and the characters that it lacks make"
    return Seed(tokenizer, model, made_of, ties_by_spelling=tokenizer.splitters == (SubwordNmtSplit(),))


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


def _appended(vocabulary: Vocabulary, first_id: int, tokens: Sequence[bytes]) -> Vocabulary:
    """With these tokens from `first_id` on. The ids up to there are the added tokens', and stay empty."""
    more = Vocabulary.of([*[b""] * (first_id - len(vocabulary)), *tokens])
    offsets = np.concatenate([vocabulary.offsets, more.offsets[1:] + len(vocabulary.blob)])
    return Vocabulary(
        vocabulary.blob + more.blob, ints(offsets), np.concatenate([vocabulary.kinds, more.kinds])
    )
