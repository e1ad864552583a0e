"""Changes a pipeline as its tokenizer class and that class's settings ask.

A change is made where transformers 4.57 and 5.27 both make it. Where they differ, the main file's pipeline
stays, and a note says so.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from explorer.core import normalizers as n
from explorer.core.added import AddedToken
from explorer.core.decoders import ByteFallback, Fuse, ReplaceDecoder, StripDecoder
from explorer.core.notes import CountNote, noted
from explorer.core.splitters import BertSplit, Metaspace, splitters_for
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind
from explorer.formats.file_errors import quoted
from explorer.formats.json_fields import Fields
from explorer.formats.side_files import SideFiles
from explorer.formats.tokenizer_classes import PipelineKind, TokenizerClass

_REBUILT = (
    "transformers 5 may count differently: it uses its tokenizer class's {}. This count follows "
    "tokenizer.json, as version 4 does."
)

_ONE_VERSION = (
    "transformers 4 and 5 differ on {}. This count follows tokenizer.json, which version 4 overrules with "
    "the folder's settings."
)
_LEGACY_STEPS = n.Prepend(n.MARKER), n.Replace(" ", n.MARKER)

_SPACE_BEFORE_TOKEN = CountNote(
    "transformers 4 and 5 differ on whether a space before an added token counts."
)


@dataclass(frozen=True)
class ClassSettings:
    tokenizer_class: TokenizerClass
    side_files: SideFiles
    document: Fields | None  # tokenizer.json, if that is the main file


def _overruled(before: Tokenizer, after: Tokenizer, settings: ClassSettings, what: str) -> Tokenizer:
    if before.steps == after.steps:
        return before
    if not settings.side_files.rebuilt_in_version_5:
        return noted(before, CountNote(_ONE_VERSION.format(what)))
    note = f"The folder's settings overrule tokenizer.json on {what}, as they do in transformers."
    return noted(after, CountNote(note))


def stated_prefix_space(document: Fields) -> bool | None:
    """What a lone ByteLevel step says. transformers 4 changes no other kind of step."""
    step = document.values.get("pre_tokenizer") or {}
    return step.get("add_prefix_space") if step.get("type") == "ByteLevel" else None


def _bytes(tokenizer: Tokenizer, settings: ClassSettings) -> Tokenizer:
    if settings.tokenizer_class.disputed_prefix and "add_prefix_space" not in settings.side_files.config:
        note = "transformers 5 may count differently: its tokenizer class puts a space before the text."
        tokenizer = noted(tokenizer, CountNote(note))
    wanted = settings.side_files.config.get("add_prefix_space", bool, False)
    prefix = (n.PrefixSpace(),) * wanted
    others = tuple(step for step in tokenizer.splitters if step != n.PrefixSpace())
    changed = replace(tokenizer, splitters=(*prefix, *others))
    if settings.document is None:
        if wanted and settings.tokenizer_class.pattern != "gpt2":  # there the space goes before every piece
            return replace(tokenizer, splitters=(*others, *prefix))
        return changed
    if stated_prefix_space(settings.document) is not None:
        tokenizer = _overruled(tokenizer, changed, settings, "a space before the text (add_prefix_space)")
    if tokenizer.splitters != (*prefix, *splitters_for(settings.tokenizer_class.pattern)):
        return noted(tokenizer, CountNote(_REBUILT.format("split")))
    if tokenizer.normalizers != (n.UnicodeForm("NFC"),) * settings.tokenizer_class.nfc:
        return noted(tokenizer, CountNote(_REBUILT.format("normalization")))
    return tokenizer


def _bert(tokenizer: Tokenizer, settings: ClassSettings) -> Tokenizer:
    if settings.document is None:  # vocab.txt's reader has applied them
        return tokenizer
    match tokenizer.normalizers, tokenizer.splitters:
        case (n.BertNormalizer(clean_text=True) as stated,), (BertSplit(),):
            wanted = replace(
                stated,
                lowercase=settings.side_files.config.get("do_lower_case", bool, True),
                strip_accents=settings.side_files.config.optional("strip_accents", bool),
                handle_chinese_chars=settings.side_files.config.get("tokenize_chinese_chars", bool, True),
            )
            if replace(wanted, strip_accents=wanted.strips) == replace(stated, strip_accents=stated.strips):
                return tokenizer
            changed = replace(tokenizer, normalizers=(wanted,))
            return _overruled(tokenizer, changed, settings, "lower case, accents or Chinese characters")
    return noted(tokenizer, CountNote(_REBUILT.format("normalization and split")))


def _with_marked_pieces(tokenizer: Tokenizer, *kinds: Kind) -> Tokenizer:
    """transformers reads a .model's control and user-defined pieces as added tokens."""
    vocabulary = tokenizer.model.vocabulary
    marked = [
        AddedToken(id, vocabulary[id].decode(), special=bool(vocabulary.kinds[id] != Kind.ADDED))
        for id in vocabulary.ids_of(*kinds)
    ]
    return replace(tokenizer, added=replace(tokenizer.added, tokens=(*marked, *tokenizer.added.tokens)))


