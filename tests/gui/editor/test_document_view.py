"""The text that is tokenized is exactly what was typed, pasted or opened."""

import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent, QInputMethodEvent, QTextCursor
from PySide6.QtWidgets import QApplication

import explorer
from explorer.gui.editor import Editor
from explorer.gui.state.workspace import Slot
from tests.gui.driving import CONTROL, holds_the_text, paste, settle

Key = Qt.Key
AWKWARD = "\ufeffa\r\nb\rc\xa0d\u2028e\u2029f\ufdd0\ufdd1\ufffc\0🦩\n"


@pytest.fixture
def open_editor(qtbot, workspace):
    def open_editor(slot=Slot.A, width=500):
        workspace.set_vocabulary(slot, explorer.load("bytes"))
        editor = Editor(workspace, slot)
        qtbot.addWidget(editor)
        editor.resize(width, 200)
        editor.show()
        settle(workspace)
        return editor

    return open_editor


@pytest.fixture
def editor(open_editor):
    editor = open_editor()
    yield editor
    assert holds_the_text(editor)


def test_awkward_characters_survive_editing_undo_and_copy(qtbot, editor):
    paste(editor, AWKWARD)
    qtbot.keyClicks(editor, "xy")
    assert editor.toPlainText() == AWKWARD + "xy"
    qtbot.keyClick(editor, Key.Key_Z, CONTROL)
    qtbot.keyClick(editor, Key.Key_A, CONTROL)
    QApplication.clipboard().clear()
    qtbot.keyClick(editor, Key.Key_X, CONTROL)
    assert (QApplication.clipboard().text(), editor.toPlainText()) == (AWKWARD, "")
    editor.undo()
    assert editor.toPlainText() == AWKWARD


def test_a_pasted_lone_surrogate_is_replaced_and_not_dropped(editor):
    paste(editor, "a\r\n🦩\ud83e b\r\udc00")
    assert editor.toPlainText() == "a\r\n🦩\ufffd b\r\ufffd"


def test_the_process_ends_cleanly_with_copied_text_on_the_clipboard():
    script = """
from PySide6.QtWidgets import QApplication
from explorer.gui import create_window
application, window = QApplication([]), create_window()
window.tokens.editor.setPlainText("copied")
window.tokens.editor.selectAll()
window.tokens.editor.copy()
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3]).returncode == 0


def test_the_usual_methods_are_exact(editor):
    editor.setPlainText(AWKWARD)
    editor.moveCursor(QTextCursor.MoveOperation.End)
    editor.insertPlainText("\r")
    editor.textCursor().insertText("x\u2028\ny")
    editor.appendPlainText("\xa0")
    assert editor.toPlainText() == AWKWARD + "\rx\u2028\ny\n\xa0"


def test_edits_made_through_qt_s_document_are_read_back(editor):
    editor.setPlainText("old\r\n" * 3000)
    editor.document().setPlainText("new\n🦩")
    assert editor.toPlainText() == "new\n🦩"
    editor.setProperty("plainText", "z" * 20_000)
    assert editor.toPlainText() == "z" * 20_000
    editor.document().clear()
    assert editor.toPlainText() == ""


def test_a_paste_past_the_limit_is_refused(qtbot, editor, workspace, monkeypatch):
    monkeypatch.setattr("explorer.core.document.EDITOR_BYTES", 4)
    editor.setPlainText("full")
    with qtbot.waitSignals([workspace.notified] * 2):
        paste(editor, "more")
        qtbot.keyClicks(editor, "x")
    assert editor.toPlainText() == "full"


def test_typing_at_the_end_of_a_crlf_line_keeps_its_line_end(qtbot, editor):
    editor.setPlainText("top\r\nend")
    qtbot.keyClick(editor, Key.Key_End)
    qtbot.keyClicks(editor, "!")
    assert editor.toPlainText() == "top!\r\nend"


def test_enter_is_a_newline_with_or_without_shift(qtbot, editor):
    qtbot.keyClick(editor, Key.Key_Return)
    qtbot.keyClick(editor, Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    assert editor.toPlainText() == "\n\n"


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("key", [Key.Key_Backspace, Key.Key_Delete, Key.Key_X])
def test_a_soft_break_is_no_part_of_the_text(qtbot, editor, side, key):
    text = "0123456789" * 2000
    editor.setPlainText(text)
    at, cursor = editor.document().firstBlock().length() - 1, editor.textCursor()
    assert at < len(text)
    cursor.setPosition(at + side)
    editor.setTextCursor(cursor)
    qtbot.keyClick(editor, key)
    assert (
        editor.toPlainText()
        == {
            Key.Key_Backspace: text[: at - 1] + text[at:],
            Key.Key_Delete: text[:at] + text[at + 1 :],
            Key.Key_X: text[:at] + "x" + text[at:],
        }[key]
    )


def test_an_input_method_composes_outside_the_text(editor, workspace):
    editor.setPlainText("a\r\xa0b")
    workspace.select(2, 2)
    QApplication.sendEvent(editor, QInputMethodEvent("にほ", []))
    editor.repaint()
    assert editor.toPlainText() == "a\r\xa0b"
    commit = QInputMethodEvent()
    commit.setCommitString("日本")
    QApplication.sendEvent(editor, commit)
    assert editor.toPlainText() == "a\r日本\xa0b"
    commit.setCommitString("曜", -1, 1)
    QApplication.sendEvent(editor, commit)
    assert editor.toPlainText() == "a\r日曜\xa0b"


def test_dropped_text_is_exact(editor):
    data = QMimeData()
    data.setData("text/plain", AWKWARD.encode())
    buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    editor.dropEvent(QDropEvent(QPointF(20, 20), Qt.DropAction.CopyAction, data, buttons, keys))
    assert editor.toPlainText() == AWKWARD


def test_a_key_pressed_while_a_long_paste_is_taken_in_lands_after_it(qtbot, editor, monkeypatch):
    monkeypatch.setattr("explorer.gui.editor.clipboard.LONG_BYTES", 1000)
    text = "é line\r\n" * 100_000
    paste(editor, text)
    assert not editor.workspace.text.size
    qtbot.keyClicks(editor, "x")
    settle(editor.workspace)
    assert editor.workspace.text.size
    assert editor.toPlainText() == text + "x"


def test_two_editors_share_the_text_and_scroll_together(qtbot, editor, open_editor, workspace):
    narrow = open_editor(Slot.B, 250)
    editor.scroll_with(narrow)
    narrow.scroll_with(editor)
    editor.setPlainText("a line that wraps in the narrow editor\n" * 200)
    qtbot.keyClicks(narrow, "b")
    editor.verticalScrollBar().setValue(100)
    assert narrow.top_offset() == editor.top_offset() > 0
    assert holds_the_text(narrow)


def test_a_hidden_editor_catches_up_when_shown(editor, workspace):
    editor.hide()
    workspace.set_text(AWKWARD)
    settle(workspace)
    assert editor.document().isEmpty() and workspace.encoding(Slot.A) is None
    editor.show()
    settle(workspace)
    assert len(workspace.encoding(Slot.A)) == len(AWKWARD.encode())
