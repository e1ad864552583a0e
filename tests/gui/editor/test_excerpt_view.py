"""A long text, of which Qt holds only a part, behaves as a whole."""

import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QInputMethodEvent, QTextCursor
from PySide6.QtWidgets import QApplication

import explorer
from explorer.gui.editor import Editor
from explorer.gui.editor.rows import visible_rows
from explorer.gui.state.workspace import Slot
from tests.gui.driving import CONTROL, holds_the_text, settle

Key, Move = Qt.Key, QTextCursor.MoveOperation
SHIFT, NONE = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.NoModifier
TEXTS = {
    "lines": "".join(f"line {number} é🦩\r\n" for number in range(20_000)),
    "one line": "".join(f"word{number} " for number in range(40_000)),
    "no spaces": "日本語のテキスト" * 15_000,
    "right to left": "مرحبا بالعالم 12 abc שלום\n" * 8_000,
    "empty lines": "\n" * 50_000,
}


@pytest.fixture
def editor(qtbot, workspace):
    workspace.set_vocabulary(Slot.A, explorer.load("bytes"))
    editor = Editor(workspace, Slot.A)
    qtbot.addWidget(editor)
    editor.resize(500, 200)
    editor.show()
    settle(workspace)
    editor.setPlainText(TEXTS["lines"])
    yield editor
    assert holds_the_text(editor)
    assert editor.document().characterCount() < 70_000 and editor.blockCount() < 3_100


def in_view(editor, offset):
    return any(row.holds(offset) for row in visible_rows(editor))


@pytest.mark.parametrize("name", TEXTS)
def test_the_scroll_bar_covers_the_whole_text(editor, name):
    editor.setPlainText(TEXTS[name])
    bar, size = editor.verticalScrollBar(), editor.workspace.text.size
    bar.setValue(bar.maximum())
    assert in_view(editor, size) and bar.value() == bar.maximum()
    bar.setValue(size // 2)
    assert in_view(editor, size // 2)
    for action, pages in ((bar.SliderAction.SliderPageStepAdd, 40), (bar.SliderAction.SliderPageStepSub, 80)):
        for _ in range(pages):
            before = visible_rows(editor)
            bar.triggerAction(action)
            after = visible_rows(editor)
            assert after[0].start != before[0].start
            assert after[0].start <= before[-1].end and before[0].start <= after[-1].end  # nothing is skipped
    bar.setValue(0)
    assert editor.top_offset() == 0


@pytest.mark.parametrize("name", TEXTS)
def test_keys_edit_the_whole_text_wherever_the_view_is(qtbot, editor, workspace, name):
    rng, data = random.Random(name), TEXTS[name].encode()
    editor.setPlainText(TEXTS[name])
    for _ in range(15):
        string = data.decode()
        first = rng.choice([0, len(string), rng.randint(0, len(string))])
        last = min(len(string), first + rng.choice([1, 50, len(string) // 8]))
        start, end = len(string[:first].encode()), len(string[:last].encode())
        workspace.select(*rng.sample([start, end], 2))
        editor.verticalScrollBar().setValue(rng.randint(0, len(data)))
        key = rng.choice([Key.Key_X, Key.Key_Return, *[Key.Key_Delete, Key.Key_Backspace] * (start < end)])
        qtbot.keyClick(editor, key)
        typed = {Key.Key_X: b"x", Key.Key_Return: b"\n"}.get(key, b"")
        data = data[:start] + typed + data[end:]
        assert workspace.text.read() == data and holds_the_text(editor)
        assert workspace.selection.caret == start + len(typed) and in_view(editor, start + len(typed))
    while workspace.text.string() != TEXTS[name]:
        assert workspace.document.can_undo
        qtbot.keyClick(editor, Key.Key_Z, CONTROL)
        assert holds_the_text(editor)


def test_selecting_reaches_beyond_the_excerpt(qtbot, editor, workspace):
    text = TEXTS["lines"]
    qtbot.keyClick(editor, Key.Key_Right)
    qtbot.keyClick(editor, Key.Key_End, CONTROL | SHIFT)
    qtbot.keyClick(editor, Key.Key_Left, SHIFT)
    qtbot.keyClick(editor, Key.Key_C, CONTROL)
    assert QApplication.clipboard().text() == text[1:-1]
    qtbot.keyClick(editor, Key.Key_Left)
    assert (workspace.selection.anchor, workspace.selection.caret) == (1, 1) and in_view(editor, 1)

    editor.verticalScrollBar().setValue(200_000)
    qtbot.mouseClick(editor.viewport(), Qt.MouseButton.LeftButton, SHIFT, QPoint(40, 40))
    assert workspace.selection.anchor == 1 and 200_000 < workspace.selection.caret < 201_000
    qtbot.keyClick(editor, Key.Key_A, CONTROL)
    assert in_view(editor, 200_000)
    qtbot.keyClick(editor, Key.Key_X, CONTROL)
    assert (QApplication.clipboard().text(), editor.toPlainText()) == (text, "")


def test_a_drag_keeps_its_anchor_while_the_view_scrolls(qtbot, editor, workspace):
    qtbot.mousePress(editor.viewport(), Qt.MouseButton.LeftButton, NONE, QPoint(40, 40))
    anchor = workspace.selection.anchor
    editor.verticalScrollBar().setValue(200_000)
    qtbot.mouseMove(editor.viewport(), QPoint(60, 60))
    qtbot.mouseRelease(editor.viewport(), Qt.MouseButton.LeftButton, NONE, QPoint(60, 60))
    assert workspace.selection.anchor == anchor and workspace.selection.caret > 200_000


def test_the_text_cursor_has_the_whole_text_s_positions(qtbot, editor):
    text = TEXTS["lines"]
    at = text.index("line 15000")
    cursor = editor.textCursor()
    cursor.setPosition(len(text[:at].encode("utf-16-le")) // 2)
    cursor.movePosition(Move.Right, QTextCursor.MoveMode.KeepAnchor, 10)
    editor.setTextCursor(cursor)
    assert editor.textCursor().selectedText() == "line 15000"
    qtbot.keyClicks(editor, "x")
    editor.textCursor().insertText("y")
    editor.moveCursor(Move.End)
    editor.insertPlainText("z")
    text = text.replace("line 15000", "xy") + "z"
    assert editor.toPlainText() == text
    assert editor.textCursor().position() == len(text.encode("utf-16-le")) // 2


def test_an_input_method_writes_at_a_caret_that_is_out_of_view(editor, workspace):
    editor.verticalScrollBar().setValue(200_000)
    QApplication.sendEvent(editor, QInputMethodEvent("にほ", []))
    commit = QInputMethodEvent()
    commit.setCommitString("日本")
    QApplication.sendEvent(editor, commit)
    assert editor.toPlainText() == "日本" + TEXTS["lines"] and in_view(editor, 0)


def test_an_edit_before_the_view_leaves_the_view_in_place(editor, workspace):
    editor.verticalScrollBar().setValue(200_000)
    top = editor.top_offset()
    workspace.replace(0, 0, "new\n")
    assert editor.top_offset() == top + 4


def test_a_long_copy_and_paste_are_exact(editor, monkeypatch):
    monkeypatch.setattr("explorer.gui.editor.clipboard.LONG_BYTES", 1000)
    editor.setPlainText(text := "a\0\r\n\xa0\u2029🦩" * 20_000)
    editor.selectAll()
    editor.cut()
    assert QApplication.clipboard().text() == text
    editor.paste()
    assert editor.toPlainText() == text
