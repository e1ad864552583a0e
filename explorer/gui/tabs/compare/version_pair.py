"""Two versions of a text side by side, with their changes marked, over a table of what each change costs."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QHeaderView, QStackedWidget, QWidget

from explorer.analysis.compare.versions import MOST_CHANGES, ChangedText, TextChange, Version, changes
from explorer.base.limits import MB, describe_size
from explorer.base.phrases import counted, visible
from explorer.base.progress import Progress
from explorer.core.text import Text
from explorer.gui.editor import Editor
from explorer.gui.editor.count_change import CountChange
from explorer.gui.editor.counts import LossLabel
from explorer.gui.editor.editor import outline
from explorer.gui.editor.rows import Row
from explorer.gui.state.versions import KeptText, encodings_of
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.compare.stretches import whole_text_delay
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.labels import ElidedLabel, isolated, label
from explorer.gui.widgets.layouts import column, holding, row, splitter
from explorer.gui.widgets.message import empty_state
from explorer.gui.widgets.progress import TaskProgress
from explorer.gui.widgets.tables import RowsModel, TableView, ViewColumn
from explorer.gui.widgets.veil import Veil
from explorer.native.boundary import Ints, ints

LISTED_BYTES = 20 * MB  # of each version; of longer ones only the counts are compared


def _spelling(passage: ChangedText) -> str:
    return isolated(visible(passage.text))


_COLUMNS: list[ViewColumn[TextChange]] = [
    ViewColumn("Line", lambda change: change.line, ",", help="In the later version"),
    ViewColumn("Before", lambda change: _spelling(change.before), mono=True),
    ViewColumn("After", lambda change: _spelling(change.after), mono=True),
    ViewColumn("Tokens before", lambda change: change.before.tokens, ","),
    ViewColumn("Tokens after", lambda change: change.after.tokens, ","),
    ViewColumn("Change", lambda change: change.cost, "+,", help="These add up to the whole difference"),
]


class _Side(QWidget):
    """One version, under its name and count. `color` names the theme's colour for its changes."""

    def __init__(self, workspace: Workspace, title: str, color: str) -> None:
        super().__init__()
        self.workspace, self._color = workspace, color
        self._marked, self._spans = workspace.text, ints([]).reshape(0, 2)
        self.editor = Editor(workspace, Slot.A)
        self.editor.setAccessibleName(title)
        self.editor.overlays.append(self._paint)
        self.caption = ElidedLabel("Your text", "muted")
        progress = TaskProgress(workspace.encoder(Slot.A), "Counting", cancellable=False)
        header = row(label(title, "heading"), self.caption, (LossLabel(workspace, Slot.A), 1), progress)
        column(header, (self.editor, 1), on=self, gap=2)
        if isinstance(workspace, KeptText):
            workspace.changed.connect(partial(self._name, workspace))
            self._name(workspace)

    def mark(self, text: Text, spans: Ints) -> None:
        self._marked, self._spans = text, spans
        self.editor.viewport().update()

    def spans(self) -> Ints:
        """The start and end of each change. Until they are found again, they move with the edits."""
        if (text := self.workspace.text) is not self._marked:
            start, old_end, new_end = text.difference(self._marked, quickly=True)
            moved = self._spans + (new_end - old_end)
            self._spans = np.where(self._spans >= old_end, moved, np.minimum(self._spans, start))
            self._marked = text
        return self._spans

    def _name(self, kept: KeptText) -> None:
        words = "  ·  ".join(filter(None, [kept.name, kept.note]))
        self.caption.say(words, "warning" if kept.note else "muted", kept.note)

    def _paint(self, painter: QPainter, rows: list[Row]) -> None:
        colors, spans = theme.colors(), self.spans()
        color = getattr(colors, self._color)
        painter.fillRect(self.editor.viewport().rect(), theme.faded(colors.base, 0.6))
        painter.setPen(color)
        painter.setBrush(theme.faded(color, 0.16))
        in_view = spans[(spans[:, 1] >= rows[0].start) & (spans[:, 0] <= rows[-1].end)]
        for line in rows:
            for start, end in in_view[(in_view[:, 1] >= line.start) & (in_view[:, 0] <= line.reach)].tolist():
                if start < end:
                    outline(painter, line, start, end)
                elif line.holds(start):  # where the other version has something more
                    x = line.area.x() + line.x(start - line.start)
                    painter.fillRect(QRectF(x - 1, line.area.y() + 1, 2, line.area.height() - 2), color)


