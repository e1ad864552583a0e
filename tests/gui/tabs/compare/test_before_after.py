import pytest
from PySide6.QtCore import Qt

from explorer.gui.state.versions import Pin
from explorer.gui.state.workspace import EncodeOptions, Slot
from explorer.gui.widgets.labels import isolated
from tests.analysis.small_vocabularies import small
from tests.gui.driving import cells, click, settle

LEFT = Qt.MouseButton.LeftButton
TEXT = "You should always keep the answer short."


@pytest.fixture
def pinned(qtbot, open_window):
    window = open_window(small("english"))
    window.workspace.set_text(TEXT)
    qtbot.mouseClick(window.tokens.pin.pin_button, LEFT)
    window.workspace.replace(10, 17, "")
    return window


def show_changes(qtbot, window):
    qtbot.mouseClick(window.tokens.pin.changes_button, LEFT)
    view = window.view("Compare").view("Before and After")
    qtbot.waitUntil(lambda: view.pinned.refresher.current)
    return view


def test_both_counts_follow_the_edits_the_vocabulary_and_the_options(qtbot, pinned):
    workspace, change = pinned.workspace, pinned.tokens.pin.change
    qtbot.waitUntil(lambda: change.text() == "8 to 7 tokens: 1 fewer (12%)")
    workspace.set_vocabulary(Slot.A, other := small("wordpiece"))
    workspace.set_options(EncodeOptions(add_special=True))
    counts = [other.count(text, add_special=True) for text in (TEXT, workspace.text.string())]
    qtbot.waitUntil(lambda: change.text().startswith("{} to {} tokens".format(*counts)))
    workspace.set_text("日")
    qtbot.waitUntil(lambda: change.text().endswith("with 1 more character lost"))
    qtbot.mouseClick(pinned.tokens.pin.pin_button, LEFT)
    assert not change.isVisible() and not workspace.drafts.values["pin"]


def test_a_change_is_listed_and_found_and_the_pinned_text_stays_as_it_was(qtbot, pinned):
    view, workspace = show_changes(qtbot, pinned), pinned.workspace
    pair, pin = view.pinned, Pin.of(workspace)
    assert (cells(pair.table, "Before"), cells(pair.table, "Change")) == ([isolated("·always")], ["-1"])
    click(qtbot, pair.table, 0)
    assert (pin.selection.start, pin.selection.end, workspace.selection.caret) == (10, 17, 10)
    assert view.isVisible()
    qtbot.keyClicks(pair.before.editor, "x")
    assert pin.text.string() == pair.before.editor.toPlainText() == TEXT
    qtbot.mouseClick(view.restore_button, LEFT)
    qtbot.waitUntil(pair.note.isVisible)
    workspace.undo()
    assert "always" not in workspace.text.string()


def test_the_pin_comes_back_after_a_restart(pinned, open_window):
    pinned.close()
    window = open_window(small("english"))
    assert window.tokens.pin.change.text().startswith("8 to 7 tokens")


def test_two_files_leave_the_text_and_the_pin_alone(qtbot, pinned, tmp_path):
    view, workspace = show_changes(qtbot, pinned), pinned.workspace
    text = workspace.text
    (tmp_path / "old.txt").write_text("the cat and the dog", "utf-16")
    (tmp_path / "new.txt").write_text("the cat and the", "utf-8-sig")
    view.open_files(tmp_path / "old.txt", tmp_path / "new.txt")
    qtbot.waitUntil(lambda: cells(view.files.table, "Before") == [isolated("·dog")])
    view.open_files(tmp_path / "old.txt", tmp_path / "missing.txt")
    settle(workspace)
    assert "missing.txt" in pinned.message.text() and view.files.isVisible()
    qtbot.mouseClick(view.close_button, LEFT)
    assert view.pinned.isVisible() and workspace.text is text and Pin.of(workspace).text.string() == TEXT


def test_a_rewrite_pins_the_text_that_it_replaces(qtbot, open_window):
    window = open_window(small("english"))
    window.workspace.set_text('{\n    "n": 42\n}')
    page = window.tokens.inspector.show_page("Where tokens go")
    qtbot.waitUntil(lambda: page.rewrites.current and bool(page.cards.shown))
    saving = page.cards.shown[0].saving
    qtbot.mouseClick(page.cards.shown[0].button, LEFT)
    qtbot.waitUntil(lambda: window.tokens.pin.change.text().startswith(f"{saving.before} to {saving.after} "))
