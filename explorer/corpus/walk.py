"""Lists the files under the paths that the user gave."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from explorer.base.storage import disk_error, disk_errors
from explorer.base.textfile import STANDARD_INPUT


@dataclass(frozen=True)
class FileList:
    """The files to read, and what was passed over, each with the reason."""

    files: tuple[Path, ...]
    skipped: tuple[tuple[Path, str], ...]


def list_files(paths: Iterable[Path | str]) -> FileList:
    """Each file as named, and the files under each folder in sorted order; none of them twice."""
    files: list[Path] = []
    skipped: list[tuple[Path, str]] = []
    seen: set[str] = set()

    def add(path: Path) -> None:
        real = os.path.realpath(path)
        if real in seen:
            skipped.append((path, "already listed"))
            return
        seen.add(real)
        if not path.is_dir():
            files.append(path)
            return
        for child in sorted(path.iterdir()):
            try:
                if child.name.startswith("."):
                    skipped.append((child, "hidden"))
                elif child.is_file() or child.is_dir():
                    add(child)
                else:
                    skipped.append((child, "not a regular file"))
            except OSError as error:
                skipped.append((child, str(disk_error("read", child.name, error))))

    for path in map(Path, paths):
        with disk_errors("read", path):
            if str(path) != STANDARD_INPUT:
                path.stat()
            add(path)
    return FileList(tuple(files), tuple(skipped))
