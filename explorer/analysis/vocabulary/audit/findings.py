"""What is wrong with a vocabulary, and what each fault means for its user."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.analysis.chat.template_sources import named_templates
from explorer.analysis.vocabulary.audit import dead_tokens
from explorer.analysis.vocabulary.audit.groups import TokenGroup
from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.analysis.vocabulary.token_classes import Content
from explorer.base.phrases import counted, listed, quoted
from explorer.base.progress import Progress, silent
from explorer.core.baselines import BASELINE
from explorer.core.byte_symbols import ALPHABET
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind
from explorer.native.boundary import Ints, ints

NEVER_IN_UTF8 = (0xC0, 0xC1, *range(0xF5, 0x100))

# Each check's title, and whether it is a fault rather than a thing to know. The faults come first.
CHECKS = {
    "missing_bytes": ("Missing bytes", True),
    "missing_characters": ("Missing ASCII characters", True),
    "missing_special": ("Missing special tokens", True),
    "broken_special": ("Special tokens that text cannot give", True),
    "unreachable": ("Tokens that no merge reaches", True),
    "outscored": ("Tokens that their parts outscore", True),
    "cut_apart": ("Tokens that the split never produces", True),
    "duplicates": ("Tokens that are spelled alike", True),
    "not_returned": ("Tokens that change on a round trip", True),
    "unmarked_special": ("Control tokens not marked special", False),
    "odd_special": ("Special tokens with odd characters", False),
    "padding_is_end": ("The end token used as padding", False),
    "placeholders": ("Reserved placeholders", False),
    "gaps": ("Ids with no token", False),
    "partial": ("Parts of characters", False),
}
_CONTROL = r"<[|｜][^\s<>|｜'\"{}]{1,60}[|｜]>|</?s>|<(?:start|end)_of_\w+>|\[/?(?:INST|CLS|SEP|PAD|MASK)\]"
_LISTED = 40


@dataclass(frozen=True, eq=False)
class Finding(TokenGroup):
    """`missing` names what has no token, and so no id: bytes, characters or special tokens."""

    kind: str
    missing: tuple[str, ...] = ()

    @classmethod
    def of(cls, kind: str, ids: Iterable[int], meaning: str, missing: Iterable[str] = ()) -> "Finding":
        return cls(CHECKS[kind][0], ints(list(ids)), meaning, kind, tuple(missing))

    @property
    def count(self) -> int:
        return len(self.ids) + len(self.missing)

    @property
    def fault(self) -> bool:
        return CHECKS[self.kind][1]

    def as_json(self) -> dict[str, Any]:
        named = {name: getattr(self, name) for name in ("kind", "title", "fault", "count", "meaning")}
        return {**named, "ids": self.ids.tolist(), "missing": list(self.missing)}


def findings_of(table: VocabularyTable, progress: Progress = silent) -> list[Finding]:
    """The checks that found something, in the order of `CHECKS`. A baseline is no model's, and has none."""
    if table.tokenizer.source == BASELINE:
        return []
    if table.tokenizer.sampling:  # what dropout does by chance is no fault of the vocabulary
        table = replace(table, tokenizer=replace(table.tokenizer, sampling=None))
    found = [*_coverage(table), *_dead(table, progress), *_special(table), *_layout(table)]
    return sorted((each for each in found if each.count), key=lambda each: list(CHECKS).index(each.kind))


def headline(tokenizer: Tokenizer, findings: list[Finding]) -> str:
    if tokenizer.source == BASELINE:
        return "A baseline is not checked."
    faults = sum(each.fault for each in findings)
    notes = f", and {counted(len(findings) - faults, 'note')}" if len(findings) > faults else ""
    return f"{counted(faults, 'fault') if faults else 'No faults'}{notes}."


def byte_tokens(table: VocabularyTable) -> dict[int, int]:
    """The id of each byte that has a token of its own."""
    model = table.tokenizer.model
    ids = table.ids[table.lengths == 1] if model.byte_level else model.fallback_ids[model.fallback_ids >= 0]
    return {table.plain[id][0]: id for id in ids.tolist()}


def _coverage(table: VocabularyTable) -> Iterator[Finding]:
    tokenizer, model = table.tokenizer, table.tokenizer.model
    fate = "is dropped without a sign" if model.unknown is None else "becomes the unknown token"
    if model.byte_level or model.byte_fallback:
        absent = sorted({*range(256)} - {*NEVER_IN_UTF8, *byte_tokens(table)})
        if model.byte_fallback:  # an ASCII character may have an ordinary token instead
            absent = [byte for byte in absent if byte > 127 or bytes([byte]) not in table.vocabulary.ids]
        names = [f"{byte:02X}" for byte in absent]
        meaning = f"Text that needs one of these bytes {fate}, so the model never sees it"
        yield Finding.of("missing_bytes", (), f"{meaning}: {listed(names, _LISTED)}.", names)
        return
    lost = [chr(code) for code in range(33, 127) if tokenizer.encode(chr(code)).loss.lost]
    yield Finding.of(
        "missing_characters",
        (),
        f"Each of these {fate}, which damages code and markup: {listed(lost, _LISTED, ' ')}. "
        "With no tokens for bytes, so does any other character that the vocabulary lacks.",
        lost,
    )


