"""Stores the text and the window's state, and restores them after a restart or a crash.

Each open window holds one numbered place in the `windows` folder, and writes nowhere else:

    window-1.json     vocabularies, their colours, options, selection and preferences
    window-1.txt      the text, as UTF-8
    window-1.drafts   what else the user wrote, such as a chat, as JSON
    window-1.lock     held while the window is open

A new window takes the free place that was written last.
"""

from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from explorer.base.errors import ExplorerError
from explorer.base.storage import atomic_writer, data_folder, disk_errors, read_json, set_aside, write_json
from explorer.core.text import Text, whole_characters
from explorer.gui.app.stored_state import VERSION, read_state, stored_origin
from explorer.gui.state.workspace import EncodeOptions, Slot, VocabularySpec, Workspace

_SETTINGS_VERSION = _DRAFTS_VERSION = 1
_TOPIC = "storage"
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
        self._stored_drafts: dict[str, Any] = {}
        self.origins: list[VocabularySpec | None] | None = None  # the stored bar; None on first launch
        self.keeps_text = self._read_setting()
        self._take_a_place()
        self._remove_leftovers()

        self._task = workspace.worker.task(self)
        self._task.failed.connect(self._complain)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._save)
        workspace.vocabulary_changed.connect(self._forget_origin)
        for signal in (
            workspace.selection_changed,
            workspace.options_changed,
            workspace.vocabulary_changed,
            workspace.extras_changed,
            workspace.preferences.changed,
            workspace.drafts.changed,
        ):
            signal.connect(self._schedule)

    def keep_text(self, keep: bool) -> None:
        """For every window. Switching it off deletes the texts already stored."""
        self.keeps_text = keep
        try:
            write_json(self._folder / "settings.json", {"keep_text": keep}, version=_SETTINGS_VERSION)
            for pattern in () if keep else ("window-*.txt*", "window-*.drafts*", ".*.partial"):
                for path in self._folder.glob(pattern):
                    with disk_errors("delete", path):
                        path.unlink(missing_ok=True)
        except ExplorerError as error:
            self._workspace.notify(str(error), "error")
        self._schedule()

    def close(self) -> None:
        """Store everything now. The workspace's tasks must have been stopped."""
        self._timer.stop()
        with suppress(ExplorerError):  # the window said so while it was open; earlier files are intact
            self._write(self._state(), self._workspace.text, self._workspace.drafts.values)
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
                    write_json(
                        self._folder / "settings.json", {"keep_text": False}, version=_SETTINGS_VERSION
                    )
            return False

    def _take_a_place(self) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        used = sorted(self._folder.glob("window-*.json"), key=_written, reverse=True)
        fresh = (self._folder / f"window-{number}.json" for number in count(1))
        unused = (next(path for path in fresh if path not in used) for _ in range(100))
        for place in [*used, *unused] if self._folder.is_dir() else []:
            lock = _lock_for(place)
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

    def _remove_leftovers(self) -> None:
        """Delete the unfinished files of a window that was killed. They can hold the user's text."""
        for partial in self._folder.glob(".*.partial"):
            place = self._folder / f"{partial.name.split('.')[1]}.json"
            lock = _lock_for(place)
            if place == self._place or lock.tryLock(0):  # otherwise an open window is writing it
                with suppress(OSError):
                    partial.unlink()
                lock.unlock()

    def _restore(self, place: Path, used: list[Path]) -> bool:
        """False if the place must be left alone: a later release wrote it, or it cannot be read."""
        state = None
        try:
            state = read_state(place)
        except ExplorerError as error:
            self.problems.append(str(error))
            if _written(place):
                return False
        for suffix, restore in ((".drafts", self._restore_drafts), (".txt", self._restore_text)):
            try:
                restore(place.with_suffix(suffix))
            except ExplorerError as error:
                self.problems.append(str(error))
                if _written(place.with_suffix(suffix)):
                    self._workspace.drafts.values = {}
                    return False
        if state is None and used and place not in used:  # a second window starts out like the first
            with suppress(ExplorerError):
                state = read_state(used[0])
        if state:
            self._restore_state(state)
        return True

    def _restore_drafts(self, path: Path) -> None:
        stored = read_json(path, version=_DRAFTS_VERSION, fields={"drafts": dict})
        self._workspace.drafts.values = stored["drafts"] if stored else {}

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
        workspace.colors.numbers = {name: n for name, n in state["colors"].items() if type(n) is int}
        self.origins = list(map(stored_origin, state["vocabularies"]))
        workspace.unopened = list(filter(None, self.origins[len(Slot) :]))
        options = {name: bool(state["options"].get(name, on)) for name, on in asdict(EncodeOptions()).items()}
        workspace.set_options(EncodeOptions(**options))
        if [type(offset) for offset in state["selection"]] == [int, int]:
            offsets = (min(max(0, offset), workspace.text.size) for offset in state["selection"])
            workspace.select(*(whole_characters(workspace.text, at, at)[0] for at in offsets))  # type: ignore[arg-type]

    def _forget_origin(self, slot: Slot) -> None:
        """A stored B that the user removes must not be stored again."""
        if self.origins and slot is Slot.B and self._workspace.tokenizer(slot) is None:
            del self.origins[1:]

    def _schedule(self) -> None:
        # Not restarted by later changes, or steady typing would never be stored.
        if not self._timer.isActive():
            self._timer.start(_DELAY_MS + self._workspace.text.size // _BYTES_PER_MS)

    def _save(self) -> None:
        state, text, drafts = self._state(), self._workspace.text, dict(self._workspace.drafts.values)
        self._task.start(lambda _: self._write(state, text, drafts), self._saved)

    def _saved(self, _: None) -> None:
        self._complaint = ""
        self._workspace.notify("", topic=_TOPIC)

    def _state(self) -> dict[str, Any]:
        self.saving.emit()
        workspace = self._workspace
        # An unsaved vocabulary cannot come back, so those after it move up.
        origins = [entry.origin for entry in workspace.entries() if entry.origin or not entry.tokenizer]
        origins += [None] * (len(Slot) - len(origins))
        stored = (self.origins or [])[: len(Slot)]
        for place, origin in enumerate(stored):  # until A and B have been opened
            origins[place] = origins[place] or origin
        a, b = origins[: len(Slot)]
        extras = [*filter(None, origins[len(Slot) :]), *workspace.unopened]
        without_b = not (b or extras or workspace.tokenizer(Slot.B) or workspace.loader(Slot.B).busy)
        bar = [a] if without_b else [a, b, *extras]
        return {
            "vocabularies": [origin and asdict(origin) for origin in bar],
            "colors": workspace.colors.to_store(),
            "options": asdict(workspace.options),
            "selection": [workspace.selection.anchor, workspace.selection.caret],
            "preferences": dict(workspace.preferences.values),
        }

    def _write(self, state: dict[str, Any], text: Text, drafts: dict[str, Any]) -> None:
        if self._place is None:
            return
        text_path, drafts_path = self._place.with_suffix(".txt"), self._place.with_suffix(".drafts")
        # The setting is read again, since another window may change it before or during a long write.
        if _keeps_text(self._folder):
            if text is not self._stored_text or not _written(text_path):
                with atomic_writer(text_path) as file:
                    file.writelines(text.parts())
                self._stored_text = text
            if drafts != self._stored_drafts or (drafts and not _written(drafts_path)):
                write_json(drafts_path, {"drafts": drafts}, version=_DRAFTS_VERSION)
                self._stored_drafts = drafts
        if not _keeps_text(self._folder):
            for path in (text_path, drafts_path):
                with disk_errors("delete", path):
                    path.unlink(missing_ok=True)
        write_json(self._place, state, version=VERSION)

    def _complain(self, error: ExplorerError) -> None:
        if str(error) != self._complaint:
            self._complaint = str(error)
            self._workspace.notify(
                f"Your latest changes will not come back after a restart. {error}", "warning", _TOPIC
            )


def _lock_for(place: Path) -> QLockFile:
    lock = QLockFile(str(place.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


def _keeps_text(folder: Path) -> bool:
    settings = read_json(folder / "settings.json", version=_SETTINGS_VERSION, fields={"keep_text": bool})
    return settings is None or bool(settings["keep_text"])


def _written(path: Path) -> int:
    """When a file was last written, or 0 if there is none."""
    try:
        return path.stat().st_mtime_ns or 1
    except OSError:
        return 0
