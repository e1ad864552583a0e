"""A list of files and folders to add to and remove from, and the column to read in its tables."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFileDialog,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from explorer.base.report import one_line
from explorer.corpus.documents import Corpus, columns
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.fields import choice, choose
from explorer.gui.widgets.labels import named, tooltip
from explorer.gui.widgets.layouts import column, row


class PathList(QWidget):
    """The form lays out `column`, so that it lines up with the other fields."""

    columns_found = Signal()

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self._finding = workspace.worker.task(self)
        self.column = choice(f"{name}: text column", characters=9)
        self._list = named(QListWidget(), name)
        self._list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setFixedHeight(3 * self.fontMetrics().height() + 12)
        buttons = []
        for text, run in ("Files…", self.ask_files), ("Folder…", self.ask_folder), ("Remove", self._remove):
            buttons.append(named(QPushButton(text), f"{name}: {text}"))
            buttons[-1].clicked.connect(run)
        self._remove_button = buttons[-1]
        self._remove_button.setEnabled(False)
        self._list.itemSelectionChanged.connect(
            lambda: self._remove_button.setEnabled(bool(self._list.selectedItems()))
        )
        column(self._list, row(*buttons, gap=4), on=self, gap=4)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(
            self._list.item(index).data(Qt.ItemDataRole.UserRole) for index in range(self._list.count())
        )

    def add(self, paths: list[str]) -> None:
        present = set(self.paths)
        for path in dict.fromkeys(paths):
            if path and path not in present:
                item = QListWidgetItem(Path(path).name or path, self._list)
                item.setData(Qt.ItemDataRole.UserRole, path)
                item.setToolTip(tooltip(path))
        self._find_columns()

    def ask_files(self) -> None:
        self.add(QFileDialog.getOpenFileNames(self, "Add Text Files")[0])

    def ask_folder(self) -> None:
        self.add([QFileDialog.getExistingDirectory(self, "Add a Folder of Text Files")])

    def _remove(self) -> None:
        for item in self._list.selectedItems():
            self._list.takeItem(self._list.row(item))
        self._find_columns()

    def _find_columns(self) -> None:
        corpus = Corpus(tuple(map(Path, self.paths)))
        # A file that cannot be read is reported by the run.
        self._finding.start(lambda _: columns(corpus), self._offer, lambda _: self._offer([]))

    def _offer(self, names: list[str]) -> None:
        chosen = self.column.currentData()
        self.column.clear()
        self.column.addItem("None: whole files")
        for name in names:
            self.column.addItem(one_line(name, 40), name)
        choose(self.column, chosen)
        self.columns_found.emit()
