"""tokenizer.json's normalizers, pre-tokenizers and decoders, to and from the core's steps."""

import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import fields as dataclass_fields
from enum import Enum
from typing import Any

from explorer.core import decoders as d
from explorer.core import normalizers as n
from explorer.core import splitters as s
from explorer.core.byte_symbols import OnByteSymbols
from explorer.core.expressions import Dialect, Regex
from explorer.core.patterns import PATTERNS, Scan
from explorer.core.stream import Step
from explorer.formats.export_checks import Unfaithful, require
from explorer.formats.file_errors import MAX_STEPS, check_limit, damaged, quoted, unsupported
from explorer.formats.json_fields import Fields, base64_bytes

Json = dict[str, Any]
_BEHAVIORS = {behavior.value: behavior for behavior in s.Behavior}
_SCHEMES = {scheme.value: scheme for scheme in n.Scheme}
NEWER_TABLES = "it follows the Unicode tables of format 2.0, and 1.0 is what is written"
_MAX_COUNT = 1 << 30

# tiktoken's spelling means something else to Oniguruma. It is Llama 3's, with final whitespace kept whole.
_CL100K = PATTERNS["llama3"].replace(r"|\s*[\r\n]+|", r"|\s+(?![\s\S])|\s*[\r\n]+|")
# What the two regex dialects read differently: anchors, "{1,3}+", flags other than i, and some classes.
_DIALECT_TRAP = re.compile(r"(?<![\[\\])[$^]|\d,?\}[+?]|\(\?[a-hj-zP]|\[\[:|\\[wWbBhH<>UuZ]|\\[pP][^{]|--|~~")


def leaves(document: Fields, key: str, members: str) -> list[Fields]:
    """The components under `key`, with every Sequence flattened."""

    def flatten(component: Fields) -> Iterator[Fields]:
        if component.get("type", str) != "Sequence":
            yield component
        else:
            for member in component.children(members):
                yield from flatten(member)

    found = list(flatten(document.child(key))) if key in document else []
    check_limit(len(found), MAX_STEPS, f"steps in its {key}")
    return found


def _pattern(component: Fields) -> str | Regex:
    pattern = component.child("pattern")
    if "String" in pattern:
        return pattern.get("String", str)
    if isinstance(pattern.values.get("Regex"), dict):
        regex = pattern.child("Regex")
        return Regex(
            regex.get("pattern", str), regex.choice("syntax", {each.value: each for each in Dialect})
        )
    return Regex(pattern.get("Regex", str))


def _scheme(component: Fields) -> n.Scheme:
    if component.get("add_prefix_space", bool, True):
        return component.choice("prepend_scheme", _SCHEMES, "always")
    return n.Scheme.NEVER


def read_normalizer(c: Fields, *, recent: bool) -> Step:
    """Build a normalizer. `recent` is true for format 2.0, whose library has newer Unicode tables."""
    match kind := c.get("type", str):
        case "NFC" | "NFD" | "NFKC" | "NFKD":
            return n.UnicodeForm(kind, recent)
        case "Lowercase":
            return n.Lowercase(recent)
        case "StripAccents":
            return n.StripAccents(recent)
        case "Nmt":
            return n.Nmt()
        case "Strip":
            return n.Strip(c.get("strip_left", bool), c.get("strip_right", bool))
        case "Replace":
            return n.Replace(_pattern(c), c.get("content", str))
        case "Prepend":
            return n.Prepend(c.get("prepend", str))
        case "Precompiled":
            return n.Precompiled(
                base64_bytes(c.get("precompiled_charsmap", str, ""), c.place("precompiled_charsmap"))
            )
        case "BertNormalizer":
            return n.BertNormalizer(
                c.get("clean_text", bool),
                c.get("handle_chinese_chars", bool),
                c.optional("strip_accents", bool),
                c.get("lowercase", bool),
                recent,
            )
    raise unsupported(f"the normalizer {quoted(kind)}")


