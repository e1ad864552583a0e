"""One download, from any host: progress, cancel, a checked result, and each failure told apart.

It runs on huggingface_hub's HTTP client, and so follows the user's proxy, certificate and offline settings.
That library's own download function reports only every 10 MB, which is more than most vocabularies have.
"""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TypeVar
from urllib.parse import urlsplit

from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.limits import VOCABULARY_BYTES, describe_size
from explorer.base.progress import Progress
from explorer.base.storage import write_atomically

T = TypeVar("T")

TIMEOUT_SECONDS = 20
_POLL_SECONDS = 0.1


@contextmanager
def network_errors(name: str, url: str) -> Iterator[None]:
    """Turn a failure to get `name` from the host of `url` into a message that says what to do."""
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
    from huggingface_hub.utils import httpx

    host = urlsplit(url).hostname
    try:
        yield
    except OfflineModeIsEnabled:
        raise ExplorerError(
            f"{name} is not on this computer, and HF_HUB_OFFLINE forbids downloads. Unset it, or open a file."
        ) from None
    except (HfHubHTTPError, httpx.HTTPStatusError) as error:
        status = error.response.status_code
        advice = "Try again later" if status == 429 or status >= 500 else "Get the file yourself, and open it"
        raise ExplorerError(
            f"Cannot download {name}: {host} answered {status} {error.response.reason_phrase}. {advice}."
        ) from None
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.ReadTimeout, httpx.DecodingError):
        raise ExplorerError(
            f"The download of {name} was cut short, and nothing was kept. Try again."
        ) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else "you seem to be offline"
        raise ExplorerError(
            f"Cannot reach {host} to download {name}: {cause}. Check your connection, or open a file."
        ) from None


def cancellably(work: Callable[[Progress], T], progress: Progress) -> T:
    """Wait for the network on another thread, so that a stalled connection never delays a cancel.

    `work` must change nothing: once cancelled, it is left to end at its next report or its timeout.
    """
    reports: SimpleQueue[tuple[int, int] | None] = SimpleQueue()
    results: list[T] = []
    errors: list[Exception] = []
    abandoned = threading.Event()

    def report(done: int, total: int) -> None:
        if abandoned.is_set():
            raise Cancelled
        reports.put((done, total))

    def run() -> None:
        try:
            results.append(work(report))
        except Exception as error:
            errors.append(error)
        reports.put(None)

    threading.Thread(target=run, name="explorer-download", daemon=True).start()
    latest: tuple[int, int] | None = (0, 0)
    try:
        while latest:
            progress(*latest)
            with suppress(Empty):
                latest = reports.get(timeout=_POLL_SECONDS)
    finally:
        abandoned.set()
    if errors:
        raise errors[0]
    return results[0]


def _receive(name: str, url: str, headers: Mapping[str, str] | None, progress: Progress) -> bytes:
    from huggingface_hub import get_session

    data = bytearray()
    with (
        network_errors(name, url),
        get_session().stream("GET", url, headers=headers, timeout=TIMEOUT_SECONDS) as response,
    ):
        response.raise_for_status()
        stated = "" if "Content-Encoding" in response.headers else response.headers.get("Content-Length", "")
        total = int(stated) if stated.isdecimal() else 0
        for chunk in response.iter_bytes():
            data += chunk
            if max(len(data), total) > VOCABULARY_BYTES:
                raise ExplorerError(
                    f"{name} is over the limit of {describe_size(VOCABULARY_BYTES)} for a vocabulary file."
                )
            progress(len(data), total)
    return bytes(data)


def download(
    name: str,
    url: str,
    target: Path,
    *,
    genuine: Callable[[bytes], bool],
    progress: Progress,
    headers: Mapping[str, str] | None = None,
) -> None:
    """Write `target` only once all of it has come, and `genuine` has accepted it."""
    content = cancellably(partial(_receive, name, url, headers), progress)
    if not genuine(content):
        raise ExplorerError(
            f"The download of {name} has the wrong hash, and was not kept. A proxy or a sign-in page may "
            "have answered in its place; try again, or on another network."
        )
    write_atomically(target, content)
