"""Hugging Face's tokenizer.json. Formats 1.0 and 2.0 are read; 1.0, which every release opens, is written."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from explorer.core import decoders
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.byte_symbols import OnByteSymbols
from explorer.core.notes import CountNote
from explorer.core.stream import Step
from explorer.core.tokenizer import Template, Tokenizer
from explorer.formats import json_models, json_steps
from explorer.formats.export_checks import require
from explorer.formats.file_errors import (
    MAX_ADDED_TOKENS,
    MAX_TOKENS,
    check_limit,
    damaged,
    quoted,
    unsupported,
)
from explorer.formats.json_fields import Fields, expect
from explorer.formats.json_steps import Json, leaves, sequence, written
from explorer.formats.pair_templates import FIRST, SECOND, pair_of, pair_template
from explorer.formats.read_options import ReadOptions
from explorer.formats.side_files import added_token
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "tokenizer.json"
_MAX_TEMPLATE = 1_000
_SLICE = 4_096  # entries of a table that are written in one call
_NO_UNKNOWN = CountNote(
    "The vocabulary has no unknown token. A word that it lacks is dropped; in tokenizers it is an error."
)


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    model = (file.json or {}).get("model")
    return isinstance(model, dict) and ("vocab" in model or "type" in model)


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    document = Fields(file.json or {})
    version = document.get("version", str, "1.0")
    if version not in ("1.0", "2.0"):
        raise unsupported(f"version {quoted(version)} of tokenizer.json")
    recent = version == "2.0"
    normalizers = tuple(
        json_steps.read_normalizer(each, recent=recent)
        for each in leaves(document, "normalizer", "normalizers")
    )
    splitters, byte_level = _splitters(document, recent)
    model, ids = json_models.read(document.child("model"), byte_level=byte_level)
    added = _numbered(_listed_tokens(document), ids, json_models.size(document.child("model")))
    template = _template(document)
    added_ids = {token.id for token in added}
    for id in template.before + template.after:
        if not (model.vocabulary.has(id) or id in added_ids):
            raise damaged(f"its post-processor adds the id {quoted(id)}, which no token has")
    roles = Fields(document.get("role_to_token", dict, {}), "role_to_token")
    return Tokenizer(
        options.name or file.default_name,
        model,
        added=AddedTokens(added, recent),
        normalizers=normalizers,
        splitters=splitters,
        template=template,
        decoders=_decoders(document, byte_level),
        source=file.source(f"{FORMAT} {version}"),
        roles={role: roles.get(role, str) for role in roles.values if role in roles},
        settings=_settings(document),
        notes=(_NO_UNKNOWN,) * (model.algorithm == "WordLevel" and model.unknown is None),
    )


def _splitters(document: Fields, recent: bool) -> tuple[tuple[Step, ...], bool]:
    """The steps, and whether the model then sees bytes."""
    steps = [
        json_steps.read_piece_normalizer(each) for each in leaves(document, "piece_normalizer", "normalizers")
    ]
    byte_level = False
    for component in leaves(document, "pre_tokenizer", "pretokenizers"):
        kind = component.get("type", str)
        if byte_level and kind in ("ByteLevel", "Metaspace"):  # they would write what stands for no byte
            raise unsupported(f"a {quoted(kind)} pre-tokenizer after ByteLevel")
        found = json_steps.read_pre_tokenizer(component, recent=recent)
        steps += map(OnByteSymbols, found) if byte_level else found
        byte_level |= kind == "ByteLevel"
    return tuple(steps), byte_level or (recent and document.child("model").get("byte_level", bool, False))


def _decoders(document: Fields, byte_level: bool) -> tuple[decoders.Decoder, ...]:
    listed = leaves(document, "decoder", "decoders")
    if not byte_level:
        return (
            tuple(map(json_steps.read_decoder, listed)) if "decoder" in document else (decoders.SpaceJoin(),)
        )
    others = [json_steps.read_decoder(each) for each in listed if each.get("type", str) != "ByteLevel"]
    return (
        (decoders.Fuse(), *others) if others and listed[0].get("type", str) == "ByteLevel" else tuple(others)
    )


def _listed_tokens(document: Fields) -> list[AddedToken]:
    check_limit(len(document.get("added_tokens", list, [])), MAX_ADDED_TOKENS, "added tokens")
    return [added_token(each, each.count("id", MAX_TOKENS - 1)) for each in document.children("added_tokens")]


def _numbered(tokens: Iterable[AddedToken], ids: Mapping[str, int], size: int) -> tuple[AddedToken, ...]:
    """Renumber added tokens as tokenizers does: each takes the model's id for it, or the next free id."""
    numbered: dict[str, AddedToken] = {}
    for token in tokens:
        if token.content:
            id = numbered[token.content].id if token.content in numbered else ids.get(token.content, size)
            numbered[token.content] = replace(token, id=id)
            size += id == size and token.content not in ids
    return tuple(numbered.values())


def _template(document: Fields) -> Template:
    before: list[int] = []
    after: list[int] = []
    for processor in leaves(document, "post_processor", "processors"):
        match kind := processor.get("type", str):
            case "ByteLevel":  # it only trims offsets
                continue
            case "BertProcessing" | "RobertaProcessing":
                first, last = [_paired_id(processor, "cls")], [_paired_id(processor, "sep")]
            case "TemplateProcessing":
                first, last = _single_template(processor)
            case _:
                raise unsupported(f"the post-processor {quoted(kind)}")
        before, after = first + before, after + last
    return Template(tuple(before), tuple(after), pair_template(document))


def _paired_id(processor: Fields, key: str) -> int:
    pair = processor.get(key, list)
    return expect(pair[1] if len(pair) == 2 else None, int, f"the id in {processor.place(key)}")


