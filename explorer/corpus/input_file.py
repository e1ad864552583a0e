"""What a reader is given, and what it gives back."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from explorer.base.charsets import charset_title
from explorer.base.textfile import STANDARD_INPUT, TextStream, open_text
from explorer.corpus.ledger import Ledger

Record = tuple[int, str, str]
"""The line on which a row starts, its text and its label."""


@dataclass
class InputFile:
    """One file and what is wanted of it. It is decoded only if its reader asks for `text`."""

    path: Path
    charset: str | None = None
    column: str | None = None
    label: str | None = None
    ledger: Ledger = field(default_factory=Ledger)

    def __post_init__(self) -> None:
        self.name = "standard input" if str(self.path) == STANDARD_INPUT else str(self.path)
        self._opened = ExitStack()
        self._text: TextStream | None = None

    @property
    def text(self) -> TextStream:
        if self._text is None:
            opening = open_text(self.path, self.charset, progress=lambda *_: self.ledger.tick())
            self._text = self._opened.enter_context(opening)
            if not self._text.certain:
                self.remark(f"Not UTF-8, and read as {charset_title(self._text.charset)}, which is a guess")
        return self._text

    @property
    def bytes_read(self) -> int:
        return self._text.position if self._text else 0

    def skip(self, line: int, reason: str) -> None:
        self.ledger.skip(self.name, line, reason)

    def remark(self, remark: str, line: int = 0) -> None:
        self.ledger.remark(remark, self.name, line)

    def close(self) -> None:
        self._opened.close()
