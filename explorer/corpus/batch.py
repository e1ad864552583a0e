"""Documents many at a time, as the bytes and offsets that the C takes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.native.boundary import Ints, ints

BATCH_BYTES = 1 << 19  # enough to hide the cost of a call, little enough to stay in cache and cancel quickly
DOCUMENT_BYTES = 16  # what a document weighs in a batch besides its text
_CHAT_BYTES = 1024  # what a chat weighs, whose size is not known until it is rendered

Chat = dict[str, Any]
"""A request: `messages`, and whatever else its row holds."""


@dataclass(frozen=True, eq=False)
class Tags:
    """Each document's label or group: `names[codes[i]]`, which is "" where it has none."""

    names: list[str]
    codes: Ints

    @classmethod
    def of(cls, values: Sequence[str]) -> "Tags":
        numbers: dict[str, int] = {}
        codes = ints([numbers.setdefault(value, len(numbers)) for value in values])
        return cls(list(numbers), codes)

    def __getitem__(self, index: int) -> str:
        return self.names[int(self.codes[index])]


@dataclass(frozen=True, eq=False)
class DocumentBatch:
    """Document i is `data[offsets[i]:offsets[i + 1]]`, in valid UTF-8.

    One that is longer than `BATCH_BYTES` is alone in its batch. It may go on in `more`, which must be read
    before the next batch is asked for. A batch of `chats` has no text until it is given some by `with_texts`.
    """

    data: bytes
    offsets: Ints
    lines: NDArray[np.int64]  # where each starts in its file, from 1; 0 for a whole file
    files: tuple[str, ...]
    firsts: tuple[int, ...] = (0,)  # the index of each file's first document
    labels: Tags | None = None
    groups: Tags | None = None
    more: Iterator[bytes] | None = None
    chats: list[Chat] | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def file(self, index: int) -> str:
        return self.files[bisect_right(self.firsts, index) - 1]

    def text(self, index: int) -> bytes:
        return self.data[self.offsets[index] : self.offsets[index + 1]]

    def texts(self) -> list[bytes]:
        return [self.data[start:end] for start, end in pairwise(self.offsets.tolist())]

    def with_texts(self, texts: Sequence[bytes]) -> "DocumentBatch":
        """The same rows with these texts."""
        return replace(self, data=b"".join(texts), offsets=_offsets(texts), chats=None)


def _offsets(texts: Sequence[bytes]) -> Ints:
    return ints(np.cumsum([0, *map(len, texts)]))


@dataclass
class BatchBuilder:
    """Gathers documents that come one by one: all texts, or all chats."""

    labelled: bool
    grouped: bool
    weight: int = 0
    _rows: list[tuple[int, Any, str, str]] = field(default_factory=list)
    _firsts: dict[str, int] = field(default_factory=dict)

    def add(self, file: str, line: int, content: bytes | Chat, label: str, group: str) -> None:
        self._firsts.setdefault(file, len(self._rows))
        self._rows.append((line, content, label, group))
        self.weight += len(content) + DOCUMENT_BYTES if isinstance(content, bytes) else _CHAT_BYTES

    def flush(self, more: Iterator[bytes] | None = None) -> Iterator[DocumentBatch]:
        """The batch so far, unless it is empty."""
        if not self._rows:
            return
        lines, contents, labels, groups = zip(*self._rows, strict=True)
        chats = None if isinstance(contents[0], bytes) else list(contents)
        texts = [b""] * len(lines) if chats else contents
        files, self._rows, self._firsts, self.weight = self._firsts, [], {}, 0
        yield DocumentBatch(
            b"".join(texts),
            _offsets(texts),
            np.array(lines, np.int64),
            tuple(files),
            tuple(files.values()),
            Tags.of(labels) if self.labelled else None,
            Tags.of(groups) if self.grouped else None,
            more,
            chats,
        )
