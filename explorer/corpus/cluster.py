"""Runs some work on each part of a corpus, on a Dask cluster.

Dask places the parts, and runs one again if its worker dies. Workers read the files themselves.
"""

import os
import pickle
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import explorer
from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent
from explorer.base.report import one_line
from explorer.base.textfile import STANDARD_INPUT
from explorer.corpus.parts import Part
from explorer.corpus.running import Merged, Runner, Work, merged, run_parts

CONNECT_SECONDS = 10
IDLE_SECONDS = 120  # with no worker at all; a cluster that scales from none needs time to start one
_PARTS_PER_THREAD = 4  # that are under way at once, which bounds the results that wait in memory
_POLL_SECONDS = 0.2
_INSTALL = "Install this version of Tokenizer Explorer on the scheduler and on every worker."


def chosen_runner(cluster: str | None, threads: int | None) -> Runner[Any]:
    return partial(run_parts, threads=threads) if cluster is None else partial(run_on_cluster, cluster)


def run_on_cluster(
    address: str, work: Work[Merged], parts: Sequence[Part], progress: Progress = silent
) -> Generator[Merged, None, None]:
    """The result of each part, in the corpus's order. `work` and its results must pickle."""
    sizes = _file_sizes(parts)
    with _connected(address) as client:
        # A task, and not scattered data, so that Dask can make it again. As bytes, Dask does not look inside.
        with warnings.catch_warnings(action="ignore"):  # that a vocabulary makes a task large
            shared = client.submit(pickle.loads, pickle.dumps(work), pure=False)
        workers, waiting = _Workers(client, address), deque(parts)
        running: deque[tuple[Part, Any]] = deque()
        done, total, folder = 0, sum(part.size for part in parts), Path.cwd()
        while waiting or running:
            while waiting and len(running) < _PARTS_PER_THREAD * max(workers.threads(), 1):
                part = replace(waiting.popleft(), folder=folder)
                job = pickle.dumps((part, {each.path: sizes.get(each.path) for each in part.entries}))
                running.append(
                    (part, client.submit(_run_part, explorer.__version__, shared, job, pure=False))
                )
            if workers.has_finished(running[0][1]):
                ready = list(takewhile(lambda future: future.done(), (future for _, future in running)))
                for result in client.gather(ready):  # at once, as each trip to the scheduler takes time
                    done += running.popleft()[0].size
                    yield result
            progress(done, total)


def _file_sizes(parts: Sequence[Part]) -> dict[Path, int]:
    sizes = {}
    for entry in (entry for part in parts for entry in part.entries if entry.text is None):
        is_piped = str(entry.path) == STANDARD_INPUT or (entry.path.exists() and not entry.path.is_file())
        if entry.strings is not None or is_piped:
            raise ExplorerError(
                "A cluster can read only files, not standard input, a pipe or texts in memory. "
                "Save the text where every worker can read it."
            )
        with suppress(OSError):  # reading will report it
            sizes[entry.path] = entry.path.stat().st_size
    return sizes


def _run_part(version: str, work: Work[Merged], job: bytes) -> Merged:
    """On a worker. A file that it lacks must be an error, or the total would depend on who got the part."""
    if version != explorer.__version__:
        raise ExplorerError(f"A worker has version {explorer.__version__}, not {version}. {_INSTALL}")
    part, sizes = pickle.loads(job)
    for path, size in sizes.items():
        whole = part.folder / path
        if size is not None and not (os.path.isfile(whole) and whole.stat().st_size == size):  # noqa: PTH113
            raise ExplorerError(
                f"A worker does not have {whole}, or has another file there. "
                "Put the files on storage that every worker sees at the same path."
            )
    return merged(run_parts(work, [part], threads=1))


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ExplorerError(
            'A cluster needs Dask. Install it with: pip install "dask[distributed]"'
        ) from None
    advice = "Give the address that its scheduler prints, such as tcp://127.0.0.1:8786."
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster of its own
        raise ExplorerError(f"{address!r} is not the address of a cluster. {advice}")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise ExplorerError(f"Cannot reach a cluster at {address} ({_cause(error)}). {advice}") from None
    try:
        with client:
            yield client
    except KilledWorker:
        raise ExplorerError(
            "One part of the corpus ended every worker that it ran on. Give the workers more memory."
        ) from None
    except (ImportError, RuntimeError) as error:
        raise ExplorerError(f"The cluster could not run the work ({_cause(error)}). {_INSTALL}") from None
    except (CancelledError, OSError) as error:
        raise ExplorerError(f"The cluster at {address} was lost ({_cause(error)}). Try again.") from None


def _cause(error: BaseException) -> str:
    return one_line(str(error), 120).rstrip(".") or type(error).__name__


class _Workers:
    """Watches a cluster, which may grow and shrink."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._threads, self._asked, self._seen = 0, -float("inf"), time.monotonic()

    def threads(self) -> int:
        if (now := time.monotonic()) > self._asked + 1:
            self._threads, self._asked = sum(self._client.nthreads().values()), now
            self._seen = now if self._threads else self._seen
        return self._threads

    def has_finished(self, future: Any) -> bool:
        """Waits a moment for it."""
        from distributed import wait

        with self._client.as_current(), suppress(TimeoutError):
            wait([future], _POLL_SECONDS)  # type: ignore[no-untyped-call]
            return True
        if not self.threads() and time.monotonic() > self._seen + IDLE_SECONDS:
            raise ExplorerError(
                f"The cluster at {self._address} has had no worker for {IDLE_SECONDS} s. "
                "Start one, and try again."
            )
        return False
