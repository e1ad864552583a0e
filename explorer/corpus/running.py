"""Runs some work on each part of a corpus, on this machine's cores."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Generic, Protocol, Self, TypeVar

from explorer.base.errors import Cancelled
from explorer.base.progress import Progress, silent
from explorer.corpus.batch import DocumentBatch
from explorer.corpus.input_file import PART_BYTES
from explorer.corpus.ledger import Ledger
from explorer.corpus.part_reader import PartReader
from explorer.corpus.parts import Part
from explorer.native.threads import default_threads

Result = TypeVar("Result")
Work = Callable[[Part, Progress], Result]
Runner = Callable[[Work[Result], Sequence[Part], Progress], Generator[Result, None, None]]
"""Gives the results of the parts in their order, wherever and in whatever order it runs them."""

_KEPT_BYTES = 1 << 22
_POLL_SECONDS = 0.05
_SHARED_BATCHES = 2  # of a large part, handed to a thread at once


class Mergeable(Protocol):
    def absorb(self, later: Self) -> None: ...


Merged = TypeVar("Merged", bound=Mergeable)


def merged(results: Iterable[Merged]) -> Merged:
    """The first, having absorbed the rest."""
    first = next(results := iter(results))
    for later in results:
        first.absorb(later)
    return first


def run_parts(
    work: Work[Result], parts: Sequence[Part], progress: Progress = silent, threads: int | None = None
) -> Generator[Result, None, None]:
    """The results of `work(part, progress)`, in the corpus's order. `progress` is called on this thread.

    A large part that could not be divided, such as one row group or a compressed file, is read here and
    handed out a few batches at a time. So there can be more results than parts, but `threads` changes none.
    """
    threads = threads or default_threads()
    # Once glibc has freed a block this large, it keeps a batch's buffers, and does not map each one afresh.
    bytes(_KEPT_BYTES)
    with ThreadPoolExecutor(threads, "explorer-corpus") as pool:
        queue = _Queue(pool if threads > 1 else None, work, progress, sum(part.size for part in parts))
        try:
            for part in parts:
                large = not part.size or sum(entry.weight for entry in part.entries) > 3 * PART_BYTES
                for share in _shares(part, queue) if large else [part]:
                    queue.submit(share)
                    # A long document is read by the thread that encodes it, and the next must wait for that.
                    streamed = share.loaded and any(batch.more for batch in share.loaded[0])
                    yield from queue.results(0 if streamed or threads == 1 else 2 * threads)
            yield from queue.results(0)
        finally:
            queue.stopped = True


def _shares(part: Part, queue: "_Queue[Result]") -> Iterator[Part]:
    """The part as several that are already in memory. The last has the ledger."""
    handed_out, streaming = 0, False

    def progress(done: int, total: int) -> None:
        if not streaming:  # else another thread is reading, and only this one may report
            queue.report()

    reader = PartReader(part, progress)
    queue.streamed = lambda: max(reader.done - handed_out, 0) if streaming else 0
    batches: list[DocumentBatch] = []
    for batch in reader:
        batches.append(batch)
        if batch.more or len(batches) == _SHARED_BATCHES:
            size, streaming = max(reader.done - handed_out, 0), batch.more is not None
            handed_out += size
            yield replace(part, entries=(), size=size, loaded=(tuple(batches), Ledger()))
            batches, streaming = [], False
    yield replace(part, entries=(), size=part.size - handed_out, loaded=(tuple(batches), reader.ledger))


@dataclass
class _Task(Generic[Result]):
    size: int
    done: int = 0
    future: "Future[Result] | None" = None


class _Queue(Generic[Result]):
    """The parts that are running or waiting, oldest first. With no pool, each runs on this thread."""

    def __init__(
        self, pool: ThreadPoolExecutor | None, work: Work[Result], progress: Progress, total: int
    ) -> None:
        self._pool, self._work, self._progress, self._total = pool, work, progress, total
        self._tasks: deque[_Task[Result]] = deque()
        self._finished = 0
        self.stopped = False
        self.streamed: Callable[[], int] = lambda: 0  # the bytes read of a long document

    def submit(self, part: Part) -> None:
        task: _Task[Result] = _Task(part.size)

        def progress(done: int, total: int) -> None:
            if self.stopped:
                raise Cancelled
            task.done = done
            if self._pool is None:
                self.report()

        self._tasks.append(task)
        if self._pool is None:
            task.future = Future()
            task.future.set_result(self._work(part, progress))
        else:
            task.future = self._pool.submit(self._work, part, progress)

    def report(self) -> None:
        self._progress(self._finished + self.streamed() + sum(task.done for task in self._tasks), self._total)

    def results(self, left: int) -> Iterator[Result]:
        """Those of the oldest parts, until only so many are left."""
        while len(self._tasks) > left and (future := self._tasks[0].future):
            while not wait([future], _POLL_SECONDS).done:
                self.report()
            self._finished += self._tasks.popleft().size
            self.report()
            yield future.result()
