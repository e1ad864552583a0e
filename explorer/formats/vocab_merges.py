"""GPT-2's pair of files: vocab.json gives the ids, merges.txt the merges in order."""

import json
import re
from dataclasses import dataclass, replace

import numpy as np

from explorer.base.errors import ExplorerError, PatternNeeded
from explorer.core.added import AddedToken, AddedTokens
from explorer.core.models import BPE
from explorer.core.normalizers import PrefixSpace, UnicodeForm
from explorer.core.patterns import Scan
from explorer.core.splitters import splitters_for
from explorer.core.tokenizer import Template, Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.formats import codes, tables
from explorer.formats.export_checks import ids_by_spelling, plain_byte_bpe, require, unmade_tokens
from explorer.formats.file_errors import (
    MAX_ADDED_TOKENS,
    MAX_MERGES,
    blaming,
    check_limit,
    damaged,
    quoted,
    unsupported,
)
from explorer.formats.read_options import ReadOptions
from explorer.formats.registry import merges_name, vocab_name
from explorer.formats.side_files import settings_kind
from explorer.formats.vocabulary_file import VocabularyFile

FORMAT = "vocab.json + merges.txt"
_HEADER = "#version"
_BRACKETED = re.compile(rb"<.+>|\[.+\]")
_ROBERTA_SPECIALS = ("<s>", "</s>", "<unk>", "<pad>", "<mask>")
_MOST_ORPHANS = 0.01  # of the vocabulary: RoBERTa has three fillers, GPT-NeoX two dozen runs of spaces


@dataclass(frozen=True)
class _Family:
    """What transformers' tokenizer class adds to the two files."""

    pattern: str = "gpt2"
    nfc: bool = False
    wraps: bool = False  # the text goes between <s> and </s>


_FAMILIES = {
    **dict.fromkeys(("gpt2", "gpt_neo", "gptj", "codegen", "opt", "whisper"), _Family()),
    **dict.fromkeys(("roberta", "bart", "longformer", "led", "mvp"), _Family(wraps=True)),
    **dict.fromkeys(("qwen2", "qwen3"), _Family("qwen2", nfc=True)),
}


def recognises(file: VocabularyFile, options: ReadOptions) -> bool:
    """Either file of the pair."""
    values = file.json or {}
    mostly_ids = 2 * sum(type(id) is int for id in values.values()) > len(values)
    return (mostly_ids and not settings_kind(values)) or codes.lists_merges(file)


def read(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    if file.json:
        return _read_pair(file, options)
    partner = vocab_name(file.path.name)
    if not (partner and (path := file.path.with_name(partner)).exists()):
        raise ExplorerError(
            "it gives merges but no ids. Put its vocab.json in the same folder, and open that."
        )
    with blaming(path):
        return _read_pair(VocabularyFile.open(path, options.progress), options)


def _read_pair(file: VocabularyFile, options: ReadOptions) -> Tokenizer:
    ids, side_files = file.json, options.side_files
    if not ids:
        raise damaged("it is not a JSON object of tokens and their ids")
    merges_path = file.path.with_name(merges_name(file.path.name))
    if not merges_path.exists() and not (merges_path := file.path.with_name("merges.txt")).exists():
        raise ExplorerError("it gives ids but no merges. Put its merges.txt in the same folder.")
    if any(token.endswith("</w>") for token in ids):
        raise unsupported("the text clean-up that goes with a vocab.json of </w> tokens (CLIP, GPT-1, XLM)")
    if "Ġ" not in ids:
        raise unsupported("a vocab.json that is not byte-level")
    vocabulary = tables.vocabulary_by_id(ids, byte_level=True)
    with blaming(merges_path):
        lines = VocabularyFile.open(merges_path).lines(MAX_MERGES)
        merges = tables.merges_of([line for line in lines if not line.startswith(_HEADER)], ids, vocabulary)
        specials = _bracketed_orphans(vocabulary, merges, {token.id for token in side_files.added})

    family = _FAMILIES.get(side_files.family)
    if family is None and side_files.family and options.pattern is None:
        raise PatternNeeded(
            f"{file.path.name} does not say how text is split, and its tokenizer class, "
            f"{quoted(side_files.family)}, is not one we know. "
            "Open the model's tokenizer.json, or give the pattern."
        )
    notes = []
    if family is None:
        family = _Family(options.pattern or "gpt2")
        origin = f"was given by you: {options.pattern}" if options.pattern else "is assumed to be GPT-2's."
        notes.append(f"These files do not say how text is split. The pattern {origin}")
    if specials and not (side_files.added or family.wraps):
        notes.append("Bracketed tokens that no merge makes are assumed to be special.")
    wraps = family.wraps and "<s>" in ids and "</s>" in ids
    if wraps:
        specials = tuple(
            replace(token, lstrip=token.content == "<mask>")
            for token in specials
            if token.content in _ROBERTA_SPECIALS
        )
    prefix = (PrefixSpace(),) if side_files.config.get("add_prefix_space", bool, False) else ()
    return Tokenizer(
        options.name or file.default_name,
        BPE(vocabulary, merges),
        added=AddedTokens(() if side_files.added else specials),
        normalizers=(UnicodeForm("NFC"),) if family.nfc else (),
        splitters=(*prefix, *splitters_for(family.pattern)),
        template=Template((ids["<s>"],), (ids["</s>"],)) if wraps else Template(),
        source=file.source(FORMAT),
        notes=tuple(notes),
    )


def _bracketed_orphans(vocabulary: Vocabulary, merges: Merges, added: set[int]) -> tuple[AddedToken, ...]:
    """The tokens that no merge makes and that look special. Many others mean that merges are missing."""
    unmade = (vocabulary.kinds != Kind.ABSENT) & (vocabulary.lengths > 1)
    unmade[merges.result] = False
    orphans = [id for id in np.flatnonzero(unmade).tolist() if id not in added]
    bracketed = [id for id in orphans if _BRACKETED.fullmatch(vocabulary[id])]
    if (others := len(orphans) - len(bracketed)) > 4 + _MOST_ORPHANS * vocabulary.size:
        raise ExplorerError(
            f"{others:,} of the vocabulary's tokens have no merge in it. It is incomplete or belongs to "
            "another vocabulary: copy or download both files again."
        )
    check_limit(len(bracketed), MAX_ADDED_TOKENS, "special tokens")
    spelled = ((id, vocabulary[id].decode(errors="ignore")) for id in bracketed)
    return tuple(AddedToken(id, content) for id, content in spelled if content.encode() == vocabulary[id])


def render(tokenizer: Tokenizer) -> list[bytes]:
    model = plain_byte_bpe(tokenizer)
    require(
        tokenizer.splitters in ((Scan("gpt2"),), (Scan("r50k"),)),
        "the files cannot store a split, and their readers would apply GPT-2's, which is not this one",
    )
    require(
        not (model.whole_piece and len(unmade_tokens(model))),
        "some tokens are found only by looking a whole piece up, which the files cannot ask for",
    )
    require(
        model.unknown is None or not tables.missing_bytes(model.vocabulary),
        "the files name no unknown token",
    )
    spellings = tables.spellings_of(model.vocabulary, byte_level=True)
    ids = ids_by_spelling(tokenizer, spellings, tokenizer.added.tokens)
    lines = [f"{spellings[merge.left]} {spellings[merge.right]}\n" for merge in model.merges]
    require(
        not any(line.startswith(_HEADER) for line in lines),
        f"a merge that starts with {_HEADER} would be skipped",
    )
    return [json.dumps(ids, ensure_ascii=False).encode(), "".join([f"{_HEADER}: 0.2\n", *lines]).encode()]
