"""What the user keeps: vocabularies they trained, and the split patterns they named for rank files.

A kept vocabulary is an ordinary vocabulary file and, written after it, a small record that names it. A crash
between the two leaves the earlier vocabulary of that name as it was.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError
from explorer.base.storage import StoredFileUnusable, data_folder, disk_errors, read_json, write_json
from explorer.core.notes import CountNote

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

PREFIX = "own:"
_VERSION = 1


@dataclass(frozen=True)
class OwnVocabulary:
    name: str
    path: Path
    size: int
    notes: tuple[str, ...]

    @property
    def spec(self) -> str:
        """What `load` and `-v` take."""
        return PREFIX + self.name


def _folder() -> Path:
    return data_folder() / "vocabularies"


def _record(name: str) -> Path:
    # Hashed, so that any name is safe on any file system.
    return _folder() / f"{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:16]}.record"


def _read(record: Path) -> OwnVocabulary | None:
    stored = read_json(
        record, version=_VERSION, fields={"name": str, "file": str, "size": int, "notes": list}
    )
    if stored is None:
        return None
    path = record.with_name(Path(stored["file"]).name or "missing")
    # The records of the first release have no "count_notes".
    doubts = stored["count_notes"] if isinstance(stored.get("count_notes"), list) else []
    notes = (CountNote(note) if note in doubts else str(note) for note in stored["notes"])
    return OwnVocabulary(stored["name"], path, stored["size"], tuple(notes))


def find(name: str) -> OwnVocabulary | None:
    """The kept vocabulary with this name or spec."""
    return _read(_record(name.removeprefix(PREFIX)))


def require(name: str) -> OwnVocabulary:
    if own := find(name):
        return own
    raise ExplorerError(f"Your library has no vocabulary named {name.removeprefix(PREFIX)!r}.")


def vocabularies() -> tuple[list[OwnVocabulary], list[str]]:
    """The kept vocabularies by name, and a message for each record that could not be read."""
    found, problems = [], []
    for record in _folder().glob("*.record"):
        try:
            found.append(_read(record))
        except ExplorerError as error:
            problems.append(str(error))
    return sorted(filter(None, found), key=lambda own: own.name.casefold()), problems


def keep(tokenizer: "Tokenizer", name: str, *, overwrite: bool = False) -> str:
    """Put a vocabulary in the user's library, and return its spec."""
    name = " ".join(name.split())
    if not name:
        raise ExplorerError("A vocabulary needs a name to be kept under.")
    record = _record(name)
    earlier = _read(record)
    if earlier and not overwrite:
        raise ExplorerError(f"Your library already has a vocabulary named {name!r}. Choose another name.")
    path = _save_faithfully(tokenizer, record.with_name(f"{record.stem}-{os.urandom(4).hex()}"))
    content = {"name": name, "file": path.name, "size": tokenizer.vocabulary.size, "notes": tokenizer.notes}
    content["count_notes"] = tokenizer.count_notes
    try:
        write_json(record, content, version=_VERSION)
    except ExplorerError:
        path.unlink()
        raise
    if earlier:
        with suppress(OSError):
            earlier.path.unlink()
    return PREFIX + name


def _save_faithfully(tokenizer: "Tokenizer", stem: Path) -> Path:
    """As tokenizer.json, which holds the most, or else as codes, for the merge order that only they hold."""
    try:
        tokenizer.save(stem.with_suffix(".json"))
    except ExplorerError as refusal:
        try:
            tokenizer.save(stem.with_suffix(".codes"))
        except ExplorerError:
            raise refusal from None
        return stem.with_suffix(".codes")
    return stem.with_suffix(".json")


def remove(name: str) -> None:
    """Delete a kept vocabulary for good."""
    own = require(name)
    with disk_errors("remove", own.path):
        _record(own.name).unlink()
        own.path.unlink(missing_ok=True)


def _pattern_record(sha256: str) -> Path:
    # One file an answer, so that two programs at once cannot lose each other's.
    return data_folder() / "patterns" / f"{sha256}.json"


def remember_pattern(sha256: str, pattern: str) -> None:
    """Keep the split pattern that the user named for the rank file with this hash."""
    write_json(_pattern_record(sha256), {"pattern": pattern}, version=_VERSION)


def remembered_pattern(sha256: str) -> str | None:
    """The user's earlier answer. Where that is unreadable there is none, and they are asked again."""
    with suppress(StoredFileUnusable):
        if stored := read_json(_pattern_record(sha256), version=_VERSION, fields={"pattern": str}):
            return str(stored["pattern"])
    return None
