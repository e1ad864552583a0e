"""A list of files and folders, each with a weight, and the column to read in its tables."""

from pathlib import Path

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QFileDialog,
    QHeaderView,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from explorer.base.report import one_line
from explorer.corpus.documents import columns
from explorer.corpus.source import Corpus
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.fields import button, choice, offer
from explorer.gui.widgets.labels import named, tooltip
from explorer.gui.widgets.layouts import column, row
from explorer.gui.widgets.tables import LEFT, RIGHT, Index
from explorer.training.weights import HEAVIEST, LIGHTEST

_PATH, _VALUE = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.EditRole
_WEIGHT_HELP = "How many times this source counts. Click to raise it for a small language."
_ROWS_SHOWN = 3


class _WeightBox(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        return f"{value:g}"


class _WeightCells(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        box = _WeightBox(parent, decimals=3, minimum=LIGHTEST, maximum=HEAVIEST)
        box.setLocale(QLocale.c())
        box.setAlignment(RIGHT)
        box.setStyleSheet("padding: 0")

        def commit() -> None:
            """At every key, since a shortcut may start training before the field is left."""
            if box.hasFocus():
                self.commitData.emit(box)

        box.valueChanged.connect(commit)
        return named(box, "Weight")

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if not editor.hasFocus():  # or the commit above would rewrite what is being typed
            super().setEditorData(editor, index)


class PathList(QWidget):
    """It comes back after a restart, from the preference `key`. The form lays out `column`."""

    changed = Signal()

    def __init__(self, workspace: Workspace, name: str, key: str, *, weighted: bool = False) -> None:
        super().__init__()
        self._preferences, self._key = workspace.preferences, key
        self._finding = workspace.worker.task(self)
        self.column = choice(f"{name}: text column", characters=9)
        self.table = table = named(QTableWidget(0, 2), name)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setHorizontalHeaderLabels(["File or folder", "Weight"])
        for section, alignment in enumerate((LEFT, RIGHT)):
            table.horizontalHeaderItem(section).setTextAlignment(alignment)  # type: ignore[union-attr]
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setHighlightSections(False)
        table.setColumnWidth(1, self.fontMetrics().horizontalAdvance("10000.000") + 16)
        table.setColumnHidden(1, not weighted)
        table.setItemDelegateForColumn(1, _WeightCells(self))
        table.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(height := self.fontMetrics().height() + 7)
        table.setFixedHeight(_ROWS_SHOWN * height + table.horizontalHeader().sizeHint().height() + 6)
        runs = {"Files…": self.ask_files, "Folder…": self.ask_folder, "Remove": self._remove}
        *adding, remove = (button(text, run, name=f"{name}: {text}") for text, run in runs.items())
        remove.setEnabled(False)
        table.itemSelectionChanged.connect(lambda: remove.setEnabled(table.selectionModel().hasSelection()))
        column(table, row(*adding, remove, gap=4), on=self, gap=4)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

        for path, weight in self._preferences.get(key, {}).items():
            self._append(path, weight if type(weight) is float and LIGHTEST <= weight <= HEAVIEST else 1.0)
        self._find_columns()
        table.itemChanged.connect(self._store)
        self.column.activated.connect(self._store_column)

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(self._rows())

    @property
    def weights(self) -> dict[str | Path, float]:
        """A weight of 1 is left out, unless it overrides that of a folder above."""
        rows = self._rows()
        other = {Path(path) for path, weight in rows.items() if weight != 1}
        if not other:
            return {}
        return {path: weight for path, weight in rows.items() if other & {Path(path), *Path(path).parents}}

    def add(self, paths: list[str]) -> None:
        present = {"", *self.paths}
        for path in dict.fromkeys(paths):
            if path not in present:
                self._append(path, 1.0)
        self._store()
        self._find_columns()

    def ask_files(self) -> None:
        self.add(QFileDialog.getOpenFileNames(self, "Add Text Files")[0])

    def ask_folder(self) -> None:
        self.add([QFileDialog.getExistingDirectory(self, "Add a Folder of Text Files")])

    def _rows(self) -> dict[str, float]:
        cell = self.table.model().index
        return {cell(at, 0).data(_PATH): cell(at, 1).data(_VALUE) for at in range(self.table.rowCount())}

    def _append(self, path: str, weight: float) -> None:
        name, number = QTableWidgetItem(Path(path).name or path), QTableWidgetItem()
        name.setData(_PATH, path)
        name.setToolTip(tooltip(path))
        name.setFlags(name.flags() & ~Qt.ItemFlag.ItemIsEditable)
        number.setData(_VALUE, weight)
        number.setTextAlignment(RIGHT)
        number.setToolTip(_WEIGHT_HELP)
        with QSignalBlocker(self.table):
            self.table.insertRow(at := self.table.rowCount())
            self.table.setItem(at, 0, name)
            self.table.setItem(at, 1, number)

    def _remove(self) -> None:
        for at in sorted((each.row() for each in self.table.selectionModel().selectedRows()), reverse=True):
            self.table.removeRow(at)
        self.add([])

    def _store(self) -> None:
        self._preferences.set(self._key, self._rows())
        self.changed.emit()

    def _store_column(self) -> None:
        self._preferences.set(f"{self._key}.column", self.column.currentData() or "")

    def _find_columns(self) -> None:
        corpus = Corpus(tuple(map(Path, self.paths)))
        # A file that cannot be read is reported by the run.
        self._finding.start(lambda _: columns(corpus), self._offer, lambda _: self._offer([]), patience=0.05)

    def _offer(self, names: list[str]) -> None:
        titles = {None: "None: whole files"} | {name: one_line(name, 40) for name in names}
        offer(self.column, titles, self._preferences.get(f"{self._key}.column", ""))
        self.changed.emit()
