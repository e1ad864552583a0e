"""One vocabulary's totals over a corpus: as they run, and when they are final."""

from array import array
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.chat.checks import CHECKS, NO_FINAL_REPLY
from explorer.analysis.compare.corpus.documents import extended
from explorer.analysis.compare.corpus.probe import Accuracy, TokenSpool
from explorer.analysis.compare.corpus.words import Fragmented, WordTally
from explorer.analysis.count.chats import ChatTally
from explorer.analysis.count.options import CountOptions
from explorer.core.marks import Loss
from explorer.core.tokenizer import Tokenizer

PERCENTILES = (50, 90, 99, 100)
IS_CHAT = 1
CHECK_FLAGS = {check: 2 << place for place, check in enumerate(CHECKS)}
"""The bits of a document's flags: whether it is a chat, and each check that it fails."""


@dataclass(frozen=True)
class MeasureOptions(CountOptions):
    """`limit` is a context limit in tokens; with `add_special`, the start and end tokens use some of it."""

    limit: int | None = None


@dataclass(frozen=True, eq=False)
class ChatTotals:
    """The totals of the documents that are chats, after templating."""

    tokens: int
    trained: int
    over_limit: int | None
    failing: int  # the chats that fail any check
    failed: Mapping[str, int]  # the number of chats, by a name in `CHECKS`
    estimate: bool  # whether the framing is not published
    notes: tuple[str, ...]

    @property
    def share_trained(self) -> float | None:
        return self.trained / self.tokens if self.tokens else None


@dataclass(frozen=True, eq=False)
class Totals:
    """What one vocabulary made of a corpus. `lengths` has each document's tokens; None was not asked for."""

    name: str
    lengths: NDArray[np.signedinteger]  # no wider than the longest needs
    flags: NDArray[np.uint16]  # of each document: see `CHECK_FLAGS`
    tokens: int
    size: int  # the bytes that it encoded, which for a chat include its template's
    percentiles: tuple[int, ...]
    loss: Loss
    lossless: bool
    words_whole: float | None
    fragmented: tuple[Fragmented, ...]
    occurrences_exact: bool
    over_limit: int | None
    bytes_cut: int | None
    accuracy: Accuracy | None
    chats: ChatTotals | None
    notes: tuple[str, ...] = ()  # those of the vocabulary that bear on these counts

    @property
    def bytes_per_token(self) -> float | None:
        return self.size / self.tokens if self.tokens else None

    @property
    def share_cut(self) -> float | None:
        return None if self.bytes_cut is None else self.bytes_cut / max(self.size, 1)


@dataclass
class Tally:
    """Running totals, of one part of a corpus or of several in a row."""

    lengths: "array[int]" = field(default_factory=lambda: array("h"))
    flags: "array[int]" = field(default_factory=lambda: array("H"))
    words: WordTally = field(default_factory=WordTally)
    spool: TokenSpool = field(default_factory=TokenSpool)
    loss: Loss = field(default_factory=Loss)
    lost_by_group: Counter[str] = field(default_factory=Counter)
    lossless: bool = True
    size: int = 0
    bytes_cut: int = 0
    chats: ChatTally = field(default_factory=ChatTally)

    def absorb(self, later: "Tally", first_example: int) -> None:
        """`first_example` is the number here of the other's first document with a label."""
        self.lengths = extended(self.lengths, later.lengths)
        self.flags += later.flags
        self.words.absorb(later.words)
        for examples, ids in later.spool:
            self.spool.add(examples + first_example, ids)
        later.spool.close()
        self.loss += later.loss
        self.lost_by_group.update(later.lost_by_group)
        self.lossless &= later.lossless
        self.size += later.size
        self.bytes_cut += later.bytes_cut
        self.chats.absorb(later.chats)

    def totals(
        self, name: str, tokenizer: Tokenizer, options: MeasureOptions, accuracy: Accuracy | None
    ) -> Totals:
        lengths, flags = np.asarray(self.lengths), np.frombuffer(self.flags, np.uint16)
        limit, words = options.limit, self.words
        chats = None
        if flags.any():
            own = lengths[flags > 0]
            notes = tuple(self.chats.notes())
            unanswered = np.uint16(CHECK_FLAGS[NO_FINAL_REPLY])
            if 2 * (requests := np.count_nonzero(flags & unanswered)) >= len(own):
                flags = flags & ~unanswered
                share = f"{requests:,} of {len(own):,}"
                notes += (f"The chats are taken as requests, as {share} have no final reply.",)
            failed = {check: int(np.count_nonzero(flags & bit)) for check, bit in CHECK_FLAGS.items()}
            failing = int(np.count_nonzero(flags > IS_CHAT))
            chats = ChatTotals(
                int(own.sum()),
                self.chats.trained,
                _over(own, limit),
                failing,
                failed,
                self.chats.estimate,
                notes,
            )
        return Totals(
            name=name,
            lengths=lengths,
            flags=flags,
            tokens=int(lengths.sum()),
            size=self.size,
            percentiles=_percentiles(lengths),
            loss=self.loss,
            lossless=self.lossless,
            words_whole=words.whole / words.words if words.words else None,
            fragmented=words.worst(),
            occurrences_exact=not words.pruned,
            over_limit=_over(lengths, limit),
            bytes_cut=None if limit is None else self.bytes_cut,
            accuracy=accuracy,
            chats=chats,
            notes=options.notes(tokenizer),
        )


def _percentiles(lengths: NDArray[np.signedinteger]) -> tuple[int, ...]:
    return tuple(map(int, np.percentile(lengths, PERCENTILES, method="inverted_cdf")))


def _over(lengths: NDArray[np.signedinteger], limit: int | None) -> int | None:
    return None if limit is None else int(np.count_nonzero(lengths > limit))
