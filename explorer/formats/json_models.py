"""The "model" section of tokenizer.json, to and from the core's models."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from explorer.core.added import AddedToken
from explorer.core.byte_symbols import ALPHABET, in_alphabet
from explorer.core.models import BPE, Model, Unigram, WordLevel, WordPiece
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import BYTE_TOKENS, Kind
from explorer.formats import tables
from explorer.formats.export_checks import Unfaithful, ids_by_spelling, is_well_ordered, require
from explorer.formats.file_errors import MAX_TOKENS, check_limit, damaged, quoted, unsupported
from explorer.formats.json_fields import Fields
from explorer.formats.json_steps import Json

_MAX_WORD = 2**31 - 1
_Added = Sequence[AddedToken]
_Written = tuple[Json, dict[str, int]]


def size(fields: Fields) -> int:
    """The number of entries, from which tokenizers numbers added tokens even if the ids have gaps."""
    return len(fields.values["vocab"])


def read(fields: Fields, *, byte_level: bool) -> tuple[Model, dict[str, int]]:
    """The model, and the id of each token as the file spells it."""
    kind = fields.optional("type", str) or _implied_type(fields)
    if kind == "BPE":
        return _read_bpe(fields, byte_level), fields.get("vocab", dict)
    if kind == "Unigram":
        return _read_unigram(fields, byte_level)
    if kind not in ("WordPiece", "WordLevel"):
        raise unsupported(f"the model {quoted(kind)}")
    ids, unknown = fields.get("vocab", dict), fields.get("unk_token", str)
    vocabulary = tables.vocabulary_by_id(ids, byte_level=byte_level)
    if kind == "WordLevel":  # its trainer leaves the unknown token out unless told to add it
        return WordLevel(vocabulary, ids.get(unknown), byte_level=byte_level), ids
    model = WordPiece(
        vocabulary,
        _unknown_id(unknown, ids),
        _affix(fields.get("continuing_subword_prefix", str), byte_level).encode(),
        min(fields.count("max_input_chars_per_word", 2**64), _MAX_WORD),
        byte_level=byte_level,
    )
    return model, ids


def _affix(text: str, byte_level: bool) -> str:
    if byte_level and in_alphabet(text.encode()) != text:
        raise unsupported("a word prefix or suffix outside ASCII in a byte-level model")
    return text


def _implied_type(fields: Fields) -> str:
    """Older files leave the type out."""
    if "merges" in fields:
        return "BPE"
    if isinstance(fields.values.get("vocab"), list):
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in fields else "WordLevel"


def _unknown_id(token: str, ids: dict[str, int]) -> int:
    if token not in ids:
        raise damaged(f"its unknown token, {quoted(token)}, is not in its vocabulary")
    return ids[token]


def _read_bpe(fields: Fields, byte_level: bool) -> BPE:
    ids = fields.get("vocab", dict)
    vocabulary = tables.vocabulary_by_id(ids, byte_level=byte_level)
    prefix, suffix = (
        _affix(fields.get(key, str, ""), byte_level)
        for key in ("continuing_subword_prefix", "end_of_word_suffix")
    )
    unknown, fallback = fields.optional("unk_token", str), fields.get("byte_fallback", bool, False)
    has_every_byte = byte_level and not (prefix or suffix or vocabulary.missing_bytes)
    if byte_level and fallback and not has_every_byte:
        raise unsupported("byte fallback in a byte-level model")
    # An unknown token that the vocabulary lacks does no harm as long as no text can need it.
    if unknown not in ids and (has_every_byte or (fallback and all(token in ids for token in BYTE_TOKENS))):
        unknown = None
    pairs = fields.get("merges", list)
    if pairs and isinstance(pairs[0], str) and pairs[0].startswith("#version"):
        pairs = pairs[1:]
    return BPE(
        vocabulary,
        tables.merges_of(pairs, ids, vocabulary, prefix),
        byte_level=byte_level,
        whole_piece=fields.get("ignore_merges", bool, False),
        unknown=None if unknown is None else _unknown_id(unknown, ids),
        fuse_unknown=fields.get("fuse_unk", bool, False),
        byte_fallback=fallback and not byte_level,
        prefix=prefix.encode(),
        suffix=suffix.encode(),
    )


def _read_unigram(fields: Fields, byte_level: bool) -> tuple[Unigram, dict[str, int]]:
    entries = fields.get("vocab", list)
    check_limit(len(entries), MAX_TOKENS, "tokens")
    spellings, scores = [], []
    for id, entry in enumerate(entries):
        match entry:
            case [str(spelling), float(score) | int(score)] if abs(score) < 1e300:
                spellings.append(spelling)
                scores.append(score)
            case _:
                raise damaged(f"model.vocab[{id}] should be a token and its score, not {quoted(entry)}")
    vocabulary = tables.vocabulary_of(
        spellings, np.full(len(spellings), Kind.NORMAL), scores, byte_level=byte_level
    )
    unknown = fields.count("unk_id", len(spellings) - 1) if "unk_id" in fields else None
    fallback = fields.get("byte_fallback", bool, False)
    if byte_level and fallback and vocabulary.missing_bytes:
        raise unsupported("byte fallback in a byte-level model")
    model = Unigram(vocabulary, unknown, byte_level=byte_level, byte_fallback=fallback and not byte_level)
    return model, {spelling: id for id, spelling in enumerate(spellings)}


def written(tokenizer: Tokenizer, added: _Added) -> _Written:
    """The section, with `added` taken into its vocabulary; and the id of each spelling."""
    model = tokenizer.model
    if model.algorithm not in _WRITERS:
        raise Unfaithful(f"tokenizer.json has no model for {model.algorithm}")
    spellings = tables.spellings_of(model.vocabulary, byte_level=model.byte_level)
    return _WRITERS[model.algorithm](model, spellings, tokenizer, added)


def _written_wordpiece(
    model: WordPiece, spellings: list[str], tokenizer: Tokenizer, added: _Added
) -> _Written:
    ids, unknown = _ids_and_unknown(tokenizer, spellings, added, model.unknown, looks_up=True)
    options = {
        "continuing_subword_prefix": model.prefix.decode(),
        "max_input_chars_per_word": model.max_chars,
    }
    return {"type": "WordPiece", "unk_token": unknown, **options, "vocab": ids}, ids


def _written_wordlevel(
    model: WordLevel, spellings: list[str], tokenizer: Tokenizer, added: _Added
) -> _Written:
    ids, unknown = _ids_and_unknown(tokenizer, spellings, added, model.unknown, looks_up=True)
    # The format must name an unknown token. An empty name matches no piece.
    return {"type": "WordLevel", "vocab": ids, "unk_token": unknown or ""}, ids


def _written_bpe(model: BPE, spellings: list[str], tokenizer: Tokenizer, added: _Added) -> _Written:
    ids, unknown = _ids_and_unknown(tokenizer, spellings, added, model.unknown, looks_up=model.whole_piece)
    require(not model.suffix_apart, "tokenizer.json cannot keep </w> as a symbol of its own")
    require(
        not model.all_occurrences or is_well_ordered(model.merges, len(model.vocabulary)),
        "tokenizers would apply these merges in another order than subword-nmt",
    )
    halves = zip(model.merges.left.tolist(), model.merges.right.tolist(), strict=True)
    section = {
        "type": "BPE",
        "dropout": None,
        "unk_token": unknown,
        "continuing_subword_prefix": model.prefix.decode() or None,
        "end_of_word_suffix": model.suffix.decode() or None,
        "fuse_unk": model.fuse_unknown,
        "byte_fallback": model.byte_fallback,
        "ignore_merges": model.whole_piece,
        "vocab": ids,
        "merges": [(spellings[left], spellings[right]) for left, right in halves],
    }
    return section, ids


def _written_unigram(model: Unigram, spellings: list[str], *_: Any) -> _Written:
    vocabulary = model.vocabulary
    unusual = np.flatnonzero(vocabulary.kinds != Kind.NORMAL).tolist()
    if model.byte_level:  # those tokens were spelled outside the alphabet
        spellings = list(spellings)
        for id in unusual:
            spellings[id] = vocabulary[id].decode(errors="replace")
        unusual = [id for id in unusual if set(spellings[id]) <= set(ALPHABET)]
    if model.sentencepiece or vocabulary.scores is None or unusual:
        raise Unfaithful("tokenizers adds scores and treats control tokens differently from SentencePiece")
    entries = list(zip(spellings, vocabulary.scores.tolist(), strict=True))
    section = {
        "type": "Unigram",
        "unk_id": model.unknown,
        "vocab": entries,
        "byte_fallback": model.byte_fallback,
    }
    return section, {spelling: id for id, spelling in enumerate(spellings)}


_WRITERS: dict[str, Callable[..., _Written]] = {
    **dict.fromkeys(("Byte-level BPE", "Character-level BPE", "SentencePiece BPE"), _written_bpe),
    "WordPiece": _written_wordpiece,
    "WordLevel": _written_wordlevel,
    "Unigram": _written_unigram,
}


def _ids_and_unknown(
    tokenizer: Tokenizer, spellings: list[str], added: _Added, unknown: int | None, *, looks_up: bool
) -> tuple[dict[str, int], str | None]:
    """The "vocab" object and the unknown token's spelling. `looks_up`: the model looks up whole pieces.

    tokenizers can produce any entry of "vocab", so this refuses a special token that plain text would reach.
    """
    ids = ids_by_spelling(tokenizer, spellings, added)
    model, vocabulary = tokenizer.model, tokenizer.model.vocabulary
    texts = [vocabulary[id] for id in vocabulary.ids_of(Kind.SPECIAL)]
    texts += [token.content.encode() for token in added if token.special and not vocabulary.has(token.id)]
    for text in texts:
        spelling = text.decode(errors="replace")
        if model.byte_level and not set(spelling) <= set(ALPHABET):
            continue
        reached = len(spelling) == 1 or (looks_up and len(tokenizer.prepare(text, False).starts) == 1)
        require(not reached, f"tokenizers would find the special token {quoted(spelling)} in plain text")
    return ids, next((spelling for spelling, id in ids.items() if id == unknown), None)
