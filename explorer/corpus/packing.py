"""Compressed files, and the one limit on how far any file may unpack."""

import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from explorer.base.charsets import SAMPLE_BYTES, BinaryFile, detect_charset
from explorer.base.errors import ExplorerError
from explorer.base.limits import MB, describe_size
from explorer.base.report import one_line
from explorer.base.storage import disk_errors

FREE_BYTES = 100 * MB  # any file may unpack to this much
MAX_RATIO = 200  # and beyond it, to this many times its size. Text packs 3 to 10 times, and logs up to 50.
MAX_ZIPPED_BYTES = 2_000 * MB  # a workbook or a Word file is held in memory
_BLOCK_BYTES = 1 << 20
_OLE = b"\xd0\xcf\x11\xe0"  # how Office's old formats begin, and its encrypted files


class Damaged(ExplorerError):
    """A library could not read the file as what its suffix says."""


def _zstd(file: IO[bytes]) -> Any:
    import pyarrow

    return pyarrow.CompressedInputStream(file, "zstd")


COMPRESSIONS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: import_module("gzip").open(file),
    ".bz2": lambda file: import_module("bz2").open(file),
    ".xz": lambda file: import_module("lzma").open(file),
    ".zst": _zstd,
    ".zstd": _zstd,
}
_ZSTD = b"\x28\xb5\x2f\xfd"
_SIGNATURES = {
    ".gz": b"\x1f\x8b",
    ".bz2": b"BZh",
    ".xz": b"\xfd7zXZ",
    ".zst": _ZSTD,
    ".zstd": _ZSTD,
    ".xls": _OLE,
}
_LFS_POINTER = b"version https://git-lfs"  # text, but it stands for a file that was not fetched


def is_misnamed_text(path: Path) -> bool:
    """Whether it is text, despite its suffix.

    Browsers unpack a download and keep its ".gz", and many programs export text as ".xls".
    """
    if (signature := _SIGNATURES.get(path.suffix.lower())) is None or not path.is_file():
        return False
    with suppress(OSError, BinaryFile), path.open("rb") as file:
        if (head := file.read(len(_LFS_POINTER))) and not head.startswith((signature, _LFS_POINTER)):
            return bool(detect_charset(str(path), head + file.read(SAMPLE_BYTES)))
    return False


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in COMPRESSIONS and not is_misnamed_text(path)


def inner_suffix(path: Path) -> str:
    """The suffix that says what a file holds: ".jsonl" for "a.JSONL.gz"; none for misnamed text."""
    if is_misnamed_text(path):
        return ""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


@contextmanager
def damage_errors(name: str, kind: str) -> Iterator[None]:
    """Turns whatever a library raises on a bad file into our error. Each has many types for that."""
    try:
        yield
    except ExplorerError:
        raise
    except MemoryError:  # a damaged length can ask for terabytes
        raise Damaged(
            f"{name} is damaged, or needs more memory than there is. Get a fresh copy, or split it."
        ) from None
    except Exception as error:
        cause = one_line(str(error), 100).rstrip(".") or type(error).__name__
        raise Damaged(
            f"{name} is damaged, or is not {kind} ({cause}). Get a fresh copy, or correct its suffix."
        ) from None


def encrypted(name: str) -> ExplorerError:
    return ExplorerError(f"{name} is encrypted. Save a copy without the password.")


def check_unpacked(
    name: str, packed: int, unpacked: int, advice: str = "If it is sound, save it without compression"
) -> None:
    if unpacked > max(FREE_BYTES, MAX_RATIO * packed):
        raise ExplorerError(
            f"{name} unpacks to over {describe_size(FREE_BYTES)} and over {MAX_RATIO} times its size, "
            f"which is the limit. {advice}."
        )


def check_office_file(name: str, file: IO[bytes]) -> None:
    """Refuses an Office file that is encrypted, or whose zip archive unpacks past the limits."""
    if file.read(len(_OLE)) == _OLE:
        if "EncryptedPackage".encode("utf-16-le") in file.read():
            raise encrypted(name)
    elif zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
        unpacked = sum(each.file_size for each in members)
        check_unpacked(name, sum(each.compress_size for each in members), unpacked)
        if unpacked > MAX_ZIPPED_BYTES:
            raise ExplorerError(
                f"{name} unpacks to over the limit of {describe_size(MAX_ZIPPED_BYTES)}. "
                "Save it as CSV or plain text."
            )
    file.seek(0)


@contextmanager
def unpacked(
    path: Path, name: str, tick: Callable[[], None], limit: int | None = None
) -> Iterator[IO[bytes]]:
    """A temporary file of the content. All is unpacked first, so that damage shows before any is counted."""
    suffix = path.suffix.lower()
    with tempfile.SpooledTemporaryFile(16 * _BLOCK_BYTES) as content:
        with disk_errors("read", name), path.open("rb") as packed:
            stream = COMPRESSIONS[suffix](packed)
            while True:
                with damage_errors(name, f"a {suffix} file"):
                    block = stream.read(_BLOCK_BYTES)
                if not block:
                    break
                with disk_errors("unpack into the temporary folder", name):
                    content.write(block)
                check_unpacked(name, packed.tell(), content.tell())
                if limit is not None and content.tell() > limit:
                    raise ExplorerError(
                        f"{name} unpacks to over the limit of {describe_size(limit)} for one text. "
                        "Use a part of it, or count it as a corpus."
                    )
                tick()
        content.seek(0)
        yield content
