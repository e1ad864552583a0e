"""A one-line control for choosing an optional corpus, and the column to read in its tables."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from explorer.base.report import one_line
from explorer.corpus.documents import columns
from explorer.corpus.source import Corpus
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.fields import choice, menu_button, offer
from explorer.gui.widgets.labels import label, literal, named, tooltip
from explorer.gui.widgets.layouts import row

_AUTOMATIC, _LINES = "", "\n"  # the two entries of the list that are no column


class CorpusChooser(QWidget):
    """The choice is kept in the preference `key`, so views that share a key share their corpus."""

    changed = Signal()

    def __init__(self, workspace: Workspace, key: str) -> None:
        super().__init__()
        self._preferences, self._key = workspace.preferences, key
        self._shown: list[str] | None = None
        menu = QMenu(self)
        menu.addAction("Files…", lambda: self.choose(QFileDialog.getOpenFileNames(self, "Choose Files")[0]))
        menu.addAction(
            "Folder…", lambda: self.choose([QFileDialog.getExistingDirectory(self, "Choose a Folder")])
        )
        menu.addAction("None", lambda: self._keep([_AUTOMATIC]))
        self.button = named(menu_button("None", menu), "Corpus")
        self.column = choice("What a document is", characters=14)
        self.column.activated.connect(lambda: self._keep([self.column.currentData(), *self._kept()[1:]]))
        row(label("Corpus", "muted"), self.button, self.column, on=self)
        self._refresher = workspace.watch(self, self._refresh, self._preferences.changed)

    def choose(self, paths: list[str]) -> None:
        """The same files are read again, as they may have changed."""
        if any(paths):
            self._shown = []
            self._refresher.invalidate()
            self._keep([_AUTOMATIC, *paths])

    def corpus(self) -> Corpus | None:
        column, *paths = self._kept()
        if not paths:
            return None
        return Corpus(tuple(map(Path, paths)), column.strip(_LINES) or None, lines=column == _LINES)

    def _kept(self) -> list[str]:
        """The column, then the paths."""
        return list(map(str, self._preferences.get(self._key, []))) or [_AUTOMATIC]

    def _keep(self, value: list[str]) -> None:
        self._preferences.set(self._key, value)

    def _refresh(self) -> None:
        kept, corpus = self._kept(), self.corpus()
        if kept != self._shown:
            if self._shown is not None:
                self.changed.emit()
            self._shown, paths = kept, kept[1:]
            names = one_line(", ".join(Path(path).name or path for path in paths), 40)
            self.button.setText(literal(names) or "None")
            self.button.setToolTip(tooltip("\n".join(paths[:20]) or "Your own files, to measure on them too"))
            self.column.setVisible(bool(paths))
            self.column.clear()
        if corpus and not self.column.count():
            # A file that cannot be read is reported by the view that reads it.
            self._refresher.run(lambda _: columns(corpus), self._offer, lambda _: self._offer([]))

    def _offer(self, names: list[str]) -> None:
        named_columns = {name: f"Column {one_line(name, 40)}" for name in names if name}
        offer(
            self.column,
            {_AUTOMATIC: "Each file or row", _LINES: "Each line", **named_columns},
            self._kept()[0],
        )
