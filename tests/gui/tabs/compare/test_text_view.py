from PySide6.QtCore import Qt

from explorer.gui.state.workspace import Slot
from tests.analysis.small_vocabularies import small
from tests.gui.driving import CONTROL


def test_why_and_steps_explain_the_side_that_is_clicked(qtbot, open_window):
    window = open_window(small("english"), small("wordpiece"))
    window.workspace.set_text("strawberry")
    window.show_tab("Compare")
    view = window.view("Compare").text_view
    assert not view.pages.isVisible()
    qtbot.keyClick(window, Qt.Key.Key_1, CONTROL | Qt.KeyboardModifier.AltModifier)
    assert view.pages.isVisible()
    for slot in (Slot.B, Slot.A, Slot.B):
        tokenizer = window.workspace.tokenizer(slot)
        ids = tokenizer.encode("strawberry").ids.tolist()
        qtbot.mouseClick(view.side_by_side.editors[slot].viewport(), Qt.MouseButton.LeftButton)
        why = view.inspect("Why")
        qtbot.waitUntil(lambda why=why, ids=ids: why.tokens.ids == ids)
        steps = view.inspect("Steps")
        qtbot.waitUntil(lambda steps=steps: steps.refresher.current)
        steps.slider.setValue(steps.slider.maximum())
        assert steps.canvas.accessibleDescription().split() == list(map(tokenizer.token_text, ids))
    window.workspace.remove(1)
    qtbot.waitUntil(lambda: view.pages.slot is Slot.A)
