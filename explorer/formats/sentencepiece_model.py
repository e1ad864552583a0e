"""SentencePiece's .model: a protocol buffer of scored pieces, and the settings that go with them."""

import re
from functools import cache
from typing import Any

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core.decoders import Denormalizer, SentencePieceDecoder
from explorer.core.models import BPE, Unigram
from explorer.core.normalizers import SentencePieceNormalizer
from explorer.core.notes import AddSpecialNote
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import BYTE_TOKENS, Kind, Vocabulary
from explorer.formats import charsmaps, tables
from explorer.formats.export_checks import require
from explorer.formats.file_errors import (
    MAX_ADDED_TOKENS,
    MAX_TOKENS,
    check_limit,
    cut_short,
    damaged,
    quoted,
    unsupported,
)
from explorer.formats.read_options import ReadOptions
from explorer.formats.sentencepiece_conversion import for_sentencepiece
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "SentencePiece model"
MAX_MODEL_BYTES = 32_000_000  # two bytes of it can stand for a piece that takes forty in memory
_UNIGRAM, _BPE = 1, 2
_OTHER_TYPES = {3: "word", 4: "character"}
_FIRST_PIECE = re.compile(rb"\n([\x03-\x7f])\n([\x01-\x7f])")
# transformers' classes that renumber the pieces, as fairseq did.
_RENUMBERED = ("xlmroberta", "camembert", "mbart", "mbart50", "nllb", "m2m100", "m2m_100", "pegasus",
               "marian", "xglm")  # fmt: skip

# The fields that we read or write: name, number, type, default.
_SCHEMA: dict[str, list[tuple[str, int, str, str | None]]] = {
    "Piece": [("text", 1, "bytes", None), ("score", 2, "float", None), ("type", 3, "int32", "1")],
    "Trainer": [
        ("model_type", 3, "int32", "1"),
        ("vocab_size", 4, "int32", None),
        ("whitespace_as_suffix", 24, "bool", None),
        ("byte_fallback", 35, "bool", None),
        ("unk_id", 40, "int32", None),
        ("bos_id", 41, "int32", None),
        ("eos_id", 42, "int32", None),
        ("pad_id", 43, "int32", None),
        ("unk_token", 45, "bytes", "<unk>"),
        ("bos_token", 46, "bytes", "<s>"),
        ("eos_token", 47, "bytes", "</s>"),
        ("pad_token", 48, "bytes", "<pad>"),
    ],
    "Normalizer": [
        ("charsmap", 2, "bytes", None),
        ("add_dummy_prefix", 3, "bool", "true"),
        ("remove_extra_whitespaces", 4, "bool", "true"),
        ("escape_whitespaces", 5, "bool", "true"),
    ],
    "Model": [
        ("pieces", 1, "Piece", None),
        ("trainer", 2, "Trainer", None),
        ("normalizer", 3, "Normalizer", None),
        ("denormalizer", 5, "Normalizer", None),
    ],
}


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    """A model starts with a piece: field 1 within field 1, then a score or a type."""
    first = _FIRST_PIECE.match(file.head)
    if not first:
        return False
    after = first.end() + first[2][0]
    return first[2][0] + 2 < first[1][0] and file.head[after : after + 1] in (b"\x15", b"\x18")


@cache
def _model_class() -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    kinds = descriptor_pb2.FieldDescriptorProto
    schema = descriptor_pb2.FileDescriptorProto(name="model.proto", syntax="proto2")
    for message_name, fields in _SCHEMA.items():
        message = schema.message_type.add(name=message_name)
        for name, number, kind, default in fields:
            label = kinds.LABEL_REPEATED if name == "pieces" else kinds.LABEL_OPTIONAL
            field = message.field.add(name=name, number=number, label=label, default_value=default)
            if kind in _SCHEMA:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(kinds, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))


def parse(data: bytes) -> Any:
    from google.protobuf.message import DecodeError

    check_limit(len(data), MAX_MODEL_BYTES, "bytes")
    try:
        proto = _model_class().FromString(data)
    except DecodeError as error:
        raise ExplorerError(
            "it starts as a SentencePiece model but is incomplete or damaged. Copy or download it again."
        ) from error
    if not (proto.HasField("trainer") and proto.HasField("normalizer")):
        raise cut_short("before the settings that follow its pieces")
    check_limit(len(proto.pieces), MAX_TOKENS, "tokens")
    return proto


def _vocabulary(pieces: Any) -> Vocabulary:
    texts, scores, kinds = [], [], []
    for piece in pieces:
        texts.append(piece.text)
        scores.append(piece.score)
        kinds.append(piece.type)
    if not all(texts) or not set(kinds) <= set(range(Kind.NORMAL, Kind.BYTE + 1)):
        raise damaged("one of its pieces is empty or of no known type")
    try:
        b"\n".join(texts).decode()
    except UnicodeDecodeError as error:
        raise damaged("one of its pieces is not UTF-8") from error
    return tables.checked(Vocabulary.of(texts, kinds, scores))


