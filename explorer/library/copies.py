"""Keeps a copy of a catalogued vocabulary that the user opened by its path, so that its name works too."""

from contextlib import suppress
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.base.storage import download_folder, write_atomically
from explorer.library import catalogue, openai
from explorer.library.catalogue import Entry, Provider


def copy_path(entry: Entry) -> Path:
    """Where the copy goes. One of OpenAI's files is the same as its download, and so lies there."""
    if entry.provider == Provider.OPENAI:
        return openai.download_path(entry.source)
    return download_folder() / "copies" / entry.name


def _sha256(entry: Entry) -> str:
    return openai.sha256(entry.source) if entry.provider == Provider.OPENAI else entry.sha256


def find(entry: Entry) -> Path | None:
    """The copy, if it is intact."""
    return copy_path(entry) if entry.sha256 and openai.has_hash(copy_path(entry), entry.sha256) else None


def keep(path: Path, sha256: str) -> None:
    """Copy the file if it is a known one. It has opened, so a copy that cannot be written is no error."""
    for entry in catalogue.entries():
        if sha256 and sha256 == _sha256(entry) and not openai.has_hash(copy_path(entry), sha256):
            with suppress(OSError, ExplorerError):
                write_atomically(copy_path(entry), path.read_bytes())
