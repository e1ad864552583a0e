"""Lists the files under the paths that the user gave."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from explorer.base.storage import disk_error, disk_errors
from explorer.base.textfile import STANDARD_INPUT
from explorer.corpus.ignoring import Rules


@dataclass(frozen=True)
class FileList:
    """The files to read, and what was passed over, each with the reason."""

    files: tuple[Path, ...]
    skipped: tuple[tuple[Path, str], ...]


def list_files(
    paths: Iterable[Path | str],
    gitignore: bool = False,
    excludes: Sequence[str] = (),
    tick: Callable[[], None] = lambda: None,
) -> FileList:
    """Each file as named, and the files under each folder in sorted order; none of them twice.

    `.gitignore` applies only inside folders, and `excludes` to named files too. `tick` can cancel.
    """
    files: list[Path] = []
    skipped: list[tuple[Path, str]] = []
    seen: set[str] = set()

    def add(path: Path, real: str, is_folder: bool, rules: Rules) -> None:
        if real in seen:
            skipped.append((path, "already listed"))
            return
        seen.add(real)
        if not is_folder:
            files.append(path)
            return
        tick()
        with os.scandir(path) as found:
            entries = sorted(found, key=lambda entry: entry.name)  # the same order on every system
        rules = rules.with_file(path / ".gitignore") if gitignore else rules
        for entry in entries:
            child, name = path / entry.name, entry.name
            try:
                inner = entry.is_dir()
                if reason := "hidden" if name.startswith(".") else rules.reason(name, inner):
                    skipped.append((child, reason))
                elif inner or entry.is_file():
                    target = (
                        os.path.realpath(child)
                        if entry.is_symlink()
                        else f"{real.rstrip(os.sep)}{os.sep}{name}"
                    )
                    add(child, target, inner, rules.inside(name) if inner else rules)
                else:
                    skipped.append((child, "not a regular file"))
            except OSError as error:
                skipped.append((child, str(disk_error("read", name, error))))

    excluding = Rules.excluding(excludes)
    for path in map(Path, paths):
        with disk_errors("read", path):
            if str(path) != STANDARD_INPUT:
                path.stat()
            real, is_folder = os.path.realpath(path), path.is_dir()
            if reason := "" if is_folder else excluding.reason_for_path(path):
                skipped.append((path, reason))
            else:
                add(path, real, is_folder, excluding.with_repository(Path(real)) if gitignore else excluding)
    return FileList(tuple(files), tuple(skipped))
