"""Editing in a QPlainTextEdit that is only a view of the workspace's text, so no character is altered."""

from functools import partial

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDragLeaveEvent, QDropEvent, QInputMethodEvent, QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QApplication, QWidget

from explorer.base.limits import MB
from explorer.core.text import Text, common_start
from explorer.gui.editor.clipboard import exact_mime_data, exact_text, long_utf8
from explorer.gui.editor.excerpt_view import ExcerptView
from explorer.gui.editor.positions import displayed, units
from explorer.gui.editor.whole_text_cursor import WholeTextCursor
from explorer.gui.state.workspace import Workspace

Key = Qt.Key
Standard = QKeySequence.StandardKey
Move = QTextCursor.MoveOperation
Mode = QTextCursor.MoveMode

# On X11 Qt copies the selection each time it changes. A longer one is copied only when the user asks.
DRAG_BYTES = 4 * MB
_MODIFIERS = (Key.Key_Shift, Key.Key_Control, Key.Key_Alt, Key.Key_AltGr, Key.Key_Meta)
_CARET_KEYS = (
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown),
    *(Key.Key_Home, Key.Key_End, Key.Key_Backspace, Key.Key_Delete, Key.Key_Return, Key.Key_Enter),
)


class ExactEdit(ExcerptView):
    """Text from outside (paste, drop, input method, the methods below) goes to the document first. What Qt
    edits by itself (typing, deleting) is read back from it."""

    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(workspace, parent)
        self.paste_task = workspace.worker.task(self)
        self._pasting: bytes | None = None  # a long paste that is being prepared off the GUI thread
        self._held_keys: list[QKeyEvent] = []  # pressed meanwhile
        self.document().contentsChange.connect(self._note_change)
        self.document().contentsChanged.connect(self._read_back)

    # QPlainTextEdit's own interface, made exact and extended to the whole text

    def toPlainText(self) -> str:
        self._finish_paste()
        return self.workspace.text.string()

    def setPlainText(self, text: str) -> None:
        self._finish_paste()
        self.workspace.set_text(text)

    def insertPlainText(self, text: str | Text, *, typed: bool = False) -> None:
        self._finish_paste()
        start, end = sorted(self._selected())
        self.workspace.replace(start, end, text, typed=typed)
        self.show_caret()

    def appendPlainText(self, text: str) -> None:
        self._finish_paste()
        size = self.workspace.text.size
        self.workspace.replace(size, size, f"\n{text}" if size else text)

    def clear(self) -> None:
        self.setPlainText("")

    def textCursor(self) -> QTextCursor:
        self._finish_paste()
        self._catch_up()
        cursor = self._qt_cursor()
        return cursor if self.short else WholeTextCursor(cursor, self.workspace, *self._selected())

    def setTextCursor(self, cursor: QTextCursor) -> None:
        if isinstance(cursor, WholeTextCursor):
            self.workspace.select(*cursor.offsets)
        else:
            super().setTextCursor(cursor)
        self._catch_up()
        self.show_caret()

    def moveCursor(self, operation: Move, /, mode: Mode = Mode.MoveAnchor) -> None:
        self._finish_paste()
        self._catch_up()
        if operation in (Move.Start, Move.End):
            caret = 0 if operation == Move.Start else self.workspace.text.size
            self.workspace.select(caret if mode == Mode.MoveAnchor else self._selected()[0], caret)
        else:
            self.show_caret()
            super().moveCursor(operation, mode)
        self.show_caret()

    def selectAll(self) -> None:
        self._finish_paste()
        self.workspace.select(0, self.workspace.text.size)

    def undo(self) -> None:
        self._finish_paste()
        self.workspace.undo()
        self.show_caret()

    def redo(self) -> None:
        self.workspace.redo()
        self.show_caret()

    def selected_text(self) -> str:
        return self.workspace.text.read(*sorted(self._selected())).decode()

    def copy(self) -> None:
        if data := self.workspace.text.read(*sorted(self._selected())):
            QApplication.clipboard().setMimeData(exact_mime_data(data))

    def cut(self) -> None:
        self.copy()
        self.insertPlainText("")

    def createMimeDataFromSelection(self) -> QMimeData:
        self._publish_selection()
        start, end = sorted(self._selected())
        data = exact_mime_data(self.workspace.text.read(start, end) if end - start <= DRAG_BYTES else b"")
        if end - start > DRAG_BYTES:
            data.clear()
        return data

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """Dropped files are left to the window."""
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def insertFromMimeData(self, source: QMimeData) -> None:
        self._finish_paste()
        if (data := long_utf8(source)) is not None:
            self._pasting = data
            self.paste_task.start(lambda _: Text.checked(data), self._pasted, lambda _: self._finish_paste())
        elif text := exact_text(source):
            self.insertPlainText(text)

    def dropEvent(self, event: QDropEvent) -> None:
        super().dragLeaveEvent(QDragLeaveEvent())
        if not self.canInsertFromMimeData(event.mimeData()):
            event.ignore()
            return
        self._catch_up()
        text, dropped = self.workspace.text, exact_text(event.mimeData())
        at = self.positions.offset(self.cursorForPosition(event.position().toPoint()).position())
        start, end = sorted(self._selected())
        if event.source() not in (self, self.viewport()) or event.dropAction() != Qt.DropAction.MoveAction:
            self.workspace.replace(at, at, dropped)
        elif at < start:
            self.workspace.replace(at, end, dropped + text.read(at, start).decode())
        elif at > end:
            self.workspace.replace(start, at, text.read(end, at).decode() + dropped)
        event.setDropAction(Qt.DropAction.CopyAction)  # or the source would remove its selection as well
        event.accept()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._catch_up()
        if event.commitString() or event.preeditString() or event.replacementLength():
            self._finish_paste()
            self.show_caret()
        cursor = self._qt_cursor()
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
        if event.key() in _MODIFIERS:
            super().keyPressEvent(event)
        elif self._pasting is not None:
            self._held_keys.append(QKeyEvent(event.type(), event.key(), event.modifiers(), event.text()))
        elif event.key() == Key.Key_Backtab:
            self.window().focusPreviousChild()
        elif not self._run_command(event):
            self._leave_to_qt(event)

    def keep_crlf_whole(self) -> None:
        """The end of a CRLF line is before its CR. Only the arrow keys go between the two."""
        selection = self.workspace.selection
        caret = selection.caret
        if caret and self.workspace.text.read(caret - 1, min(caret + 1, self.workspace.text.size)) == b"\r\n":
            self.workspace.select(caret - 1 if selection.anchor == caret else selection.anchor, caret - 1)

    def _run_command(self, event: QKeyEvent) -> bool:
        """Act on a key that Qt would apply to the excerpt alone, or to a history of its own."""
        for keys, command in (
            (Standard.Undo, self.undo),
            (Standard.Redo, self.redo),
            (Standard.Copy, self.copy),
            (Standard.Cut, self.cut),
            (Standard.Paste, self.paste),
            (Standard.SelectAll, self.selectAll),
            (Standard.MoveToStartOfDocument, partial(self.moveCursor, Move.Start)),
            (Standard.MoveToEndOfDocument, partial(self.moveCursor, Move.End)),
            (Standard.SelectStartOfDocument, partial(self.moveCursor, Move.Start, Mode.KeepAnchor)),
            (Standard.SelectEndOfDocument, partial(self.moveCursor, Move.End, Mode.KeepAnchor)),
            (Standard.InsertParagraphSeparator, partial(self.insertPlainText, "\n", typed=True)),
            (Standard.InsertLineSeparator, partial(self.insertPlainText, "\n", typed=True)),  # not U+2028
        ):
            if event.matches(keys):
                command()
                return True
        return False

    def _leave_to_qt(self, event: QKeyEvent) -> None:
        if not self.complete:
            self._catch_up()
        key = event.key()
        at_caret = key in _CARET_KEYS or (event.text() and key != Key.Key_Escape)
        if at_caret and not self.short:
            self.show_caret()
        if key in (Key.Key_Backspace, Key.Key_Delete):
            self._cross_soft_break(-1 if key == Key.Key_Backspace else 1)
        super().keyPressEvent(event)
        if event.matches(Standard.MoveToEndOfLine) or event.matches(Standard.SelectEndOfLine):
            self.keep_crlf_whole()
        if at_caret and not self.short:
            self.show_caret()

    def _cross_soft_break(self, direction: int) -> None:
        cursor = self._qt_cursor()
        if not cursor.hasSelection() and self.positions.is_soft_break(cursor.position() - (direction < 0)):
            cursor.setPosition(cursor.position() + direction)
            super().setTextCursor(cursor)

    def _finish_paste(self) -> None:
        """What cannot wait for the task does its work here."""
        if self._pasting is not None:
            self.paste_task.cancel()
            self._pasted(Text.checked(self._pasting))

    def _pasted(self, text: Text) -> None:
        keys, self._held_keys, self._pasting = self._held_keys, [], None
        self.insertPlainText(text)
        for key in keys:
            self.keyPressEvent(key)

    # From Qt to the workspace

    def _note_change(self, position: int, removed: int, added: int) -> None:
        if not self.following:
            # Qt sometimes counts the paragraph mark that ends every document.
            excess = max(0, position + removed - self.positions.length)
            self._unread = position, removed - excess, added - excess

    def _read_back(self) -> None:
        if self._unread is None:
            return
        (position, removed, added), self._unread = self._unread, None
        positions, length = self.positions, self.document().characterCount() - 1
        if added < 0 or length != positions.length - removed + added:  # as after QTextDocument.clear
            position, removed, added = 0, positions.length, length
        start, end, inserted = self._edit_made(position, removed, added)

        shown, accepted = positions.text, False
        with self._as_follower():
            if self.complete:
                accepted = self.workspace.replace(start, end, inserted, typed=max(end - start, added) <= 4)
            text = self.workspace.text if accepted else shown
            if start < positions.start or end > positions.end or added > positions.length + 1000:
                self._start_afresh(text, start)
                self._hold_around(start)
                self._reveal_when_shown = True
            else:
                due = positions.replace(text, start, end, end + text.size - shown.size)
                made = position, position + removed, position + added
                if due != made or not accepted or displayed(inserted) != inserted:
                    old_end = max(due[1], made[1])
                    self._rewrite(min(due[0], position), old_end + added - removed, old_end + due[2] - due[1])
                self._measure()
        self._follow()

    def _edit_made(self, position: int, removed: int, added: int) -> tuple[int, int, str]:
        """The bytes of the whole text that Qt's edit replaces, and what with."""
        positions, cursor = self.positions, QTextCursor(self.document())
        cursor.setPosition(position)
        cursor.setPosition(position + added, Mode.KeepAnchor)
        inserted = cursor.selectedText().replace("\u2029", "\n")
        first, last = position, position + removed
        if removed and not positions.whole and self.complete:
            start, end = sorted(self._selected())
            clipped = positions.clipped(start), positions.clipped(end)
            if clipped == (positions.offset(first), positions.offset(last)):
                return start, end, inserted
            if removed == positions.length:  # the document was cleared or set
                return 0, positions.text.size, inserted
        if removed and added > 1:  # Qt may report more than changed, and the rest may hold blanks
            before = positions.display(first, last)
            head = common_start(before, inserted)
            tail = len(inserted) - common_start(before[head:][::-1], inserted[head:][::-1])
            first, last = first + units(inserted[:head]), last - units(inserted[tail:])
            inserted = inserted[head:tail]
        return positions.offset(first), positions.offset(last), inserted
