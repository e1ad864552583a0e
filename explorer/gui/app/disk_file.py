"""The file that the text came from: how it is encoded, and whether another program has changed it."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from explorer.base.charsets import BOMS, WrongCharset, charset_title
from explorer.base.storage import disk_errors
from explorer.core.text import Text


@dataclass(frozen=True)
class OpenFile:
    """The file that Save writes to."""

    path: str
    encoding: str = "utf-8"
    bom: bool = False
    sha256: str = ""  # of its bytes when we last read or wrote them; version 1 of the state did not store it

    @property
    def name(self) -> str:
        return Path(self.path).name

    def encode(self, text: Text) -> bytes:
        try:
            return (BOMS[self.encoding] if self.bom else b"") + text.string().encode(self.encoding)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise WrongCharset(
                f"{charset_title(self.encoding)} has no “{character}” (U+{ord(character):04X}), "
                "so nothing was saved."
            ) from None

    def is_unchanged(self, on_disk: str, text: Text) -> bool:
        """Whether a file with the hash `on_disk` holds what we last read or wrote, or else just `text`."""
        with suppress(WrongCharset):
            return on_disk == self.sha256 or on_disk == data_hash(self.encode(text))
        return False


def data_hash(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()


def file_hash(path: Path) -> str:
    """Empty if there is no ordinary file there. Times are not enough: a copy or a checkout can keep them."""
    import hashlib

    with disk_errors("read", path):
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def file_stamp(path: Path) -> tuple[int, ...]:
    """Cheap to get, and different after any write."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_read_only(path: Path) -> bool:
    """The mode is checked too, since an administrator has access to every file."""
    with disk_errors("write", path):
        writable = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
        return path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & writable)
