"""Opening and saving the text, in the encoding that its file has. No save replaces a newer file unasked."""

import os
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from PySide6 import QtWidgets
from PySide6.QtCore import QFileSystemWatcher, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QWidget

from explorer.base.charsets import CHARSETS, BinaryFile, WrongCharset, charset_title
from explorer.base.errors import ExplorerError
from explorer.base.limits import EDITOR_BYTES
from explorer.base.progress import Progress
from explorer.base.storage import remove_partials, write_atomically
from explorer.base.textfile import STANDARD_INPUT, TextFile, guess_warning
from explorer.core.text import Text
from explorer.gui.app.disk_file import OpenFile, data_hash, file_hash, file_stamp, is_read_only
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import ask_save_path, ask_to_choose
from explorer.gui.widgets.fields import menu_button
from explorer.gui.widgets.labels import literal, tooltip
from explorer.gui.widgets.layouts import holding, row
from explorer.gui.widgets.message import Action
from explorer.gui.widgets.progress import TaskProgress
from explorer.gui.widgets.status import Notices

_FILE, _EDITED, _RECENT = "files.current", "files.edited", "files.recent"
_RECENT_COUNT = 10
# The topics of messages: an open or a save, a change by another program, and a text that was replaced.
_OPENING, _OUTSIDE, _REPLACED = "file", "file on disk", "replaced text"
_SETTLE_MS = 200  # other programs write in several steps
_PATIENCE_SECONDS = 0.1