def read_piece_normalizer(c: Fields) -> Step:
    match kind := c.get("type", str):
        case "PrefixSpace":
            return n.PrefixSpace()
        case "Metaspace":
            any_whitespace = c.choice(
                "whitespace_match", {"only_space": False, "any_unicode": True}, "only_space"
            )
            return n.MarkSpaces(c.character("replacement"), c.choice("prepend", _SCHEMES), any_whitespace)
    raise unsupported(f"the piece normalizer {quoted(kind)}")


def read_pre_tokenizer(c: Fields, *, recent: bool) -> tuple[Step, ...]:
    match kind := c.get("type", str):
        case "ByteLevel":
            prefix = (n.PrefixSpace(),) if c.get("add_prefix_space", bool) else ()
            return (*prefix, Scan("gpt2")) if c.get("use_regex", bool, True) else prefix
        case "Split":
            split = _pattern(c), c.choice("behavior", _BEHAVIORS, "Isolated"), c.get("invert", bool, False)
            return (
                Scan("cl100k")
                if split == (Regex(_CL100K), s.Behavior.ISOLATED, False)
                else s.split_on(*split),
            )
        case "Metaspace":
            return (s.Metaspace(c.character("replacement"), _scheme(c), c.get("split", bool, True)),)
        case "Whitespace":
            return (s.Whitespace(recent),)
        case "WhitespaceSplit":
            return (s.WhitespaceSplit(),)
        case "BertPreTokenizer":
            return (s.BertSplit(recent),)
        case "Punctuation":
            return (s.Punctuation(c.choice("behavior", _BEHAVIORS, "Isolated"), recent),)
        case "Digits":
            return (s.Digits(c.get("individual_digits", bool), recent),)
        case "CharDelimiterSplit":
            return (s.Split(c.character("delimiter"), s.Behavior.REMOVED),)
        case "FixedLength":
            if not (length := c.count("length", _MAX_COUNT, 5)):
                raise damaged(f"{c.place('length')} is 0")
            return (s.FixedLength(length),)
    raise unsupported(f"the pre-tokenizer {quoted(kind)}")


def read_decoder(c: Fields) -> d.Decoder:
    match kind := c.get("type", str):
        case "Metaspace":
            return d.MetaspaceDecoder(c.character("replacement"), _scheme(c) != n.Scheme.NEVER)
        case "WordPiece":
            return d.WordPieceDecoder(c.get("prefix", str), c.get("cleanup", bool))
        case "BPEDecoder":
            return d.SuffixDecoder(c.get("suffix", str))
        case "Replace":
            return d.ReplaceDecoder(_pattern(c), c.get("content", str))
        case "ByteFallback":
            return d.ByteFallback()
        case "Fuse":
            return d.Fuse()
        case "Strip":
            return d.StripDecoder(
                c.character("content"), c.count("start", _MAX_COUNT), c.count("stop", _MAX_COUNT)
            )
        case "ByteLevel":
            raise unsupported("a ByteLevel decoder without a ByteLevel pre-tokenizer")
    raise unsupported(f"the decoder {quoted(kind)}")


# Each step's type in tokenizer.json, then the key for each of its fields, in order.
_SPELLINGS: dict[type, tuple[str, ...]] = {
    n.Lowercase: ("Lowercase",),
    n.StripAccents: ("StripAccents",),
    n.Nmt: ("Nmt",),
    n.Strip: ("Strip", "strip_left", "strip_right"),
    n.Replace: ("Replace", "pattern", "content"),
    n.Prepend: ("Prepend", "prepend"),
    n.Precompiled: ("Precompiled", "precompiled_charsmap"),
    n.BertNormalizer: ("BertNormalizer", "clean_text", "handle_chinese_chars", "strip_accents", "lowercase"),
    s.Split: ("Split", "pattern", "behavior", "invert"),
    s.Metaspace: ("Metaspace", "replacement", "prepend_scheme", "split"),
    s.Whitespace: ("Whitespace",),
    s.WhitespaceSplit: ("WhitespaceSplit",),
    s.BertSplit: ("BertPreTokenizer",),
    s.Punctuation: ("Punctuation", "behavior"),
    s.Digits: ("Digits", "individual_digits"),
    s.FixedLength: ("FixedLength", "length"),
    d.WordPieceDecoder: ("WordPiece", "prefix", "cleanup"),
    d.SuffixDecoder: ("BPEDecoder", "suffix"),
    d.ReplaceDecoder: ("Replace", "pattern", "content"),
    d.ByteFallback: ("ByteFallback",),
    d.Fuse: ("Fuse",),
    d.StripDecoder: ("Strip", "content", "start", "stop"),
}


