"""Find and replace, in a bar under one editor or several."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.gui.editor.editor import Editor
from explorer.gui.editor.found_spans import FoundSpans
from explorer.gui.editor.rows import Row, areas_of
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import PENDING, ElidedLabel, named, tooltip
from explorer.gui.widgets.layouts import row
from explorer.gui.widgets.progress import TaskProgress

if TYPE_CHECKING:
    from explorer.core.search import Replacement, TextQuery

Keys = QKeySequence.StandardKey
_LONGEST_SEED = 200  # bytes of a selection that is taken as the text to find
_REGEX_HELP = r"A Python regular expression, such as \r, \xa0 or [ \t]+$. The replacement may hold \1 and \n."
_PAUSE_MS = 150
_PATIENCE_SECONDS = 0.008


class Finder(QWidget):
    """Gives `owner` the Find commands. Lay it out under the editors: the bar is built in it at first use."""

    def __init__(self, workspace: Workspace, owner: QWidget, editors: Sequence[Editor]) -> None:
        super().__init__()
        self._workspace, self._editors = workspace, editors
        self.hide()
        menu_action(owner, "Edit", "Find…", lambda: self.bar.open(), Keys.Find)
        menu_action(owner, "Edit", "Find Next", lambda: self.bar.step(1), Keys.FindNext)
        menu_action(owner, "Edit", "Find Previous", lambda: self.bar.step(-1), Keys.FindPrevious)
        menu_action(owner, "Edit", "Replace…", lambda: self.bar.open(replacing=True), "Ctrl+R")

    @cached_property
    def bar(self) -> "FindBar":
        return FindBar(self._workspace, self._editors, self)


class FindBar(QWidget):
    def __init__(self, workspace: Workspace, editors: Sequence[Editor], holder: QWidget) -> None:
        super().__init__(holder)
        self._workspace, self._editors, self._holder = workspace, editors, holder
        self._editor = editors[0]  # the one that gets the focus back
        self._found: FoundSpans | None = None
        self._due_step: int | None = None  # to take once the matches are known; 0 is to the nearest
        self._failed = False
        self.pattern = named(QLineEdit(placeholderText="Find"), "Find")
        self.template = named(QLineEdit(placeholderText="Replace with"), "Replace with")
        self.match_case, self.is_regex = QCheckBox("Match case"), QCheckBox("Regex")
        self.is_regex.setToolTip(tooltip(_REGEX_HELP))
        self.status, self.outcome = ElidedLabel(role="muted"), ElidedLabel(role="muted")
        self._task = workspace.worker.task(self)
        self._task.failed.connect(partial(_say, self.outcome))
        self._refresher = workspace.watch(self, self._refresh, workspace.text_changing)
        self._refresher.delay = lambda: workspace.until_typing_pauses(_PAUSE_MS * (self._due_step is None))
        self._lay_out()
        for signal in (self.pattern.textChanged, self.match_case.toggled, self.is_regex.toggled):
            signal.connect(self._query_changed)
        workspace.text_changed.connect(self._text_changed)
        workspace.selection_changed.connect(self._count)
        for editor in editors:
            editor.overlays.append(self._paint)
            editor.escaped.connect(self.close_bar)

    def open(self, *, replacing: bool = False) -> None:
        workspace, selection = self._workspace, self._workspace.selection
        self._editor = next((editor for editor in self._editors if editor.hasFocus()), self._editor)
        is_match = self._current is not None and self._current.selected(selection) is not None
        if 0 < selection.end - selection.start <= _LONGEST_SEED and not is_match:
            seed = self._editor.selected_text()
            if seed.isprintable() and not self.is_regex.isChecked():
                self.pattern.setText(seed)
        for widget in self._replacing:
            widget.setVisible(replacing and not workspace.read_only)
        self._holder.show()
        self.pattern.setFocus()
        self.pattern.selectAll()
        self._repaint()

    def close_bar(self) -> None:
        if self.isVisible():
            if self.isAncestorOf(self.window().focusWidget() or self):
                self._editor.setFocus()
            self._holder.hide()
            self._due_step = None
            self._repaint()

    def step(self, by: int) -> None:
        """Select the next match (1), the previous (-1), or the first from the selection on (0)."""
        if not self.isVisible():
            self.open()
        found, selection = self._current, self._workspace.selection
        self._due_step = by if found is None and self.pattern.text() and not self._failed else None
        self._refresher.wake()  # a step does not wait for a pause in typing
        if found:
            nearest = bisect_left(found.starts, selection.start) % len(found)
            self._workspace.show_stretch(*found[found.stepped(selection, by) if by else nearest])

    def replace(self) -> None:
        """Replace the selected match and go to the next. If none is selected, only go to the next."""
        selection = self._workspace.selection
        if self._current is not None and self._current.selected(selection) is not None:
            self._replace((selection.start, selection.end))
        else:
            self.step(1)

    def replace_all(self) -> None:
        if self.pattern.text():
            self._replace(None)

    def event(self, event: QEvent) -> bool:
        """Esc closes the bar, and not the preview that it is in."""
        if event.type() == QEvent.Type.ShortcutOverride and cast(QKeyEvent, event).matches(Keys.Cancel):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close_bar()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.template.hasFocus():
            self.replace()
        else:
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)

    @property
    def _current(self) -> FoundSpans | None:
        return self._found if self._found is not None and self._found.text is self._workspace.text else None

    def _lay_out(self) -> None:
        previous = button("Previous", lambda: self.step(-1), help="Previous match (Shift+Enter)")
        following = button("Next", lambda: self.step(1), help="Next match (Enter)")
        one = button("Replace", self.replace, help="Replace the selected match and go to the next (Enter)")
        every = button("Replace All", self.replace_all, help="One Undo takes it back")
        close = theme.set_role(button("×", self.close_bar, name="Close Find", help="Close (Esc)"), "quiet")
        self._replacing: list[QWidget] = [self.template, one, every, self.outcome]
        progress = TaskProgress(self._refresher.task, "Finding", cancellable=False)
        options = row(self.match_case, self.is_regex, (self.status, 1), progress, close, gap=theme.MARGIN)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 2, 0, 0)
        grid.setHorizontalSpacing(theme.GAP)
        grid.setVerticalSpacing(4)
        for line, widgets in enumerate([(self.pattern, previous, following), (self.template, one, every)]):
            for place, widget in enumerate(widgets):
                grid.addWidget(widget, line, place)
        grid.addLayout(options, 0, 3)
        grid.addLayout(row((self.outcome, 1), TaskProgress(self._task, "Replacing")), 1, 3)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(3, 3)
        row(self, on=self._holder)

    def _query(self) -> "TextQuery":
        from explorer.core.search import TextQuery

        return TextQuery(self.pattern.text(), self.match_case.isChecked(), self.is_regex.isChecked())

    def _query_changed(self) -> None:
        self._found, self._due_step, self._failed = None, 0, False
        self.outcome.clear()
        self._refresher.invalidate()

    def _text_changed(self) -> None:
        self._task.cancel()  # its offsets are those of the earlier text
        self._due_step, self._failed = None, False
        self.outcome.clear()
        self._count()

    def _refresh(self) -> None:
        from explorer.core.search import find

        text, query = self._workspace.text, self._query()
        self._count()
        if query.source:
            self._refresher.run(
                lambda progress: FoundSpans(text, *find(text, query, progress)),
                self._show,
                self._fail,
                patience=_PATIENCE_SECONDS,
            )
        if self._found is None:
            self._repaint()

    def _show(self, found: FoundSpans) -> None:
        self._found = found
        if self._due_step is not None:
            self.step(self._due_step)
        self._count()
        self._repaint()

    def _fail(self, error: ExplorerError) -> None:
        self._found, self._failed = None, True
        _say(self.status, error)
        self._repaint()

    def _count(self) -> None:
        if self._failed:
            return
        if (found := self._current) is None:
            _say(self.status, PENDING if self.pattern.text() else "")
        elif (index := found.selected(self._workspace.selection)) is not None:
            _say(self.status, f"{index + 1:,} of {len(found):,}")
        else:
            _say(self.status, _matches(len(found)) if found else "No matches")

    def _replace(self, only: tuple[int, int] | None) -> None:
        from explorer.core.search import replacement

        text, query, template = self._workspace.text, self._query(), self.template.text()

        def work(progress: Progress) -> "Replacement | None":
            return replacement(text, query, template, only, progress)

        def apply(edit: "Replacement | None") -> None:
            if edit is None:
                _say(self.outcome, "Nothing was replaced.")
            elif self._workspace.replace(edit.start, edit.end, edit.inserted, revision=True):
                _say(self.outcome, f"Replaced {_matches(edit.count)}.")
                if only:
                    self.step(1)
                else:
                    self._workspace.select(edit.start, edit.start)
                    self._editor.setFocus()  # so that Undo is the text's, not the field's

        self._task.start(work, apply, patience=_PATIENCE_SECONDS)

    def _repaint(self) -> None:
        for editor in self._editors:
            editor.viewport().update()

    def _paint(self, painter: QPainter, rows: list[Row]) -> None:
        if not self._found or not self.isVisible():
            return
        colors = theme.colors()
        painter.setPen(colors.warning)
        painter.setBrush(colors.match)
        for _, start, end in self._found.near(self._workspace.text, rows[0].start, rows[-1].end):
            for area in areas_of(rows, start, end):
                painter.drawRoundedRect(area.adjusted(0.5, 1.5, -0.5, -1.5), 3, 3)


def _matches(count: int) -> str:
    return f"{count:,} {'match' if count == 1 else 'matches'}"


def _say(label: ElidedLabel, message: str | ExplorerError) -> None:
    failed = isinstance(message, ExplorerError)
    label.say(str(message), "error" if failed else "muted", str(message) * failed)