def _normalizer(settings: Any, **more: Any) -> SentencePieceNormalizer:
    return SentencePieceNormalizer(
        settings.charsmap,
        add_dummy_prefix=settings.add_dummy_prefix,
        remove_extra_whitespaces=settings.remove_extra_whitespaces,
        escape_whitespaces=settings.escape_whitespaces,
        **more,
    )


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    if options.side_files.family in _RENUMBERED:
        raise ExplorerError(
            f"the tokenizer class {quoted(options.side_files.family)} renumbers its pieces. Get the model's "
            "tokenizer.json, or open this file by itself for SentencePiece's own ids."
        )
    proto = parse(file.data)
    trainer, settings = proto.trainer, proto.normalizer
    if trainer.model_type not in (_UNIGRAM, _BPE):
        raise unsupported(f"SentencePiece's {_OTHER_TYPES.get(trainer.model_type, trainer.model_type)} model")
    vocabulary = _vocabulary(proto.pieces)

    def of_kind(kind: Kind) -> dict[str, int]:
        return {vocabulary[id].decode(): id for id in vocabulary.ids_of(kind)}

    unknowns, controls, user_defined = of_kind(Kind.UNKNOWN), of_kind(Kind.SPECIAL), of_kind(Kind.ADDED)
    if len(unknowns) != 1:
        raise damaged(f"it has {len(unknowns):,} unknown pieces, not one")
    if trainer.byte_fallback and set(of_kind(Kind.BYTE)) != set(BYTE_TOKENS):
        raise damaged("it asks for byte fallback, but lacks the 256 byte pieces")
    check_limit(len(user_defined), MAX_ADDED_TOKENS, "user-defined pieces")
    [(unknown_text, unknown)] = unknowns.items()
    named = {"bos_token": trainer.bos_token, "eos_token": trainer.eos_token, "pad_token": trainer.pad_token}
    roles = {role: text for role, raw in named.items() if (text := raw.decode(errors="replace")) in controls}
    before = (controls[roles["bos_token"]],) if "bos_token" in roles else ()
    after = (controls[roles["eos_token"]],) if "eos_token" in roles else ()
    # The file names a start and an end token, not which a text gets. Llama and its kin, all BPE, get no end.
    if before and trainer.model_type == _BPE:
        after = ()

    notes = []
    known = options.side_files.tokenizer_class
    if not (options.side_files.added or options.side_files.named or (known and known.roles)):
        notes.append("As in SentencePiece, control tokens such as </s> are never read from text.")
    if "add_bos_token" not in options.side_files.config and not (known and known.wraps):
        added = " and ".join(vocabulary[id].decode() for id in before + after) or "nothing"
        unsaid = "The file does not say which start and end tokens a text gets"
        notes.append(AddSpecialNote(f"{unsaid}; {added} is assumed."))

    suffix = trainer.whitespace_as_suffix
    normalizer = _normalizer(settings, user_defined=tuple(user_defined), whitespace_as_suffix=suffix)
    fallback = trainer.byte_fallback
    model = (
        BPE(vocabulary, byte_level=False, unknown=unknown, fuse_unknown=True, byte_fallback=fallback)
        if trainer.model_type == _BPE
        else Unigram(vocabulary, unknown, byte_fallback=fallback, sentencepiece=True)
    )
    dummy = settings.add_dummy_prefix or settings.remove_extra_whitespaces
    decoder = SentencePieceDecoder(strip_prefix=dummy and not suffix, strip_suffix=dummy and suffix)
    denormalizers = [Denormalizer(_normalizer(proto.denormalizer))] if proto.denormalizer.charsmap else []
    return Tokenizer(
        options.name or file.default_name,
        model,
        normalizers=(normalizer,),
        template=Template(before, after),
        decoders=(decoder, *denormalizers),
        source=file.source(FORMAT),
        roles={"unk_token": unknown_text, **roles},
        notes=tuple(notes),
    )


def render(tokenizer: Tokenizer) -> list[bytes]:
    (pieces, normalizer), model, proto = for_sentencepiece(tokenizer), tokenizer.model, _model_class()()
    require(b"\0" not in pieces.blob, "the format cannot hold a token with a NUL character")
    scores = np.asarray(pieces.scores).tolist()
    for text, score, kind in zip(pieces.tokens, scores, pieces.kinds.tolist(), strict=True):
        proto.pieces.add(text=text, score=score, type=kind)
    trainer = proto.trainer
    trainer.model_type, trainer.vocab_size = _BPE if model.has_merges else _UNIGRAM, len(pieces)
    trainer.byte_fallback, trainer.whitespace_as_suffix = model.byte_fallback, normalizer.whitespace_as_suffix
    trainer.unk_id = model.unknown
    trainer.unk_token = pieces[trainer.unk_id]
    for role in "bos", "eos", "pad":
        id = pieces.ids.get(tokenizer.roles.get(f"{role}_token", "").encode(), -1)
        is_control = id >= 0 and pieces.kinds[id] == Kind.SPECIAL
        setattr(trainer, f"{role}_id", id if is_control else -1)
        if is_control:
            setattr(trainer, f"{role}_token", pieces[id])
    _write_settings(proto.normalizer, normalizer)
    if normalizer.charsmap == charsmaps.escaping():
        _write_settings(
            proto.denormalizer,
            SentencePieceNormalizer(
                charsmaps.unescaping(),
                add_dummy_prefix=False,
                remove_extra_whitespaces=False,
                escape_whitespaces=False,
            ),
        )
    for decoder in tokenizer.decoders:
        if isinstance(decoder, Denormalizer):
            _write_settings(proto.denormalizer, decoder.rules)
    data: bytes = proto.SerializeToString()
    require(
        len(data) <= MAX_MODEL_BYTES, f"it is over {MAX_MODEL_BYTES:,} bytes, and could not be opened again"
    )
    return [data]


def _write_settings(settings: Any, normalizer: SentencePieceNormalizer) -> None:
    for name, *_ in _SCHEMA["Normalizer"]:
        setattr(settings, name, getattr(normalizer, name))