def _with_metaspace(tokenizer: Tokenizer, scheme: n.Scheme) -> Tokenizer:
    strip = (StripDecoder(" ", 1, 0),) * (scheme != n.Scheme.NEVER)
    return replace(
        tokenizer,
        normalizers=(),
        splitters=(Metaspace(n.MARKER, scheme, split=False),),
        decoders=(ReplaceDecoder(n.MARKER, " "), ByteFallback(), Fuse(), *strip),
    )


def _llama(tokenizer: Tokenizer, settings: ClassSettings) -> Tokenizer:
    config = settings.side_files.config
    legacy, prefix = config.optional("legacy", bool), config.optional("add_prefix_space", bool)
    if settings.side_files.family == "codellama":  # only version 5 reads add_prefix_space, and neither legacy
        legacy = prefix = None
    rebuilt_in_5 = settings.side_files.rebuilt_in_version_5
    if settings.document is None and not rebuilt_in_5:
        prefix = None  # only version 4 reads it
    scheme = n.Scheme.NEVER if prefix is False else n.Scheme.ALWAYS if legacy else n.Scheme.FIRST
    in_version_5 = _with_metaspace(tokenizer, scheme)
    agreed = prefix is False or legacy is False
    if settings.document is None:
        if agreed:
            return _with_marked_pieces(in_version_5, Kind.SPECIAL, Kind.ADDED)
        note = (
            "transformers 5 may count differently: it adds no ▁ before a leading space"
            f"{'' if legacy else ' or after a special token'}. This count follows SentencePiece."
        )
        return noted(_with_marked_pieces(tokenizer, Kind.SPECIAL, Kind.ADDED), CountNote(note))
    if prefix is False and tokenizer.steps == (n.Replace(" ", n.MARKER),):
        return tokenizer
    what = "the ▁ before a text (add_prefix_space, legacy)"
    if agreed and prefix is not None:  # given add_prefix_space, transformers 4 builds the pipeline afresh
        return _overruled(tokenizer, in_version_5, settings, what)
    if prefix and tokenizer.steps != _LEGACY_STEPS:
        return noted(tokenizer, CountNote(_ONE_VERSION.format(what)))
    if not rebuilt_in_5:
        return tokenizer
    if not tokenizer.model.byte_fallback:
        return noted(tokenizer, CountNote(_REBUILT.format("rules for spaces and unknown characters")))
    if tokenizer.steps == in_version_5.steps:
        return tokenizer
    return noted(tokenizer, CountNote(_REBUILT.format("rule for the ▁ before a text")))


