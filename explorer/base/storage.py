"""Where things are kept, and how they are written so that a crash or a full disk loses nothing."""

import errno
import glob
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from explorer.base.errors import ExplorerError

_APPLICATION = "tokenizer-explorer"
_NAME_IN_PARTIAL = 50  # characters, so that the longer name still fits in 255 bytes
_CAUSES = {
    errno.ENOSPC: "the disk is full. Free some space and try again",
    errno.EDQUOT: "your disk quota is used up. Free some space and try again",
    errno.EROFS: "the disk is read-only. Choose another place",
    errno.EACCES: "permission denied. Check its permissions, or choose another place",
    errno.EPERM: "permission denied. Check its permissions, or choose another place",
    errno.ENOENT: "no such file or folder. Check the path",
    errno.EISDIR: "it is a folder. Name a file",
    errno.ENOTDIR: "part of that path is a file, not a folder. Check the path",
}


class StoredFileUnusable(ExplorerError):
    """A file that we stored is damaged or comes from a later release. It was not deleted."""


def data_folder() -> Path:
    """Settings, the session, logs and the user's own vocabularies. It may not exist yet."""
    if home := os.environ.get("TOKENIZER_EXPLORER_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return platformdirs.user_data_path(_APPLICATION, appauthor=False)


def download_folder() -> Path:
    """Downloaded vocabularies. Not a cache: a system that cleared it would leave the user stuck offline."""
    return data_folder() / "downloads"


def resource(relative: str) -> Path:
    """A file that ships with the program: inside the package when installed, else in the checkout."""
    package = Path(__file__).resolve().parent.parent
    installed = package / "resources"
    return (installed if installed.is_dir() else package.parent / "resources") / relative


def disk_error(action: str, path: Path | str, error: OSError) -> ExplorerError:
    """Such as "Cannot write a.json: the disk is full. Free some space and try again."."""
    is_folder = action == "read" and error.errno == errno.EACCES and os.name == "nt" and Path(path).is_dir()
    cause = _CAUSES.get(errno.EISDIR if is_folder else error.errno or 0) or error.strerror or str(error)
    return ExplorerError(f"Cannot {action} {path}: {cause}.")


@contextmanager
def disk_errors(action: str, path: Path | str) -> Iterator[None]:
    """Turn the block's `OSError` into its `disk_error`."""
    try:
        yield
    except OSError as error:
        raise disk_error(action, path, error) from error


@contextmanager
def atomic_writer(path: Path, *, overwrite: bool = True) -> Iterator[BinaryIO]:
    """A file that becomes `path` only if the block finishes. Missing folders are made."""
    with disk_errors("write", path):
        if not overwrite and path.exists():
            raise ExplorerError(f"{path} already exists. Choose another name, or ask to overwrite it.")
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced by a file
            with path.open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))  # through a symbolic link, not over it
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name[:_NAME_IN_PARTIAL]}.{os.urandom(6).hex()}.partial")
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            with suppress(OSError):
                partial.unlink()


def remove_partials(path: Path) -> None:
    """Delete what was left beside `path` by a write that was killed. Nothing else may be writing to it."""
    target = Path(os.path.realpath(path))
    pattern = f".{glob.escape(target.name[:_NAME_IN_PARTIAL])}.{'[0-9a-f]' * 12}.partial"
    with suppress(OSError):
        for partial in target.parent.glob(pattern):
            partial.unlink()


def write_atomically(path: Path, data: bytes, *, overwrite: bool = True) -> None:
    """Afterwards `path` holds either all of `data` or whatever it held before."""
    with atomic_writer(path, overwrite=overwrite) as file:
        file.write(data)


def write_json(path: Path, content: Mapping[str, Any], *, version: int) -> None:
    """Store an object with its format's version."""
    write_atomically(path, json.dumps({"version": version, **content}, indent=1).encode() + b"\n")


def read_json(path: Path, *, version: int, fields: Mapping[str, type] | None = None) -> dict[str, Any] | None:
    """What `write_json` stored with this version or an earlier one; None if there is no such file.

    `fields` are the keys it must have, with their types. A damaged file is set aside, and one from a later
    release is left where it is. Both raise `StoredFileUnusable`, whose message is for the user.
    """
    with disk_errors("read", path):
        try:
            data = path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or not isinstance(content.get("version"), int):
        raise set_aside(path)
    if content["version"] > version:
        raise StoredFileUnusable(f"{path} comes from a later Tokenizer Explorer. Upgrade to use it.")
    if not all(isinstance(content.get(key), kind) for key, kind in (fields or {}).items()):
        raise set_aside(path)
    return content


def set_aside(path: Path) -> StoredFileUnusable:
    """Rename a damaged file out of the way, and return the error that tells the user where it went."""
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    try:
        path.rename(kept)
    except OSError:
        return StoredFileUnusable(f"{path} is damaged, and was not used.")
    return StoredFileUnusable(f"{path} was damaged, and is set aside as {kept.name}.")
