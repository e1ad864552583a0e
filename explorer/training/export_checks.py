"""Checks before training that the result can be saved, and suggests another format if not."""

from dataclasses import replace

from explorer import formats
from explorer.core.added import AddedTokens
from explorer.core.stream import Step
from explorer.core.tokenizer import Tokenizer

OLDER_TABLES = (
    "The base is in format 2.0 of tokenizer.json, and results are saved in 1.0. So this one, and every "
    "figure here, follows 1.0's Unicode tables, which differ only for recently added characters."
)


def writable(base: Tokenizer) -> tuple[Tokenizer, tuple[str, ...]]:
    """The base without what tokenizer.json 1.0 cannot hold, and a note on each change. Ids and merges stay.

    It is done before any text is counted, so that the figures are those of the file that will be written.
    """
    notes, added, steps = [], base.added, (*base.normalizers, *base.splitters)
    single_words = added.recent and any(token.single_word for token in added.tokens)
    if single_words or any(step.recent for step in steps):
        notes.append(OLDER_TABLES)
    spelled = {token.id: token for token in reversed(added.tokens)}
    spelled |= {
        token.id: token for token in added.tokens if token.content.encode() == base.vocabulary[token.id]
    }
    notes += (
        f"{token.content} is left out: it is a second spelling of {spelled[token.id].content}."
        for token in added.tokens
        if spelled[token.id] is not token
    )
    kept = AddedTokens(tuple(token for token in added.tokens if spelled[token.id] is token))
    normalizers, splitters = tuple(map(_older, base.normalizers)), tuple(map(_older, base.splitters))
    return replace(base, added=kept, normalizers=normalizers, splitters=splitters), tuple(notes)


def _older(step: Step) -> Step:
    return replace(step, recent=False) if step.recent else step  # type: ignore[type-var]


def refusal(tokenizer: Tokenizer, format: str) -> str | None:
    """Why this export would be refused and what to do instead, or None."""
    if (reason := formats.refusal(tokenizer, format)) is None:
        return None
    others = [
        f"{export.label} ({export.suffix})"
        for name, export in formats.EXPORTS.items()
        if name != format and formats.refusal(tokenizer, name) is None
    ]
    if others:
        return f"{reason} Export it as {' or '.join(others)} instead."
    return f"{reason} No format can hold it: train with another split or base."


def left_out(tokenizer: Tokenizer, format: str) -> str:
    """What a file in this format does not store, or ""."""
    if format == formats.FOLDER:
        return ""
    lost = [formats.EXPORTS[format].leaves_out]
    if format == "sentencepiece" and tokenizer.added.tokens:
        lost.append("that text can spell a special token")
    extras = {"the chat template": tokenizer.chat_template, "the map to the base's ids": tokenizer.token_map}
    if in_folder := " and ".join(name for name, present in extras.items() if present):
        lost.append(f"{in_folder}, which a model folder holds")
    return ", or ".join(filter(None, lost))
