"""The registry of trainers. `explorer.train`, the command and the Train tab all read it."""

from dataclasses import fields, replace

from explorer.base.errors import ExplorerError
from explorer.core.tokenizer import Tokenizer
from explorer.training import bpe, bpe_extension, sentencepiece_bpe, textbook, unigram, wordpiece
from explorer.training.interface import Style
from explorer.training.options import DEFAULT_PATTERN, DEFAULT_STYLE, TrainingOptions

REGISTRY = [
    bpe.BYTE_LEVEL,
    bpe.SUBWORD_NMT,
    textbook.STYLE,
    sentencepiece_bpe.STYLE,
    wordpiece.BY_FREQUENCY,
    wordpiece.BY_LIKELIHOOD,
    unigram.STYLE,
    bpe_extension.EXTENSION,
]


def new_styles() -> dict[str, Style]:
    """By name, the styles that need no base."""
    return {style.name: style for style in REGISTRY if not style.extends}


def extension_style(base: Tokenizer) -> Style | None:
    return next((style for style in REGISTRY if base.model.algorithm in style.extends), None)


def style_for(options: TrainingOptions) -> Style:
    base, styles = options.extend, new_styles()
    if options.style not in styles:
        raise ExplorerError(f"There is no style named {options.style!r}. Choose {' or '.join(styles)}.")
    if base is None:
        return styles[options.style]
    if (options.style, options.pattern) != (DEFAULT_STYLE, DEFAULT_PATTERN):
        raise ExplorerError("An extended vocabulary keeps its own style and split pattern. Leave both out.")
    if style := extension_style(base):
        return style
    kinds = " or ".join(style.title for style in REGISTRY if style.extends)
    raise ExplorerError(
        f"Only {kinds} can be extended, and {base.label} is {base.model.algorithm}. Choose another base."
    )


def with_defaults(options: TrainingOptions) -> TrainingOptions:
    """Fills in the style's defaults, and refuses any option that the style does not take."""
    style = style_for(options)
    given = {field.name for field in fields(options) if getattr(options, field.name) != field.default}
    for name in sorted(given - {"style", "extend", "vocab_size", *style.defaults}):
        if name == "pattern":
            raise ExplorerError(f"The {style.name} style always {style.split}. Leave the pattern out.")
        raise ExplorerError(f"The {style.name} style has no {name.replace('_', ' ')}. Leave that option out.")
    return replace(options, **{name: value for name, value in style.defaults.items() if name not in given})


def pipeline_for(options: TrainingOptions) -> Tokenizer:
    """A tokenizer that cuts text into the pieces to count."""
    return style_for(options).pipeline(with_defaults(options))
