"""Shares work among threads, which run at the same time while they are in the C."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from explorer.base.errors import ExplorerError

BYTES_PER_THREAD = 1 << 20  # below this, a thread's cold cache costs more than it saves
MAX_THREADS = 8  # also the most idle encoders that a model keeps, each with its cache

_Part = TypeVar("_Part")
_Result = TypeVar("_Result")


def default_threads() -> int:
    """One for each core that this process may use, up to `MAX_THREADS`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


def check_threads(wanted: int | None) -> None:
    if wanted is not None and wanted < 1:
        raise ExplorerError(f"The number of threads must be 1 or more, not {wanted}.")


def thread_count(wanted: int | None, size: int) -> int:
    """How many threads to use on this much text. None asks for one a core."""
    check_threads(wanted)
    if size < 2 * BYTES_PER_THREAD:
        return 1
    return min(wanted or default_threads(), MAX_THREADS, size // BYTES_PER_THREAD)


def in_order(work: Callable[[_Part], _Result], parts: Iterable[_Part], threads: int) -> Iterator[_Result]:
    """As `map`."""
    if threads == 1:
        yield from map(work, parts)
        return
    from concurrent.futures import ThreadPoolExecutor  # it loads logging

    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, parts)
