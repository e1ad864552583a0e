"""Vocabulary files: one module for each format, listed in `registry`. All are read into a `Tokenizer`.

Importing this package loads no reader, so that a window can list the export formats at once.
"""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.base.storage import atomic_writer
from explorer.formats.registry import EXPORTS, Format

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

__all__ = ["EXPORTS", "export_paths", "format_of", "read", "refusal", "write"]


def read(
    path: str | Path, *, pattern: str | None = None, name: str | None = None, progress: Progress = silent
) -> "Tokenizer":
    """Open a vocabulary file or a model folder.

    `pattern` counts only where the file does not settle how text is split. `name` is what to call the
    tokenizer; it also picks among encodings that share a rank file: "p50k_edit" and "o200k_harmony".
    """
    from explorer.formats.detection import read_path
    from explorer.formats.read_options import ReadOptions

    return read_path(Path(path).absolute(), ReadOptions(name, pattern, progress=progress))


def refusal(tokenizer: "Tokenizer", format: str) -> str | None:
    """Why an export in this format would be refused, or None. It takes about as long as the export."""
    try:
        _render(tokenizer, format)
    except ExplorerError as error:
        return str(error)
    return None


def export_paths(path: str | Path, format: str | None = None) -> list[Path]:
    """The files that `write` would make."""
    path, export = Path(path), _export(format or format_of(Path(path)))
    if export.companions(path.name) and path.suffix != Path(export.names[0]).suffix:
        path /= export.names[0]  # a format of several files was given a folder
    return [path, *map(path.with_name, export.companions(path.name))]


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


def _export(format: str) -> Format:
    if format not in EXPORTS:
        raise ExplorerError(f"There is no export format {format!r}. Choose one of: {', '.join(EXPORTS)}")
    return EXPORTS[format]


def _render(tokenizer: "Tokenizer", format: str) -> list[bytes]:
    """The content of each file, in the order of `export_paths`."""
    from explorer.formats.export_checks import Unfaithful, require_reopenable

    export = _export(format)
    try:
        require_reopenable(tokenizer)
        contents: list[bytes] = export.load().render(tokenizer)
    except Unfaithful as error:
        raise ExplorerError(f"{tokenizer.label} cannot be saved as {export.label}: {error}.") from error
    return contents
