"""One renderer process for all the parts of a corpus, whichever threads measure them."""

import os
import threading
import weakref
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from explorer.base.phrases import counted
from explorer.base.progress import Progress
from explorer.core.tokenizer import Tokenizer

if TYPE_CHECKING:
    from explorer.analysis.chat.batch import ChatCount, ChatCounter

MAX_NOTES = 50  # different ones; a note can quote the keys of a row


@dataclass(frozen=True, eq=False)
class CountedChats:
    counts: Sequence["ChatCount"]
    notes: Counter[str]  # with the number of chats for which each holds
    estimate: bool

    def take(self, indices: Sequence[int]) -> "CountedChats":
        return replace(self, counts=[self.counts[index] for index in indices])


class SharedCounter:
    """Starts its process at the first chat. A pickled copy has its own, which ends when it is dropped."""

    def __init__(self, tokenizer: Tokenizer, template: str | None) -> None:
        self._tokenizer, self._template = tokenizer, template
        self._counter: ChatCounter | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedCounter, (self._tokenizer, self._template)

    def count(self, requests: Sequence[Any], progress: Progress) -> CountedChats:
        from explorer.analysis.chat.batch import ChatCounter

        with self._lock:
            if self._counter is None:
                self._counter = ChatCounter(self._tokenizer, self._template)
                weakref.finalize(self, self._counter.close)
            notes = self._counter.notes = Counter()
            return CountedChats(list(self._counter.count(requests, progress)), notes, self._counter.estimate)

    def close(self) -> None:
        with self._lock:
            if self._counter:
                self._counter.close()


def chosen_template(given: str | os.PathLike[str] | None, tokenizers: Sequence[Tokenizer]) -> str | None:
    """Jinja source and the name of a vocabulary's template stay as they are. Anything else names a file."""
    if given is None:
        return None
    from explorer.analysis.chat.formatter import named_templates, read_template

    if isinstance(given, str) and ("{" in given or any(given in named_templates(t) for t in tokenizers)):
        return given
    return read_template(os.fspath(given))


def add_notes(notes: Counter[str], more: Mapping[str, int]) -> None:
    for note, count in more.items():
        if note in notes or len(notes) < MAX_NOTES:
            notes[note] += count


def counted_notes(notes: Mapping[str, int]) -> list[str]:
    return [f"{note.rstrip('.')} ({counted(count, 'chat')})." for note, count in notes.items()]
