"""Measures many chats: each one's length, the tokens trained on, and the checks that it fails.

One sandboxed process renders the chats a batch ahead, while this one tokenizes a batch in one call.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from explorer.analysis.chat.checks import DOUBLED_START, LOSES_TEXT
from explorer.analysis.chat.formatter import ChatFormatter
from explorer.analysis.chat.layout import Layout
from explorer.analysis.chat.special_tokens import SEPARATOR
from explorer.analysis.chat.tokens import doubled_start, mask_of, public_ids, start_token_advice
from explorer.base.progress import Progress, silent
from explorer.core.encoding import Encoding
from explorer.core.marks import Change
from explorer.native.boundary import Ints, ints


@dataclass(frozen=True, slots=True, eq=False)
class ChatCount:
    """One chat's figures. `ids` keeps its whole batch in memory, so do not keep these for a large dataset."""

    tokens: int = 0
    trained: int = 0  # tokens that carry the loss
    failed: Mapping[str, str] = field(default_factory=dict)  # what is wrong, by a name in `checks.CHECKS`
    error: str = ""  # why the chat could not be laid out; all else is then empty
    data: bytes = b""  # the text that the model receives, as UTF-8
    ids: Ints = field(default_factory=lambda: ints([]))  # -1 for OpenAI's unpublished framing tokens
    starts: Ints = field(default_factory=lambda: ints([]))  # of each token, in `data`
    notes: Collection[str] = ()  # what a person should know about the count
    estimate: bool = False  # whether its framing is not published


def measure_chats(
    formatter: ChatFormatter, requests: Iterable[Any], progress: Progress = silent
) -> list[ChatCount]:
    """A count for each request: a row, a list of messages, or the JSON of either.

    Raises `NoTemplate` if there is no template to use.
    """
    formatter.require_format()
    found = []
    with closing(formatter.batches(requests, progress)) as batches:
        for outcomes in batches:
            layouts = [outcome for outcome in outcomes if isinstance(outcome, Layout)]
            groups = [layouts] if formatter.specials.can_join(layouts) else [[each] for each in layouts]
            counts = (count for group in groups for count in _measure(formatter, group))
            found += [next(counts) if isinstance(o, Layout) else ChatCount(error=str(o)) for o in outcomes]
            progress(0, 0)
    return found


def _measure(formatter: ChatFormatter, layouts: Sequence[Layout]) -> Iterator[ChatCount]:
    encoding = formatter.specials.encode(layouts)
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
        notes = dict.fromkeys((*layout.notes, *start_token_advice(formatter.tokenizer, ids)))
        yield ChatCount(
            len(ids), trained[at], layout.failed, "", layout.data, ids, starts, notes, layout.estimate
        )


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
