from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.tokens.samples import samples
from tests.gui.driving import CONTROL, number, paste, settle


def test_nothing_done_in_a_preview_touches_the_text(qtbot, open_window):
    window = open_window("bytes", "characters")
    workspace = window.workspace
    workspace.set_text("my prompt")
    workspace.preview("café", "A word")
    editor = window.preview.view.editors[Slot.A]
    qtbot.keyClicks(editor, "x\b\b")
    qtbot.keyClick(editor, Qt.Key.Key_Z, CONTROL)
    paste(editor, "more")
    workspace.swap()
    settle(workspace)
    assert [number(window.findChild(QLabel, f"previewCount{slot.value}")) for slot in Slot] == [4, 5]
    assert not window.tokens.isVisible()
    qtbot.keyClick(editor, Qt.Key.Key_Escape)
    assert window.tokens.isVisible() and not window.preview.isVisible()
    assert workspace.text.string() == "my prompt"
    workspace.preview("another")
    window.preview.use_button.click()
    assert workspace.text.string() == "another"
    workspace.undo()
    workspace.preview("a third")
    window.close()
    assert open_window().workspace.text.string() == "my prompt"


def test_a_sample_fills_the_empty_editor_and_leaves_a_text_alone(qtbot, open_window):
    window = open_window("bytes", "bytes")
    buttons, entries = window.tokens.sample_buttons, window.tokens.samples_menu.actions()
    assert buttons.isVisible()
    qtbot.mouseClick(buttons.buttons["Code"], Qt.MouseButton.LeftButton)
    assert window.workspace.text.string() == samples()["Code"] and not buttons.isVisible()
    entries[0].trigger()
    assert window.workspace.text.string() == samples()[entries[0].text()]
    window.workspace.set_text("mine")
    entries[1].trigger()
    assert window.workspace.text.string() == "mine"
    assert window.preview.workspace.text.string() == samples()[entries[1].text()]
