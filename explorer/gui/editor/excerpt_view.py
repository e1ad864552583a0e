"""A QPlainTextEdit whose document is only the part of the workspace's text that is in view, and a margin.

Qt's cost per key grows with its document, so a long text is never given to it. The excerpt grows and shrinks
at its ends as the view scrolls. The scroll bar and the selection are those of the whole text: Qt's own bar
is hidden, and Qt's cursor is the workspace's selection clipped to the excerpt.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QTextBlock, QTextCursor, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QPlainTextEdit, QScrollBar, QWidget

from explorer.core.text import Text, whole_characters
from explorer.gui.editor.positions import Positions
from explorer.gui.state.refresh import is_showing
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.layouts import own_viewport

Action = QAbstractSlider.SliderAction

# A text within both limits is held whole, and its scroll bar counts rows. That of a longer one counts bytes.
WHOLE_BYTES = 100_000
WHOLE_LINES = 3_000
_MOST_SEGMENTS = 12  # of a longer text; past this, those beyond the margin are dropped
_PATCH_BYTES = 8_000  # after a longer insertion, the excerpt is made afresh


class _TextScrollBar(QScrollBar):
    """Leaves the wheel to the bar that counts rows."""

    def __init__(self, rows: QScrollBar, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, parent)
        self._rows = rows
        self.setRange(0, 0)
        self.setEnabled(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._rows.event(event)


class ExcerptView(QPlainTextEdit):
    scrolled = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        own_viewport(self)
        self.document().documentLayout().setPaintDevice(self.viewport())  # it pointed at the old one
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        self.workspace = workspace
        self.positions = Positions()
        self.following = False  # true while the widget is being brought in line with the workspace
        self.short = True  # whether the text is held whole
        self._unread: tuple[int, int, int] | None = None  # what Qt has just edited
        self._reveal_when_shown = False
        self._setting_bar = False
        self.setUndoRedoEnabled(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._rows = super().verticalScrollBar()
        self._bar = _TextScrollBar(self._rows, self)
        self.setViewportMargins(0, 0, self._bar.sizeHint().width(), 0)
        # Qt scrolls in the middle of its own work, when its document must not change.
        self._fill_soon = QTimer(self, singleShot=True, interval=0)
        self._fill_soon.timeout.connect(self._fill)
        self._rows.valueChanged.connect(self._rows_moved)
        self._rows.rangeChanged.connect(self._rows_changed)
        self._bar.actionTriggered.connect(self._bar_stepped)
        self._bar.valueChanged.connect(self._bar_moved)
        self._bar.sliderReleased.connect(self._set_bar)
        self.cursorPositionChanged.connect(self._publish_selection)
        self.selectionChanged.connect(self._publish_selection)
        workspace.selection_changed.connect(self._follow)
        workspace.watch(self, self._follow).always_on_show = True

    @property
    def complete(self) -> bool:
        """Whether the excerpt is of the present text. A hidden view does not keep up."""
        return self.positions.text is self.workspace.text

    def verticalScrollBar(self) -> QScrollBar:
        return self._bar

    def show_caret(self) -> None:
        """Scroll, if need be, so that the caret is in view."""
        self._reveal_when_shown = not self.complete
        if self._reveal_when_shown:
            return
        caret = self.workspace.selection.caret
        if not self.positions.start <= caret <= self.positions.end:
            self.scroll_to(caret, self._rows.pageStep() // 3)
        super().ensureCursorVisible()
        self._fill()

    def ensureCursorVisible(self) -> None:
        self.show_caret()

    def scroll_to(self, offset: int, rows_above: int = 0) -> None:
        """Put the row of this offset at the top, or that many rows below it."""
        with self._as_follower():
            offset = min(offset, self.positions.text.size)
            if not self.positions.start <= offset <= self.positions.end:
                self._start_afresh(self.positions.text, offset)
            self._hold_around(offset)
            self._put_on_top(offset, rows_above)
        self._fill()
        if not self.following:
            self.scrolled.emit()

    def scroll_with(self, leader: "ExcerptView") -> None:
        """Keep the same text at the top as `leader` has, however each wraps it."""

        def follow() -> None:
            if leader.complete and self.complete:
                with self._as_follower():
                    self.scroll_to(leader.top_offset())

        leader.scrolled.connect(follow)

    def top_offset(self) -> int:
        block = self.firstVisibleBlock()
        self.blockBoundingRect(block)
        row = max(0, min(self._rows.value() - block.firstLineNumber(), block.lineCount() - 1))
        return self.positions.offset(block.position() + block.layout().lineAt(row).textStart())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        area, width = self.contentsRect(), self.viewportMargins().right()
        self._bar.setGeometry(area.right() + 1 - width, area.top(), width, area.height())
        self._rows_changed()

    def wheelEvent(self, event: QWheelEvent) -> None:
        super().wheelEvent(event)
        self._fill()

    # The excerpt

    @contextmanager
    def _as_follower(self) -> Iterator[None]:
        was, self.following = self.following, True
        try:
            yield
        finally:
            self.following = was

    def _follow(self) -> None:
        if not self.following and is_showing(self):
            self._catch_up()

    def _catch_up(self) -> None:
        if not self.complete:
            with self._as_follower():
                self._take_text(self.workspace.text)
        self._follow_selection()
        self._fill()
        if self._reveal_when_shown:
            self.show_caret()
        self.viewport().update()

    def _take_text(self, text: Text) -> None:
        positions = self.positions
        start, old_end, new_end = text.difference(positions.text, quickly=True)
        if old_end < positions.start or start > positions.end:
            positions.pass_over(text, new_end - old_end if old_end < positions.start else 0)
        elif positions.start <= start and old_end <= positions.end and new_end - start <= _PATCH_BYTES:
            self._rewrite(*positions.replace(text, start, old_end, new_end))
        else:
            top = self.top_offset()
            top = top + new_end - old_end if top > max(start, old_end - 1) else min(top, new_end)
            self._start_afresh(text, top)
            self._hold_around(top)
            self._put_on_top(top)
        self._measure()

    def _measure(self) -> None:
        text = self.positions.text
        self.short = text.size <= WHOLE_BYTES and text.read().count(b"\n") <= WHOLE_LINES

    def _start_afresh(self, text: Text, offset: int) -> None:
        """Empty the excerpt, at a place a little before this offset."""
        self.positions.restart(text, offset)
        self._measure()
        self._rewrite(0, self.document().characterCount() - 1, 0)

    def _fill(self) -> None:
        """Make sure of the margin around the view."""
        self.hold_rows(0)

    def hold_rows(self, rows: int) -> None:
        """Give Qt at least this many rows from the top of the view, for drawing more than is in sight."""
        self._fill_soon.stop()
        if self._unread or not self.complete:
            return
        if not (self.short and self.positions.whole):
            with self._as_follower():
                top = self.top_offset()
                if self._hold_around(top, rows):
                    self._put_on_top(top)
        self._set_bar()

    def _hold_around(self, offset: int, rows: int = 0) -> bool:
        """Hold a page before this offset, and two pages or `rows` after it. True if the excerpt changed."""
        positions, page = self.positions, self.viewport().height() // self.fontMetrics().height() + 3
        rows = max(rows, 2 * page)
        before = positions.start, positions.end
        while positions.end < positions.text.size and (
            self.short or positions.end <= offset or self._rows_away(offset, rows) is None
        ):
            self._rewrite(*positions.extend_end())
        while positions.start and (self.short or self._rows_away(offset, -page) is None):
            self._rewrite(*positions.extend_start())
        if not self.short and positions.segments > _MOST_SEGMENTS:
            if (high := self._rows_away(offset, rows)) is not None:
                self._rewrite(*positions.drop_after(high.position()))
            if (low := self._rows_away(offset, -page)) is not None:
                self._rewrite(*positions.drop_before(low.position()))
        if before == (positions.start, positions.end):
            return False
        self._follow_selection()
        return True

    def _rows_away(self, offset: int, rows: int) -> QTextBlock | None:
        """The block that many rows after (or before) an offset, or None if the excerpt ends first."""
        block, within = self._row_of(offset)
        left = rows - (block.lineCount() - within) if rows > 0 else -rows - within
        while left > 0:
            block = block.next() if rows > 0 else block.previous()
            if not block.isValid():
                return None
            if block.length() > 1:
                self.blockBoundingRect(block)  # Qt counts a block's rows only once it is laid out
            left -= block.lineCount()
        return block

    def _row_of(self, offset: int) -> tuple[QTextBlock, int]:
        position = self.positions.position(offset)
        block = self.document().findBlock(position)
        self.blockBoundingRect(block)
        line = block.layout().lineForTextPosition(position - block.position())
        return block, line.lineNumber() if line.isValid() else 0

    def _put_on_top(self, offset: int, rows_above: int = 0) -> None:
        self._rows_away(offset, -rows_above)
        block, within = self._row_of(offset)
        self._rows.setValue(block.firstLineNumber() + within - rows_above)

    def _rewrite(self, start: int, old_end: int, new_end: int) -> None:
        if start == old_end == new_end:
            return
        with self._as_follower():
            cursor = QTextCursor(self.document())
            cursor.setPosition(start)
            cursor.setPosition(old_end, QTextCursor.MoveMode.KeepAnchor)
            cursor.insertText(self.positions.display(start, new_end))

    # The scroll bar

    def _rows_moved(self) -> None:
        if not self.following:
            self._rows_changed()
            self.scrolled.emit()

    def _rows_changed(self) -> None:
        if self.short:
            self._set_bar()
        elif not self.following:
            self._fill_soon.start()

    def _set_bar(self) -> None:
        rows, bar, size = self._rows, self._bar, self.positions.text.size
        if self.short:
            value, most, page = rows.value(), rows.maximum(), rows.pageStep()
        elif bar.isSliderDown():
            return
        else:
            value, corner = self.top_offset(), QPoint(self.viewport().width(), self.viewport().height())
            page = max(1, self.positions.offset(self.cursorForPosition(corner).position()) - value)
            at_end = self.positions.end == size and rows.value() == rows.maximum()
            most = value if at_end else max(size - page, value + 1)
        self._setting_bar = True
        bar.setRange(0, most)
        bar.setPageStep(page)
        bar.setValue(value)
        bar.setEnabled(most > 0)
        self._setting_bar = False

    def _bar_stepped(self, action: int) -> None:
        """A step is some rows, not some bytes. Qt's own page step can skip a row between two long blocks."""
        bottom = self.cursorForPosition(QPoint(0, self.viewport().height() - 1))
        block, within = self._row_of(self.positions.offset(bottom.position()))
        page = max(1, block.firstLineNumber() + within - self._rows.value() - 1)
        steps = {
            Action.SliderSingleStepAdd: 1,
            Action.SliderSingleStepSub: -1,
            Action.SliderPageStepAdd: page,
            Action.SliderPageStepSub: -page,
        }
        if not self.short and Action(action) in steps:
            self._rows.setValue(self._rows.value() + steps[Action(action)])
            self._fill()

    def _bar_moved(self, value: int) -> None:
        if self._setting_bar:
            return
        if self.short:
            self._rows.setValue(value)
        else:
            self.scroll_to(self.positions.text.size if value == self._bar.maximum() else value)

    # The selection

    def _qt_cursor(self) -> QTextCursor:
        return super().textCursor()

    def _cursor_offsets(self) -> tuple[int, int]:
        cursor = self._qt_cursor()
        return self.positions.offset(cursor.anchor()), self.positions.offset(cursor.position())

    def _selected(self) -> tuple[int, int]:
        """The workspace's anchor and caret, on whole characters."""
        selection = self.workspace.selection
        start, end = whole_characters(self.workspace.text, selection.start, selection.end)
        return (start, end) if selection.anchor <= selection.caret else (end, start)

    def _follow_selection(self) -> None:
        if not self.complete:
            return
        anchor, caret = map(self.positions.clipped, self._selected())
        if (anchor, caret) != self._cursor_offsets():
            cursor, scrolled = self._qt_cursor(), self.top_offset()
            cursor.setPosition(self.positions.position(anchor))
            cursor.setPosition(self.positions.position(caret), QTextCursor.MoveMode.KeepAnchor)
            with self._as_follower():
                super().setTextCursor(cursor)
                self._put_on_top(scrolled)

    def _publish_selection(self) -> None:
        if self.following or self._unread or not self.complete:
            return
        selected = self._selected()
        # An end of the excerpt stands for the end of the selection that lies beyond it.
        anchor, caret = (
            next((end for end in ends if self.positions.clipped(end) == offset), offset)
            for offset, ends in zip(self._cursor_offsets(), (selected, selected[::-1]), strict=True)
        )
        if self.workspace.selection.tokens is None or sorted(selected) != sorted((anchor, caret)):
            with self._as_follower():
                self.workspace.select(anchor, caret)
            self.viewport().update()
