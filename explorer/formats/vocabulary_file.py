"""A vocabulary file as the readers get it. Only its first bytes are read until a reader asks for more."""

import codecs
import hashlib
import re
import stat
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.core.tokenizer import Source
from explorer.formats import json_fields
from explorer.formats.file_errors import MAX_FILE_BYTES, check_limit, cut_short, damaged, decoded
from explorer.formats.registry import MAIN_NAMES, without_compression

_HEAD_BYTES = 4096
_GZIP_MAGIC, _XZ_MAGIC = b"\x1f\x8b", b"\xfd7zXZ\0"
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# A first line such as `[ ]` is a merge, not JSON.
_JSON_START = re.compile(rb'(?!\S \S(?:</w>)? *[\r\n])\s*(?:\{\s*(?:["}]|\Z)|\[\s*["{\[\]\d])')


@dataclass(frozen=True, eq=False)
class VocabularyFile:
    path: Path
    start: bytes  # the first bytes, as stored
    progress: Progress = silent

    @classmethod
    def open(cls, path: Path, progress: Progress = silent) -> "VocabularyFile":
        if not stat.S_ISREG(path.stat().st_mode):
            raise ExplorerError("it is not a regular file. Save the vocabulary to a file and open that.")
        with path.open("rb") as stream:
            return cls(path, stream.read(_HEAD_BYTES), progress)

    @cached_property
    def stored(self) -> bytes:
        check_limit(self.path.stat().st_size, MAX_FILE_BYTES, "bytes")
        return self.path.read_bytes()

    @property
    def head(self) -> bytes:
        """The start of `data`. `recognises` looks here first, as the file may hold gigabytes of weights."""
        if self.start.startswith((_GZIP_MAGIC, _XZ_MAGIC, *_UTF16_MARKS)):
            return self.data[:_HEAD_BYTES]
        return self.start.removeprefix(codecs.BOM_UTF8)

    @cached_property
    def json(self) -> dict[str, Any] | None:
        """The parsed object, which is empty for a JSON list. None if the file does not start as JSON."""
        if not _JSON_START.match(self.head):
            return None
        content = json_fields.parse(self.data, self.progress)
        return content if isinstance(content, dict) else {}

    @cached_property
    def source_hash(self) -> str:
        return hashlib.sha256(self.stored).hexdigest()

    @property
    def default_name(self) -> str:
        """The file's stem, or its folder's name if the stem is a standard one such as "tokenizer"."""
        stem = name = without_compression(self.path.name)
        if Path(name).suffix in {Path(each).suffix for each in MAIN_NAMES}:
            stem = re.sub(r"[-_.]vocab$", "", Path(name).stem)
        standard = stem in {Path(each).stem for each in MAIN_NAMES if "*" not in each}
        return (self.path.parent.name if standard else stem) or name

    def source(self, format: str) -> Source:
        return Source(format, str(self.path), self.source_hash)

    @cached_property
    def data(self) -> bytes:
        """The content: decompressed, and in UTF-8 without a byte-order mark if it had one."""
        data = _decompressed(self.stored) if self.stored.startswith((_GZIP_MAGIC, _XZ_MAGIC)) else self.stored
        if not data.startswith(_UTF16_MARKS):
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


def _decompressed(stored: bytes) -> bytes:
    import gzip
    import io
    import lzma
    import zlib

    opener: Any = gzip.open if stored.startswith(_GZIP_MAGIC) else lzma.open
    try:
        with opener(io.BytesIO(stored)) as archive:
            data: bytes = archive.read(MAX_FILE_BYTES + 1)
    except EOFError as error:
        raise cut_short("inside its compressed data") from error
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise damaged(f"it cannot be unpacked ({error})") from error
    check_limit(len(data), MAX_FILE_BYTES, "bytes once unpacked")
    return data
