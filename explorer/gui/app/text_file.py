"""Opening and saving the text, in the encoding that its file has."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from PySide6 import QtWidgets
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMenu, QWidget

from explorer.base.charsets import BOMS, CHARSETS, BinaryFile, WrongCharset, charset_title
from explorer.base.errors import ExplorerError
from explorer.base.limits import EDITOR_BYTES
from explorer.base.progress import Progress
from explorer.base.storage import write_atomically
from explorer.base.textfile import STANDARD_INPUT, TextFile, guess_warning, read_text
from explorer.core.text import Text
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import ask_save_path
from explorer.gui.widgets.fields import menu_button
from explorer.gui.widgets.labels import literal, tooltip
from explorer.gui.widgets.layouts import holding, row
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.progress import TaskProgress

_FILE, _EDITED, _RECENT = "files.current", "files.edited", "files.recent"
_RECENT_COUNT = 10
_BRING_BACK = "Bring It Back"
_PATIENCE_SECONDS = 0.1


@dataclass(frozen=True)
class OpenFile:
    """The file that Save writes to."""

    path: str
    encoding: str = "utf-8"
    bom: bool = False

    def encode(self, text: Text) -> bytes:
        try:
            return (BOMS[self.encoding] if self.bom else b"") + text.string().encode(self.encoding)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise WrongCharset(
                f"{charset_title(self.encoding)} has no “{character}” (U+{ord(character):04X}), "
                "so nothing was saved."
            ) from None


class Files(QObject):
    """The Open and Save commands. Opening is an undoable edit, so it does not ask for confirmation."""

    changed = Signal()

    def __init__(self, workspace: Workspace, message: Message, window: QWidget) -> None:
        super().__init__(window)
        self._workspace, self._message, self._window = workspace, message, window
        self.task, self._saving = workspace.worker.task(self), workspace.worker.task(self)
        self.source: OpenFile | None = None
        self._reopens: Path | None = None
        self._saved = None if workspace.preferences.get(_EDITED, False) else workspace.text
        self.recent_menu = QMenu("Open &Recent", window)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self.encoding_menu = QMenu("Reopen with &Encoding", window)
        self.encoding_menu.aboutToShow.connect(self._list_encodings)
        self.encoding_button = theme.set_role(menu_button("", self.encoding_menu), "quiet")
        self.encoding_button.setAccessibleName("The file and its encoding")
        self.status = holding(row(TaskProgress(self.task, "Opening"), self.encoding_button))
        self.status.setContentsMargins(0, 0, theme.MARGIN, 2)
        workspace.text_changed.connect(self._note_edit)
        workspace.text_replaced.connect(self._forget_source)
        match workspace.preferences.get(_FILE, {}):
            case {"path": str(path), "encoding": str(encoding), "bom": bool(bom)} if workspace.text.size:
                self._set_source(OpenFile(path, encoding, bom))
            case _:
                self._set_source(None)

    @property
    def title(self) -> str:
        if self.source is None:
            return ""
        return Path(self.source.path).name + ("" if self._saved is self._workspace.text else " (edited)")

    def ask_open(self) -> None:
        if name := QtWidgets.QFileDialog.getOpenFileName(self._window, "Open a Text File")[0]:
            self.open(Path(name))

    def open(self, path: Path, encoding: str | None = None) -> None:
        self.task.start(
            lambda _: read_text(path, encoding, limit=EDITOR_BYTES),
            partial(self._opened, path),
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

    def save_to(self, source: OpenFile) -> None:
        text = self._workspace.text

        def write(progress: Progress) -> None:
            write_atomically(Path(source.path), source.encode(text))

        def saved(_: None) -> None:
            self._saved = text
            self._set_source(source)

        def failed(error: ExplorerError) -> None:
            way_out = "Save as UTF-8", partial(self.save_to, OpenFile(source.path))
            self._message.show_text(str(error), "error", way_out if isinstance(error, WrongCharset) else None)

        self._saving.start(write, saved, failed, patience=_PATIENCE_SECONDS)

    def _opened(self, path: Path, file: TextFile) -> None:
        workspace = self._workspace
        nothing_to_undo = not workspace.text.size and not workspace.document.can_undo
        unsaved = self.source is None or self._saved is not workspace.text
        restored = workspace.text.size and not workspace.document.can_undo
        if not workspace.set_text(file.text):
            return
        if nothing_to_undo:
            workspace.document.forget_history()
        self._saved = workspace.text
        piped = str(path) == STANDARD_INPUT
        self._set_source(None if piped else OpenFile(str(path.absolute()), file.charset, file.bom))
        if not file.certain:
            self._message.show_text(guess_warning(path.name, file.charset), "warning", self._other_encoding())
        elif restored and unsaved and workspace.document.can_undo:
            way_back = _BRING_BACK, workspace.undo
            self._message.show_text(f"{path.name} took the place of your earlier text.", "info", way_back)
        elif self._message.action_title or self._message.level == "error":
            self._message.clear()

    def _not_opened(self, path: Path, error: ExplorerError) -> None:
        unreadable = isinstance(error, WrongCharset | BinaryFile)
        if unreadable:
            self._reopens = path
            self.encoding_menu.setEnabled(True)
        self._message.show_text(str(error), "error", self._other_encoding() if unreadable else None)

    def _other_encoding(self) -> tuple[str, Callable[[], object]]:
        corner = self._message.rect().bottomRight
        return "Choose an Encoding", lambda: self.encoding_menu.popup(self._message.mapToGlobal(corner()))

    def _forget_source(self) -> None:
        """A wholly new text must not be saved over the file that the old one came from."""
        self._set_source(None)

    def _set_source(self, source: OpenFile | None) -> None:
        workspace = self._workspace
        self.source, self._reopens = source, Path(source.path) if source else None
        self.encoding_menu.setEnabled(source is not None)
        self.encoding_button.setVisible(source is not None)
        if source:
            name = self.encoding_button.fontMetrics().elidedText(
                Path(source.path).name, Qt.TextElideMode.ElideMiddle, 240
            )
            encoding = charset_title(source.encoding) + (" with BOM" if source.bom else "")
            self.encoding_button.setText(literal(f"{name}  ·  {encoding}"))
            self.encoding_button.setToolTip(
                tooltip(f"{source.path}\nClick to reopen it with another encoding.")
            )
            others = [path for path in self._recent() if path != source.path]
            workspace.preferences.set(_RECENT, [source.path, *others][:_RECENT_COUNT])
        workspace.preferences.set(_FILE, asdict(source) if source else {})
        self._note_edit()

    def _note_edit(self) -> None:
        if self._message.action_title == _BRING_BACK:  # Undo would now take back something else
            self._message.clear()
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
