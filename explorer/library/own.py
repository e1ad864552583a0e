"""What the user keeps: vocabularies they trained, and the split patterns they named for rank files.

A kept vocabulary is an ordinary vocabulary file and, written after it, a small record that names it. A crash
between the two leaves the earlier vocabulary of that name as it was.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.base.errors import ExplorerError
from explorer.base.storage import StoredFileUnusable, data_folder, disk_errors, read_json, write_json
from explorer.core.notes import AddSpecialNote, CountNote

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

PREFIX = "own:"
_VERSION = 1
_MAPPINGS = ("roles", "chat_templates", "settings")
_NOTE_KINDS = {"count_notes": CountNote, "add_special_notes": AddSpecialNote}
_MAP = ".map"


@dataclass(frozen=True)
class OwnVocabulary:
    name: str
    path: Path
    size: int
    notes: tuple[str, ...]
    details: dict[str, Any] = field(default_factory=dict, compare=False)  # see `_details`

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
    notes = [str(note) for note in stored["notes"]]
    for key, kind in _NOTE_KINDS.items():  # older records lack these keys
        if isinstance(stored.get(key), list):
            notes = [kind(note) if note in stored[key] else note for note in notes]
    return OwnVocabulary(stored["name"], path, stored["size"], tuple(notes), stored.get("details", {}))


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
    for key, kind in _NOTE_KINDS.items():
        content[key] = [note for note in tokenizer.notes if isinstance(note, kind)]
    try:
        write_json(record, content | {"details": _details(tokenizer, path)}, version=_VERSION)
    except ExplorerError:
        _delete_files(path)
        raise
    if earlier:
        with suppress(OSError):
            _delete_files(earlier.path)
    return PREFIX + name


def _save_faithfully(tokenizer: "Tokenizer", stem: Path) -> Path:
    """As tokenizer.json, which holds the most, or else in a format for the rules that only it holds."""
    refusals = []
    for path in map(stem.with_suffix, (".json", ".codes", ".model")):
        try:
            tokenizer.save(path)
            return path
        except ExplorerError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _details(tokenizer: "Tokenizer", path: Path) -> dict[str, Any]:
    """What the vocabulary file cannot hold. The records of the first release have none of it."""
    details: dict[str, Any] = {name: dict(getattr(tokenizer, name)) for name in _MAPPINGS}
    details |= {"chat_template": tokenizer.chat_template, "stop_ids": tokenizer.stop_ids}
    if path.suffix == ".model":
        details["added"] = [asdict(token) for token in tokenizer.added.tokens]
        details["template"] = tokenizer.template.before, tokenizer.template.after
    if tokenizer.token_map:
        # A file of its own, since the records are all read whenever the library is listed.
        write_json(path.with_suffix(_MAP), {"rows": tokenizer.token_map.rows()}, version=_VERSION)
        details["token_map"] = True
    return details


def restored(own: OwnVocabulary, read: "Tokenizer") -> "Tokenizer":
    """The vocabulary as it was kept, from what was read of its file."""
    from explorer.core.added import AddedToken, AddedTokens
    from explorer.core.token_map import TokenMap
    from explorer.core.tokenizer import Template

    details = own.details
    changes: dict[str, Any] = {"name": own.name, "notes": own.notes}
    try:
        if details:
            changes |= {name: dict(details[name]) for name in _MAPPINGS}
            changes |= {"chat_template": details["chat_template"], "stop_ids": tuple(details["stop_ids"])}
        if "added" in details:
            changes["added"] = AddedTokens(tuple(AddedToken(**token) for token in details["added"]))
            changes["template"] = Template(*map(tuple, details["template"]))
        if "token_map" in details:
            stored = read_json(own.path.with_suffix(_MAP), version=_VERSION, fields={"rows": list})
            if stored is None:
                changes["notes"] += ("Its map to the base's ids is missing from the library's folder.",)
            else:
                changes["token_map"] = TokenMap.one_each([]).appended(stored["rows"])
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise ExplorerError(
            f"The library's record of {own.name!r} is damaged. Its tokens are in {own.path}: open that file."
        ) from error
    return replace(read, **changes)


def _delete_files(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_suffix(_MAP).unlink(missing_ok=True)


def remove(name: str) -> None:
    """Delete a kept vocabulary for good."""
    own = require(name)
    with disk_errors("remove", own.path):
        _record(own.name).unlink()
        _delete_files(own.path)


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
