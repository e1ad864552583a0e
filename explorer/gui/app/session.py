"""Stores the text and the window's state, and restores them after a restart or a crash.

Each open window holds one numbered place in the `windows` folder, and writes nowhere else:

    window-1.json   vocabularies, options, selection and preferences, with the format's version
    window-1.txt    the text, as UTF-8
    window-1.lock   held while the window is open

A new window takes the free place that was written last.
"""

from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from explorer.base.errors import ExplorerError
from explorer.base.storage import data_folder, disk_errors, read_json, set_aside, write_atomically, write_json
from explorer.core.text import Text, whole_characters
from explorer.gui.state.workspace import EncodeOptions, Slot, VocabularySpec, Workspace

VERSION = 1
_FIELDS = {"vocabularies": dict, "extras": list, "options": dict, "selection": list, "preferences": dict}
_DELAY_MS = 300
_BYTES_PER_MS = 5_000  # a long text is written less often


class Session(QObject):
    """Restores the workspace when made, and stores it shortly after each change."""

    saving = Signal()  # the last chance to set a preference

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._folder = data_folder() / "windows"
        self._place: Path | None = None
        self._lock: QLockFile | None = None
        self._stored_text: Text | None = None
        self._complaint = ""
        self.problems: list[str] = []
        self.origins: dict[Slot, VocabularySpec] = {}
        self.extras: list[VocabularySpec] = []
        self.keeps_text = self._read_setting()
        self._take_a_place()

        self._task = workspace.worker.task(self)
        self._task.failed.connect(self._complain)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._save)
        workspace.extras_changed.connect(self._note_extras)
        for signal in (
            workspace.selection_changed,
            workspace.options_changed,
            workspace.vocabulary_changed,
            workspace.extras_changed,
            workspace.preferences.changed,
        ):
            signal.connect(self._schedule)

    def keep_text(self, keep: bool) -> None:
        """For every window. Switching it off deletes the texts already stored."""
        self.keeps_text = keep
        try:
            write_json(self._folder / "settings.json", {"keep_text": keep}, version=VERSION)
            for path in () if keep else self._folder.glob("window-*.txt"):
                with disk_errors("delete", path):
                    path.unlink(missing_ok=True)
        except ExplorerError as error:
            self._workspace.notify(str(error), "error")
        self._schedule()

    def close(self) -> None:
        """Store everything now. The workspace's tasks must have been stopped."""
        self._timer.stop()
        with suppress(ExplorerError):  # the window said so while it was open; earlier files are intact
            self._write(self._state(), self._workspace.text)
        if self._lock:
            self._lock.unlock()
        self._place = self._lock = None

    def _read_setting(self) -> bool:
        """If the setting cannot be read, no text is stored: it may have said so."""
        try:
            return _keeps_text(self._folder)
        except ExplorerError as error:
            self.problems.append(f"{error} No text is kept until you switch that on in the File menu.")
            with suppress(ExplorerError):
                if not (self._folder / "settings.json").exists():
                    write_json(self._folder / "settings.json", {"keep_text": False}, version=VERSION)
            return False

    def _take_a_place(self) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        used = sorted(self._folder.glob("window-*.json"), key=_written, reverse=True)
        fresh = (self._folder / f"window-{number}.json" for number in count(1))
        for place in [*used, *(next(path for path in fresh if path not in used) for _ in range(100))]:
            lock = QLockFile(str(place.with_suffix(".lock")))
            lock.setStaleLockTime(0)
            locked = lock.tryLock(0)
            if not locked and lock.error() == QLockFile.LockError.LockFailedError:
                continue
            if self._restore(place, used):
                if locked:
                    self._place, self._lock = place, lock
                    return
                break
            lock.unlock()
        self.problems.append(f"Nothing can be stored in {self._folder}, so this window will not come back.")

    def _restore(self, place: Path, used: list[Path]) -> bool:
        """False if the place must be left alone: a later release wrote it, or it cannot be read."""
        state = None
        try:
            state = read_json(place, version=VERSION, fields=_FIELDS)
        except ExplorerError as error:
            self.problems.append(str(error))
            if _written(place):
                return False
        try:
            self._restore_text(place.with_suffix(".txt"))
        except ExplorerError as error:
            self.problems.append(str(error))
            if _written(place.with_suffix(".txt")):
                return False
        if state is None and used and place not in used:  # a second window starts out like the first
            with suppress(ExplorerError):
                state = read_json(used[0], version=VERSION, fields=_FIELDS)
        if state:
            self._restore_state(state)
        return True

    def _restore_text(self, path: Path) -> None:
        with disk_errors("read", path):
            data = path.read_bytes() if _written(path) else b""
        try:
            self._workspace.document.replace(0, 0, data.decode())
        except UnicodeDecodeError:
            raise set_aside(path) from None
        self._workspace.document.forget_history()

    def _restore_state(self, state: dict[str, Any]) -> None:
        workspace = self._workspace
        workspace.preferences.values = state["preferences"]
        origins = {slot: _origin(state["vocabularies"].get(slot.value)) for slot in Slot}
        self.origins = {slot: origin for slot, origin in origins.items() if origin}
        self.extras = list(filter(None, map(_origin, state["extras"])))
        options = {name: bool(state["options"].get(name, on)) for name, on in asdict(EncodeOptions()).items()}
        workspace.set_options(EncodeOptions(**options))
        if [type(offset) for offset in state["selection"]] == [int, int]:
            offsets = (min(max(0, offset), workspace.text.size) for offset in state["selection"])
            workspace.select(*(whole_characters(workspace.text, at, at)[0] for at in offsets))  # type: ignore[arg-type]

    def _note_extras(self) -> None:
        self.extras = list(filter(None, map(self._workspace.extra_origin, self._workspace.extras)))

    def _schedule(self) -> None:
        # Not restarted by later changes, or steady typing would never be stored.
        if not self._timer.isActive():
            self._timer.start(_DELAY_MS + self._workspace.text.size // _BYTES_PER_MS)

    def _save(self) -> None:
        state, text = self._state(), self._workspace.text
        self._task.start(lambda _: self._write(state, text))

    def _state(self) -> dict[str, Any]:
        self.saving.emit()
        workspace = self._workspace
        origins = {slot: workspace.origin(slot) or self.origins.get(slot) for slot in Slot}
        return {
            "vocabularies": {slot.value: asdict(origin) for slot, origin in origins.items() if origin},
            "extras": list(map(asdict, self.extras)),
            "options": asdict(workspace.options),
            "selection": [workspace.selection.anchor, workspace.selection.caret],
            "preferences": dict(workspace.preferences.values),
        }

    def _write(self, state: dict[str, Any], text: Text) -> None:
        if self._place is None:
            return
        path = self._place.with_suffix(".txt")
        # The setting is read again, since another window may have changed it.
        if not _keeps_text(self._folder):
            with disk_errors("delete", path):
                path.unlink(missing_ok=True)
        elif text is not self._stored_text or not _written(path):
            write_atomically(path, text.read())
            self._stored_text = text
        write_json(self._place, state, version=VERSION)

    def _complain(self, error: ExplorerError) -> None:
        if str(error) != self._complaint:
            self._complaint = str(error)
            self._workspace.notify(
                f"Your latest changes will not come back after a restart. {error}", "warning"
            )


def _keeps_text(folder: Path) -> bool:
    settings = read_json(folder / "settings.json", version=VERSION, fields={"keep_text": bool})
    return settings is None or bool(settings["keep_text"])


def _written(path: Path) -> int:
    """When a file was last written, or 0 if there is none."""
    try:
        return path.stat().st_mtime_ns or 1
    except OSError:
        return 0


def _origin(stored: object) -> VocabularySpec | None:
    match stored:
        case {"spec": str(spec), "pattern": str() | None as pattern}:
            return VocabularySpec(spec, pattern)
    return None
