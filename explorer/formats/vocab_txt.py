"""BERT's vocab.txt: one WordPiece token a line, whose number is its id."""

import re

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.characters import WHITE_SPACE
from explorer.core.decoders import WordPieceDecoder
from explorer.core.models import WordPiece
from explorer.core.normalizers import BertNormalizer
from explorer.core.notes import CountNote
from explorer.core.splitters import BertSplit
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import Kind
from explorer.formats import json_models, tables
from explorer.formats.export_checks import Unfaithful, require
from explorer.formats.file_errors import MAX_TOKENS, quoted, unsupported
from explorer.formats.read_options import ReadOptions
from explorer.formats.tokenizer_classes import CLASSES, PipelineKind
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "vocab.txt"
_UNKNOWN_LINE = re.compile(rb"(?:^|[\r\n])\[UNK\][ \t]*(?:[\r\n]|\Z)")

# Tokenizer classes that keep a vocab.txt but do not split as BERT does.
_OTHER_SPLITS = ("bertjapanese", "roformer", "rocbert", "bertweet", "phobert", "esm", "cpmant", "tapas")


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    if b"\0" in file.head or file.json is not None or not file.data.strip():
        return False
    if _UNKNOWN_LINE.search(file.data) or options.side_files.roles.get("unk_token"):
        return True
    if file.path.name == "vocab.txt" and not options.side_files.family:
        raise ExplorerError(
            "it has no [UNK] line, so it is incomplete or not BERT's. Open the model's folder."
        )
    return False


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    config = options.side_files.config
    if options.side_files.family in _OTHER_SPLITS or not config.get("do_basic_tokenize", bool, True):
        raise unsupported(f"the word splitting of the tokenizer class {quoted(options.side_files.family)}")
    # tokenizers trims Unicode's White_Space from each line. Python's own idea adds U+001C to U+001F.
    spellings = [line.rstrip(WHITE_SPACE) for line in file.lines(MAX_TOKENS)]
    ids = {spelling: id for id, spelling in enumerate(spellings)}  # a repeated token takes its last id
    known = options.side_files.tokenizer_class
    known = known if known and known.pipeline == PipelineKind.BERT else None
    named = {**(known or CLASSES["bert"]).roles, **options.side_files.roles}
    roles = {role: content for role, content in named.items() if content in ids}
    if "unk_token" not in roles:
        raise ExplorerError(
            "it has no unknown token, which WordPiece needs. Check that it is the whole file."
        )
    notes: tuple[str, ...] = ()
    lowercase = config.optional("do_lower_case", bool)
    if lowercase is None:
        lowercase, notes = _assumed_case(ids, by_class=bool(known and known.lowercase and config.values))
    kinds = [Kind.NORMAL if ids[spelling] == id else Kind.ABSENT for id, spelling in enumerate(spellings)]
    specials = tuple(AddedToken(ids[content], content) for content in dict.fromkeys(roles.values()))
    wraps = "cls_token" in roles and "sep_token" in roles
    normalizer = BertNormalizer(
        handle_chinese_chars=config.get("tokenize_chinese_chars", bool, True),
        strip_accents=config.optional("strip_accents", bool),
        lowercase=lowercase,
    )
    return Tokenizer(
        options.name or file.default_name,
        WordPiece(tables.vocabulary_of(spellings, kinds), ids[roles["unk_token"]]),
        added=AddedTokens(() if known else specials),  # a class adds its own, with their flags
        normalizers=(normalizer,),
        splitters=(BertSplit(),),
        template=Template((ids[roles["cls_token"]],), (ids[roles["sep_token"]],)) if wraps else Template(),
        decoders=(WordPieceDecoder(),),
        source=file.source(FORMAT),
        roles=roles,
        notes=notes,
    )


def _assumed_case(ids: dict[str, int], *, by_class: bool) -> tuple[bool, tuple[str, ...]]:
    """Whether to lowercase when no file says so, and the notes. `by_class`: the tokenizer class would."""
    cased = any(token != token.lower() and token[:1] + token[-1:] not in ("[]", "<>") for token in ids)
    if by_class:
        note = "Text is put in lower case, as in transformers, though some tokens have capitals."
        return True, (CountNote(f"tokenizer_config.json lacks do_lower_case. {note}"),) * cased
    case = "keeping case" if cased else "in lower case and without accents, as no token has a capital"
    return not cased, (
        CountNote(f"vocab.txt does not say how text is prepared. BERT's way is assumed, {case}."),
    )


def render(tokenizer: Tokenizer) -> list[bytes]:
    model, added = tokenizer.model, tokenizer.added.tokens
    if not isinstance(model, WordPiece) or model.byte_level:
        raise Unfaithful(f"the format holds only WordPiece over characters, and this is {model.algorithm}")
    require(
        (model.prefix, model.max_chars, model.vocabulary[model.unknown]) == (b"##", 100, b"[UNK]"),
        "its readers assume ##, [UNK] and words of up to 100 characters",
    )
    match tokenizer.steps:
        case BertNormalizer(clean_text=True, recent=False), BertSplit(recent=False):
            pass
        case _:
            raise Unfaithful("its readers prepare and split text as BERT does, and this does not")
    for token in added:
        require(token.special, f"the format cannot store an added token such as {quoted(token.content)}")
    ids = json_models.written(tokenizer, added)[1]
    require(list(ids.values()) == list(range(len(ids))), "the format cannot leave an id without a token")
    for token_text in ids:
        whole = token_text == token_text.rstrip(WHITE_SPACE) and len(token_text.splitlines()) == 1
        require(whole, f"the token {quoted(token_text)} would not stay one line")
    return ["".join(f"{token_text}\n" for token_text in ids).encode()]
