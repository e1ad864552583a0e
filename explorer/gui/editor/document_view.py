"""A QPlainTextEdit that is only a view of the workspace's document, so that no character is ever altered."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtGui import QDragLeaveEvent, QDropEvent, QInputMethodEvent, QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from explorer.core.text import common_start, whole_characters
from explorer.gui.editor.clipboard import exact_mime_data, exact_text
from explorer.gui.editor.positions import Positions, displayed, units
from explorer.gui.state.refresh import is_showing
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.layouts import own_viewport

Key = Qt.Key
Standard = QKeySequence.StandardKey

# Qt takes in a long text by this much at a turn of the event loop.
_SLICE_BYTES = 250_000
_SLICE_LINES = 8_000
_MODIFIERS = (Key.Key_Shift, Key.Key_Control, Key.Key_Alt, Key.Key_AltGr, Key.Key_Meta)


class ExactEdit(QPlainTextEdit):
    """Text from outside (paste, drop, input method, the methods below) goes to the document first. What Qt
    edits by itself (typing, deleting) is read back from it."""

    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        own_viewport(self)
        self.document().documentLayout().setPaintDevice(self.viewport())  # it pointed at the old one
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        self.workspace = workspace
        self.positions = Positions()
        self.following = False  # true while the widget is being brought in line with the workspace
        self._unread: tuple[int, int, int] | None = None  # what Qt has just edited
        self._reveal_when_complete = False
        self.setUndoRedoEnabled(False)
        self._next_slice = QTimer(self, singleShot=True, interval=0)
        self._next_slice.timeout.connect(self._follow)
        self.document().contentsChange.connect(self._note_change)
        self.document().contentsChanged.connect(self._read_back)
        self.cursorPositionChanged.connect(self._publish_selection)
        self.selectionChanged.connect(self._publish_selection)
        workspace.selection_changed.connect(self._follow)
        workspace.watch(self, self._follow).always_on_show = True

    @property
    def complete(self) -> bool:
        """Whether Qt holds all of the present text."""
        return self.positions.text is self.workspace.text

    def show_caret(self) -> None:
        """Scroll to the caret, as soon as Qt holds the text around it."""
        self._reveal_when_complete = not self.complete
        if self.complete:
            self.ensureCursorVisible()

    # QPlainTextEdit's own interface, made exact

    def toPlainText(self) -> str:
        return self.workspace.text.string()

    def setPlainText(self, text: str) -> None:
        self.workspace.set_text(text)

    def insertPlainText(self, text: str, *, typed: bool = False) -> None:
        selection = self.workspace.selection
        start, end = whole_characters(self.workspace.text, selection.start, selection.end)
        self.workspace.replace(start, end, text, typed=typed)
        self.show_caret()

    def appendPlainText(self, text: str) -> None:
        size = self.workspace.text.size
        self.workspace.replace(size, size, f"\n{text}" if size else text)

    def clear(self) -> None:
        self.workspace.set_text("")

    def selectAll(self) -> None:
        self._complete()
        super().selectAll()

    def undo(self) -> None:
        self.workspace.undo()
        self.show_caret()

    def redo(self) -> None:
        self.workspace.redo()
        self.show_caret()

    def selected_text(self) -> str:
        selection, text = self.workspace.selection, self.workspace.text
        return text.read(*whole_characters(text, selection.start, selection.end)).decode()

    def createMimeDataFromSelection(self) -> QMimeData:
        self._publish_selection()
        return exact_mime_data(self.selected_text())

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """Dropped files are left to the window."""
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def insertFromMimeData(self, source: QMimeData) -> None:
        if text := exact_text(source):
            self.insertPlainText(text)

    def dropEvent(self, event: QDropEvent) -> None:
        super().dragLeaveEvent(QDragLeaveEvent())
        if not self.canInsertFromMimeData(event.mimeData()):
            event.ignore()
            return
        self._complete()
        text, dropped = self.workspace.text, exact_text(event.mimeData())
        at = self.positions.offset(self.cursorForPosition(event.position().toPoint()).position())
        start, end = whole_characters(text, self.workspace.selection.start, self.workspace.selection.end)
        if event.source() not in (self, self.viewport()) or event.dropAction() != Qt.DropAction.MoveAction:
            self.workspace.replace(at, at, dropped)
        elif at < start:
            self.workspace.replace(at, end, dropped + text.read(at, start).decode())
        elif at > end:
            self.workspace.replace(start, at, text.read(end, at).decode() + dropped)
        event.setDropAction(Qt.DropAction.CopyAction)  # or the source would remove its selection as well
        event.accept()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._complete()
        cursor = self.textCursor()
        if event.replacementLength():
            start = min(max(0, cursor.position() + event.replacementStart()), self.positions.length)
            end = start + event.replacementLength()
            self.workspace.select(self.positions.offset(start), self.positions.offset(end))
        if (
            event.commitString()
            or event.replacementLength()
            or (event.preeditString() and cursor.hasSelection())
        ):
            self.insertPlainText(event.commitString(), typed=True)
        # What is still being composed is Qt's to draw, and no part of the text.
        with self._as_follower():
            super().inputMethodEvent(QInputMethodEvent(event.preeditString(), event.attributes()))
        self._publish_selection()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in _MODIFIERS:
            super().keyPressEvent(event)
        elif event.matches(Standard.Undo):
            self.undo()
        elif event.matches(Standard.Redo):
            self.redo()
        elif key == Key.Key_Backtab:
            self.window().focusPreviousChild()
        elif event.matches(Standard.InsertLineSeparator):  # Qt would insert U+2028
            self.insertPlainText("\n", typed=True)
        else:
            self._complete()  # only these keys are Qt's to act on, and so have to wait for a long paste
            if key in (Key.Key_Backspace, Key.Key_Delete):
                self._cross_soft_break(-1 if key == Key.Key_Backspace else 1)
            super().keyPressEvent(event)
            if event.matches(Standard.MoveToEndOfLine) or event.matches(Standard.SelectEndOfLine):
                self.keep_crlf_whole()

    def keep_crlf_whole(self) -> None:
        """The end of a CRLF line is before its CR. Only the arrow keys go between the two."""
        selection = self.workspace.selection
        caret = selection.caret
        if caret and self.workspace.text.read(caret - 1, min(caret + 1, self.workspace.text.size)) == b"\r\n":
            self.workspace.select(caret - 1 if selection.anchor == caret else selection.anchor, caret - 1)

    def _cross_soft_break(self, direction: int) -> None:
        cursor = self.textCursor()
        if not cursor.hasSelection() and self.positions.is_soft_break(cursor.position() - (direction < 0)):
            cursor.setPosition(cursor.position() + direction)
            self.setTextCursor(cursor)

    # From the workspace to Qt

    @contextmanager
    def _as_follower(self) -> Iterator[None]:
        was, self.following = self.following, True
        try:
            yield
        finally:
            self.following = was

    def _follow(self) -> None:
        if self.following or not is_showing(self):
            return
        self._take_slice()
        if self.complete:
            self._follow_selection()
        else:
            self._next_slice.start()

    def _complete(self) -> None:
        while not self.complete:
            self._take_slice()
        self._follow_selection()

    def _take_slice(self) -> None:
        if self.complete:
            return
        shown, text = self.positions.text, self.workspace.text
        start, old_end, new_end = text.difference(shown)
        end = min(new_end, start + _SLICE_BYTES)
        while text.read(start, end).count(b"\n") > _SLICE_LINES:
            end = (start + end) // 2
        if end < new_end:
            _, end = whole_characters(text, start, end)
            text = shown.replaced(start, old_end, text.read(start, end))
        self._rewrite(*self.positions.replace(text, start, old_end, end))

    def _rewrite(self, start: int, old_end: int, new_end: int) -> None:
        with self._as_follower():
            cursor = QTextCursor(self.document())
            cursor.setPosition(start)
            cursor.setPosition(old_end, QTextCursor.MoveMode.KeepAnchor)
            cursor.insertText(self.positions.display(start, new_end))

    def _follow_selection(self) -> None:
        selection, cursor = self.workspace.selection, self.textCursor()
        ends = whole_characters(self.positions.text, selection.start, selection.end)
        anchor, caret = ends if selection.anchor <= selection.caret else ends[::-1]
        if (anchor, caret) != self._cursor_offsets():
            cursor.setPosition(self.positions.position(anchor))
            cursor.setPosition(self.positions.position(caret), QTextCursor.MoveMode.KeepAnchor)
            scrolled = self.verticalScrollBar().value()
            with self._as_follower():
                self.setTextCursor(cursor)
                self.verticalScrollBar().setValue(scrolled)
        if self._reveal_when_complete:
            self.show_caret()
        self.viewport().update()

    # From Qt to the workspace

    def _cursor_offsets(self) -> tuple[int, int]:
        cursor = self.textCursor()
        return self.positions.offset(cursor.anchor()), self.positions.offset(cursor.position())

    def _publish_selection(self) -> None:
        if self.following or self._unread or not self.complete:
            return
        selection, offsets = self.workspace.selection, self._cursor_offsets()
        picked = whole_characters(self.positions.text, selection.start, selection.end)
        if selection.tokens is None or picked != tuple(sorted(offsets)):
            self.workspace.select(*offsets)

    def _note_change(self, position: int, removed: int, added: int) -> None:
        if not self.following:
            # Qt sometimes counts the paragraph mark that ends every document.
            excess = max(0, position + removed - self.positions.length)
            self._unread = position, removed - excess, added - excess

    def _read_back(self) -> None:
        if self._unread is None:
            return
        (position, removed, added), self._unread = self._unread, None
        length = self.document().characterCount() - 1
        if added < 0 or length != self.positions.length - removed + added:  # as after QTextDocument.clear
            position, removed, added = 0, self.positions.length, length
        cursor = QTextCursor(self.document())
        cursor.setPosition(position)
        cursor.setPosition(position + added, QTextCursor.MoveMode.KeepAnchor)
        inserted = cursor.selectedText().replace("\u2029", "\n")
        first, last = position, position + removed
        if removed and added > 1:  # Qt may report more than changed, and the rest may hold blanks
            before = self.positions.display(first, last)
            head = common_start(before, inserted)
            tail = len(inserted) - common_start(before[head:][::-1], inserted[head:][::-1])
            first, last = first + units(inserted[:head]), last - units(inserted[tail:])
            inserted = inserted[head:tail]
        start, end = self.positions.offset(first), self.positions.offset(last)

        shown, accepted = self.positions.text, False
        if self.complete:
            with self._as_follower():
                accepted = self.workspace.replace(start, end, inserted, typed=max(removed, added) <= 2)
        text = self.workspace.text if accepted else shown
        due = self.positions.replace(text, start, end, end + text.size - shown.size)
        made = position, position + removed, position + added
        if due != made or not accepted or displayed(inserted) != inserted:
            old_end = max(due[1], made[1])
            self._rewrite(min(due[0], position), old_end + added - removed, old_end + due[2] - due[1])
        self._follow()
