"""What every kind of extension shares: the base made ready, its split, and the map to its ids."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.expressions import Regex
from explorer.core.models import BPE
from explorer.core.splitters import PATTERN_CHOICES, Metaspace, Split, splitters_for
from explorer.core.stream import Step
from explorer.core.token_map import TokenMap
from explorer.core.tokenizer import Tokenizer
from explorer.formats.side_settings import IMPOSED_SPLIT_ADVICE, IMPOSED_SPLITS
from explorer.native.boundary import Ints
from explorer.native.train import PieceCounts
from explorer.training import habits
from explorer.training.export_checks import writable
from explorer.training.interface import Style
from explorer.training.merge_seed import SOURCE
from explorer.training.merging import MERGE_DEFAULTS
from explorer.training.options import DEFAULT_PATTERN, TrainingOptions
from explorer.training.pieces import characters_in, within_words


def style(title: str, trainer: Callable[..., Any], extends: tuple[str, ...], **defaults: Any) -> Style:
    return Style(
        name=f"{title} extension",
        title=title,
        defaults={**MERGE_DEFAULTS, "special_tokens": (), "scripts": (), "pattern": DEFAULT_PATTERN}
        | defaults,
        pipeline=_pipeline,
        learned=_learned,
        trainer=trainer,
        extends=extends,
    )


def derived(base: Tokenizer, how: str, note: str) -> Tokenizer:
    """The base under a name of its own, as it can be saved. `how` is such as "extended"."""
    name, notes = f"{base.name}, {how}", (*base.notes, note)
    return replace(writable(base)[0], name=name, variant="", sampling=None, source=SOURCE, notes=notes)


def start(options: TrainingOptions) -> Tokenizer:
    """The base with the split that was asked for, and with the special tokens that it lacks."""
    base = cast(Tokenizer, options.extend)
    note = f"Extended from {base.label}. Its model knows only the ids below {len(base.vocabulary):,}."
    tokenizer = derived(base, "extended", note)
    tokens, next_id = list(tokenizer.added.tokens), len(base.vocabulary)
    present = {token.content for token in tokens}
    for content in options.special_tokens:
        if content not in present:
            if content.encode() in base.model.vocabulary.ids:
                raise ExplorerError(
                    f"{content!r} is already a token of {base.label}. Spell the special token otherwise."
                )
            tokens.append(AddedToken(next_id, content))
            next_id += 1
    tokenizer = replace(tokenizer, added=AddedTokens(tuple(tokens)))
    return _with_split(tokenizer, base, options.pattern) if options.new_split else tokenizer


def _with_split(tokenizer: Tokenizer, base: Tokenizer, pattern: str) -> Tokenizer:
    tokenizer, model = replace(tokenizer, splitters=_splitters(base, pattern)), tokenizer.model
    specials = (token.content.encode() for token in tokenizer.added.tokens if token.special)
    if model.whole_piece and any(len(tokenizer.prepare(each, False).starts) == 1 for each in specials):
        # tokenizers would look a special token up in plain text. A piece this long is seldom one token.
        return replace(tokenizer, model=replace(cast(BPE, model), listed=model.merges, whole_piece=False))
    return tokenizer


def patterns_for(base: Tokenizer) -> list[str]:
    """The named splits that an extension of this base may take in place of the base's own."""
    model = base.model
    if not model.has_merges or model.prefix or model.suffix:
        return []
    if model.byte_level:
        plain = not any(step.rewrites for step in base.splitters)
        return [name for name in PATTERN_CHOICES if name != DEFAULT_PATTERN] if plain else []
    return (
        ["none"] if base.marks_spaces and all(isinstance(each, Metaspace) for each in base.splitters) else []
    )


def _splitters(base: Tokenizer, pattern: str) -> tuple[Step, ...]:
    choices = patterns_for(base)
    if pattern not in choices and not (choices and base.model.byte_level):
        way_out = "Leave the pattern out" + ', or give "none" for tokens across words' * bool(choices)
        raise ExplorerError(f"The tokens of {base.label} depend on its own split. {way_out}.")
    if not base.model.byte_level:
        return tuple(replace(cast(Metaspace, step), split=False) for step in base.splitters)
    splitters, digits = splitters_for(pattern), base.digit_group
    if digits and replace(base, splitters=splitters).digit_group != digits:
        return Split(Regex(rf"\p{{N}}{{1,{digits}}}")), *splitters  # the model reads numbers in these groups
    return splitters


def split_notes(options: TrainingOptions) -> list[str]:
    """Warns where the library that opens the result may not keep the split that was asked for."""
    own = options.extend.splitters if options.extend and options.new_split else ()
    return [IMPOSED_SPLIT_ADVICE] if own in map(splitters_for, IMPOSED_SPLITS.values()) else []


def _pipeline(options: TrainingOptions) -> Tokenizer:
    habits.only_scripts(options.scripts)  # a wrong name is refused before any text is read
    return start(options) if options.new_split else within_words(start(options))


def _learned(options: TrainingOptions, pieces: PieceCounts) -> PieceCounts:
    base = cast(Tokenizer, options.extend)
    steps = [*habits.habits_of(base, across_words=options.new_split), *habits.only_scripts(options.scripts)]
    learned = habits.learned_within(pieces, steps, whole_only=bool(base.model.prefix or base.model.suffix))
    if options.scripts and not learned.learned.any():
        raise ExplorerError(
            f"The corpus has no word in {' or '.join(options.scripts)}. Choose another script, or other text."
        )
    return learned


def lacking(tokenizer: Tokenizer, options: TrainingOptions, pieces: PieceCounts) -> list[str]:
    """The characters to learn from that may need tokens of their own, since nothing is built without them."""
    model, least = tokenizer.model, options.min_frequency or 1
    if model.byte_level:
        return []
    return [
        character
        for character, count in characters_in(pieces).items()
        if count >= least and not (model.byte_fallback and character.isascii())  # one token already
    ]


def token_map(base: Tokenizer, tokenizer: Tokenizer, characters: Iterable[bytes] = ()) -> TokenMap:
    """For the base's ids, then the new special tokens, and then these characters that the base lacks."""
    model, old = base.model, len(base.vocabulary)
    specials = [token.content for token in tokenizer.added.tokens if token.id >= old]
    rows = [base.encode(content, parse_special=False).ids.tolist() for content in specials]
    unknown = [] if model.unknown is None else [model.unknown]
    for character in characters:
        as_bytes = model.fallback_ids[list(character)].tolist()
        rows.append(as_bytes if min(as_bytes) >= 0 else unknown)
    return TokenMap.one_each(np.arange(old, dtype=np.int32)).appended(rows)


def with_merges(token_map: TokenMap, left: Ints, right: Ints) -> TokenMap:
    """Each merge adds a token that is spelled by what spells its two halves."""
    first, rows = len(token_map), list[Sequence[int]]()
    for halves in zip(left.tolist(), right.tolist(), strict=True):
        rows.append(
            [id for half in halves for id in (token_map[half] if half < first else rows[half - first])]
        )
    return token_map.appended(rows)
