"""What a vocabulary is: its algorithm, size, pipeline, special tokens and source."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from explorer.analysis.chat.template_sources import named_templates
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind

_ROLES = {
    "bos": "start",
    "eos": "end",
    "unk": "unknown",
    "pad": "padding",
    "sep": "separator",
    "cls": "class",
}


@dataclass(frozen=True)
class SpecialToken:
    """An added token and its roles, such as "bos_token". `special` is false for an ordinary one."""

    id: int
    text: str
    special: bool
    roles: tuple[str, ...]


@dataclass(frozen=True)
class Facts:
    """`before` and `after` are the ids that `add_special` puts round a text."""

    name: str
    algorithm: str
    size: int
    highest_id: int
    merges: int
    normalizers: tuple[str, ...]
    splitters: tuple[str, ...]
    before: tuple[int, ...]
    after: tuple[int, ...]
    special_tokens: tuple[SpecialToken, ...]
    has_chat_template: bool
    settings: Mapping[str, str]
    format: str
    location: str
    sha256: str
    notes: tuple[str, ...]


def facts(tokenizer: Tokenizer) -> Facts:
    vocabulary = tokenizer.vocabulary
    return Facts(
        name=tokenizer.label,
        algorithm=tokenizer.model.algorithm,
        size=vocabulary.size,
        highest_id=len(vocabulary) - 1,
        merges=len(tokenizer.merges),
        normalizers=tuple(step.describe() for step in tokenizer.normalizers),
        splitters=tuple(step.describe() for step in tokenizer.splitters),
        before=tuple(tokenizer.template.before),
        after=tuple(tokenizer.template.after),
        special_tokens=_special_tokens(tokenizer),
        has_chat_template=bool(named_templates(tokenizer)),
        settings=dict(tokenizer.settings),
        format=tokenizer.source.format,
        location=tokenizer.source.location,
        sha256=tokenizer.source.sha256,
        notes=tuple(tokenizer.notes),
    )


def _special_tokens(tokenizer: Tokenizer) -> tuple[SpecialToken, ...]:
    kinds = tokenizer.vocabulary.kinds
    found = []
    for id in np.flatnonzero(np.isin(kinds, (Kind.SPECIAL, Kind.UNKNOWN, Kind.ADDED))).tolist():
        text = tokenizer.token_text(id)
        roles = tuple(role for role, spelling in tokenizer.roles.items() if spelling == text)
        found.append(SpecialToken(id, text, bool(kinds[id] != Kind.ADDED), roles))
    return tuple(found)


def describe(tokenizer: Tokenizer, found: Facts) -> list[tuple[str, str]]:
    """The facts as (label, value) rows for people, in the order that text meets them. An empty label goes on
    with the one above."""
    gaps = f", with ids up to {found.highest_id:,}" if found.highest_id >= found.size else ""
    template = [*map(tokenizer.token_text, found.before), "…", *map(tokenizer.token_text, found.after)]
    groups = {
        "Algorithm": [found.algorithm],
        "Size": [f"{found.size:,} tokens{gaps}"],
        "Merges": [f"{found.merges:,}"] if found.merges else [],
        "Normalizes": found.normalizers or ["Nothing"],
        "Splits": found.splitters or ["Nowhere"],
        "Start and end": [" ".join(template) if len(template) > 1 else "Adds none"],
        "Chat template": ["Included"] if found.has_chat_template else [],
        **{name: [f"{value} (never applied to a count)"] for name, value in found.settings.items()},
        "Format": [found.format],
        "Source": [found.location],
        "SHA-256": [found.sha256],
    }
    return [
        ("" if index else label, value)
        for label, values in groups.items()
        for index, value in enumerate(values)
        if value
    ]


def role_words(token: SpecialToken) -> str:
    """A token's roles in words, such as "start, end", or its kind if it has no role."""
    roles = (role.removesuffix("_token") for role in token.roles)
    return ", ".join(_ROLES.get(role, role) for role in roles) or ("special" if token.special else "added")
