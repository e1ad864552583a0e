"""Which files of a model folder, or of a Hub repository, hold its tokenizer."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.formats.registry import FORMATS, LABELS, TEKKEN, TOKENIZER_CONFIG, Format
from explorer.formats.side_files import SIDE_FILES, TEMPLATE_FOLDER

SUBFOLDER = "tokenizer"  # where a diffusers pipeline, such as Stable Diffusion, keeps its first tokenizer


def _candidates(names: list[str]) -> Iterator[tuple[Format, list[str], list[str]]]:
    """Each format that has main files among `names`, with those files and the companions that they need.

    The best comes first: exact names, then names with a fixed start, then endings; each in registry order.
    """
    patterns = [(pattern, format) for format in FORMATS for pattern in format.names]
    for pattern, format in sorted(patterns, key=lambda each: ("*" in each[0], each[0].startswith("*"))):
        if main := sorted(name for name in names if "/" not in name and fnmatchcase(name, pattern)):
            yield format, main, format.companions(main[0])


def choose_files(names: Iterable[str]) -> list[str]:
    """The files of a repository to download, the main one first. Empty if it has no vocabulary."""
    names = list(names)
    for format, main, companions in _candidates(names):
        if not format.holds_weights and set(companions) <= set(names):
            rivals = [TEKKEN] if format.overrules_side_files else []
            side_files = [name for name in (*rivals, *SIDE_FILES) if name in names]
            templates = sorted(name for name in names if fnmatchcase(name, f"{TEMPLATE_FOLDER}/*.jinja"))
            return [*main, *companions, *side_files, *templates]
    inner = [name.removeprefix(f"{SUBFOLDER}/") for name in names if name.startswith(f"{SUBFOLDER}/")]
    chosen = [f"{SUBFOLDER}/{name}" for name in choose_files(inner)] if inner else []
    # One small file of each further tokenizer, so that the note on them is given for a download too.
    return chosen and [
        *chosen,
        *(name for name in names if fnmatchcase(name, f"{SUBFOLDER}_*/{TOKENIZER_CONFIG}")),
    ]


def main_file(folder: Path) -> Path:
    """The file to open. One that lacks a companion is the last resort: its reader says what is missing."""
    names = [path.name for path in folder.iterdir() if not path.is_dir() and not path.name.startswith(".")]
    candidates = list(_candidates(names))
    if all(format.holds_weights for format, _, _ in candidates) and (folder / SUBFOLDER).is_dir():
        with suppress(ExplorerError):
            return main_file(folder / SUBFOLDER)
    if not candidates:
        raise ExplorerError(f"the folder holds no vocabulary. Choose one that has any of these: {LABELS}.")
    _, main, _ = min(candidates, key=lambda each: not set(each[2]) <= set(names))
    if len(main) > 1:
        raise ExplorerError(
            f"the folder holds several vocabularies ({', '.join(main[:4])}). Open one of them."
        )
    return folder / main[0]
