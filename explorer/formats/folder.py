"""Which files of a model folder, or of a Hub repository, hold its tokenizer."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.formats.config import SIDE_FILES

__all__ = ["MAIN_FILES", "SIDE_FILES", "choose_files", "main_file", "merges_name", "vocab_name"]

MAIN_FILES = (
    "tokenizer.json",
    "tekken.json",
    "tokenizer.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    "vocab.json",
    "encoder.json",
    "vocab.txt",
    "tokenizer.model.v*",
    "*.tiktoken",
    "*.model",
    "*.codes",
)
"""Names and wildcards, in order of preference."""


def merges_name(vocab_name: str) -> str:
    """The name of the merges file that goes with a vocab.json."""
    if vocab_name == "encoder.json":
        return "vocab.bpe"
    if vocab_name.endswith("vocab.json"):
        return vocab_name.removesuffix("vocab.json") + "merges.txt"
    return vocab_name.removesuffix(".json") + ".merges.txt"


def vocab_name(merges: str) -> str | None:
    """The reverse of `merges_name`."""
    stem = merges.removesuffix("merges.txt")
    candidates = ("encoder.json", f"{stem}vocab.json", f"{stem}json")
    return next((name for name in candidates if merges_name(name) == merges), None)


def _first_matches(names: list[str], patterns: Iterable[str]) -> list[str]:
    for pattern in patterns:
        matches = sorted(name for name in names if "/" not in name and fnmatchcase(name, pattern))
        if pattern in ("vocab.json", "encoder.json") and merges_name(pattern) not in names:
            continue
        if matches:
            return matches
    return []


def choose_files(names: Iterable[str]) -> list[str]:
    """Those of a repository's files that `read` would use, the main one first; or none."""
    names = list(names)
    main = _first_matches(names, MAIN_FILES)
    if not main:
        return []
    merges = [merges_name(main[0])] if main[0] in ("vocab.json", "encoder.json") else []
    return [*main, *merges, *(name for name in SIDE_FILES if name in names)]


def main_file(folder: Path) -> Path:
    names = [path.name for path in folder.iterdir() if not path.is_dir() and not path.name.startswith(".")]
    matches = _first_matches(names, (*MAIN_FILES, "*-00001-of-*.gguf", "*.gguf", "*vocab.json"))
    if not matches:
        raise ExplorerError(
            "the folder holds no vocabulary. Choose one with a tokenizer.json, tokenizer.model, vocab.json "
            "or vocab.txt."
        )
    if len(matches) > 1:
        raise ExplorerError(
            f"the folder holds several vocabularies ({', '.join(matches[:4])}). Open one of them."
        )
    return folder / matches[0]
