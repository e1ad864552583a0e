"""Vocabulary files: one module for each format, listed in `registry`. All are read into a `Tokenizer`.

Importing this package loads no reader, so that a window can list the export formats at once.
"""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.base.storage import atomic_writer
from explorer.formats.registry import EXPORTS, FOLDER, Format

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

__all__ = ["EXPORTS", "FOLDER", "cautions", "export_paths", "format_of", "read", "refusal", "save", "write"]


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
        _render_folder(tokenizer) if format == FOLDER else _render(tokenizer, format)
    except ExplorerError as error:
        return str(error)
    return None


def export_paths(path: str | Path, format: str | None = None) -> list[Path]:
    """The files that `write` would make; for a model folder, the files there that it would move aside."""
    if (format := format or format_of(path)) == FOLDER:
        from explorer.formats.folder_export import tokenizer_files

        return tokenizer_files(Path(path))
    path, export = Path(path), _export(format)
    if export.companions(path.name) and path.suffix != Path(export.names[0]).suffix:
        path /= export.names[0]  # a format of several files was given a folder
    return [path, *map(path.with_name, export.companions(path.name))]


def write(
    tokenizer: "Tokenizer", path: str | Path, *, format: str | None = None, overwrite: bool = False
) -> list[Path]:
    """Export, by default in the format that the name's ending implies, and return the files written."""
    if (format := format or format_of(path)) == FOLDER:
        from explorer.formats import folder_export

        return folder_export.write(_render_folder(tokenizer), Path(path), overwrite=overwrite)
    contents, paths = _render(tokenizer, format), export_paths(path, format)
    with ExitStack() as files:  # no file replaces an earlier one until all are written
        for each, content in zip(paths, contents, strict=True):
            file = files.enter_context(atomic_writer(each, overwrite=overwrite))
            file.write(content)
            file.flush()
    return paths


def save(tokenizer: "Tokenizer", path: str, *, overwrite: bool = False) -> None:
    """`write`, with its cautions as warnings."""
    format = format_of(path)
    for caution in cautions(tokenizer, format, write(tokenizer, path, format=format, overwrite=overwrite)):
        warnings.warn(caution, stacklevel=3)


def cautions(tokenizer: "Tokenizer", format: str, written: list[Path]) -> list[str]:
    """What the user must know about an export that `write` has made."""
    if format != FOLDER:
        return []
    from explorer.formats import folder_export

    return list(folder_export.cautions(tokenizer, written))


def format_of(path: str | Path) -> str:
    """The export format that a name implies. Only a string keeps the slash that asks for a new folder."""
    if os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path):  # noqa: PTH112 (it never raises)
        return FOLDER
    path = Path(path)
    matching = [name for name, export in EXPORTS.items() if path.name.lower().endswith(export.suffix)]
    if not matching:
        endings = ", ".join(export.suffix for export in EXPORTS.values())
        raise ExplorerError(
            f"The name {path.name} does not tell the format. End it in one of {endings}, or in / for a model "
            "folder."
        )
    return max(matching, key=lambda name: len(EXPORTS[name].suffix))


def _export(format: str) -> Format:
    if format not in EXPORTS:
        raise ExplorerError(f"There is no export format {format!r}. Choose one of: {', '.join(EXPORTS)}")
    return EXPORTS[format]


def _render(tokenizer: "Tokenizer", format: str) -> list[bytes]:
    """The content of each file, in the order of `export_paths`."""
    export = _export(format)
    with _faithful(tokenizer, export.label):
        contents: list[bytes] = export.load().render(tokenizer)
    return contents


def _render_folder(tokenizer: "Tokenizer") -> dict[str, bytes]:
    from explorer.formats import folder_export

    with _faithful(tokenizer, "a model folder"):
        return folder_export.render(tokenizer)


@contextmanager
def _faithful(tokenizer: "Tokenizer", label: str) -> Iterator[None]:
    from explorer.formats.export_checks import Unfaithful, require_reopenable

    try:
        require_reopenable(tokenizer)
        yield
    except Unfaithful as error:
        raise ExplorerError(f"{tokenizer.label} cannot be saved as {label}: {error}.") from error
