import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.gui.state.workspace import Slot
from tests.gui.driving import CONTROL, settle

Key = Qt.Key
TEXT = "One é\r\n" + "filler\n" * 20_000 + "one, ONE\xa0two"


def press(window, key, modifiers=Qt.KeyboardModifier.NoModifier):
    (QTest.keyClicks if isinstance(key, str) else QTest.keyClick)(window.focusWidget(), key, modifiers)
    settle(window.workspace)


@pytest.fixture
def bar(window):
    window.workspace.set_text(TEXT)
    press(window, Key.Key_R, CONTROL)
    return window.tokens.finder.bar


def test_keys_step_through_the_whole_text_and_go_round(window, bar):
    press(window, "one")
    editor, seen = window.tokens.editor, []
    for _ in range(4):
        seen.append((bar.status.text(), editor.selected_text(), editor.top_offset() > 0))
        press(window, Key.Key_Return)
    first = "1 of 3", "One", False
    assert seen == [first, ("2 of 3", "one", True), ("3 of 3", "ONE", True), first]
    press(window, Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    assert bar.status.text() == "1 of 3"
    bar.match_case.click()
    settle(window.workspace)
    assert (bar.status.text(), editor.selected_text()) == ("1 of 1", "one")
    press(window, Key.Key_Escape)
    assert editor.hasFocus() and not bar.isVisible() and editor.toPlainText() == TEXT


def test_replacing_is_exact_and_undone_in_one_step(window, bar, qtbot):
    press(window, "one")
    bar.template.setFocus()
    press(window, "1")
    press(window, Key.Key_Return)
    assert window.workspace.text.string() == (once := TEXT.replace("One", "1"))
    assert (bar.status.text(), window.tokens.editor.selected_text()) == ("1 of 2", "one")
    bar.replace_all()
    settle(window.workspace)
    assert window.workspace.text.string() == once.replace("one, ONE", "1, 1")
    assert bar.outcome.text() == "Replaced 2 matches."
    qtbot.waitUntil(lambda: bar.status.text() == "No matches")
    press(window, Key.Key_Z, CONTROL)
    assert window.workspace.text.string() == once


def test_a_bad_expression_is_reported_until_it_is_mended(window, bar):
    bar.is_regex.click()
    press(window, r"[\r\xa0")
    assert bar.status.text().startswith("Not a valid expression")
    press(window, "]")
    assert (bar.status.text(), window.tokens.editor.selected_text()) == ("1 of 2", "\r")


def test_a_replacement_of_an_earlier_text_is_dropped(window, bar, monkeypatch):
    press(window, "filler")
    monkeypatch.setattr("explorer.gui.editor.find_bar._PATIENCE_SECONDS", 0)
    bar.replace_all()
    window.workspace.replace(0, 0, "new ")
    settle(window.workspace)
    assert window.workspace.text.string() == f"new {TEXT}"


def test_a_preview_can_be_searched_and_not_changed(window):
    window.workspace.preview("a b a", "Example", (0, 1))
    settle(window.workspace)
    press(window, Key.Key_R, CONTROL)
    view = window.preview.view
    assert view.finder.bar.status.text() == "1 of 2" and not view.finder.bar.template.isVisible()
    press(window, Key.Key_Escape)
    assert view.editors[Slot.A].hasFocus() and window.preview.isVisible()


def test_replacing_from_end_to_end_keeps_the_file(open_window, tmp_path):
    (path := tmp_path / "a.txt").write_text('"quoted"')
    window = open_window(file=path)
    press(window, Key.Key_R, CONTROL)
    press(window, '"')
    window.tokens.finder.bar.replace_all()
    settle(window.workspace)
    press(window, Key.Key_S, CONTROL)
    assert path.read_text() == "quoted"
    press(window, Key.Key_Z, CONTROL)
    assert window.files.title == "a.txt (edited)"
