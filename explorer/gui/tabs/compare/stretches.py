"""The list of the stretches where A and B differ most."""

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QStackedWidget

from explorer.analysis.compare.alignment import Disagreement, stretches
from explorer.base.phrases import visible
from explorer.base.progress import Progress
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import isolated
from explorer.gui.widgets.layouts import column
from explorer.gui.widgets.message import empty_state
from explorer.gui.widgets.progress import TaskProgress
from explorer.gui.widgets.tables import RowsModel, TableView, ViewColumn
from explorer.gui.widgets.veil import Veil

_LONGEST_CELL = 200
_PAUSE_MS = 300  # longer than the gap between a typist's keys
_BYTES_PER_PAUSE_MS = 12_000


def whole_text_delay(workspace: Workspace) -> int:
    """Work on the whole text waits for a pause in typing: the longer the text, the longer the pause."""
    size = workspace.text.size
    pause = _PAUSE_MS + min(1000, size // _BYTES_PER_PAUSE_MS)
    return workspace.until_typing_pauses(pause) if can_compare(workspace) else 0


def can_compare(workspace: Workspace) -> bool:
    """Whether there is a text, and A and B both have a count of it or will have one."""
    lacking = (workspace.is_vacant(slot) or workspace.encoding_error(slot) for slot in Slot)
    return bool(workspace.text.size) and not any(lacking)


def _spelling(stretch: Disagreement) -> str:
    return isolated(visible(stretch.text[:_LONGEST_CELL]))


def _tokens_under(side: int) -> ViewColumn[Disagreement]:
    def tokens(stretch: Disagreement) -> str:
        return f"{stretch.tokens[side]:,}{' (lost)' * stretch.lost[side]}"

    name = "AB"[side]
    return ViewColumn(name, tokens, "", help=f"Tokens under {name}; “lost” if it lost content here")


def _saving(stretch: Disagreement) -> str:
    """A side saves nothing by losing text."""
    side = int(stretch.difference < 0)
    if not stretch.difference or stretch.lost[side]:
        return "–"
    return f"{'AB'[side]} saves {abs(stretch.difference):,}"


_COLUMNS: list[ViewColumn[Disagreement]] = [
    ViewColumn("Text", _spelling, mono=True, help="Where A and B differ most"),
    _tokens_under(0),
    _tokens_under(1),
    ViewColumn(
        "Times", lambda stretch: len(stretch.starts), ",", help="Click again, or press Enter, for the next"
    ),
    ViewColumn("In all", _saving, "", help="The difference in tokens, over the whole text"),
]


class StretchList(QStackedWidget):
    """Choosing a row selects its stretch in the text; choosing it again goes on to where it recurs."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        signals = workspace.text_changing, workspace.encoding_changed, workspace.vocabulary_changed
        self.refresher = workspace.watch(self, self._refresh, *signals)
        self.refresher.delay = lambda: whole_text_delay(workspace)
        self.model = RowsModel(_COLUMNS)
        self.table = _StretchTable("Stretches where A and B differ most", self.model)
        self.table.setObjectName("stretchList")
        self.table.pressed.connect(self._visit)
        self.table.chosen.connect(self._visit)
        self._note, self._card = empty_state(""), theme.set_role(QFrame(), "card")
        column(
            (self._note, 1), TaskProgress(self.refresher.task, "Comparing", cancellable=False), on=self._card
        )
        self.addWidget(self._card)
        self.addWidget(self.table)
        Veil(self.table, self.refresher)
        workspace.vocabulary_changed.connect(self._clear)
        workspace.options_changed.connect(self._clear)

    def _clear(self) -> None:
        self._say("")

    def _say(self, note: str) -> None:
        """Show a note in place of the list."""
        self.model.set_rows([])
        self._note.setText(note)
        self.setCurrentWidget(self._card)

    def _refresh(self) -> None:
        a, b = map(self._workspace.encoding, Slot)
        if not can_compare(self._workspace):
            self._say("The words on which A and B differ will be listed here.")
            return
        if a is None or b is None:
            self.refresher.wait()
            return

        def work(progress: Progress) -> list[Disagreement]:
            return stretches(a.text, a, b, progress=progress)

        self.refresher.run(work, self._show, lambda error: self._say(str(error)))

    def _show(self, found: list[Disagreement]) -> None:
        if found:
            self.model.set_rows(found)
            self._size_columns()
            self.setCurrentWidget(self.table)
        else:
            self._say("A and B cut this text in the same places.")

    def step(self, by: int) -> None:
        """Go to the next row (1) or the previous (-1)."""
        if rows := len(self.model.rows):
            at = self.table.currentIndex().row()
            index = self.model.index((at + by) % rows if at >= 0 else min(0, by) % rows, 0)
            self.table.setCurrentIndex(index)
            self._visit(index)

    def _size_columns(self) -> None:
        for section, each in enumerate(_COLUMNS[1:], 1):
            cells = [each.title, *(format(each.value(row), each.number or "") for row in self.model.rows)]
            self.table.setColumnWidth(section, self.fontMetrics().horizontalAdvance(max(cells, key=len)) + 22)

    def _visit(self, index: QModelIndex) -> None:
        if not (self.refresher.current and index.isValid()):
            return
        stretch, selection = self.model.rows[index.row()], self._workspace.selection
        here = np.flatnonzero(stretch.starts == selection.start)
        again = len(here) and selection.end - selection.start == stretch.size
        start = int(stretch.starts[(here[0] + 1) % len(stretch.starts) if again else 0])
        self._workspace.show_stretch(start, start + stretch.size)


class _StretchTable(TableView):
    chosen = Signal(QModelIndex)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        if not entered:
            super().keyPressEvent(event)
        if entered or self.currentIndex().row() != before:
            self.chosen.emit(self.currentIndex())
