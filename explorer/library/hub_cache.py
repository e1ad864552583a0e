"""Hub models that are on this computer: in our downloads, or in the user's Hugging Face cache.

Ours are laid out as that cache is, with a list of the repository's files beside each commit. That list
tells whether a download is whole. We never write to the user's cache, which has no such list.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.base.storage import disk_errors, download_folder, read_json, write_atomically, write_json
from explorer.core.notes import CountNote
from explorer.formats.registry import MODEL_CONFIG, TEMPLATE_FILE, TOKENIZER_CONFIG, holds_weights
from explorer.library.repository import Repository, WantedFiles, is_model_file

COMMIT = re.compile("[0-9a-f]{40}")
_LISTING_VERSION = 1


@dataclass(frozen=True)
class Snapshot:
    """The files of one commit. `doubt` is a note for the user if others, which are not here, may matter."""

    folder: Path
    selection: WantedFiles
    doubt: str = ""

    @property
    def path(self) -> Path:
        return self.folder / self.selection.target

    @property
    def commit(self) -> str:
        return self.folder.name

    @property
    def is_ours(self) -> bool:
        return self.folder.is_relative_to(our_cache())


def our_cache() -> Path:
    return download_folder() / "hub"


def _users_cache() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def find(repository: Repository) -> Snapshot | None:
    """Its tokenizer files, if there are enough of them here to open it."""
    found = []
    for look in (_in_our_cache, _in_users_cache):
        with suppress(OSError, ValueError, ExplorerError):  # a damaged cache holds nothing
            if snapshot := look(repository):
                if not snapshot.doubt:
                    return snapshot
                found.append(snapshot)
    return next(iter(found), None)


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _listing_path(repository: Repository, commit: str) -> Path:
    return repository.folder(our_cache()) / "listings" / f"{commit}.json"


def _in_our_cache(repository: Repository) -> Snapshot | None:
    root, commit = repository.folder(our_cache()), repository.revision
    if not COMMIT.fullmatch(commit):
        commit = (root / "refs" / commit).read_text("ascii")
    folder = root / "snapshots" / commit
    present = _files_in(folder)
    listing = read_json(_listing_path(repository, commit), version=_LISTING_VERSION, fields={"files": list})
    selection = repository.select(map(str, listing["files"]) if listing else present)
    if selection is None or not present.issuperset(selection.files):
        return None
    # The first release kept no list, and fetched fewer kinds of side file.
    doubt = "" if listing else "An earlier release downloaded it, perhaps without some of its side files."
    return Snapshot(folder, selection, doubt)


def _in_users_cache(repository: Repository) -> Snapshot | None:
    cache = _users_cache()
    for folder in repository.folder(cache).glob("snapshots/*"):
        from huggingface_hub import try_to_load_from_cache  # slow to import, so only if there are files

        if selection := repository.select(_files_in(folder)):
            main = selection.files[0]
            if try_to_load_from_cache(repository.id, main, cache, repository.revision) == str(folder / main):
                return Snapshot(folder, selection, _doubt_about(folder, Path(main)))
    return None


def _doubt_about(folder: Path, main: Path) -> str:
    """Other programs fetch only the files that they need, and mark those that the Hub said do not exist."""

    def unknown(name: str) -> bool:
        marks = folder.parent.parent / ".no_exist" / folder.name
        return not any((place / main.with_name(name)).exists() for place in (folder, marks))

    if holds_weights(main.name):
        return ""
    if unknown(TOKENIZER_CONFIG):
        return CountNote(
            f"The copy in your Hugging Face cache is incomplete: it lacks {TOKENIZER_CONFIG}, which can add "
            "special tokens, settings and a chat template."
        )
    keys = set()
    with suppress(OSError, ValueError, TypeError):  # the reader of side files reports a damaged one
        keys = set(json.loads((folder / main.with_name(TOKENIZER_CONFIG)).read_bytes()))
    # Without a class, a vocab.txt is read as BERT's, and a tokenizer.json still has its whole pipeline.
    if keys and "tokenizer_class" not in keys and unknown(MODEL_CONFIG) and main.name != "vocab.txt":
        return (str if main.name == "tokenizer.json" else CountNote)(
            f"The copy in your Hugging Face cache is incomplete: it lacks {MODEL_CONFIG}, which names the "
            "tokenizer class, and so the roles of special tokens."
        )
    # A transformers that writes these keys is recent enough to put the template in a file of its own.
    if unknown(TEMPLATE_FILE) and "chat_template" not in keys and keys & {"extra_special_tokens", "backend"}:
        return f"The copy in your Hugging Face cache may be incomplete: it has no {TEMPLATE_FILE}."
    return ""


def repositories() -> list[Repository]:
    """Every repository whose tokenizer is on this computer, but for those that `model_files` lists."""
    names = {folder.name for cache in (our_cache(), _users_cache()) for folder in cache.glob("models--*--*")}
    found = []
    for name in sorted(names, key=str.casefold):
        repository = Repository.parse(name.removeprefix("models--").replace("--", "/"))
        snapshot = repository and find(repository)
        if repository and snapshot and (snapshot.is_ours or not holds_weights(snapshot.path.name)):
            found.append(repository)
    return found


def model_files() -> list[Path]:
    """The GGUF models in the user's cache."""
    files = _users_cache().glob("models--*/snapshots/**/*")
    return sorted(path for path in files if is_model_file(path.name) and path.is_file())


def store(repository: Repository, commit: str, listing: list[str], files: Mapping[str, bytes]) -> Path:
    """Keep downloaded files, and return their folder. It is not used until all are in."""
    root = repository.folder(our_cache())
    folder = root / "snapshots" / commit
    with disk_errors("write", our_cache()):
        our_cache().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=our_cache(), prefix=".partial-") as scratch:
            for name, content in files.items():
                write_atomically(Path(scratch, name), content)
            write_json(_listing_path(repository, commit), {"files": listing}, version=_LISTING_VERSION)
            for name in files:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, name).replace(folder / name)
    if repository.revision != commit:
        write_atomically(root / "refs" / repository.revision, commit.encode())
    return folder


def is_downloaded(repository: Repository) -> bool:
    return repository.folder(our_cache()).is_dir()


def remove(repository: Repository) -> None:
    """Delete our download, so that the next use fetches the newest files."""
    folder = repository.folder(our_cache())
    with disk_errors("remove", folder):
        shutil.rmtree(folder)
