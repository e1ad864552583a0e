"""Downloads a model's tokenizer files, and nothing else, from the Hugging Face Hub."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast
from urllib.parse import quote

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.formats.registry import holds_weights, names_vocabulary
from explorer.library import hub_cache
from explorer.library.downloads import RemoteFile, download, network_errors, run_cancellable
from explorer.library.hub_cache import COMMIT, Snapshot
from explorer.library.repository import Repository, WantedFiles


@contextmanager
def _hub_errors(repository: Repository) -> Iterator[None]:
    from huggingface_hub import constants, errors

    with network_errors(repository.id, constants.ENDPOINT):
        try:
            yield
        except errors.GatedRepoError:
            raise ExplorerError(
                f"{repository.id} is gated. Accept its terms at https://huggingface.co/{repository.id}, then "
                "run `hf auth login` or set HF_TOKEN."
            ) from None
        except errors.RevisionNotFoundError:
            raise ExplorerError(
                f"{repository.id} has no branch, tag or commit {repository.revision!r}."
            ) from None
        except (errors.RepositoryNotFoundError, errors.HFValidationError):
            raise _missing(repository) from None
        except errors.HfHubHTTPError as error:
            if error.response.status_code == 401:
                raise ExplorerError(
                    "The Hub refused your token. Run `hf auth login`, or unset HF_TOKEN."
                ) from None
            if error.response.status_code == 404:
                raise _missing(repository) from None
            raise
        except (ValueError, KeyError, TypeError):
            raise ExplorerError(
                f"Cannot download {repository.id}: the answer was not the Hub's. A proxy or a sign-in page "
                "may have answered in its place."
            ) from None


def _missing(repository: Repository) -> ExplorerError:
    return ExplorerError(
        f"There is no file named {repository.id}, and no such model on the Hub. Check the spelling; if it is "
        "private, run `hf auth login` or set HF_TOKEN."
    )


def _matches_tag(tag: str | None, data: bytes) -> bool:
    """The Hub tags a large file with its sha256 and a small one with its Git id; a mirror may use neither."""
    if tag and re.fullmatch("[0-9a-f]{64}", tag):
        return tag == hashlib.sha256(data).hexdigest()
    if tag and COMMIT.fullmatch(tag):
        forms = (b"blob %d\0" % len(data) + data, data)
        return any(tag == hashlib.sha1(form, usedforsecurity=False).hexdigest() for form in forms)
    return True


def _list_files(repository: Repository) -> tuple[str, list[str]]:
    """The commit that the revision stands for, and the paths of all its files."""
    from huggingface_hub import constants
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff

    url = f"{constants.ENDPOINT}/api/models/{repository.id}"
    if repository.revision != "main":
        url += f"/revision/{quote(repository.revision, safe='')}"
    # HfApi.model_info asks the same but never retries. With no connection at all, we say so at once.
    response = http_backoff(
        "GET", url, headers=build_hf_headers(), timeout=constants.HF_HUB_ETAG_TIMEOUT, retry_on_exceptions=()
    )
    hf_raise_for_status(response)
    model = response.json()
    if not COMMIT.fullmatch(model["sha"]):
        raise ValueError(model["sha"])
    return model["sha"], [file["rfilename"] for file in model.get("siblings") or ()]


def _read_header(repository: Repository, name: str, url: str, progress: Progress) -> bytes:
    """The start of a GGUF file, which holds its vocabulary and opens as the whole file would."""
    from huggingface_hub.utils import build_hf_headers

    from explorer.formats.file_errors import blaming
    from explorer.formats.gguf_header import read_header

    file = RemoteFile(f"{repository.id}'s {name}", url, progress, build_hf_headers())
    if file.read(4) != b"GGUF":
        raise ExplorerError(f"{file.name} is not a GGUF file. A sign-in page may have answered in its place.")
    file.seek(0)
    with blaming(Path(name)):
        read_header(cast(BinaryIO, file))
    return bytes(file.received)


def _download_files(
    repository: Repository, commit: str, names: list[str], have: Snapshot | None, progress: Progress
) -> dict[str, bytes]:
    """The content of each file. Those of `have` are taken from there if their hashes are right."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.utils import build_hf_headers

    urls = {name: hf_hub_url(repository.id, name, revision=commit) for name in names}
    with _hub_errors(repository):  # it names the cause, if the model is gated
        metadata = {name: get_hf_file_metadata(urls[name], retry_on_errors=True) for name in names}
    if holds_weights(names[0]):
        return {names[0]: _read_header(repository, names[0], urls[names[0]], progress)}
    files: dict[str, bytes] = {}
    total = sum(file.size or 0 for file in metadata.values())
    for name in names:
        is_right = partial(_matches_tag, metadata[name].etag)
        with suppress(OSError):
            if have and have.commit == commit and is_right(data := (have.folder / name).read_bytes()):
                files[name] = data
                continue
        files[name] = download(
            f"{repository.id}'s {name}",
            urls[name],
            lambda done, _size: progress(sum(map(len, files.values())) + done, total),
            has_right_hash=is_right,
            headers=build_hf_headers(),
        )
    return files


def _nothing_to_open(repository: Repository, listing: list[str]) -> ExplorerError:
    if not any(f"{name}/".startswith(f"{repository.path}/") for name in listing) and repository.path:
        return ExplorerError(f"{repository.id} has no file or folder {repository.path!r}. Check the address.")
    folders = {name.rpartition("/")[0] for name in listing if names_vocabulary(name.rpartition("/")[2])}
    others = (replace(repository, path=folder) for folder in sorted(folders)[:20])
    advice = " or ".join([str(other) for other in others if other.select(listing)][:3])
    return ExplorerError(
        f"{repository} holds no tokenizer files. Name {advice or 'the model that it is based on'}."
    )


def fetch(repository: Repository, progress: Progress, have: Snapshot | None = None) -> Snapshot:
    """Download what `have` lacks. The files appear all together or not at all."""
    # A download of ours is completed at its own commit, since it is never updated unasked.
    asked = replace(repository, revision=have.commit) if have and have.is_ours else repository

    def work(report: Progress) -> tuple[str, list[str], WantedFiles, dict[str, bytes]]:
        with _hub_errors(repository):
            commit, listing = _list_files(asked)
        if (selection := repository.select(listing)) is None:
            raise _nothing_to_open(repository, listing)
        return commit, listing, selection, _download_files(repository, commit, selection.files, have, report)

    commit, listing, selection, files = run_cancellable(work, progress)
    return Snapshot(hub_cache.store(repository, commit, listing, files), selection)
