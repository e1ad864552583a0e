"""Differences round the model: added tokens, start and end tokens, roles, decoding and stored settings."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from explorer.analysis.vocabulary.diff.difference import (
    NONE,
    Difference,
    Effect,
    Example,
    Pair,
    boxed,
    first_few,
)
from explorer.analysis.vocabulary.diff.examples import (
    PROBES,
    TRIED,
    as_tokens,
    cut_differently,
    example,
    ids_of,
)
from explorer.base.phrases import counted, quoted
from explorer.core.added import AddedToken
from explorer.core.tokenizer import Tokenizer

_FLAGS = ("special", "normalized", "lstrip", "rstrip", "single_word")


def special_differences(pair: Pair) -> Iterator[Difference]:
    yield from _added(pair)
    yield from _start_and_end(pair)
    yield from _roles(pair)
    yield from _decoding(pair)
    ours, theirs = (each.settings for each in pair)
    for name in dict.fromkeys([*ours, *theirs]):
        if ours.get(name) != theirs.get(name):
            a, b = ours.get(name, "not set"), theirs.get(name, "not set")
            yield Difference("setting", f"Stored setting: {name.lower()}", a, b, None, Effect.SETTING)


def _flagged(tokenizer: Tokenizer, moot: bool) -> dict[str, AddedToken]:
    """The added tokens by spelling, without ids. With `moot`, the `normalized` flag is ignored too."""
    return {
        token.content: replace(token, id=0, normalized=token.normalized and not moot)
        for token in tokenizer.added.tokens
    }


def _effect(pair: Pair, tokens: list[AddedToken], found: Example | None) -> Effect:
    """What a difference in these added tokens changes. One that is not special affects ordinary text."""
    if all(token.special for token in tokens):
        return Effect.SPECIAL
    if found and len({str(ids_of(each, found.text, parse_special=False)) for each in pair}) > 1:
        return Effect.TEXT
    return Effect.UNKNOWN


def _added(pair: Pair) -> Iterator[Difference]:
    # With no normalizer, `normalized` only puts some added tokens after others.
    moot = all(
        not each.normalizers and len({token.normalized for token in each.added.tokens}) < 2 for each in pair
    )
    ours, theirs = (_flagged(each, moot) for each in pair)
    only_a = [token for name, token in ours.items() if name not in theirs]
    only_b = [token for name, token in theirs.items() if name not in ours]
    if one_sided := sorted([*only_b, *only_a], key=lambda token: token.special):
        found = example(pair, (token.content for token in one_sided), as_tokens)
        a, b = (first_few([boxed(t.content) for t in side[:4]], len(side)) for side in (only_a, only_b))
        yield Difference(
            "added_tokens", "Added tokens on one side", a, b, found, _effect(pair, one_sided, found)
        )
    if names := [name for name in ours if theirs.get(name, ours[name]) != ours[name]]:
        a, b = (
            f"{boxed(names[0])}: {', '.join(f for f in _FLAGS if vars(side[names[0]])[f]) or 'no flags'}"
            for side in (ours, theirs)
        )
        texts = (text for name in names for text in (f"a {name} b", f"a{name}b", name.upper()))
        reflagged = (replace(theirs.get(t.content, t), id=t.id) for t in pair[0].added.tokens)
        like_b = replace(pair[0], added=replace(pair[0].added, tokens=tuple(reflagged)))
        texts = (text for text in islice(texts, TRIED) if ids_of(pair[0], text) != ids_of(like_b, text))
        found = cut_differently(pair, texts)
        # A token that is special on one side only is a matter of special tokens, whatever its other flags.
        tokens = [max(ours[name], theirs[name], key=lambda token: token.special) for name in names]
        title = f"Flags of {counted(len(names), 'added token')}"
        yield Difference("added_token_flags", title, a, b, found, _effect(pair, tokens, found))


def _start_and_end(pair: Pair) -> Iterator[Difference]:
    a, b = (
        " ".join(
            [*map(each.token_text, each.template.before), "…", *map(each.token_text, each.template.after)]
        )
        for each in pair
    )
    if a != b:
        found = None
        if ids_of(pair[0], "Hello", add_special=True) != ids_of(pair[1], "Hello", add_special=True):
            found = Example("Hello", *(as_tokens(each, "Hello", add_special=True) for each in pair))
        a, b = (NONE if side == "…" else side for side in (a, b))
        remarks = ("They are added only when asked for, as transformers does by default.",)
        yield Difference("template", "Start and end tokens", a, b, found, Effect.SPECIAL, remarks=remarks)


def _roles(pair: Pair) -> Iterator[Difference]:
    ours, theirs = (each.roles for each in pair)
    if roles := [role for role in sorted({*ours, *theirs}) if ours.get(role) != theirs.get(role)]:
        a, b = (", ".join(f"{role} {side.get(role, NONE)}" for role in roles) for side in (ours, theirs))
        yield Difference("roles", "Roles of special tokens", a, b, None, Effect.SETTING)
    listed = [set(map(each.token_text, each.stop_ids)) for each in pair]
    a, b = (
        ", ".join(sorted({*names, each.roles.get("eos_token", "")} - {""})) or NONE
        for names, each in zip(listed, pair, strict=True)
    )
    if a != b and listed[0] != listed[1]:  # the end token alone is a role, listed above
        yield Difference("stop_tokens", "Tokens that end a reply", a, b, None, Effect.SETTING)


def _decoding(pair: Pair) -> Iterator[Difference]:
    if pair[0].decoders == pair[1].decoders:
        return
    for text in PROBES:
        if (ids := ids_of(pair[0], text)) == ids_of(pair[1], text):
            a, b = (quoted(each.decode(ids)) for each in pair)
            if a != b:
                yield Difference("decoder", f"Decoding of {ids}", a, b, None, Effect.DECODING)
                return
