"""Applies a folder's side files to the tokenizer of its main file, and notes each setting that is left."""

from collections.abc import Iterator
from dataclasses import replace

from explorer.core.notes import AddSpecialNote, CountNote, noted
from explorer.core.splitters import splitters_for
from explorer.core.tokenizer import Template, Tokenizer
from explorer.formats.file_errors import quoted
from explorer.formats.json_fields import Fields
from explorer.formats.side_files import SideFiles
from explorer.formats.side_pipelines import (
    ClassSettings,
    stated_prefix_space,
    with_class_pipeline,
    with_findable_tokens,
)
from explorer.formats.side_tokens import with_tokens
from explorer.formats.tokenizer_classes import PipelineKind, TokenizerClass

# Settings that some classes apply to the text, each with the value that leaves the text alone.
_NEUTRAL = {
    **dict.fromkeys(("split_by_punct", "do_lowercase_and_remove_accent", "do_upper_case"), False),
    **dict.fromkeys(("normalization", "normalize", "fix_mistral_regex", "add_dummy_prefix_space"), False),
    **dict.fromkeys(("never_split", "sp_model_kwargs", "word_tokenizer_type", "fast_tokenizer_files"), False),
    "do_basic_tokenize": True,
}
IMPOSED_SPLITS = {
    "qwen2": "qwen2",
    **dict.fromkeys(("qwen3_5", "qwen3_5_moe", "qwen3_5_moe_text", "qwen4_exp"), "qwen35"),
}
"""By config.json's model_type: the split that transformers 5 uses, whichever class a folder names."""
IMPOSED_SPLIT_ADVICE = (
    "Beside the config.json of a Qwen 2 or 3.5 model, AutoTokenizer in transformers 5 uses Qwen's split and "
    "not this one: open the folder with PreTrainedTokenizerFast."
)
_LANGUAGE_KEYS = ("src_lang", "language", "task", "predict_timestamps")
_SAMPLE = "Aé"


def with_side_files(tokenizer: Tokenizer, side_files: SideFiles, document: Fields | None) -> Tokenizer:
    """`document` is the main file if that is a tokenizer.json, which keeps its own start and end tokens."""
    known = _fitting_class(tokenizer, side_files, document)
    if known:
        tokenizer = with_class_pipeline(tokenizer, ClassSettings(known, side_files, document))
    tokenizer = with_tokens(tokenizer, side_files, known, complete=document is not None)
    tokenizer = with_findable_tokens(tokenizer, known)
    template = _template(tokenizer, side_files.config, known)
    if document is None:
        tokenizer = replace(tokenizer, template=template)
    elif template != tokenizer.template:
        note = (
            f"tokenizer.json adds {_described(tokenizer, tokenizer.template)} to a text, and is followed. "
            f"The folder's settings ask for {_described(tokenizer, template)}, as transformers may add."
        )
        tokenizer = noted(tokenizer, AddSpecialNote(note))
    templates = dict(side_files.chat_templates)
    return replace(
        noted(tokenizer, *_left_out(tokenizer, side_files, known, document)),
        chat_template=templates.pop("default", "") or tokenizer.chat_template,
        chat_templates={**tokenizer.chat_templates, **templates},
        stop_ids=side_files.stop_ids or tokenizer.stop_ids,
        settings={**tokenizer.settings, **side_files.settings},
    )


def _fitting_class(
    tokenizer: Tokenizer, side_files: SideFiles, document: Fields | None
) -> TokenizerClass | None:
    """The class, unless it is for another kind of vocabulary: DeepSeek's folders, for one, name Llama's."""
    known, model = side_files.tokenizer_class, tokenizer.model
    if known is None or (document is not None and not side_files.config.values):
        return None  # a cache may lack the config, and the class's defaults would then be a guess
    if document is None and known.needs_json:
        return None
    if document is None and model.has_merges and model.byte_level and model.whole_piece:
        return None  # a rank file is read by its makers' own code
    match known.pipeline:
        case PipelineKind.GENERIC:
            fits = True
        case PipelineKind.BYTES | PipelineKind.CLIP:
            fits = model.byte_level and bool(model.suffix) == (known.pipeline == PipelineKind.CLIP)
        case PipelineKind.BERT:
            fits = model.algorithm == "WordPiece"
        case PipelineKind.LLAMA | PipelineKind.GEMMA:
            fits = model.has_merges and not model.byte_level
        case _:
            fits = model.vocabulary.scores is not None
    return known if fits else None