def _gemma(tokenizer: Tokenizer, settings: ClassSettings) -> Tokenizer:
    if settings.document is not None:
        return tokenizer
    tokenizer = _with_marked_pieces(_with_metaspace(tokenizer, n.Scheme.NEVER), Kind.SPECIAL, Kind.ADDED)
    for role in "pad_token", "eos_token", "bos_token":
        usual = settings.tokenizer_class.roles[role]
        if (named := settings.side_files.roles.get(role, usual)) != usual:
            note = f"transformers 4 and 5 differ on {quoted(named)}: version 4 gives it the id of {usual}."
            tokenizer = noted(tokenizer, CountNote(f"{note} This count follows version 5."))
    return replace(tokenizer, normalizers=(n.Replace(" ", n.MARKER),), splitters=())


def _t5(tokenizer: Tokenizer, settings: ClassSettings) -> Tokenizer:
    if settings.document is not None:
        return tokenizer
    tokenizer = _with_marked_pieces(tokenizer, Kind.SPECIAL)
    if settings.side_files.config.optional("legacy", bool) is False:
        note = "A ▁ follows each special token, as in transformers 5. With legacy false, version 4 puts none."
        return noted(tokenizer, CountNote(note))
    return tokenizer


def _folded(tokenizer: Tokenizer, settings: ClassSettings) -> Tokenizer:
    """ALBERT and DeBERTa 2 change the text before SentencePiece gets it."""
    if settings.document is not None:
        return tokenizer
    steps: list[n.Replace | n.UnicodeForm | n.StripAccents | n.Lowercase] = []
    if settings.tokenizer_class.pipeline == PipelineKind.ALBERT:
        tokenizer = noted(tokenizer, _SPACE_BEFORE_TOKEN)
        steps += n.Replace("``", '"'), n.Replace("''", '"')
        if not settings.side_files.config.get("keep_accents", bool, False):
            steps += n.UnicodeForm("NFKD"), n.StripAccents()
    if settings.side_files.config.get("do_lower_case", bool, settings.tokenizer_class.lowercase):
        steps.append(n.Lowercase())
    return replace(_with_marked_pieces(tokenizer, Kind.SPECIAL), normalizers=(*steps, *tokenizer.normalizers))


_CHANGES: dict[PipelineKind, Callable[[Tokenizer, ClassSettings], Tokenizer]] = {
    PipelineKind.BYTES: _bytes,
    PipelineKind.BERT: _bert,
    PipelineKind.LLAMA: _llama,
    PipelineKind.GEMMA: _gemma,
    PipelineKind.T5: _t5,
    PipelineKind.ALBERT: _folded,
    PipelineKind.DEBERTA_V2: _folded,
}


def with_class_pipeline(tokenizer: Tokenizer, settings: ClassSettings) -> Tokenizer:
    change = _CHANGES.get(settings.tokenizer_class.pipeline)
    return change(tokenizer, settings) if change else tokenizer


def with_findable_tokens(tokenizer: Tokenizer, known: TokenizerClass | None) -> Tokenizer:
    """Let added tokens match inside a word, though SentencePiece would put a ▁ before their spellings.

    Only Llama's class does put it there.
    """
    last, tokens = (None, *tokenizer.normalizers)[-1], tokenizer.added.tokens
    if not isinstance(last, n.SentencePieceNormalizer) or not last.add_dummy_prefix:
        return tokenizer
    if not any(token.normalized for token in tokens) or (known and known.pipeline == PipelineKind.LLAMA):
        return tokenizer
    if known is None or known.pipeline == PipelineKind.GENERIC:
        # A class in Python looks for them in the text itself.
        raw = tuple(replace(token, normalized=False) for token in tokens)
        return replace(tokenizer, added=replace(tokenizer.added, tokens=raw))
    unmarked = replace(last, add_dummy_prefix=False, escape_whitespaces=False)
    return replace(
        tokenizer if _SPACE_BEFORE_TOKEN in tokenizer.notes else noted(tokenizer, _SPACE_BEFORE_TOKEN),
        normalizers=(*tokenizer.normalizers[:-1], unmarked),
        splitters=(Metaspace(split=False),),
    )
