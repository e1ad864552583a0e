"""A vocabulary file as the readers get it, the limits on it, and the words for what is wrong with it."""

import codecs
import hashlib
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from explorer.base import limits
from explorer.base.errors import Cancelled, ExplorerError, PatternNeeded
from explorer.core.tokenizer import Source
from explorer.native import model

MAX_FILE_BYTES = limits.VOCABULARY_BYTES
MAX_TOKENS = model.MAX_TOKENS
MAX_MERGES = model.MAX_MERGES
MAX_TOKEN_BYTES = 1 << 20
MAX_ADDED_TOKENS = 200_000
MAX_STEPS = 64  # in one normalizer, pre-tokenizer or decoder

_GENERIC_NAMES = ("tokenizer", "vocab", "encoder", "spiece", "sentencepiece.bpe", "tekken")
_GZIP_MAGIC, _XZ_MAGIC = b"\x1f\x8b", b"\xfd7zXZ\0"


class _Blamed(ExplorerError):
    """Its message names the file already."""


def damaged(cause: str) -> ExplorerError:
    return ExplorerError(f"{cause}. The file is damaged: copy or download it again.")


def cut_short(where: str) -> ExplorerError:
    return ExplorerError(f"it ends {where}. The file is incomplete: copy or download it again.")


def unsupported(component: str) -> ExplorerError:
    return ExplorerError(
        f"{component} is not implemented, so the tokens would be wrong. Try another of the model's "
        "tokenizer files."
    )


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ExplorerError(
            f"it has over {limit:,} {what}, which is the limit. Check that it is the right file."
        )


def quoted(value: object) -> str:
    """A value from a file, fit for a one-line message."""
    shown = repr(value[:60] if isinstance(value, str | bytes) else value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong inside. The innermost file takes the blame."""
    opening = f"Cannot open {path.name or path}"
    try:
        yield
    except (Cancelled, PatternNeeded, _Blamed):
        raise
    except ExplorerError as error:
        raise _Blamed(f"{opening}: {' '.join(str(error).splitlines())}") from error
    except FileNotFoundError as error:
        raise _Blamed(f"Cannot open {path}: there is no such file. Check the path.") from error
    except OSError as error:
        raise _Blamed(f"{opening}: {error.strerror or error}. Check that you can read {path}.") from error
    except MemoryError as error:
        raise _Blamed(f"{opening}: out of memory. Close other programs and try again.") from error


@dataclass(frozen=True, eq=False)
class VocabularyFile:
    path: Path
    stored: bytes

    @classmethod
    def open(cls, path: Path) -> "VocabularyFile":
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ExplorerError("it is not a regular file. Save the vocabulary to a file and open that.")
        check_limit(status.st_size, MAX_FILE_BYTES, "bytes")
        return cls(path, path.read_bytes())

    @cached_property
    def source_hash(self) -> str:
        return hashlib.sha256(self.stored).hexdigest()

    @property
    def default_name(self) -> str:
        """The file's stem; or its folder's name, if every model calls the file so."""
        name = self.path.name.removesuffix(".gz").removesuffix(".xz")
        stem = re.sub(r"(?:[-_.]vocab)?\.(?:json|txt|model|tiktoken|codes)$", "", name)
        return (self.path.parent.name if stem in _GENERIC_NAMES else stem) or name

    def source(self, format: str) -> Source:
        return Source(format, str(self.path), self.source_hash)

    @cached_property
    def data(self) -> bytes:
        """The content: decompressed, and in UTF-8 without a byte-order mark if it had one."""
        data = _decompressed(self.stored) if self.stored.startswith((_GZIP_MAGIC, _XZ_MAGIC)) else self.stored
        if not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return data.removeprefix(codecs.BOM_UTF8)
        try:
            return data.decode("utf-16").encode()
        except UnicodeDecodeError as error:
            raise damaged(f"it starts as UTF-16 but is not, at byte {error.start:,}") from error

    def lines(self, limit: int) -> list[str]:
        """Without line ends or trailing blank lines. U+2028 and its like end no line: they can be tokens."""
        newline = "\n" if b"\n" in self.data else "\r"
        text = decoded(self.data).rstrip("\r\n")
        check_limit(text.count(newline), limit, "lines")
        lines = [line.rstrip("\r") for line in text.split(newline)]
        while lines and not lines[-1].strip(" \t"):
            lines.pop()
        return lines


def decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            raise cut_short("inside a character") from error
        raise ExplorerError(
            f"byte {error.start:,} is not UTF-8. Get the original file, or save this one as UTF-8."
        ) from error


def _decompressed(stored: bytes) -> bytes:
    import gzip
    import io
    import lzma
    import zlib

    opener: Any = gzip.open if stored.startswith(_GZIP_MAGIC) else lzma.open
    archive: IO[bytes]
    data = bytearray()
    try:
        with opener(io.BytesIO(stored)) as archive:
            while block := archive.read(1 << 20):
                data += block
                check_limit(len(data), MAX_FILE_BYTES, "bytes once unpacked")
    except EOFError as error:
        raise cut_short("inside its compressed data") from error
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise damaged(f"it cannot be unpacked ({error})") from error
    return bytes(data)
