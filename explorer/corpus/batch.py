"""Documents many at a time, as the bytes and offsets that the C takes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.text import utf8
from explorer.native.boundary import Ints, ints

BATCH_BYTES = 1 << 19  # enough to hide the cost of a call, little enough to stay in cache and cancel quickly
DOCUMENT_BYTES = 16  # what a document weighs in a batch besides its text
_CHAT_BYTES = 256  # what a chat weighs besides its messages' text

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

    def take(self, indices: Sequence[int] | NDArray[np.intp]) -> "Tags":
        """The tags of these documents, with only the names that they use."""
        used, codes = np.unique(self.codes[indices], return_inverse=True)
        return Tags([self.names[code] for code in used.tolist()], ints(codes))


@dataclass(frozen=True, eq=False)
class DocumentBatch:
    """Document i is `data[offsets[i]:offsets[i + 1]]`, in valid UTF-8.

    A text of over twice `BATCH_BYTES` is alone in its batch. It may go on in `more`, which must be read
    before the next batch is asked for. The text of one of `chats` is that of its messages, a line each.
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

    @property
    def is_long(self) -> bool:
        """Whether it is one text, to be taken a block at a time: see `PartReader.blocks`."""
        return self.more is not None or (self.chats is None and len(self.data) > 2 * BATCH_BYTES)

    def file(self, index: int) -> str:
        return self.files[bisect_right(self.firsts, index) - 1]

    def text(self, index: int) -> bytes:
        return self.data[self.offsets[index] : self.offsets[index + 1]]

    def texts(self) -> list[bytes]:
        return [self.data[start:end] for start, end in pairwise(self.offsets.tolist())]

    def take_chats(self, indices: Sequence[int]) -> "DocumentBatch":
        """These of its chats. A batch of chats is from one file."""
        texts, chats = [self.text(at) for at in indices], self.chats or []
        return replace(
            self,
            data=b"".join(texts),
            offsets=_offsets(texts),
            lines=self.lines[indices],
            labels=self.labels and self.labels.take(indices),
            groups=self.groups and self.groups.take(indices),
            chats=[chats[at] for at in indices],
        )


def _said(value: Any, depth: int = 8) -> Iterator[str]:
    """The text in a list of messages, or in a message's content."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and depth:
        for each in value:
            if type(each) is dict and type(content := each.get("content")) is str:
                yield content
            else:
                yield from _said(each, depth - 1)
    elif isinstance(value, dict):
        yield from _said([value.get(name) for name in ("content", "text", "value")], depth)


def _offsets(texts: Sequence[bytes]) -> Ints:
    return ints(np.cumsum([0, *map(len, texts)]))


@dataclass
class BatchBuilder:
    """Gathers documents that come one by one: all texts, or all chats."""

    labelled: bool
    grouped: bool
    weight: int = 0
    _rows: list[tuple[int, bytes, str, str]] = field(default_factory=list)
    _chats: list[Chat] = field(default_factory=list)
    _firsts: dict[str, int] = field(default_factory=dict)

    def add(self, file: str, line: int, text: bytes, label: str, group: str) -> None:
        self._firsts.setdefault(file, len(self._rows))
        self._rows.append((line, text, label, group))
        self.weight += len(text) + DOCUMENT_BYTES

    def add_chat(self, file: str, line: int, chat: Chat, label: str, group: str) -> None:
        self.add(file, line, utf8("\n".join(_said(chat["messages"])))[0], label, group)
        self._chats.append(chat)
        self.weight += _CHAT_BYTES

    def flush(self, more: Iterator[bytes] | None = None) -> Iterator[DocumentBatch]:
        """The batch so far, unless it is empty."""
        if not self._rows:
            return
        lines, texts, labels, groups = zip(*self._rows, strict=True)
        files, chats = self._firsts, self._chats or None
        self._rows, self._chats, self._firsts, self.weight = [], [], {}, 0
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
