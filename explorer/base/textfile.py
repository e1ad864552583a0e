"""Reads text files, whole or as a stream. Decoding is strict, and line ends stay as they are."""

import codecs
import io
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from explorer.base.charsets import (
    BOMS,
    SAMPLE_BYTES,
    WrongCharset,
    charset_title,
    detect_charset,
    named_charset,
)
from explorer.base.errors import ExplorerError
from explorer.base.limits import TEXT_BYTES, describe_size
from explorer.base.progress import Progress, silent
from explorer.base.storage import disk_errors

STANDARD_INPUT = "-"
PIPED_NAME = "standard input"
_BLOCK_BYTES = 1 << 20
_LEAD_BYTES = 256  # more ASCII than this at the start of a sample would drown what follows it
_SIGNATURE_BYTES = 16  # of a file that is all ASCII, chardet need only see whether it is a PDF
_NOT_ASCII = re.compile(rb"[\0\x80-\xff]|\x1b\$")  # UTF-16 has zeros, and ISO-2022 this escape


@dataclass(frozen=True)
class TextFile:
    """A file's text, without the byte-order mark that only names its charset."""

    text: str
    charset: str
    bom: bool
    certain: bool


def input_name(path: Path | str) -> str:
    """What messages and reports call a path."""
    return PIPED_NAME if str(path) == STANDARD_INPUT else str(path)


def guess_warning(name: Path | str, charset: str) -> str:
    """What to tell the user whenever `certain` is false."""
    return f"{name} is not UTF-8, and was read as {charset_title(charset)}, which is a guess."


class TextStream:
    """A file of any size, read in pieces. `position` and `size`, in bytes, are there for progress."""

    def __init__(self, name: str, file: IO[bytes], charset: str | None, progress: Progress = silent) -> None:
        self.name, self._file = name, file
        self.size = file.seek(0, os.SEEK_END)
        self.position = file.seek(0)
        head = file.read(SAMPLE_BYTES)
        if charset:
            found = named_charset(charset, head)
        else:
            found = detect_charset(name, self._sample(progress) or head[:_SIGNATURE_BYTES])
        self.charset, self.bom, self.certain = found.name, found.bom, found.certain
        self.position = 0

    def _sample(self, progress: Progress) -> bytes:
        """The part where the file stops being ASCII, which may be far from its start; empty if none."""
        for block in self._blocks(0, progress):
            if (not block.isascii() or 0 in block or 0x1B in block) and (first := _NOT_ASCII.search(block)):
                offset = self.position - len(block) + first.start()
                self._file.seek(0 if offset < _LEAD_BYTES else offset // 4 * 4 - 16)  # whole UTF-32 units
                return self._file.read(SAMPLE_BYTES + 1)  # one more, so that chardet knows it is cut short
        return b""

    def _blocks(self, start: int, progress: Progress = silent) -> Iterator[bytes]:
        with disk_errors("read", self.name):
            self.position = self._file.seek(start)
            while block := self._file.read(_BLOCK_BYTES):
                self.position += len(block)
                progress(self.position, self.size)
                yield block

    def __iter__(self) -> Iterator[str]:
        """The text from its start, in chunks that end anywhere between two characters."""
        decoder = codecs.getincrementaldecoder(self.charset)()
        try:
            for block in self._blocks(len(BOMS[self.charset]) if self.bom else 0):
                if chunk := decoder.decode(block):
                    yield chunk
            if chunk := decoder.decode(b"", final=True):
                yield chunk
        except UnicodeDecodeError as error:
            offset = self.position - len(error.object) + error.start
            raise WrongCharset(
                f"{self.name} is not valid {charset_title(self.charset)}: byte "
                f"0x{error.object[error.start]:02X} at offset {offset:,}. Mend the file, or name another "
                "encoding (latin-1 reads any byte)."
            ) from None

    def lines(self) -> Iterator[str]:
        """The lines, each with its LF, CRLF or CR, as the `csv` module wants them."""
        pending: list[str] = []
        for chunk in self:
            # A CR that ends a chunk may be the first half of a CRLF.
            cut = max(chunk.rfind("\n"), chunk.rfind("\r", 0, -1)) + 1
            if cut:
                yield from io.StringIO("".join([*pending, chunk[:cut]]), newline="")
                pending.clear()
            pending.append(chunk[cut:])
        yield from io.StringIO("".join(pending), newline="")

    def read(self) -> TextFile:
        return TextFile("".join(self), self.charset, self.bom, self.certain)


@contextmanager
def open_text(
    path: Path | str, charset: str | None = None, *, limit: int | None = None, progress: Progress = silent
) -> Iterator[TextStream]:
    """Open a file, a pipe or "-" for streaming.

    Finding the charset may take one quick pass over the file, which `progress` follows: the first byte that
    is not ASCII can come anywhere. Raises `BinaryFile` and, while reading, `WrongCharset`.
    """
    name, piped = input_name(path), str(path) == STANDARD_INPUT
    if piped and sys.stdin is None:
        raise ExplorerError("Standard input is closed. Name a file.")
    with ExitStack() as stack:
        with disk_errors("read", name):
            file: IO[bytes] = sys.stdin.buffer if piped else stack.enter_context(Path(path).open("rb"))
            if piped or not Path(path).is_file():  # it can be read only once, and may have no end
                source, file = file, stack.enter_context(tempfile.SpooledTemporaryFile(16 * _BLOCK_BYTES))
                while (limit is None or file.tell() <= limit) and (block := source.read(_BLOCK_BYTES)):
                    file.write(block)
            if limit is not None and file.seek(0, os.SEEK_END) > limit:
                raise ExplorerError(
                    f"{name} is over the limit of {describe_size(limit)} for one text. Use a part of it, "
                    "or count it as a corpus, which has no limit."
                )
            stream = TextStream(name, file, charset, progress)
        yield stream


def read_text(path: Path | str, charset: str | None = None, *, limit: int = TEXT_BYTES) -> TextFile:
    """The whole text of a file, a pipe or "-", if it has at most `limit` bytes."""
    with open_text(path, charset, limit=limit) as stream:
        return stream.read()
