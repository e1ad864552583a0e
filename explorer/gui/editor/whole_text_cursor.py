"""What `textCursor()` returns when Qt holds only an excerpt: a cursor with the whole text's positions."""

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QTextCursor, QTextDocument

from explorer.core.text import whole_characters
from explorer.gui.editor.positions import displayed, units
from explorer.gui.state.workspace import Workspace

Move = QTextCursor.MoveOperation
Mode = QTextCursor.MoveMode
_NEARBY_BYTES = 16_000  # on each side: a move by a word or a line goes no further


class WholeTextCursor(QTextCursor):
    """Moves, selects and edits as a QTextCursor does. Its block and its formats are the excerpt's."""

    def __init__(self, cursor: QTextCursor, workspace: Workspace, anchor: int, caret: int) -> None:
        super().__init__(cursor)
        self._workspace = workspace
        self.offsets = anchor, caret

    def anchor(self) -> int:
        return self._workspace.text.units_before(self.offsets[0])

    def position(self) -> int:
        return self._workspace.text.units_before(self.offsets[1])

    def selectionStart(self) -> int:
        return min(self.anchor(), self.position())

    def selectionEnd(self) -> int:
        return max(self.anchor(), self.position())

    def hasSelection(self) -> bool:
        return self.offsets[0] != self.offsets[1]

    def atStart(self) -> bool:
        return self.offsets[1] == 0

    def atEnd(self) -> bool:
        return self.offsets[1] >= self._workspace.text.size

    def selectedText(self) -> str:
        return self._workspace.text.read(*sorted(self.offsets)).decode().replace("\n", "\u2029")

    def clearSelection(self) -> None:
        self._go(self.offsets[1], Mode.MoveAnchor)

    def setPosition(self, pos: int, /, mode: Mode = Mode.MoveAnchor) -> None:
        self._go(self._workspace.text.offset_of_unit(pos), mode)

    def movePosition(self, op: Move, /, mode: Mode = Mode.MoveAnchor, n: int = 1) -> bool:
        before = self.offsets[1]
        if op in (Move.Start, Move.End):
            self._go(0 if op == Move.Start else self._workspace.text.size, mode)
        elif op in (Move.Left, Move.Right) and mode == Mode.MoveAnchor and self.hasSelection():
            self._go(min(self.offsets) if op == Move.Left else max(self.offsets), mode)
        else:
            steps = 1000 if op in (Move.Left, Move.Right, Move.NextCharacter, Move.PreviousCharacter) else 4
            for done in range(0, n, steps):
                self._go(self._nearby(QTextCursor.movePosition, op, mode, min(steps, n - done))[1], mode)
        return self.offsets[1] != before

    def select(self, selection: QTextCursor.SelectionType, /) -> None:
        everything = selection == QTextCursor.SelectionType.Document
        self.offsets = (
            (0, self._workspace.text.size) if everything else self._nearby(QTextCursor.select, selection)
        )

    def insertText(self, text: str, /, *_: Any) -> None:
        start, end = whole_characters(self._workspace.text, *self._range())
        if self._workspace.replace(start, end, text):
            self._go(self._workspace.selection.caret, Mode.MoveAnchor)

    def removeSelectedText(self) -> None:
        self.insertText("")

    def deleteChar(self) -> None:
        self._delete(Move.NextCharacter)

    def deletePreviousChar(self) -> None:
        self._delete(Move.PreviousCharacter)

    def _delete(self, direction: Move) -> None:
        if not self.hasSelection():
            self.movePosition(direction, Mode.KeepAnchor)
        self.removeSelectedText()

    def _range(self) -> list[int]:
        return sorted(min(offset, self._workspace.text.size) for offset in self.offsets)

    def _go(self, offset: int, mode: Mode) -> None:
        self.offsets = offset if mode == Mode.MoveAnchor else self.offsets[0], offset

    def _nearby(self, act: Callable[..., object], *arguments: object) -> tuple[int, int]:
        """The anchor and caret after Qt has acted on a copy of the text around the caret."""
        text, caret = self._workspace.text, min(self.offsets[1], self._workspace.text.size)
        start, end = whole_characters(text, max(0, caret - _NEARBY_BYTES), caret + _NEARBY_BYTES)
        document = QTextDocument(displayed(text.read(start, end).decode()))
        cursor, base = QTextCursor(document), text.units_before(start)
        cursor.setPosition(units(text.read(start, caret).decode()))
        act(cursor, *arguments)
        return text.offset_of_unit(base + cursor.anchor()), text.offset_of_unit(base + cursor.position())
