import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import explorer
from explorer.core.live import LiveEncoding
from explorer.core.text import Text
from explorer.gui.editor.budget import crossing
from tests.gui.driving import CONTROL, settle
from tests.gui.offline_vocabularies import vocabulary


@pytest.mark.parametrize(("budget", "offset"), [(1, 1), (2, 1), (3, 3), (4, None)])
def test_a_character_that_fits_in_part_does_not_fit(budget, offset):
    assert crossing(LiveEncoding.of(explorer.load("bytes"), Text.of("aéb".encode())), budget) == offset


def test_room_is_left_for_the_end_token():
    tokenizer, data = vocabulary("wordpiece"), b"a b c d e f"
    encoding = LiveEncoding.of(tokenizer, Text.of(data), add_special=True)
    assert len(encoding) == 8
    for budget in range(2, 8):
        assert len(tokenizer.encode(data[: crossing(encoding, budget)], add_special=True)) == budget


def test_a_typed_budget_is_judged_drawn_and_kept(open_window):
    window = open_window("bytes")
    workspace, editor, budget = window.workspace, window.tokens.editor, window.tokens.budget
    workspace.set_text("x" * 1003)
    workspace.show_stretch(1003, 1003)
    settle(workspace)
    QTest.keyClick(editor, Qt.Key.Key_T, CONTROL)
    settle(workspace)
    plain = editor.viewport().grab().toImage()
    QTest.keyClicks(window.focusWidget(), "1k")
    assert budget.status.text() == "3 over" and editor.viewport().grab().toImage() != plain
    budget.show_button.click()
    assert editor.selected_text() == "xxx"
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Delete)
    settle(workspace)
    assert budget.status.text() == "Fits, 0 left" and not budget.show_button.isEnabled()
    window.close()
    assert open_window().tokens.budget.limit.value() == 1000
