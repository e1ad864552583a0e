"""tiktoken's rank files: one "base64 rank" a line. The rank is both the id and the merge priority."""

import hashlib
import re
from binascii import b2a_base64
from dataclasses import replace

import numpy as np

from explorer.base.errors import ExplorerError, PatternNeeded
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.expressions import Dialect
from explorer.core.models import BPE
from explorer.core.normalizers import UnicodeForm
from explorer.core.patterns import Scan
from explorer.core.splitters import Behavior, Split, WhitespaceRuns, splitters_for
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import Kind, Vocabulary
from explorer.formats import tables
from explorer.formats.export_checks import Unfaithful, firing_merges, plain_byte_bpe, require, unmade_tokens
from explorer.formats.file_errors import MAX_TOKENS, check_limit, cut_short, damaged, quoted
from explorer.formats.known_ranks import KNOWN, recognise
from explorer.formats.read_options import ReadOptions
from explorer.formats.vocabulary_file import VocabularyFile
from explorer.native.read import read_ranks

FORMAT = "tiktoken rank file"
_FIRST_LINE = re.compile(
    rb"\s*(?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]{2}[ \t]+\d+[ \t]*(?:[\r\n]|\Z)"
)


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    return bool(_FIRST_LINE.match(file.head))


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    vocabulary = parse(file.data)
    name = recognise(file.source_hash, options.name)
    if name is None:
        check_ranks(vocabulary)
        # A copy that an editor or Git has touched is the same vocabulary.
        name = recognise(hashlib.sha256(_lines(vocabulary)).hexdigest(), options.name)
    if name is None:
        return _read_unknown(file, options, vocabulary)
    known = KNOWN[name]
    specials = known.specials()
    return Tokenizer(
        options.name or name,
        BPE(vocabulary, whole_piece=True),
        added=AddedTokens(tuple(AddedToken(id, content) for content, id in specials.items())),
        normalizers=(UnicodeForm("NFC"),) if known.nfc else (),
        splitters=splitters_for(known.pattern),
        template=Template(before=(specials[known.roles["bos_token"]],) if known.adds_bos else ()),
        source=file.source(FORMAT),
        roles=known.roles,
        notes=known.notes,
    )


def _read_unknown(file: VocabularyFile, options: ReadOptions, vocabulary: Vocabulary) -> Tokenizer:
    if options.pattern is None:
        raise PatternNeeded(
            f"{file.path.name} is a rank file of {vocabulary.size:,} tokens that is not a published one, "
            "and such a file does not say how text is split. Give its pattern, such as gpt2, cl100k, o200k "
            "or a regex."
        )
    note = f"The file names no special tokens, and no split pattern. You gave: {options.pattern}"
    return Tokenizer(
        options.name or file.default_name,
        BPE(vocabulary, whole_piece=True),
        splitters=splitters_for(options.pattern),
        source=file.source(FORMAT),
        notes=(note,),
    )


def parse(data: bytes) -> Vocabulary:
    joined, offsets, ranks, too_many, fault = read_ranks(data, MAX_TOKENS)
    check_limit(len(ranks) + too_many, MAX_TOKENS, "tokens")
    if fault is not None:
        number, rest = data.count(b"\n", 0, fault) + 1, data[fault:]
        if b"\n" not in rest:
            raise cut_short(f"in the middle of line {number:,}")
        line = rest[:80].splitlines()[0].decode(errors="backslashreplace")
        raise damaged(f"line {number:,}, {quoted(line)}, is not a base64 token and a rank")
    check_limit(int(ranks.max(initial=0)) + 1, MAX_TOKENS, "ids")
    uses = np.bincount(ranks)
    if uses.max(initial=0) > 1:
        raise damaged(f"several tokens have the rank {uses.argmax():,}")
    lengths = np.zeros(len(uses) + 1, np.int32)
    lengths[ranks + 1] = np.diff(offsets)
    if (np.diff(ranks) < 0).any():
        bounds = offsets.tolist()
        joined = b"".join([joined[bounds[i] : bounds[i + 1]] for i in ranks.argsort().tolist()])
    return tables.checked(Vocabulary(joined, lengths.cumsum(dtype=np.int32), uses.astype(np.uint8)))


def check_ranks(vocabulary: Vocabulary) -> None:
    """tiktoken fails on text with a byte that has no rank, and on a token with two."""
    if missing := vocabulary.missing_bytes:
        raise damaged(f"it has no token for {len(missing)} of the 256 bytes, such as 0x{missing[0]:02X}")
    seen: dict[bytes, int] = {}
    tokens = vocabulary.tokens
    for id in vocabulary.ids_of(Kind.NORMAL):
        if seen.setdefault(tokens[id], id) != id:
            raise damaged(f"ranks {seen[tokens[id]]:,} and {id:,} are the same token")


def _lines(vocabulary: Vocabulary) -> bytes:
    ids = vocabulary.ids_of(Kind.NORMAL)
    tokens = vocabulary.tokens
    return b"".join([b"%s %d\n" % (b2a_base64(tokens[id], newline=False) or b"=", id) for id in ids])


def pattern_of(tokenizer: Tokenizer) -> str:
    """The `pat_str` with which tiktoken splits as this tokenizer does."""
    match tokenizer.splitters:
        case ():
            return r"[\s\S]+"
        case (Scan() as scan,) if scan.matches_everything:
            return scan.regex
        case (WhitespaceRuns(),):
            return r"\s+|\S+"
        case (Split(behavior=Behavior.REMOVED, invert=True) as split,) if not isinstance(split.pattern, str):
            if split.pattern.dialect == Dialect.FANCY:
                return split.pattern.source
    described = "; ".join(step.describe() for step in tokenizer.splitters)
    raise Unfaithful(f"tiktoken splits by a single regex, which cannot stand for this split ({described})")


def render(tokenizer: Tokenizer) -> list[bytes]:
    model = plain_byte_bpe(tokenizer)
    pattern_of(tokenizer)
    if missing := model.vocabulary.missing_bytes:
        raise Unfaithful(f"tiktoken needs a token for every byte, and {len(missing)} have none")
    # Special tokens stay out of the file. Without a lookup, so do the tokens that no text can produce.
    left_out = {token.id for token in tokenizer.added.tokens if token.id < len(model.vocabulary)}
    left_out = {id for id in left_out if model.ranks[id] < 0 and model.vocabulary.lengths[id] > 1}
    if not model.whole_piece:
        left_out.update(unmade_tokens(model).tolist())
    vocabulary = replace(model.vocabulary, kinds=model.vocabulary.kinds.copy())
    vocabulary.kinds[list(left_out)] = Kind.SPECIAL
    try:
        check_ranks(vocabulary)
    except ExplorerError as error:
        raise Unfaithful("two of its tokens are the same bytes") from error
    if model.listed is not None:
        require(
            firing_merges(model) == firing_merges(BPE(vocabulary, whole_piece=True)),
            "in a rank file a token's id is its merge priority, and these ids do not follow the merges",
        )
    return [_lines(vocabulary)]
