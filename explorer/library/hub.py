"""Tokenizer files from the Hugging Face Hub: from our downloads, from the user's cache, or from the Hub.

Our downloads are laid out as that cache is, so one function reads both. The user's cache is never written.
"""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.base.storage import disk_errors, download_folder, write_atomically
from explorer.library.transfer import TIMEOUT_SECONDS, cancellably, download, network_errors

if TYPE_CHECKING:
    from huggingface_hub import HfFileMetadata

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


def _caches() -> tuple[Path, Path]:
    """Ours, and the one that huggingface_hub would use; found here, as it is slow to import."""
    home = os.environ.get("HF_HOME") or f"{os.environ.get('XDG_CACHE_HOME') or '~/.cache'}/huggingface"
    theirs = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or f"{home}/hub"
    return our_cache(), Path(os.path.expandvars(theirs)).expanduser()


def _snapshot(repository: Repository, cache: Path) -> Path | None:
    folder = repository.folder(cache)
    with suppress(OSError, ValueError):
        commit = repository.revision
        if not _COMMIT.fullmatch(commit):
            commit = (folder / "refs" / commit).read_text(encoding="ascii").strip()
        if _COMMIT.fullmatch(commit) and (folder / "snapshots" / commit).is_dir():
            return folder / "snapshots" / commit
    return None


def _usable(snapshot: Path) -> bool:
    """Others may have fetched only some files, and a vocab.txt alone does not say whether to lowercase."""
    from explorer.formats.folder import choose_files

    present = [path.name for path in snapshot.glob("*") if path.is_file()]
    whole = {"tokenizer.json", "tekken.json", "tokenizer_config.json"}.intersection(present)
    return bool(choose_files(present)) and (bool(whole) or snapshot.is_relative_to(our_cache()))


def cached(repository: Repository) -> Path | None:
    """The folder of its tokenizer files, named for their commit, if they are on this computer."""
    snapshots = (_snapshot(repository, cache) for cache in _caches())
    return next((snapshot for snapshot in snapshots if snapshot and _usable(snapshot)), None)


def cached_repositories() -> list[Repository]:
    """Every repository whose tokenizer is on this computer."""
    names = {folder.name for cache in _caches() for folder in cache.glob("models--*--*")}
    found = (Repository.parse(name.removeprefix("models--").replace("--", "/")) for name in names)
    return sorted((each for each in found if each and cached(each)), key=lambda each: each.id.casefold())


def cached_gguf_files() -> list[Path]:
    """GGUF models in the user's cache. Of a model in several parts, the first holds the vocabulary."""
    files = _caches()[1].glob("models--*/snapshots/*/*.gguf")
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


def _list(repository: Repository) -> "tuple[str, dict[str, HfFileMetadata]]":
    """The commit that the revision stands for, and its tokenizer files by name."""
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_url

    from explorer.formats.folder import choose_files

    with _hub_errors(repository):
        revision = None if repository.revision == "main" else repository.revision
        model = HfApi().model_info(repository.id, revision=revision, timeout=TIMEOUT_SECONDS)
        commit, listing = model.sha or "", [file.rfilename for file in model.siblings or ()]
        if not _COMMIT.fullmatch(commit):
            raise ValueError(commit)
        files = {
            name: get_hf_file_metadata(
                hf_hub_url(repository.id, name, revision=commit), timeout=TIMEOUT_SECONDS
            )
            for name in choose_files(name for name in listing if re.fullmatch(_WORD, name))
        }
    if not files:
        gguf = any(name.endswith(".gguf") for name in listing)
        advice = "Download one of its GGUF files and open that" if gguf else "Name the model it is based on"
        raise ExplorerError(f"{repository.id} holds no tokenizer files. {advice}.")
    return commit, files


def fetch(repository: Repository, progress: Progress) -> Path:
    """Download the repository's tokenizer files, and nothing else. They appear all together or not at all."""
    from huggingface_hub import hf_hub_url
    from huggingface_hub.utils import build_hf_headers

    commit, files = cancellably(lambda _report: _list(repository), progress)
    folder = repository.folder(our_cache())
    snapshot = folder / "snapshots" / commit
    total, before = sum(file.size or 0 for file in files.values()), 0
    with disk_errors("write", our_cache()):
        our_cache().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=our_cache(), prefix=".partial-") as scratch:
            staged = Path(scratch, commit)
            for name, file in files.items():
                download(
                    f"{repository.id}'s {name}",
                    hf_hub_url(repository.id, name, revision=commit),
                    staged / name,
                    genuine=partial(_matches_tag, file.etag),
                    progress=partial(_report, progress, before, total),
                    headers=build_hf_headers(),
                )
                before += file.size or 0
            _publish(staged, snapshot)
    write_atomically(folder / "refs" / repository.revision, commit.encode())
    return snapshot


def _report(progress: Progress, before: int, total: int, done: int, _size: int) -> None:
    progress(before + done, total)


def _publish(staged: Path, snapshot: Path) -> None:
    snapshot.parent.mkdir(parents=True, exist_ok=True)
    try:
        staged.rename(snapshot)
    except OSError:  # another window got there first, or part of an earlier download was deleted
        for file in staged.iterdir():
            file.replace(snapshot / file.name)


def remove(repository: Repository) -> None:
    """Delete our download, so that the next use fetches the newest files."""
    folder = repository.folder(our_cache())
    with disk_errors("remove", folder):
        shutil.rmtree(folder)
