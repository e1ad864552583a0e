"""Measures a dataset of chats: each one's length, the tokens trained on, and the checks that it fails.

One sandboxed process renders the chats a batch ahead, while this one tokenizes a batch in one call.
Memory does not grow with the number of chats.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from explorer.analysis.chat.checks import DOUBLED_START, LOSES_TEXT
from explorer.analysis.chat.formatter import ChatFormatter
from explorer.analysis.chat.layout import Layout
from explorer.analysis.chat.special_tokens import SEPARATOR
from explorer.analysis.chat.tokens import doubled_start, mask_of, public_ids, start_token_advice
from explorer.base.progress import Progress, silent
from explorer.core.encoding import Encoding
from explorer.core.marks import Change
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints, ints

MAX_NOTES = 50  # different ones; a note can quote the keys of a row


@dataclass(frozen=True, slots=True, eq=False)
class ChatCount:
    """One chat. `ids` shares its batch's memory: keep the numbers, not this object, for a large dataset."""

    tokens: int = 0
    trained: int = 0  # tokens that carry the loss
    failed: Mapping[str, str] = field(default_factory=dict)  # what is wrong, by a name in `checks.CHECKS`
    error: str = ""  # why the chat could not be laid out; all else is then empty
    data: bytes = b""  # the text that the model receives, as UTF-8
    ids: Ints = field(default_factory=lambda: ints([]))  # -1 for OpenAI's unpublished framing tokens
    starts: Ints = field(default_factory=lambda: ints([]))  # of each token, in `data`


class ChatCounter:
    """Counts chats under one vocabulary. Use it in a `with` block, which ends its renderer process.

    `template` is Jinja source or the name of one of the vocabulary's templates. Raises `NoTemplate` if there
    is none to use. A chat that ends with the assistant gets no generation prompt, unless it asks for one.
    """

    def __init__(self, tokenizer: Tokenizer, template: str | None = None) -> None:
        self._formatter = ChatFormatter(tokenizer, template)
        self._formatter.require_format()
        self.estimate = self._formatter.is_estimate
        self.notes: Counter[str] = Counter()
        """What a person should know about the counts so far, and for how many chats it holds."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._formatter.close()

    def count(self, requests: Iterable[Any], progress: Progress = silent) -> Iterator[ChatCount]:
        """A count for each request, in order. A request is a row, a list of messages, or the JSON of either.

        It reads two batches ahead of what it yields, and is fastest on one long stream. It may be called
        again once a stream has ended. `progress` is called with the number of chats done, and can cancel.
        """
        done = 0
        for outcomes in self._formatter.batches(requests, lambda *_: progress(done, 0)):  # noqa: B023
            layouts = [outcome for outcome in outcomes if isinstance(outcome, Layout)]
            groups = [layouts] if self._formatter.specials.can_join(layouts) else [[each] for each in layouts]
            counts = (count for group in groups for count in self._measure(group))
            for outcome in outcomes:
                yield next(counts) if isinstance(outcome, Layout) else ChatCount(error=str(outcome))
            done += len(outcomes)
            progress(done, 0)

    def _measure(self, layouts: Sequence[Layout]) -> Iterator[ChatCount]:
        formatter = self._formatter
        if not layouts:
            return
        if formatter.is_built_in and len({each.pieces is None for each in layouts}) > 1:
            yield from (count for each in layouts for count in self._measure([each]))
            return  # some rows brought a template, which reads special tokens as the built-in formats do not
        parse_special = not formatter.is_built_in or layouts[0].pieces is None
        encoding = formatter.specials.encode(layouts, parse_special=parse_special)
        offsets = np.cumsum([0, *(len(layout.data) + len(SEPARATOR) for layout in layouts)])
        spans = [
            (offset + span[0], offset + span[1])
            for offset, layout in zip(offsets.tolist(), layouts, strict=False)
            for span in layout.trained
        ]
        bounds = np.searchsorted(encoding.starts, offsets)
        trained = np.diff(np.searchsorted(np.flatnonzero(mask_of(encoding, spans)), bounds)).tolist()
        all_ids, firsts, lossy = public_ids(encoding, layouts), bounds.tolist(), _lossy(encoding, offsets)
        all_starts = ints(encoding.starts - np.repeat(offsets[:-1], np.diff(bounds)))
        for at, layout in enumerate(layouts):
            ids, starts = all_ids[firsts[at] : firsts[at + 1]], all_starts[firsts[at] : firsts[at + 1]]
            if problem := doubled_start(formatter.specials, ids):
                layout.failed[DOUBLED_START] = problem
            if at in lossy:
                layout.failed[LOSES_TEXT] = "The vocabulary drops or replaces some of its characters."
            for note in dict.fromkeys((*layout.notes, *start_token_advice(formatter.tokenizer, ids))):
                if note in self.notes or len(self.notes) < MAX_NOTES:
                    self.notes[note] += 1
            yield ChatCount(len(ids), trained[at], layout.failed, "", layout.data, ids, starts)


def _lossy(encoding: Encoding, offsets: Ints) -> set[int]:
    """The positions of the chats that lose content. The separators between them are no loss."""
    tokenizer, size = encoding.tokenizer, offsets[-1] - len(SEPARATOR) * (len(offsets) - 1)
    spells_bytes = (
        tokenizer.model.byte_level and tokenizer.model.unknown is None and not tokenizer.normalizers
    )
    if spells_bytes and tokenizer.vocabulary.lengths[encoding.ids].sum() == size:
        return set()  # much quicker than finding the changes
    changes = encoding.changes.reshape(-1, 3)
    starts = changes[changes[:, 2] != Change.NORMALIZED, 0]
    return set((np.searchsorted(offsets, starts + len(SEPARATOR), "right") - 1).tolist())
