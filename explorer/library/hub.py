"""Tokenizer files from the Hugging Face Hub: from our downloads, from the user's cache, or from the Hub.

Our downloads are laid out as that cache is, so huggingface_hub finds files in both. We never write to theirs.
"""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.base.storage import disk_errors, download_folder, write_atomically
from explorer.formats.registry import holds_weights
from explorer.library.downloads import download, network_errors, run_cancellable

_WORD = r"\w[\w.-]{0,95}"
_SPEC = re.compile(rf"({_WORD}/{_WORD})(?:@({_WORD}(?:/{_WORD})*))?", re.ASCII)
_PAGE = re.compile(
    rf"(?:https?://)?(?:huggingface\.co|hf\.co)/({_WORD}/{_WORD})(?:/tree/({_WORD}))?/?(?:[?#].*)?", re.ASCII
)
_COMMIT = re.compile("[0-9a-f]{40}")


@dataclass(frozen=True)
class Repository:
    id: str
    revision: str = "main"

    @classmethod
    def parse(cls, spec: str) -> "Repository | None":
        """From "owner/name", "owner/name@revision" or the address of its page."""
        match = _PAGE.fullmatch(spec) or _SPEC.fullmatch(spec)
        if match is None or "--" in match[1] or ".." in match[0]:
            return None
        return cls(match[1], match[2] or "main")

    def __str__(self) -> str:
        return self.id if self.revision == "main" else f"{self.id}@{self.revision}"

    def folder(self, cache: Path) -> Path:
        return cache / f"models--{self.id.replace('/', '--')}"


def our_cache() -> Path:
    return download_folder() / "hub"


def _users_cache() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def _cached_files(repository: Repository, cache: Path) -> dict[str, Path]:
    """The files that a cache holds of the repository's revision, by name."""
    files = {}
    with suppress(OSError, ValueError):  # a damaged cache holds nothing
        for name in {path.name for path in repository.folder(cache).glob("snapshots/*/*")}:
            from huggingface_hub import try_to_load_from_cache  # slow to import, so only if there are files

            if isinstance(
                path := try_to_load_from_cache(repository.id, name, cache, repository.revision), str
            ):
                files[name] = Path(path)
    return files


def cached(repository: Repository) -> Path | None:
    """The folder of its tokenizer files, named for their commit, if they are on this computer."""
    from explorer.formats.folder import choose_files, is_complete

    for cache in (our_cache(), _users_cache()):
        files = _cached_files(repository, cache)
        # Other programs may have fetched only some of the files. Our own downloads are always whole.
        if (chosen := choose_files(files)) and (cache == our_cache() or is_complete(files)):
            return files[chosen[0]].parent
    return None


def cached_repositories() -> list[Repository]:
    """Every repository whose tokenizer is on this computer."""
    names = {folder.name for cache in (our_cache(), _users_cache()) for folder in cache.glob("models--*--*")}
    found = (Repository.parse(name.removeprefix("models--").replace("--", "/")) for name in names)
    return sorted((each for each in found if each and cached(each)), key=lambda each: each.id.casefold())


def cached_gguf_files() -> list[Path]:
    """GGUF models in the user's cache. Of a model in several parts, the first holds the vocabulary."""
    files = (path for path in _users_cache().glob("models--*/snapshots/*/*") if holds_weights(path.name))
    return sorted(
        path for path in files if path.is_file() and not re.search(r"mmproj|(?<!00001)-of-\d", path.name)
    )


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
    if tag and _COMMIT.fullmatch(tag):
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
    if not _COMMIT.fullmatch(model["sha"]):
        raise ValueError(model["sha"])
    return model["sha"], [file["rfilename"] for file in model.get("siblings") or ()]


def _download_files(repository: Repository, progress: Progress) -> tuple[str, dict[str, bytes]]:
    """The commit, and the content of each of its tokenizer files."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.utils import build_hf_headers

    from explorer.formats.folder import choose_files
    from explorer.formats.registry import holds_weights

    with _hub_errors(repository):
        commit, listing = _list_files(repository)
        names = choose_files(name for name in listing if re.fullmatch(f"({_WORD}/)?{_WORD}", name))
        urls = {name: hf_hub_url(repository.id, name, revision=commit) for name in names}
        metadata = {name: get_hf_file_metadata(urls[name], retry_on_errors=True) for name in names}
    if not names:
        gguf = any(map(holds_weights, listing))
        advice = "Download one of its GGUF files and open that" if gguf else "Name the model it is based on"
        raise ExplorerError(f"{repository.id} holds no tokenizer files. {advice}.")
    files: dict[str, bytes] = {}
    total = sum(file.size or 0 for file in metadata.values())
    for name in names:
        files[name] = download(
            f"{repository.id}'s {name}",
            urls[name],
            lambda done, _size: progress(sum(map(len, files.values())) + done, total),
            has_right_hash=partial(_matches_tag, metadata[name].etag),
            headers=build_hf_headers(),
        )
    return commit, files


def fetch(repository: Repository, progress: Progress) -> Path:
    """Download the repository's tokenizer files, and nothing else. They appear all together or not at all."""
    commit, files = run_cancellable(partial(_download_files, repository), progress)
    folder = repository.folder(our_cache())
    snapshot = folder / "snapshots" / commit
    with disk_errors("write", our_cache()):
        our_cache().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=our_cache(), prefix=".partial-") as scratch:
            for name, content in files.items():
                write_atomically(Path(scratch, name), content)
            snapshot.mkdir(parents=True, exist_ok=True)
            for name in reversed(files):  # the main file comes last, as a folder without it is not used
                (snapshot / name).parent.mkdir(exist_ok=True)
                Path(scratch, name).replace(snapshot / name)
    write_atomically(folder / "refs" / repository.revision, commit.encode())
    return snapshot


def remove(repository: Repository) -> None:
    """Delete our download, so that the next use fetches the newest files."""
    folder = repository.folder(our_cache())
    with disk_errors("remove", folder):
        shutil.rmtree(folder)
