"""What a reader is given, and what it gives back."""

import io
import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from explorer.base.charsets import charset_title
from explorer.base.storage import disk_errors
from explorer.base.textfile import PIPED_NAME, TextStream, input_name, open_text
from explorer.corpus.batch import Chat
from explorer.corpus.ledger import Ledger
from explorer.corpus.packing import inner_suffix, is_compressed, unpacked

PART_BYTES = 1 << 21
"""About how much of a corpus one part holds."""

Record = tuple[int, str | Chat, str, str]
"""The line on which a row starts, its text or chat, its label and its group."""


@dataclass(frozen=True)
class Section:
    """A stretch of a file that can be read by itself: bytes or row groups, as its reader counts."""

    start: int
    end: int
    first_line: int
    size: int  # its share of the file's bytes
    fields: dict[str, Any] = field(default_factory=dict)  # of JSON: each with a value from the first rows


@dataclass
class InputFile:
    """One file and what is wanted of it. It is opened only when its reader asks for `binary` or `text`."""

    path: Path
    charset: str | None = None
    columns: tuple[str, ...] = ()
    label: str | None = None
    group: str | None = None
    ledger: Ledger = field(default_factory=Ledger)
    section: Section | None = None  # all of it, if None
    folder: Path | None = None  # what `path` is relative to, if not the working folder

    def __post_init__(self) -> None:
        self.name = input_name(self.path)
        self.path = self.folder / self.path if self.folder else self.path
        self.suffix = inner_suffix(self.path)
        self.sheet = ""  # named in what is skipped or remarked
        self.share_read = 0.0  # for progress; set by a reader that does not use `text`
        self._opened = ExitStack()
        self._binary: IO[bytes] | None = None
        self._text: TextStream | None = None

    @property
    def binary(self) -> IO[bytes]:
        """The bytes, unpacked if the file is compressed."""
        if self._binary is None:
            with disk_errors("read", self.name):
                packed = is_compressed(self.path)
                opening = unpacked(self.path, self.name, self.ledger.tick) if packed else self.path.open("rb")
                self._binary = self._opened.enter_context(opening)
        return self._binary

    @property
    def size(self) -> int:
        """Of `binary`, which is left at its start."""
        size = self.binary.seek(0, os.SEEK_END)
        self.binary.seek(0)
        return size

    @property
    def text(self) -> TextStream:
        if self._text is None:
            if self.name != PIPED_NAME and (is_compressed(self.path) or self.path.is_file()):
                with disk_errors("read", self.name):
                    self._text = TextStream(self.name, self.binary, self.charset, self._tick)
            else:
                opening = open_text(self.path, self.charset, progress=self._tick)
                self._text = self._opened.enter_context(opening)
            if not self._text.certain:
                self.remark(f"Not UTF-8, and read as {charset_title(self._text.charset)}, which is a guess")
        return self._text

    def set_text(self, text: bytes) -> None:
        """Makes `text` give this UTF-8, which was extracted from the file."""
        self._text = TextStream(self.name, io.BytesIO(text), "utf-8")

    @property
    def progress(self) -> float:
        """The share that has been read, of the section if there is one."""
        return self._text.position / (self._text.size or 1) if self._text else self.share_read

    @property
    def at_start(self) -> bool:
        """Whether this reading has the file's first row, and so makes the remarks on the whole file."""
        return self.section is None or self.section.start == 0

    @property
    def place(self) -> str:
        return f"{self.name} [{self.sheet}]" if self.sheet else self.name

    def _tick(self, done: int, total: int) -> None:
        self.ledger.tick()

    def skip(self, line: int, reason: str) -> None:
        self.ledger.skip(self.place, line, reason)

    def remark(self, remark: str, line: int = 0) -> None:
        if line or self.at_start:
            self.ledger.remark(remark, self.place, line)

    def close(self) -> None:
        self._opened.close()