class VersionPair(QWidget):
    def __init__(self, main: Workspace, before: Workspace, after: Workspace) -> None:
        super().__init__()
        self._main, self._scrolling = main, False
        self.headline = CountChange(before, after, "figure")
        self.caption = label(role="muted")
        self.before, self.after = _Side(before, "Before", "error"), _Side(after, "After", "good")
        self.model = RowsModel(_COLUMNS)
        self.table = TableView("Changes and their costs", self.model, stretch=(1, 2))
        self.table.setSortingEnabled(True)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.table.selectionModel().currentRowChanged.connect(self._visit)
        self.note, self._card = empty_state(""), theme.set_role(QFrame(), "card")
        column(self.note, on=self._card)
        self._lower = QStackedWidget()
        self._lower.addWidget(self._card)
        self._lower.addWidget(self.table)

        self.refresher = main.watch(self, self._refresh, before.encoding_changed, after.encoding_changed)
        self.refresher.delay = partial(whole_text_delay, after)
        self.refresher.cancelled.connect(lambda: self._say("Stopped. The next edit starts it again."))
        for part in (self._lower, self.caption):
            Veil(part, self.refresher)
        sides = holding(row((self.before, 1), (self.after, 1)))
        panes = splitter(
            main, "compare.versions", (sides, 380), (self._lower, 190), vertical=True, share=True
        )
        progress = TaskProgress(self.refresher.task, "Finding the changes")
        column(row((self.headline, 1), self.caption, progress), (panes, 1), on=self, gap=4)
        self.setFocusProxy(self.after.editor)
        self.before.editor.scrolled.connect(partial(self._scroll, self.before, self.after))
        self.after.editor.scrolled.connect(partial(self._scroll, self.after, self.before))
        menu_action(self, "View", "Next Change", partial(self.step, 1), "F8")
        menu_action(self, "View", "Previous Change", partial(self.step, -1), "Shift+F8")

    def step(self, by: int) -> None:
        """Go to the next row (1) or the previous (-1)."""
        if rows := len(self.model.rows):
            at = self.table.currentIndex().row()
            self.table.selectRow((at + by) % rows if at >= 0 else min(0, by) % rows)

    def _refresh(self) -> None:
        sides = self.before.workspace, self.after.workspace
        if error := next(filter(None, (side.encoding_error(Slot.A) for side in sides)), None):
            self._say(str(error))
        elif max(side.text.size for side in sides) > LISTED_BYTES:
            self._say(f"Changes are listed for texts of up to {describe_size(LISTED_BYTES)}.")
        elif (pair := encodings_of(*sides)) is None:
            self.refresher.wait()
        else:

            def work(progress: Progress) -> tuple[list[TextChange], Ints]:
                before, after = (Version(each.text.read(), each.whole()) for each in pair)
                found = changes(before, after, progress)
                spans = [
                    (each.before.start, each.before.end, each.after.start, each.after.end) for each in found
                ]
                return found, ints(spans).reshape(-1, 4)

            self.refresher.run(work, lambda result: self._show(*result), lambda error: self._say(str(error)))

    def _say(self, note: str) -> None:
        """Show a note in place of the table."""
        self._show([], ints([]).reshape(0, 4))
        self.note.setText(note)

    def _show(self, found: list[TextChange], spans: Ints) -> None:
        self.before.mark(self.before.workspace.text, spans[:, :2])
        self.after.mark(self.after.workspace.text, spans[:, 2:])
        self.model.set_rows(found)
        header = self.table.horizontalHeader()
        self.model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.note.setText("The two versions are the same.")
        self._lower.setCurrentWidget(self.table if found else self._card)
        tokenizer = self._main.tokenizer(Slot.A)
        rest = "; the last takes in the rest of the text" * (len(found) == MOST_CHANGES)
        listed = f"{counted(len(found), 'change')}{rest}  ·  " if found else ""
        self.caption.setText(f"{listed}Counted with {tokenizer.label}" if tokenizer else "")

    def _visit(self, index: QModelIndex) -> None:
        if self.refresher.current and index.isValid():
            change = self.model.rows[index.row()]
            self._scrolling = True
            for side, passage in ((self.before, change.before), (self.after, change.after)):
                side.workspace.show_stretch(passage.start, passage.end)
            self._scrolling = False

    def _scroll(self, leader: _Side, follower: _Side) -> None:
        """Put the same passage at the top of both."""
        if self._scrolling or not (leader.editor.complete and follower.editor.complete):
            return
        ours, theirs = [
            np.concatenate([[0], side.spans().ravel(), [side.workspace.text.size]])
            for side in (leader, follower)
        ]
        top = leader.editor.top_offset()
        self._scrolling = True
        follower.editor.scroll_to(int(np.interp(top, ours, theirs)) if top else 0)
        self._scrolling = False
