"""Counts how often each piece occurs in a corpus, a chunk at a time."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, pairwise
from math import gcd
from operator import itemgetter
from queue import LifoQueue

import numpy as np
from numpy.typing import NDArray

from explorer.base.progress import Progress, silent
from explorer.core.models import Model
from explorer.core.streaming import independent_parts
from explorer.core.text import character_end
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.documents import remark_on_chats
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import Plan, check_found, split
from explorer.corpus.source import Corpus
from explorer.native.boundary import Ints, ints
from explorer.native.threads import MAX_THREADS, default_threads
from explorer.native.train import Counter, PieceCounts
from explorer.training.history import Sample
from explorer.training.pieces import cut_at, encode_pieces
from explorer.training.weights import SourceWeights

BLOCK_BYTES = 1 << 18
"""About how much text is split at once. The result does not depend on it."""

HELD_OUT_PERIOD = 40_000
"""The last tenth of every so many bytes is held out. A shorter text has shorter stripes: see `_period`."""


@dataclass(frozen=True)
class Counted:
    """All that training needs to know of a corpus."""

    pieces: PieceCounts
    size: int  # bytes of text
    added: int  # added tokens, which stand between pieces
    baseline: int = 0  # tokens under the `baseline` of `count_pieces`, if there is one


@dataclass(frozen=True, eq=False)
class TokenCounts:
    length: int  # the text's tokens
    unknown: bool  # whether any is the unknown token
    uses: NDArray[np.float64]  # by id, with the weights for learning


@dataclass(frozen=True)
class _Chunk:
    data: bytes
    offset: int  # in its text
    size: int  # the bytes of text that it stands for
    period: int  # of the held-out stripes
    weight: int


@dataclass
class _Tally:
    counters: defaultdict[int, Counter] = field(default_factory=lambda: defaultdict(Counter))  # by weight
    size: int = 0
    added: int = 0
    baseline: int = 0

    def add(self, data: bytes, starts: Ints, ends: Ints, ids: Ints, size: int, weight: int) -> None:
        self.counters[weight].add(data, starts, ends, ids)
        self.size += size
        self.added += int(np.count_nonzero(ids >= 0))

    def absorb(self, other: "_Tally") -> None:
        """Empties the other's counters, to free their tables at once."""
        for weight in list(other.counters):
            self.counters[weight].absorb(other.counters.pop(weight))
        self.size += other.size
        self.added += other.added
        self.baseline += other.baseline

    def counted(self) -> Counted:
        """Only the ratios of the weights matter: the lightest text counts once."""
        weights = sorted(self.counters) or [1]
        parts = [self.counters.pop(weight, Counter()).read() for weight in weights]
        if len(parts) == 1:
            return Counted(parts[0], self.size, self.added, self.baseline)
        common = gcd(*weights)
        weighted = [
            replace(part, weights=part.counts * (weight // common), unit=weights[0] // common)
            for part, weight in zip(parts, weights, strict=True)
        ]
        return Counted(PieceCounts.joined(weighted), self.size, self.added, self.baseline)


def count_pieces(
    corpus: Corpus,
    pipeline: Tokenizer,
    *,
    hold_out: bool = False,
    baseline: Tokenizer | None = None,
    weights: SourceWeights | None = None,
    threads: int | None = None,
    progress: Progress = silent,
    note: Callable[[str], object],
) -> tuple[Counted, Counted]:
    """The pieces that `pipeline` cuts the corpus into: those to train on, and those held out.

    `baseline` is a tokenizer with another split, whose tokens are counted in the same reading.
    """
    # More would not help: each has counters of its own, and one thread reads for all.
    threads = min(threads or default_threads(), MAX_THREADS)
    idle: LifoQueue[tuple[_Tally, _Tally]] = LifoQueue()
    for _ in range(threads):
        idle.put((_Tally(), _Tally()))

    def count(chunk: _Chunk) -> None:
        tallies = idle.get()
        try:
            _count_chunk(chunk, pipeline, *tallies, hold_out)
            if baseline:
                starts = baseline.encode(chunk.data, threads=1).starts
                held = int(_is_held_out(chunk, starts).sum()) if hold_out else 0
                tallies[0].baseline += len(starts) - held
                tallies[1].baseline += held
        finally:
            idle.put(tallies)

    with ThreadPoolExecutor(threads, "explorer-count") as pool:
        running: deque[Future[None]] = deque()
        for chunk in _chunks(corpus, pipeline, weights, progress, note):
            running.append(pool.submit(count, chunk))
            if len(running) > (2 * threads if threads > 1 else 0):
                running.popleft().result()
        for future in running:
            future.result()

    totals = idle.get()
    while not idle.empty():
        for total, part in zip(totals, idle.get(), strict=True):
            total.absorb(part)
    return totals[0].counted(), totals[1].counted()


def token_counts(model: Model, sample: Counted) -> TokenCounts:
    """What a model makes of the pieces."""
    length, unknown, uses = sample.added, False, np.zeros(len(model.vocabulary))
    for batch in sample.pieces.batches(4 * BLOCK_BYTES):
        ids, ends = encode_pieces(model, batch)
        sizes = np.diff(ends, prepend=0)
        length += int(sizes @ batch.counts)
        unknown |= bool(np.any(ids == model.unknown))
        uses += np.bincount(ids, np.repeat(batch.learned, sizes), len(uses))
    return TokenCounts(length, unknown, uses)


def lossy_samples(counts: Sequence[TokenCounts]) -> frozenset[Sample]:
    return frozenset(sample for sample in Sample if counts[sample].unknown)


def _count_chunk(chunk: _Chunk, pipeline: Tokenizer, kept: _Tally, held: _Tally, hold_out: bool) -> None:
    stream = pipeline.prepare(chunk.data)
    starts, ends, ids = stream.starts, stream.ends, stream.ids
    if not hold_out or not len(ids):
        kept.add(stream.data, starts, ends, ids, chunk.size, chunk.weight)
        return
    threshold = chunk.period - chunk.period // 10
    if not pipeline.splitters and not pipeline.normalizers:  # one piece, of which nothing could be held out
        stream = cut_at(stream, ints(_stripe_edges(chunk, threshold)))
        starts, ends, ids = stream.starts, stream.ends, stream.ids
    origins = stream.original_spans(starts, ends)[0].astype(np.int64)
    sizes = np.diff(origins[1:], prepend=0, append=chunk.size)
    out = _is_held_out(chunk, origins)
    for tally, mask in (kept, ~out), (held, out):
        tally.add(stream.data, starts[mask], ends[mask], ids[mask], int(sizes[mask].sum()), chunk.weight)


def _is_held_out(chunk: _Chunk, places: NDArray[np.integer]) -> NDArray[np.bool_]:
    return (places.astype(np.int64) + chunk.offset) % chunk.period >= chunk.period - chunk.period // 10


def _period(size: int) -> int:
    """Up to ten stripes: the end alone of a file that goes from Hindi to Japanese is all Japanese."""
    stripes = min(max(size // 1000, 1), 10)
    return min(-(-size // stripes), HELD_OUT_PERIOD)


def _stripe_edges(chunk: _Chunk, threshold: int) -> list[int]:
    """Where held-out stripes begin and end, each moved up to the start of a character."""
    edges: set[int] = set()
    for start in range(-(chunk.offset % chunk.period), len(chunk.data), chunk.period):
        edges |= {character_end(chunk.data, edge) for edge in (start, start + threshold)}
    return sorted(edges)


def _chunks(
    corpus: Corpus,
    pipeline: Tokenizer,
    weights: SourceWeights | None,
    progress: Progress,
    note: Callable[[str], object],
) -> Iterator[_Chunk]:
    """Each file is a text of its own. With a column, it is the text that its cells make, one a line."""
    if corpus.column is None:
        corpus = replace(corpus, whole_files=True, strict=True)
    plan = split(corpus, progress, divide_files=False)
    sizes = {str(entry.path): entry.size for part in plan.parts for entry in part.entries}
    for name, texts in groupby(_file_texts(plan, progress), itemgetter(0)):
        period = _period(sizes.get(name) or HELD_OUT_PERIOD)
        weight = weights.of(name) if weights else 1
        for offset, data, covered in independent_parts(name, _blocks(map(itemgetter(1), texts)), pipeline):
            yield _Chunk(data, offset, covered, period, weight)
    check_found(corpus, plan.ledger)
    if weights:
        weights.check_all_used()
    for message in filter(None, (*plan.ledger.notes(), plan.ledger.example())):
        note(message)


def _file_texts(plan: Plan, progress: Progress) -> Iterator[tuple[str, bytes]]:
    """Each file's name and the next stretch of its text, with a report before each."""
    done, total = 0, plan.size

    def report(read: int, _size: int) -> None:
        progress(done + read, total)

    for part in plan.parts:
        for batch in (reader := PartReader(part, report, plan.ledger)):
            remark_on_chats(batch, plan.ledger)
            texts = batch.texts()
            for file, (first, end) in zip(batch.files, pairwise([*batch.firsts, len(batch)]), strict=True):
                text = b"\n".join([*texts[first:end], b""]) if batch.lines[first] else texts[first]
                for data in chain([text], batch.more or ()):
                    for start in range(0, len(data) or 1, BLOCK_BYTES):  # an empty file is still named
                        reader.report()
                        yield file, data[start : start + BLOCK_BYTES]
        done += part.size


def _blocks(texts: Iterable[bytes]) -> Iterator[bytes]:
    """Short stretches joined, as no cut can be looked for in one."""
    pending = b""
    for text in texts:
        if len(pending := pending + text) >= BLOCK_BYTES // 2:
            yield pending
            pending = b""
    if pending:
        yield pending
