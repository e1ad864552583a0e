"""The registry of trainers. `explorer.train`, the command and the Train tab all read it."""

from dataclasses import fields, replace
from typing import cast

from explorer.base.errors import ExplorerError
from explorer.core.models import BPE
from explorer.core.tokenizer import Tokenizer
from explorer.training import (
    bpe,
    merge_extension,
    pruning,
    sentencepiece_bpe,
    textbook,
    unigram,
    unigram_extension,
    wordpiece,
)
from explorer.training.interface import Style
from explorer.training.options import DEFAULT_STYLE, TrainingOptions

REGISTRY = [
    bpe.BYTE_LEVEL,
    bpe.SUBWORD_NMT,
    textbook.STYLE,
    sentencepiece_bpe.STYLE,
    wordpiece.BY_FREQUENCY,
    wordpiece.BY_LIKELIHOOD,
    unigram.STYLE,
    merge_extension.BPE_EXTENSION,
    merge_extension.WORDPIECE_EXTENSION,
    unigram_extension.UNIGRAM_EXTENSION,
    pruning.PRUNING,
]


def new_styles() -> dict[str, Style]:
    """By name, the styles that need no base."""
    return {style.name: style for style in REGISTRY if not (style.extends or style.prunes)}


def extension_style(base: Tokenizer) -> Style | None:
    return next((style for style in REGISTRY if base.model.algorithm in style.extends), None)


def pruning_style(base: Tokenizer) -> Style | None:
    # subword-nmt's first format keeps </w> apart, and makes its word-final tokens by no merge.
    if base.model.suffix and cast(BPE, base.model).suffix_apart:
        return None
    return next((style for style in REGISTRY if base.model.algorithm in style.prunes), None)


def style_for(options: TrainingOptions) -> Style:
    base, styles = options.base, new_styles()
    if options.style not in styles:
        raise ExplorerError(f"There is no style named {options.style!r}. Choose {' or '.join(styles)}.")
    if base is None:
        return styles[options.style]
    done = "extended" if options.extend else "pruned"
    if options.style != DEFAULT_STYLE:
        raise ExplorerError(f"A vocabulary that is {done} keeps its own style. Leave the style out.")
    if style := extension_style(base) if options.extend else pruning_style(base):
        return style
    raise ExplorerError(
        f"{base.label} is {base.model.algorithm} of a form that cannot be {done}. Choose a BPE, WordPiece or "
        "Unigram base."
    )


def with_defaults(options: TrainingOptions) -> TrainingOptions:
    """Fills in the style's defaults, and refuses any option that the style does not take."""
    style = style_for(options)
    given = {field.name for field in fields(options) if getattr(options, field.name) != field.default}
    for name in sorted(given - {"style", "extend", "prune", "vocab_size", *style.defaults}):
        if name == "pattern":
            raise ExplorerError(f"The {style.name} style always {style.split}. Leave the pattern out.")
        if name == "scripts":
            raise ExplorerError(
                "Scripts limit the new tokens of an extension. Give a base, or leave them out."
            )
        raise ExplorerError(f"The {style.name} style has no {name.replace('_', ' ')}. Leave that option out.")
    return replace(options, **{name: value for name, value in style.defaults.items() if name not in given})


def pipeline_for(options: TrainingOptions) -> Tokenizer:
    """A tokenizer that cuts text into the pieces to count."""
    return style_for(options).pipeline(with_defaults(options))