def _template(tokenizer: Tokenizer, config: Fields, known: TokenizerClass | None) -> Template:
    """The start and end tokens that the class adds, or that add_bos_token and add_eos_token ask for."""
    ids = {token.content: token.id for token in tokenizer.added.tokens}

    def id_of(name: str) -> int | None:
        content = tokenizer.roles.get(name, name)
        return ids[content] if content in ids else tokenizer.vocabulary.ids.get(content.encode())

    def side(names: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(id for id in map(id_of, names) if id is not None)

    def asked(role: str, own: tuple[int, ...], default: bool | None) -> tuple[int, ...]:
        wanted = config.get(f"add_{role}", bool) if f"add_{role}" in config else default
        return own if wanted is None else (side((role,)) or own) if wanted else ()

    if known and known.wraps:
        return Template(side(known.wraps[0]), side(known.wraps[1]))
    before, after = tokenizer.template.before, tokenizer.template.after
    defaults = (True, False) if known and known.adds_bos else (None, None)
    return Template(asked("bos_token", before, defaults[0]), asked("eos_token", after, defaults[1]))


def _described(tokenizer: Tokenizer, template: Template) -> str:
    return " and ".join(map(tokenizer.token_text, template.before + template.after)) or "nothing"


def _left_out(
    tokenizer: Tokenizer, side_files: SideFiles, known: TokenizerClass | None, document: Fields | None
) -> Iterator[str]:
    """A note for whatever in tokenizer_config.json could change ids, and is not true of the tokenizer."""
    config = side_files.config.values
    keys = [
        key for key, neutral in _NEUTRAL.items() if key in side_files.config and bool(config[key]) != neutral
    ]
    keys += _unmet(tokenizer, side_files.config, known, document)
    if keys:
        stated = ", ".join(f"{key} = {quoted(config.get(key, False))}" for key in keys)
        yield CountNote(f"Not applied from tokenizer_config.json: {stated}. transformers may give other ids.")
    if side_files.unreadable and not side_files.family:
        yield CountNote(
            f"The tokenizer class is not known, so its rules are not applied. {side_files.unreadable}"
        )
    if config.get("split_special_tokens"):
        yield CountNote(
            "tokenizer_config.json sets split_special_tokens, so transformers reads special tokens as plain "
            "text. Turn special tokens off (--no-parse-special) for its ids."
        )
    if languages := [key for key in _LANGUAGE_KEYS if config.get(key)]:
        yield AddSpecialNote(
            f"Not applied from tokenizer_config.json: {', '.join(languages)}. transformers may add other "
            "start and end tokens."
        )
    imposed = IMPOSED_SPLITS.get(side_files.model_type)
    if (
        imposed
        and known
        and known.pipeline == PipelineKind.GENERIC
        and tokenizer.splitters != splitters_for(imposed)
    ):
        yield CountNote(f"{IMPOSED_SPLIT_ADVICE} This count follows tokenizer.json.")
    name = quoted(side_files.class_name or side_files.family)
    is_ranks = document is None and tokenizer.model.byte_level
    if "AutoTokenizer" in str(config.get("auto_map")) and not is_ranks:
        yield CountNote(
            f"The tokenizer class {name} has code of its own, which is not run and may change ids."
        )
    elif side_files.family and known is None and document is None and not is_ranks:
        yield CountNote(f"Whatever the tokenizer class {name} does to the text is not applied here.")
    elif side_files.class_name and side_files.tokenizer_class is None and document is not None:
        # Saving a folder writes the class's defaults into it, unk_token among them even if it is null.
        if "unk_token" in side_files.named_roles:
            yield f"tokenizer.json is used as it is. In transformers, the class {name} may change its rules."
        else:
            yield CountNote(
                f"The folder leaves its special tokens and settings to the defaults of the class {name}, "
                "which are not known here. This count follows tokenizer.json; transformers may differ."
            )


def _unmet(
    tokenizer: Tokenizer, config: Fields, known: TokenizerClass | None, document: Fields | None
) -> Iterator[str]:
    """The settings that a trial shows to be untrue of the tokenizer."""
    pipeline = known.pipeline if known else PipelineKind.GENERIC
    trials = ("do_lower_case", "strip_accents", "keep_accents", "add_prefix_space")
    wanted = {key: value for key in trials if isinstance(value := config.values.get(key), bool)}
    if document is not None and config.values and stated_prefix_space(document):
        wanted.setdefault("add_prefix_space", False)  # transformers 4's default overrules the file
    if wanted:
        pieces = tokenizer.prepare(_SAMPLE.encode()).data.decode(errors="replace")
        accented = "é" in pieces or "\u0301" in pieces
        found = {
            "do_lower_case": "A" not in pieces,
            "strip_accents": not accented,
            "keep_accents": accented,
            "add_prefix_space": pieces.startswith((" ", "▁")),
        }
        if not (tokenizer.model.byte_level or tokenizer.marks_spaces) or pipeline == PipelineKind.CLIP:
            wanted.pop("add_prefix_space", None)  # spaces are dropped
        yield from (key for key, value in wanted.items() if found[key] != value)
    if config.values.get("legacy") is False and pipeline == PipelineKind.GENERIC and document is None:
        yield from ["legacy"] * tokenizer.marks_spaces