def _dead(table: VocabularyTable, progress: Progress) -> Iterator[Finding]:
    wasted = "Each takes a row of the model that training may never have touched."
    unreachable, reserved = dead_tokens.unreachable(table), table.classes.placeholders
    meaning = f"The merges always split their text another way, so encoding never gives them. {wasted}"
    if table.tokenizer.model.whole_piece:
        meaning = (
            "The merges never make these tokens: each is found only when it is a whole piece. A library or "
            "converted file without that look-up (ignore_merges) gives other ids for their text."
        )
    found = [
        Finding.of("unreachable", unreachable, meaning),
        Finding.of(
            "outscored",
            dead_tokens.outscored(table, progress),
            f"Shorter tokens spell their text with a higher score, so encoding never picks them. {wasted}",
        ),
        Finding.of(
            "cut_apart",
            np.setdiff1d(dead_tokens.cut_apart(table, progress), np.append(unreachable, reserved)),
            f"Their text was cut or changed before the model saw it, in all {len(dead_tokens.SETTINGS)} "
            f"settings tried. {wasted} Many such tokens suggest the wrong split pattern.",
        ),
        Finding.of(
            "duplicates",
            dead_tokens.duplicates(table),
            "Encoding gives only one id for each spelling, and libraries may differ in which.",
        ),
    ]
    yield from found
    yield Finding.of(
        "not_returned",
        dead_tokens.not_returned(table, np.concatenate([reserved, *(each.ids for each in found)]), progress),
        "Decoded alone and encoded again, each gives other ids. Keep a model's output as ids if you need "
        "the same tokens back, as in reinforcement learning or prompt caching.",
    )


def _special(table: VocabularyTable) -> Iterator[Finding]:
    tokenizer, vocabulary = table.tokenizer, table.vocabulary
    special = table.ids[np.isin(vocabulary.kinds[table.ids], [Kind.SPECIAL, Kind.UNKNOWN])]
    yield _missing_special(table, special)
    added = tokenizer.added.tokens
    given = tokenizer.encode_batch([token.content for token in added]).tolist()
    yield Finding.of(
        "broken_special",
        sorted({token.id for token, ids in zip(added, given, strict=True) if token.id not in ids}),
        "The spelling of each encodes as something else, so a prompt or template cannot put it in.",
    )
    texts, candidates = table.forms.texts.each, np.setdiff1d(table.ids[table.lengths > 4], special)
    yield Finding.of(
        "unmarked_special",
        (id for id in candidates.tolist() if texts[id][0] in "<[" and re.fullmatch(_CONTROL, texts[id])),
        "They are spelled like control tokens but not marked as special. Turning special tokens off does "
        "not keep a user's text from giving them, and skip_special_tokens leaves them in the output.",
    )
    yield Finding.of(
        "odd_special",
        (id for id in special.tolist() if _is_odd(texts[id])),
        "They hold white space, invisible characters, or look-alikes such as ｜ for |. Retyped by hand, "
        "such a token is easily plain text instead: copy its spelling.",
    )
    if (end := tokenizer.roles.get("eos_token")) and end == tokenizer.roles.get("pad_token"):
        yield Finding.of(
            "padding_is_end",
            (id for id in special.tolist() if texts[id] == end),
            "A trainer that masks padding by its id masks the end token too, and the model never learns to "
            "stop. Mask by position, or pad with another token.",
        )
    yield Finding.of(
        "placeholders",
        table.classes.placeholders,
        "Their names say that they are kept for later use. The model has probably never seen them, so train "
        "their rows before you give them a meaning.",
    )


def _is_odd(text: str) -> bool:
    return not text.isprintable() or " " in text or unicodedata.normalize("NFKC", text) != text


def _missing_special(table: VocabularyTable, special: Ints) -> Finding:
    tokenizer, unknown, sentences = table.tokenizer, table.tokenizer.model.unknown, []
    roles = {role: text for role, text in tokenizer.roles.items() if not _is_token(table, text)}
    controls = dict.fromkeys(re.findall(_CONTROL, " ".join(named_templates(tokenizer).values())))
    written = [text for text in controls if not _is_token(table, text)]
    missing = list(dict.fromkeys([*roles.values(), *written]))
    if roles:
        named = listed([f"{role} is {quoted(text)}" for role, text in roles.items()], _LISTED)
        sentences.append(
            f"The settings name a token that does not exist: {named}. "
            "transformers adds it, with an id that the model may lack."
        )
    if written:
        named = listed(list(map(quoted, written)), _LISTED)
        sentences.append(
            f"The chat template writes {named}, which the model gets as ordinary text in several tokens."
        )
    if not missing and not tokenizer.roles.get("eos_token") and set(special.tolist()) <= {unknown}:
        missing = ["an end token"]
        sentences.append("There is no special token, so nothing can mark the end of a document or a reply.")
    return Finding.of("missing_special", (), " ".join(sentences), missing)


def _is_token(table: VocabularyTable, text: str) -> bool:
    added = (token.content for token in table.tokenizer.added.tokens)
    spellings = [text.encode(errors="replace")]
    if table.tokenizer.model.byte_level and set(text) <= set(ALPHABET):  # a role is spelled as in the file
        spellings.append(bytes(map(ALPHABET.index, text)))
    return any(each in table.vocabulary.ids for each in spellings) or text in added


def _layout(table: VocabularyTable) -> Iterator[Finding]:
    gaps = [str(id) for id in np.flatnonzero(table.vocabulary.kinds == Kind.ABSENT).tolist()]
    yield Finding.of(
        "gaps",
        (),
        f"An embedding needs {len(table.vocabulary):,} rows, more than the {len(table):,} tokens. Decoding "
        f"fails if the model gives one of these ids: {listed(gaps, _LISTED)}.",
        gaps,
    )
    yield Finding.of(
        "partial",
        table.ids[table.classes.contents[table.ids] == Content.PARTIAL],
        "Each holds part of a character, and decodes alone as �. This is by design, but code that streams "
        "a reply must hold the bytes until the character is whole.",
    )
