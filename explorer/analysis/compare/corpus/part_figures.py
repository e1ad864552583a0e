"""The work of `compare` on one part of a corpus, which may run on another thread or machine."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from explorer.analysis.compare.corpus.documents import Classes, Leaders, Places, extended
from explorer.analysis.compare.corpus.probe import MAX_LABELS
from explorer.analysis.compare.corpus.tally import CHECK_FLAGS, IS_CHAT, MeasureOptions, Tally
from explorer.analysis.count.chats import ChatCounter, ChatTally, count_chats
from explorer.analysis.count.stretches import LongDocument, Stretch, encode_short
from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.core.batch import Documents, encode_documents
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.batch import DocumentBatch, Tags
from explorer.corpus.columns import folded
from explorer.corpus.ledger import Ledger
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import Part
from explorer.corpus.source import Corpus
from explorer.native.boundary import Ints, ints
from explorer.native.words import Words, find_words

if TYPE_CHECKING:
    from explorer.analysis.chat.batch import ChatCount

MAX_GROUPS = 10_000
_DAMPING = 20  # tokens added to both sides of a ratio, so that "2 against 1" does not head the list
_NO_LIMIT = 1 << 62


def group_name(value: str) -> str:
    """Values that look the same are one group."""
    return unicodedata.normalize("NFC", value.strip())


class Figures:
    """All that is known of one part of a corpus, or of several in a row.

    `read` is what reading left out, and `measured` what measuring did. Kept apart, their order does not
    depend on how the work was shared.
    """

    def __init__(self, corpus: Corpus, vocabularies: int, part: int = 0) -> None:
        self.part = part  # the index of the first
        self.tallies = [Tally() for _ in range(vocabularies)]
        self.places, self.longest, self.divergent = Places(), Leaders(), Leaders()
        self.read, self.measured = Ledger(), Ledger()
        self.labels = Classes(
            folded,
            MAX_LABELS,
            f"{corpus.label!r} has more than {MAX_LABELS} different values. "
            "Choose a label that sorts the documents into a few classes.",
        )
        self.groups = Classes(
            group_name,
            MAX_GROUPS,
            f"{corpus.group!r} has more than {MAX_GROUPS:,} different values. "
            "Group by a column that has fewer, such as a language or a source.",
        )

    def absorb(self, later: "Figures") -> None:
        """Add the part that comes next."""
        for own, other in zip(self.tallies, later.tallies, strict=True):
            own.absorb(other, len(self.labels.codes))
        self.longest.absorb(later.longest, len(self.places))
        self.divergent.absorb(later.divergent, len(self.places))
        self.places.absorb(later.places)
        self.labels.absorb(later.labels)
        self.groups.absorb(later.groups)
        self.read.absorb(later.read)
        self.measured.absorb(later.measured)

    def close(self) -> None:
        for tally in self.tallies:
            tally.spool.close()


def measure_part(
    tokenizers: Sequence[Tokenizer],
    options: MeasureOptions,
    counters: Sequence[ChatCounter],
    part: Part,
    progress: Progress = silent,
) -> Figures:
    if part.folder and part.corpus.label and any(each.model.grows for each in tokenizers):
        raise ExplorerError(
            "The probe cannot use `whitespace` on a cluster, where each worker numbers the words in its own "
            "way. Leave out that vocabulary, the label or the cluster."
        )
    figures, reader = Figures(part.corpus, len(tokenizers), part.index), PartReader(part, progress)
    figures.read = reader.ledger
    measurers = [
        _Measurer(each, options, tally) for each, tally in zip(tokenizers, figures.tallies, strict=True)
    ]
    for batch in reader:
        chats: Sequence[Sequence[ChatCount] | None] = [None] * len(measurers)
        if batch.chats is not None:
            batch, chats = count_chats(counters, batch, reader, figures.measured)
            if not len(batch):
                continue
        figures.places.add(batch)
        if batch.groups:
            figures.groups.add(batch.groups)
        examples = _numbered(batch, figures)
        if batch.is_long:
            figures.places.set_last_size(_add_long(batch, measurers, examples, reader))
        else:
            words = find_words(batch.data, batch.offsets)
            for measurer, own in zip(measurers, chats, strict=True):
                reader.report()
                measurer.add_batch(batch, words, examples, own)
        lengths = np.array([tally.lengths[-len(batch) :] for tally in figures.tallies], np.float64)
        most, least = lengths.max(axis=0), lengths.min(axis=0)
        figures.longest.offer(most, batch, figures.places)
        if len(measurers) > 1:
            figures.divergent.offer((most - least) / (least + _DAMPING), batch, figures.places)
    return figures


def _numbered(batch: DocumentBatch, figures: Figures) -> Ints | None:
    """Each document's number among the part's examples for the probe, or -1 if it has no label."""
    if batch.labels is None:
        return None
    names, codes = batch.labels.names, batch.labels.codes
    labelled = np.array([bool(folded(name)) for name in names])[codes]
    for at in np.flatnonzero(~labelled).tolist():
        figures.measured.remark("No label, so left out of the probe", batch.file(at), int(batch.lines[at]))
    examples = ints(np.where(labelled, len(figures.labels.codes) + np.cumsum(labelled) - 1, -1))
    figures.labels.add(Tags(names, codes[labelled]))
    return examples


def _add_long(
    batch: DocumentBatch, measurers: Sequence["_Measurer"], examples: Ints | None, reader: PartReader
) -> int:
    """One long document, a block at a time. Returns its size."""
    example, group = -1 if examples is None else int(examples[0]), batch.groups[0] if batch.groups else ""
    size = 0
    for block in chain(reader.blocks(batch), [b""]):
        size += len(block)
        for measurer in measurers:
            reader.report()
            measurer.add_block(block, example, group_name(group), last=not block)
    return size


@dataclass
class _Measurer:
    """Measures documents under one vocabulary, into its tally."""

    tokenizer: Tokenizer
    options: MeasureOptions
    tally: Tally
    _long: LongDocument | None = None
    _so_far: int = 0  # the tokens of that long document

    def __post_init__(self) -> None:
        self._framing = self.options.framing(self.tokenizer)
        self._limit = _NO_LIMIT if self.options.limit is None else min(self.options.limit, _NO_LIMIT)
        self._room = max(self._limit - self._framing, 0)

    def add_batch(
        self, batch: DocumentBatch, words: Words, examples: Ints | None, chats: Sequence["ChatCount"] | None
    ) -> None:
        """With `chats`, the batch holds their messages' text, from which only words and loss are taken."""
        documents, tally = Documents.at(batch.data, batch.offsets), self.tally
        stretch, counts = encode_short(self.tokenizer, documents, self.options.parse_special)
        self._add_text(stretch, words)
        if batch.groups and stretch.loss.lost:
            self._share_loss(documents, batch.groups, stretch.loss.lost)
        if chats is not None:
            self._add_chats(chats, examples)
            return
        tally.lengths = extended(tally.lengths, counts + self._framing)
        tally.flags.frombytes(bytes(tally.flags.itemsize * len(batch)))
        tally.size += len(batch.data)
        firsts, room = np.cumsum(counts) - counts, np.int64(self._room)
        over = np.flatnonzero(counts > room)
        tally.bytes_cut += int((documents.ends[over] - stretch.starts[firsts[over] + room]).sum())
        if examples is not None:
            owners = np.repeat(examples, counts)
            kept = (owners >= 0) & (np.arange(len(owners)) - np.repeat(firsts, counts) < room)
            tally.spool.add(owners[kept], stretch.ids[kept])

    def add_block(self, data: bytes, example: int, group: str, *, last: bool) -> None:
        """The next block of one long document."""
        self._long = self._long or LongDocument(self.tokenizer, self.options.parse_special)
        tally = self.tally
        tally.size += len(data)
        for stretch in self._long.feed(data, last=last):
            self._add_text(stretch, find_words(stretch.data))
            tally.lost_by_group[group] += stretch.loss.lost
            fits = self._room - self._so_far
            if fits < len(stretch.ids):
                tally.bytes_cut += len(stretch.data) - (int(stretch.starts[fits]) if fits >= 0 else 0)
            if example >= 0:
                ids = stretch.ids[: max(fits, 0)]
                tally.spool.add(np.full(len(ids), example), ids)
            self._so_far += len(stretch.ids)
        if last:
            tally.lengths = extended(tally.lengths, [self._so_far + self._framing])
            tally.flags.append(0)
            self._long, self._so_far = None, 0

    def _add_text(self, stretch: Stretch, words: Words) -> None:
        tally = self.tally
        tally.words.add(words, (stretch.starts, stretch.ends, stretch.ids), self.tokenizer.model.unknown)
        tally.loss += stretch.loss
        tally.lossless = tally.lossless and stretch.lossless(self.tokenizer)

    def _share_loss(self, documents: Documents, groups: Tags, lost: int) -> None:
        """Find what each group lost, by encoding it again: a batch's loss is known only as a total."""
        if len(groups.names) == 1:
            self.tally.lost_by_group[group_name(groups.names[0])] += lost
            return
        members: dict[str, list[bytes]] = {}
        for code, text in zip(groups.codes.tolist(), documents.texts, strict=True):
            members.setdefault(groups.names[code], []).append(text)
        for name, texts in members.items():
            found = encode_documents(
                self.tokenizer, Documents.of(texts), parse_special=self.options.parse_special
            )
            self.tally.lost_by_group[group_name(name)] += found.loss.lost

    def _add_chats(self, chats: Sequence["ChatCount"], examples: Ints | None) -> None:
        """Chats get no `_framing`, as their template writes its own start and end tokens."""
        tally, limit = self.tally, self._limit
        tally.chats.absorb(ChatTally.of(chats))
        tally.lengths = extended(tally.lengths, [chat.tokens for chat in chats])
        for at, chat in enumerate(chats):
            tally.flags.append(IS_CHAT + sum(CHECK_FLAGS[check] for check in chat.failed))
            tally.size += len(chat.data)
            if chat.tokens > limit:
                tally.bytes_cut += len(chat.data) - int(chat.starts[limit])
            if examples is not None and examples[at] >= 0:
                ids = chat.ids[:limit][chat.ids[:limit] >= 0]
                tally.spool.add(np.full(len(ids), examples[at]), ids)
