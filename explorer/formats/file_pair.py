"""Reads a vocab.json with its merges.txt, for the formats that are stored as such a pair."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core.added import AddedToken
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.formats import tables
from explorer.formats.file_errors import MAX_ADDED_TOKENS, MAX_MERGES, blaming, check_limit
from explorer.formats.registry import merges_name
from explorer.formats.side_files import SideFiles, settings_kind
from explorer.formats.vocabulary_file import VocabularyFile

HEADER = "#version"
_BRACKETED = re.compile(rb"<.+>|\[.+\]")
_MOST_ORPHANS = 0.01  # of the vocabulary: RoBERTa has three fillers, GPT-NeoX two dozen runs of spaces


@dataclass(frozen=True)
class FilePair:
    ids: dict[str, Any]
    vocabulary: Vocabulary
    merges: Merges
    bracketed: tuple[AddedToken, ...]  # the tokens that look special, and that no merge makes


def lists_ids(file: VocabularyFile) -> bool:
    """Whether the file is a JSON object of tokens and their ids."""
    values = file.json or {}
    return 2 * sum(type(id) is int for id in values.values()) > len(values) and not settings_kind(values)


def read_pair(file: VocabularyFile, side_files: SideFiles, *, byte_level: bool, suffix: str = "") -> FilePair:
    ids = file.json or {}
    merges_path = file.path.with_name(merges_name(file.path.name))
    if not merges_path.exists() and not (merges_path := file.path.with_name("merges.txt")).exists():
        raise ExplorerError("it gives ids but no merges. Put its merges.txt in the same folder.")
    vocabulary = tables.vocabulary_by_id(ids, byte_level=byte_level)
    with blaming(merges_path):
        lines = VocabularyFile.open(merges_path).lines(MAX_MERGES)
        merges = tables.merges_of([line for line in lines if not line.startswith(HEADER)], ids, vocabulary)
        unmade = vocabulary.kinds != Kind.ABSENT
        unmade[merges.result] = False
        unmade[[id for token, id in ids.items() if len(token.removesuffix(suffix)) <= 1]] = False
        added = {token.id for token in side_files.added}
        orphans = [id for id in np.flatnonzero(unmade).tolist() if id not in added]
        return FilePair(ids, vocabulary, merges, _bracketed(vocabulary, orphans))


def _bracketed(vocabulary: Vocabulary, orphans: list[int]) -> tuple[AddedToken, ...]:
    """The orphans that look special. Many others mean that merges are missing."""
    bracketed = [id for id in orphans if _BRACKETED.fullmatch(vocabulary[id])]
    if (others := len(orphans) - len(bracketed)) > 4 + _MOST_ORPHANS * vocabulary.size:
        raise ExplorerError(
            f"{others:,} of the vocabulary's tokens have no merge in it. It is incomplete or belongs to "
            "another vocabulary: copy or download both files again."
        )
    check_limit(len(bracketed), MAX_ADDED_TOKENS, "special tokens")
    spelled = ((id, vocabulary[id].decode(errors="ignore")) for id in bracketed)
    return tuple(AddedToken(id, content) for id, content in spelled if content.encode() == vocabulary[id])
