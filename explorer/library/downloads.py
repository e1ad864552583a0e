"""Adds cancelling, a size limit, a hash check and clear errors to huggingface_hub's downloads.

The library retries, resumes, and follows the user's proxy, certificate and offline settings. We call its
`http_get` and not `hf_hub_download`, which serves only the Hub, stores a file before its hash can be checked,
and passes large files to Xet, which writes in the user's Hugging Face folder.
"""

import io
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.limits import VOCABULARY_BYTES, describe_size
from explorer.base.progress import Progress

T = TypeVar("T")

_THREAD = "explorer-download"
_CHUNK_BYTES = 1 << 16  # the library reports and resumes by chunks, and its 10 MB is most of a vocabulary
_MOST_RESTARTS = 3
_FIRST_RANGE_BYTES = 1 << 20
_PARTIAL_CONTENT, _PAST_THE_END = 206, 416


def run_cancellable(work: Callable[[Progress], T], progress: Progress) -> T:
    """Run `work` on another thread, so that neither a stalled connection nor a retry delays a cancel.

    `work` must write nothing: after a cancel it goes on until its next report or its last retry.
    """
    outcome: Future[T] = Future()
    latest = (0, 0)

    def report(done: int, total: int) -> None:
        nonlocal latest
        if abandoned.is_set():
            raise Cancelled
        latest = done, total

    def run() -> None:
        try:
            outcome.set_result(work(report))
        except Exception as error:
            outcome.set_exception(error)

    abandoned = threading.Event()
    threading.Thread(target=run, name=_THREAD, daemon=True).start()  # an executor's would delay the exit
    try:
        progress(0, 0)
        while wait([outcome], timeout=0.05).not_done:
            progress(*latest)
        progress(*latest)
    finally:
        abandoned.set()
    return outcome.result()


def _worth_logging(record: logging.LogRecord) -> bool:
    """The library logs every retry. Of ours, only a wait that the server asked for can be long."""
    return record.threadName != _THREAD or record.getMessage().startswith("Rate limited")


@contextmanager
def network_errors(name: str, url: str) -> Iterator[None]:
    """Turn a failure to get `name` from the host of `url` into a message that says what to do."""
    from urllib.request import getproxies, proxy_bypass

    from huggingface_hub import errors, get_session
    from huggingface_hub.utils import httpx
    from socksio import SOCKSError

    for module in ("file_download", "utils._http"):
        logging.getLogger(f"huggingface_hub.{module}").addFilter(_worth_logging)
    try:
        get_session()
    except (ValueError, httpx.InvalidURL):
        raise ExplorerError(
            f"Cannot download {name}: the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY must be an address "
            "that starts with http://, https://, socks5:// or socks5h://. Correct it, or unset it."
        ) from None
    address = urlsplit(url)
    try:
        yield
    except errors.OfflineModeIsEnabled:
        raise ExplorerError(
            f"Cannot download {name}: HF_HUB_OFFLINE forbids it. Unset that, or open a file."
        ) from None
    except (errors.HfHubHTTPError, httpx.HTTPStatusError) as error:
        status, reason = error.response.status_code, error.response.reason_phrase
        advice = "Try again later" if status == 429 or status >= 500 else "Get the file yourself, and open it"
        raise ExplorerError(
            f"Cannot download {name}: {address.hostname} answered {status} {reason}. {advice}."
        ) from None
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.ReadTimeout, httpx.DecodingError):
        raise _cut_short(name) from None
    except (httpx.HTTPError, httpx.InvalidURL, SOCKSError) as error:
        cause = "you seem to be offline. Check your connection"
        if "CERTIFICATE" in str(error):
            cause = "its certificate is not trusted. Check your connection"
        elif {"all", address.scheme} & getproxies().keys() and not proxy_bypass(address.netloc):
            cause = "you are offline, or your proxy did not connect. Check both"
        raise ExplorerError(
            f"Cannot reach {address.hostname} to download {name}: {cause}, or open a file."
        ) from None


def _cut_short(name: str) -> ExplorerError:
    return ExplorerError(f"The download of {name} was cut short, and nothing was kept. Try again.")


class _Meter:
    """Replaces the library's progress bar, and stops a download that is too long or never ends."""

    def __init__(self, name: str, progress: Progress) -> None:
        self.name, self.progress = name, progress
        self.done = self.total = self.restarts = 0

    def start(self, total: int | None, **_style: object) -> "AbstractContextManager[_Meter]":
        self.total = total or 0
        self.update(0)
        return nullcontext(self)

    def update(self, size: int) -> None:
        """A negative size means that the server cannot resume, and sends the file from its start."""
        self.done += size
        self.restarts += size < 0
        if self.restarts > _MOST_RESTARTS:
            raise _cut_short(self.name)
        if max(self.done, self.total) > VOCABULARY_BYTES:
            raise ExplorerError(
                f"{self.name} is over the limit of {describe_size(VOCABULARY_BYTES)} for a vocabulary file."
            )
        self.progress(self.done, self.total)


def download(
    name: str,
    url: str,
    progress: Progress,
    *,
    has_right_hash: Callable[[bytes], bool],
    headers: dict[str, str] | None = None,
) -> bytes:
    """The checked content of the file at `url`. Call it through `run_cancellable`."""
    from huggingface_hub import constants
    from huggingface_hub.file_download import http_get

    constants.DOWNLOAD_CHUNK_SIZE = _CHUNK_BYTES
    file = io.BytesIO()
    try:
        with network_errors(name, url):
            http_get(url, file, headers=headers, tqdm_class=cast(Any, _Meter(name, progress).start))
    except OSError:  # the library's check of the length
        raise _cut_short(name) from None
    if not has_right_hash(file.getvalue()):
        raise ExplorerError(
            f"The download of {name} has the wrong hash, and was not kept. A proxy or a sign-in page may "
            "have answered in its place; try again, or on another network."
        )
    return file.getvalue()


class RemoteFile:
    """Reads the start of a file that is too large to download, by range requests.

    Each asks for as much as all before it, so the work stays linear even if a server ignores the ranges.
    """

    def __init__(self, name: str, url: str, progress: Progress, headers: dict[str, str]) -> None:
        self.name, self._url, self._progress, self._headers = name, url, progress, headers
        self.received = bytearray()
        self._position, self._ended = 0, False

    def seek(self, position: int) -> None:
        self._position = position

    def read(self, size: int) -> bytes:
        if self._position >= len(self.received) and not self._ended:
            self._request(len(self.received) + max(_FIRST_RANGE_BYTES, len(self.received)))
        data = bytes(self.received[self._position : self._position + size])
        self._position += len(data)
        return data

    def _request(self, end: int) -> None:
        from huggingface_hub import constants
        from huggingface_hub.utils import hf_raise_for_status, http_stream_backoff

        headers = {**self._headers, "Range": f"bytes={len(self.received)}-{end - 1}"}
        request = http_stream_backoff(
            "GET", self._url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
        )
        with network_errors(self.name, self._url), request as response:
            if response.status_code != _PAST_THE_END:
                hf_raise_for_status(response)
                if response.status_code != _PARTIAL_CONTENT:
                    self.received.clear()
                for chunk in response.iter_bytes(_CHUNK_BYTES):
                    self.received += chunk
                    self._progress(len(self.received), 0)
                    if len(self.received) >= end:
                        break
        self._ended = len(self.received) < end