def _written_value(key: str, value: object) -> object:
    if isinstance(value, Regex):
        if value.dialect != Dialect.ONIGURUMA and (trap := _DIALECT_TRAP.search(value.source)):
            raise Unfaithful(f"tokenizers would read {quoted(trap[0])} in the split pattern differently")
        return {"Regex": value.source}
    if isinstance(value, bytes):
        return b64encode(value).decode()
    if isinstance(value, Enum):
        return value.value
    return {"String": value} if key == "pattern" else value


def written(step: Any) -> list[Json]:
    """A normalizer, splitter or decoder in format 1.0."""
    require(not (isinstance(step, Step) and step.recent), NEWER_TABLES)
    match step:
        case n.UnicodeForm():
            return [{"type": step.form}]
        case Scan():
            regex = {"cl100k": _CL100K, "r50k": PATTERNS["gpt2"]}.get(step.name, step.regex)
            return [{"type": "Split", "pattern": {"Regex": regex}, "behavior": "Isolated", "invert": False}]
        case s.SubwordNmtSplit():
            return written(s.Split(Regex(r"[ \r\n]+"), s.Behavior.REMOVED))
        case s.WhitespaceRuns():
            return written(s.Split(Regex(r"\s+")))
        case n.MarkSpaces(any_whitespace=False):
            return written(s.Metaspace(step.replacement, step.prepend, split=False))
        case d.MetaspaceDecoder():
            scheme = "always" if step.strip_prefix else "never"
            return written(s.Metaspace(step.replacement, _SCHEMES[scheme], split=True))
        case d.SentencePieceDecoder():
            strip = [d.StripDecoder(" ", 1, 0)] if step.strip_prefix else []
            chain = [d.ReplaceDecoder("▁", " "), d.ByteFallback(), d.Fuse(), *strip]
            return [component for link in chain for component in written(link)]
        case d.SpaceJoin():
            return []
    if type(step) not in _SPELLINGS:
        raise Unfaithful(f"tokenizer.json has no component that does exactly this: {step.describe()}")
    kind, *keys = _SPELLINGS[type(step)]
    values = (getattr(step, field.name) for field in dataclass_fields(step))
    settings = {key: _written_value(key, value) for key, value in zip(keys, values, strict=False)}
    return [{"type": kind, **settings}]


def written_byte_level(steps: tuple[Step, ...]) -> list[Json]:
    """A byte-level model's splitters. ByteLevel takes in a prefix space and GPT-2's split just before it."""
    after = [each for step in steps if isinstance(step, OnByteSymbols) for each in written(step.splitter)]
    steps = tuple(step for step in steps if not isinstance(step, OnByteSymbols))
    use_regex = steps[-1:] in ((Scan("gpt2"),), (Scan("r50k"),))
    steps = steps[: len(steps) - use_regex]
    prefix = steps[-1:] == (n.PrefixSpace(),)
    before = [component for step in steps[: len(steps) - prefix] for component in written(step)]
    return [
        *before,
        {"type": "ByteLevel", "add_prefix_space": prefix, "trim_offsets": True, "use_regex": use_regex},
        *after,
    ]


def sequence(components: list[Json], members: str) -> Json | None:
    if len(components) > 1:
        return {"type": "Sequence", members: components}
    return components[0] if components else None
