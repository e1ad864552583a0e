from PySide6.QtGui import QTextCursor

from explorer.gui.editor.rows import visible_rows
from tests.gui.driving import settle


def test_each_character_is_where_qt_puts_the_caret(window):
    text = "Rows that wrap at a space, " * 9 + "\n\tafter a tab\n" + "x" * 150 + "\n  spaces   \n"
    editor = window.tokens.editor
    editor.setPlainText(text)
    settle(window.workspace)
    rows, cursor = visible_rows(editor), QTextCursor(editor.document())
    assert rows[-1].is_last and len(rows) > 6
    for row in rows:
        for offset in range(row.start, row.end):
            cursor.setPosition(offset)
            assert abs(row.area.x() + row.x(offset - row.start) - editor.cursorRect(cursor).x()) <= 1
