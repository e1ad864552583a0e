"""Vocabulary files: one module a format, reader beside writer, all read into one pipeline.

Importing this package loads no reader, so that a window can list the export formats at once.
"""

from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.base.storage import atomic_writer

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer


@dataclass(frozen=True)
class Export:
    label: str
    suffix: str
    module: str  # has `render(tokenizer)`, which gives the content of each file
    leaves_out: str = ""  # what the format's library has to be told besides


EXPORTS = {
    "tokenizer.json": Export("Hugging Face tokenizer.json", ".json", "tokenizer_json"),
    "tiktoken": Export(
        "tiktoken rank file", ".tiktoken", "ranks", "the split pattern and the special tokens"
    ),
    "vocab.json": Export("vocab.json + merges.txt", "vocab.json", "vocab_merges", "which tokens are special"),
    "codes": Export("subword-nmt codes", ".codes", "codes", "ids, and the characters that are in no merge"),
}


def read(
    path: str | Path, *, pattern: str | None = None, name: str | None = None, progress: Progress = silent
) -> "Tokenizer":
    """Open a vocabulary file or a model folder.

    `pattern` counts only where the file does not settle how text is split. `name` is what to call the
    tokenizer; it also picks among encodings that share a rank file: "p50k_edit" and "o200k_harmony".
    """
    from explorer.formats.detection import read_path
    from explorer.formats.request import Request

    return read_path(Path(path).absolute(), Request(name, pattern, progress=progress))


def refusal(tokenizer: "Tokenizer", format: str) -> str | None:
    """Why an export in this format would be refused, or None. It takes about as long as the export."""
    try:
        _render(tokenizer, format)
    except ExplorerError as error:
        return str(error)
    return None


def export_paths(path: str | Path, format: str | None = None) -> list[Path]:
    """The files that `write` would make."""
    from explorer.formats.folder import merges_name

    path = Path(path)
    if (format or format_of(path)) != "vocab.json":
        return [path]
    path = path if path.suffix == ".json" else path / "vocab.json"
    return [path, path.with_name(merges_name(path.name))]


def write(
    tokenizer: "Tokenizer", path: str | Path, *, format: str | None = None, overwrite: bool = False
) -> list[Path]:
    """Export, by default in the format that the name's ending implies, and return the files written."""
    format = format or format_of(Path(path))
    contents, paths = _render(tokenizer, format), export_paths(path, format)
    with ExitStack() as files:  # no file replaces an earlier one until all are written
        for each, content in zip(paths, contents, strict=True):
            file = files.enter_context(atomic_writer(each, overwrite=overwrite))
            file.write(content)
            file.flush()
    return paths


def format_of(path: Path) -> str:
    """The export format that a file's name implies."""
    matching = [name for name, export in EXPORTS.items() if path.name.lower().endswith(export.suffix)]
    if not matching:
        endings = ", ".join(export.suffix for export in EXPORTS.values())
        raise ExplorerError(f"The name {path.name} does not tell the format. End it in one of: {endings}")
    return max(matching, key=lambda name: len(EXPORTS[name].suffix))


def _render(tokenizer: "Tokenizer", format: str) -> list[bytes]:
    from explorer.formats.exporting import Unfaithful, require_reopenable

    if format not in EXPORTS:
        raise ExplorerError(f"There is no export format {format!r}. Choose one of: {', '.join(EXPORTS)}")
    try:
        require_reopenable(tokenizer)
        contents: list[bytes] = import_module(f"{__name__}.{EXPORTS[format].module}").render(tokenizer)
    except Unfaithful as error:
        raise ExplorerError(
            f"{tokenizer.label} cannot be saved as {EXPORTS[format].label}: {error}."
        ) from error
    return contents