class Files(QObject):
    """The Open and Save commands. Opening is an undoable edit, so it does not ask for confirmation."""

    changed = Signal()

    def __init__(self, workspace: Workspace, message: Notices, window: QWidget) -> None:
        super().__init__(window)
        self._workspace, self._message, self._window = workspace, message, window
        self.task, self._saving = workspace.worker.task(self), workspace.worker.task(self)
        self._checking = workspace.worker.task(self)
        self._checked: object = None  # the source and the file's stamp at the last check
        self._watcher: QFileSystemWatcher | None = None
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self.check_disk)
        self.source: OpenFile | None = None
        self._reopens: Path | None = None
        self._saved = None if workspace.preferences.get(_EDITED, False) else workspace.text
        self.recent_menu = QMenu("Open &Recent", window)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self.encoding_menu = QMenu("Reopen with &Encoding", window)
        self.encoding_menu.aboutToShow.connect(self._list_encodings)
        self.encoding_button = theme.set_role(menu_button("", self.encoding_menu), "quiet")
        self.encoding_button.setAccessibleName("The file and its encoding")
        saving = TaskProgress(self._saving, "Saving", cancellable=False)
        self.status = holding(row(TaskProgress(self.task, "Opening"), saving, self.encoding_button))
        self.status.setContentsMargins(0, 0, theme.MARGIN, 2)
        workspace.text_changed.connect(self._note_edit)
        workspace.text_replaced.connect(self._forget_source)
        match stored := workspace.preferences.get(_FILE, {}):
            case {"path": str(path), "encoding": str(encoding), "bom": bool(bom)} if workspace.text.size:
                self._set_source(OpenFile(path, encoding, bom, str(stored.get("sha256", ""))))
                remove_partials(Path(path))
            case _:
                self._set_source(None)

    @property
    def title(self) -> str:
        if self.source is None:
            return ""
        return self.source.name + ("" if self._saved is self._workspace.text else " (edited)")

    def ask_open(self) -> None:
        if name := QtWidgets.QFileDialog.getOpenFileName(self._window, "Open a Text File")[0]:
            self.open(Path(name))

    def open(self, path: Path, encoding: str | None = None) -> None:
        def read(progress: Progress) -> tuple[str, Text, TextFile, list[str]]:
            from explorer.corpus.one_text import read_one_text

            # The hash comes first: a change between the two then leads to a question, not to a loss.
            sha256 = "" if str(path) == STANDARD_INPUT else file_hash(path)
            file, extraction = read_one_text(path, encoding, limit=EDITOR_BYTES, progress=progress)
            return sha256, Text.of_string(file.text), replace(file, text=""), extraction

        self.task.start(
            read,
            lambda result: self._opened(path, *result),
            partial(self._not_opened, path),
            patience=_PATIENCE_SECONDS,
        )

    def save(self) -> None:
        if self.source:
            self.save_to(self.source)
        else:
            self.ask_save()

    def ask_save(self) -> None:
        name = self.source.path if self.source else "text.txt"
        if path := ask_save_path(self._window, "Save the Text", name, "All files (*)"):
            self.save_to(replace(self.source or OpenFile(""), path=str(path)))

    def save_to(self, source: OpenFile, agreed: str | None = None) -> None:
        """`agreed` is the hash of a changed or read-only file that the user has chosen to replace."""
        text, path = self._workspace.text, Path(source.path)
        opened = self.source if self.source and self.source.path == source.path else None

        def write(progress: Progress) -> OpenFile | tuple[str, bool, bool]:
            from explorer.corpus.one_text import is_plain_text

            if not is_plain_text(path):
                raise ExplorerError(
                    f"Plain text cannot be saved as {path.name}. Choose a name such as text.txt."
                )
            data, on_disk = source.encode(text), file_hash(path)
            changed = bool(opened and on_disk and not opened.is_unchanged(on_disk, text))
            if on_disk != agreed and ((read_only := is_read_only(path)) or changed):
                return on_disk, changed, read_only
            remove_partials(path)
            write_atomically(path, data)
            return replace(source, sha256=data_hash(data))

        def done(result: OpenFile | tuple[str, bool, bool]) -> None:
            if isinstance(result, OpenFile):
                self._saved = text
                self._set_source(result)
            else:
                self._ask_to_replace(source, *result)

        def failed(error: ExplorerError) -> None:
            way_out = "Save as UTF-8", partial(self.save_to, replace(source, encoding="utf-8", bom=False))
            self._message.post(str(error), "error", _OPENING, *[way_out] * isinstance(error, WrongCharset))

        self._saving.start(write, done, failed, patience=_PATIENCE_SECONDS)

    def check_disk(self) -> None:
        """Say so if another program has changed or removed the file, and go on watching it."""
        source, text, checked = self.source, self._saved or self._workspace.text, self._checked
        if source is None:
            return
        if self._saving.busy or self.task.busy:
            self._settling.start()
            return
        path = Path(source.path)
        self._watch(path)

        def look(progress: Progress) -> tuple[object, str, bool] | None:
            if (state := (source, file_stamp(path))) == checked:
                return None
            on_disk = file_hash(path)
            return state, on_disk, bool(on_disk) and source.is_unchanged(on_disk, text)

        def report(result: tuple[object, str, bool] | None) -> None:
            if result is None:
                return
            self._checked, on_disk, unchanged = result
            if unchanged or not (on_disk or source.sha256):  # a pipe or a device has no hash
                self._message.withdraw(_OUTSIDE)
                if on_disk != source.sha256:
                    self._set_source(replace(source, sha256=on_disk))
            elif on_disk:
                keep: Action = "Keep My Text", self._mark_unsaved
                self._message.post(_changed(source), "warning", _OUTSIDE, ("Reload", self.reload), keep)
            else:
                gone = f"{source.name} has been moved or deleted. Your text is still here."
                self._message.post(gone, "warning", _OUTSIDE, ("Save It Again", self.save))

        self._checking.start(look, report)

    def reload(self) -> None:
        if self.source:
            self.open(Path(self.source.path))

    def _watch(self, path: Path) -> None:
        """The folder too, since a file that is replaced or made again is a new one to the watcher."""
        if self._watcher is None:
            self._watcher = QFileSystemWatcher(self)
            for signal in (self._watcher.fileChanged, self._watcher.directoryChanged):
                signal.connect(self._check_soon)
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)
        if present := [str(each) for each in (path, path.parent) if file_stamp(each)]:
            self._watcher.addPaths(present)

    def _check_soon(self) -> None:
        if not self._settling.isActive():
            self._settling.start()

    def _mark_unsaved(self) -> None:
        self._saved = None
        self._note_edit()

    def _ask_to_replace(self, source: OpenFile, on_disk: str, changed: bool, read_only: bool) -> None:
        reasons = [f"{_changed(source)} Replacing it loses those changes."] * changed
        reasons += [f"{source.name} is read-only."] * read_only
        choices: list[Action] = [("Save As…", self.ask_save)]
        if changed:
            choices.append(("Reload", self.reload))
        choices.append(("Replace the File", partial(self.save_to, source, on_disk)))
        ask_to_choose(self._window, "The Text Has Not Been Saved", "\n\n".join(reasons), choices)

    def _opened(self, path: Path, sha256: str, text: Text, file: TextFile, extraction: list[str]) -> None:
        workspace = self._workspace
        nothing_to_undo = not workspace.text.size and not workspace.document.can_undo
        unsaved = self.source is None or self._saved is not workspace.text
        unsaved = unsaved and workspace.text.size > 0
        if not workspace.set_text(text):
            return
        if nothing_to_undo:
            workspace.document.forget_history()
        self._saved = workspace.text
        copied = str(path) == STANDARD_INPUT or bool(extraction)
        self._set_source(None if copied else OpenFile(str(path.absolute()), file.charset, file.bom, sha256))
        if extraction:
            self._show_extracted(path, extraction)
        if not file.certain:
            warning = guess_warning(path.name, file.charset)
            self._message.post(warning, "warning", _OPENING, self._other_encoding())
        if unsaved and workspace.document.can_undo:
            notice = f"{path.name} took the place of your unsaved text."
            self._message.post(notice, "info", _REPLACED, ("Bring It Back", workspace.undo))

    def _show_extracted(self, path: Path, notes: list[str]) -> None:
        """The text is a copy with no source, so Save asks for a name."""
        self._message.post(" ".join(notes).replace(f" ({path})", ""), "info", _OPENING)
        self._show_name(path, "extracted text", "Save writes a new file.")
        self.encoding_button.setEnabled(False)

    def _show_name(self, path: Path, kind: str, hint: str) -> None:
        """In the status bar, and among the recent files."""
        button, whole = self.encoding_button, str(path.absolute())
        name = button.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 240)
        button.setText(literal(f"{name}  ·  {kind}"))
        button.setToolTip(tooltip(f"{whole}\n{hint}"))
        button.setEnabled(True)
        button.show()
        others = [each for each in self._recent() if each != whole]
        self._workspace.preferences.set(_RECENT, [whole, *others][:_RECENT_COUNT])

    def _not_opened(self, path: Path, error: ExplorerError) -> None:
        unreadable = isinstance(error, WrongCharset | BinaryFile)
        if unreadable:
            self._reopens = path
            self.encoding_menu.setEnabled(True)
        self._message.post(str(error), "error", _OPENING, *[self._other_encoding()] * unreadable)

    def _other_encoding(self) -> Action:
        corner = self._message.rect().bottomRight
        return "Choose an Encoding", lambda: self.encoding_menu.popup(self._message.mapToGlobal(corner()))

    def _forget_source(self) -> None:
        """A wholly new text must not be saved over the file that the old one came from."""
        self._set_source(None)

    def _set_source(self, source: OpenFile | None) -> None:
        workspace = self._workspace
        self.source, self._reopens = source, Path(source.path) if source else None
        self._checking.cancel()
        for topic in (_OPENING, _OUTSIDE):
            self._message.withdraw(topic)
        if source:
            self._check_soon()
        self.encoding_menu.setEnabled(source is not None)
        self.encoding_button.hide()
        if source:
            encoding = charset_title(source.encoding) + (" with BOM" if source.bom else "")
            self._show_name(Path(source.path), encoding, "Click to reopen it with another encoding.")
        workspace.preferences.set(_FILE, asdict(source) if source else {})
        self._note_edit()

    def _note_edit(self) -> None:
        self._message.withdraw(_REPLACED)  # Undo would now take back something else
        self._workspace.preferences.set(_EDITED, self._saved is not self._workspace.text)
        self.changed.emit()

    def _recent(self) -> list[str]:
        return [path for path in self._workspace.preferences.get(_RECENT, []) if isinstance(path, str)]

    def _list_recent(self) -> None:
        menu = self.recent_menu
        menu.clear()
        for path in self._recent():
            shown = path.replace(os.path.expanduser("~") + os.sep, f"~{os.sep}", 1)  # noqa: PTH111 (never raises)
            menu.addAction(literal(shown), partial(self.open, Path(path)))
        menu.addSeparator()
        clear = menu.addAction("Clear the List", partial(self._workspace.preferences.set, _RECENT, []))
        clear.setEnabled(bool(self._recent()))

    def _list_encodings(self) -> None:
        self.encoding_menu.clear()
        if self._reopens is None:
            return
        for encoding, script in CHARSETS.items():
            title = f"{charset_title(encoding)}\t{script}"
            entry = self.encoding_menu.addAction(title, partial(self.open, self._reopens, encoding))
            entry.setCheckable(True)
            entry.setChecked(self.source is not None and self.source.encoding == encoding)


def _changed(source: OpenFile) -> str:
    return f"{source.name} {'has' if source.sha256 else 'may have'} been changed by another program."
