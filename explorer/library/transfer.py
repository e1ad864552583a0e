"""One download, from any host: progress, cancel, a checked result, and each failure told apart.

It runs on huggingface_hub's HTTP client, and so follows the user's proxy, certificate and offline settings.
That library's own download function reports only every 10 MB, which is more than most vocabularies have.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from explorer.base.errors import ExplorerError
from explorer.base.limits import VOCABULARY_BYTES, describe_size
from explorer.base.progress import Progress
from explorer.base.storage import write_atomically

TIMEOUT_SECONDS = 20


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
        raise _cut_short(name) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else "you seem to be offline"
        raise ExplorerError(
            f"Cannot reach {host} to download {name}: {cause}. Check your connection, or open a file."
        ) from None


def _cut_short(name: str) -> ExplorerError:
    return ExplorerError(f"The download of {name} was cut short, and nothing was kept. Try again.")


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
    from huggingface_hub import get_session

    data = bytearray()
    progress(0, 0)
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
    content = bytes(data)
    if not genuine(content):
        raise ExplorerError(
            f"The download of {name} has the wrong hash, and was not kept. A proxy or a sign-in page may "
            "have answered in its place; try again, or on another network."
        )
    write_atomically(target, content)