def _single_template(processor: Fields) -> tuple[list[int], list[int]]:
    sides: list[list[int]] = [[]]
    for item in processor.children("single"):
        if "Sequence" in item or "seq" in item:
            sides.append([])
            continue
        if "SpecialToken" in item:
            item = processor.child("special_tokens").child(item.child("SpecialToken").get("id", str))
        sides[-1] += (expect(id, int, item.place("ids")) for id in item.get("ids", list))
        check_limit(len(sides[-1]), _MAX_TEMPLATE, "tokens in its post-processor")
    if len(sides) != 2:
        raise unsupported(f"a post-processor that holds the text {len(sides) - 1} times")
    return sides[0], sides[1]


def _settings(document: Fields) -> dict[str, str]:
    """Truncation, padding and dropout, which are shown to the user but never applied."""
    settings = {}
    if "truncation" in document:
        settings["Truncation"] = _truncation(document.child("truncation"))
    if "padding" in document:
        padding = document.child("padding")
        fixed = isinstance(padding.values.get("strategy"), dict)
        length = (
            f"{padding.child('strategy').get('Fixed', int):,} tokens" if fixed else "the longest of a batch"
        )
        settings["Padding"] = f"to {length}" + _unusual(padding, pad_to_multiple_of=None, direction="Right")
        if padding.values.get("pad_token", "[PAD]") != "[PAD]":
            settings["Padding"] += f", with {quoted(padding.values['pad_token'])}"
    if dropout := document.child("model").values.get("dropout"):
        settings["Dropout"] = quoted(dropout)
    return settings


def _truncation(fields: Fields) -> str:
    unusual = _unusual(fields, direction="Right", stride=0, strategy="LongestFirst")
    return f"{fields.get('max_length', int):,} tokens{unusual}"


def _unusual(fields: Fields, **usual: object) -> str:
    """Those of these settings that have another value than the usual one, each after a comma."""
    given = {key: fields.values.get(key, value) for key, value in usual.items()}
    return "".join(f", {key} {quoted(value)}" for key, value in given.items() if value != usual[key])


def render(tokenizer: Tokenizer) -> list[bytes]:
    from explorer.formats.sentencepiece_conversion import for_tokenizers

    tokenizer = for_tokenizers(tokenizer)
    added = sorted(tokenizer.added.tokens, key=lambda token: token.id)
    require(len({token.id for token in added}) == len(added), "one of its special tokens has two spellings")
    require(
        not (tokenizer.added.recent and any(token.single_word for token in added)), json_steps.NEWER_TABLES
    )
    model, ids = json_models.written(tokenizer, ())
    if _numbered(added, ids, len(model["vocab"])) != tuple(added):
        # tokenizers would number them afresh, unless the model's own vocabulary holds them.
        model, ids = json_models.written(tokenizer, added)
        require(
            _numbered(added, ids, len(model["vocab"])) == tuple(added),
            "tokenizers would renumber its added tokens",
        )
    splitters = (
        [component for step in tokenizer.splitters for component in written(step)]
        if not tokenizer.model.byte_level
        else json_steps.written_byte_level(tokenizer.splitters)
    )
    document = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [_written_token(token) for token in added],
        "normalizer": sequence(
            [each for step in tokenizer.normalizers for each in written(step)], "normalizers"
        ),
        "pre_tokenizer": sequence(splitters, "pretokenizers"),
        "post_processor": _written_template(tokenizer),
        "decoder": _written_decoder(tokenizer),
        "model": model,
    }
    return [f"{_dumped(document)}\n".encode()]


def _dumped(value: Any) -> str:
    """As `json.dumps`, but a long table in slices, between which the window's thread can run."""
    dumps = partial(json.dumps, ensure_ascii=False)
    if not isinstance(value, dict | list):
        return dumps(value)
    kind, items = (dict, iter(value.items())) if isinstance(value, dict) else (list, iter(value))
    if kind is dict and len(value) <= _SLICE:
        parts = [f"{dumps(key)}: {_dumped(each)}" for key, each in items]
    else:
        parts = [dumps(kind(islice(items, _SLICE)))[1:-1] for _ in range(0, len(value), _SLICE)]
    return ", ".join(parts).join("{}" if kind is dict else "[]")


def _written_token(token: AddedToken) -> Json:
    keys = ("id", "content", "single_word", "lstrip", "rstrip", "normalized", "special")
    return {key: getattr(token, key) for key in keys}


def _written_decoder(tokenizer: Tokenizer) -> Json | None:
    chain = [component for decoder in tokenizer.decoders for component in written(decoder)]
    if tokenizer.model.byte_level:
        byte_level = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True, "use_regex": True}
        chain = [byte_level, *chain[1:]] if chain[:1] == [{"type": "Fuse"}] else [*chain, byte_level]
    return sequence(chain, "decoders") if chain or tokenizer.decoders else {"type": "Fuse"}


def _written_template(tokenizer: Tokenizer) -> Json | None:
    template = tokenizer.template
    if template == Template():
        return None
    single, pair = [(id, 0) for id in (*template.before, FIRST, *template.after)], pair_of(tokenizer)
    names = {id: tokenizer.vocabulary[id].decode(errors="replace") for id, _ in (*single, *pair) if id >= 0}
    parts = {FIRST: ("Sequence", "A"), SECOND: ("Sequence", "B")}
    parts |= {id: ("SpecialToken", name) for id, name in names.items()}

    def listed(items: Iterable[tuple[int, int]]) -> list[Any]:
        return [{parts[id][0]: {"id": parts[id][1], "type_id": type_id}} for id, type_id in items]

    return {
        "type": "TemplateProcessing",
        "single": listed(single),
        "pair": listed(pair),
        "special_tokens": {name: {"id": name, "ids": [id], "tokens": [name]} for id, name in names.items()},
    }
