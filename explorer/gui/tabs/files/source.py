"""Which files the Files tab reads, and the controls that choose them."""

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from explorer.base.charsets import CHARSETS, charset_title
from explorer.corpus.source import Corpus
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import button, captioned, choice, choose
from explorer.gui.widgets.labels import ElidedLabel, tooltip
from explorer.gui.widgets.layouts import row

_PATHS, _GITIGNORE, _EXCLUDE, _CHARSET = (
    f"files.{key}" for key in ("paths", "gitignore", "exclude", "charset")
)
_EXCLUDE_HELP = "Patterns as in .gitignore, with commas between them. Press Enter to count again."


class FileSource(QObject):
    """The choice, which is kept in the preferences. A workspace has one."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.preferences = workspace.preferences

    @classmethod
    def of(cls, workspace: Workspace) -> "FileSource":
        return workspace.findChild(cls) or cls(workspace)

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(Path(path) for path in self.preferences.get(_PATHS, []) if isinstance(path, str))

    def corpus(self) -> Corpus:
        charset, patterns = self.preferences.get(_CHARSET, ""), self.preferences.get(_EXCLUDE, "").split(",")
        return Corpus(
            self.paths,
            charset=charset if charset in CHARSETS else None,
            gitignore=self.preferences.get(_GITIGNORE, True),
            excludes=tuple(filter(None, map(str.strip, patterns))),
        )

    def choose(self, paths: Sequence[Path]) -> None:
        """The same files are counted again, as they may have changed."""
        if paths:
            self.preferences.set(_PATHS, [str(path.absolute()) for path in paths])
            self.changed.emit()

    def set(self, key: str, value: str | bool) -> None:
        before = self.corpus()
        self.preferences.set(key, value)
        if self.corpus() != before:
            self.changed.emit()

    def ask_files(self, parent: QWidget) -> None:
        self.choose([*map(Path, QFileDialog.getOpenFileNames(parent, "Choose Files", self._near())[0])])

    def ask_folder(self, parent: QWidget) -> None:
        if name := QFileDialog.getExistingDirectory(parent, "Choose a Folder", self._near()):
            self.choose([Path(name)])

    def _near(self) -> str:
        return str(self.paths[0].parent) if self.paths else ""


class SourceBar(QWidget):
    def __init__(self, source: FileSource) -> None:
        super().__init__()
        self._source, corpus = source, source.corpus()
        self.names = ElidedLabel()
        self.gitignore = QCheckBox("Follow .gitignore")
        self.gitignore.setToolTip("In folders. Hidden and binary files are always skipped.")
        self.gitignore.setChecked(corpus.gitignore)
        self.exclude = QLineEdit(", ".join(corpus.excludes), placeholderText="such as *.lock")
        self.exclude.setMinimumWidth(90)
        self.exclude.setMaximumWidth(170)
        self._exclude = captioned("Exclude", self.exclude, _EXCLUDE_HELP)
        charsets = {name: charset_title(name) if name else "Detect" for name in ("", *CHARSETS)}
        self.charset = choice("Encoding", charsets, characters=7)
        choose(self.charset, corpus.charset or "")
        files = menu_action(self, "File", "Count Files…", lambda: source.ask_files(self))
        folder = menu_action(self, "File", "Count a Folder…", lambda: source.ask_folder(self))
        menu_action(self, "Tools", "Count the Files Again", source.changed.emit, "F5")
        buttons = (
            button("Files…", files.trigger, name="Count files"),
            button("Folder…", folder.trigger, name="Count a folder"),
        )
        row(
            row(*buttons, (self.names, 1)),
            self.gitignore,
            self._exclude,
            captioned("Encoding", self.charset, "How the files' bytes stand for text"),
            on=self,
            gap=2 * theme.GAP,
        ).setStretch(0, 1)
        self.setContentsMargins(2 * theme.GAP, 2, 0, 0)
        self.gitignore.toggled.connect(lambda on: source.set(_GITIGNORE, on))
        self.exclude.editingFinished.connect(lambda: source.set(_EXCLUDE, self.exclude.text()))
        self.charset.activated.connect(lambda: source.set(_CHARSET, self.charset.currentData()))
        source.changed.connect(self._name_files)
        self._name_files()

    def _name_files(self) -> None:
        paths = self._source.paths
        self.names.setText(", ".join(path.name or str(path) for path in paths[:50]))
        self.names.setToolTip(tooltip("\n".join(map(str, paths[:20]))))
        has_folder = not paths or any(map(os.path.isdir, paths[:50])) or len(paths) > 50
        self.gitignore.setVisible(has_folder)
        self._exclude.setVisible(has_folder or bool(self.exclude.text()))
