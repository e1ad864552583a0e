from hypothesis import example, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QMimeData, Qt

from explorer.gui.tabs.chat.text_box import TextBox

AWKWARD = st.text("a\n\r␍␎\u2028\u2029⸿\ufdd0\ufdd1⸎⸏\u00a0", max_size=6)


@settings(max_examples=60)
@given(st.lists(AWKWARD, min_size=1, max_size=4))
@example(["\r␍"])
@example(["␍", "\r"])
@example(["\r", "␍", "␎\r"])
def test_every_character_comes_back_as_it_was_given(qapp, parts):
    box = TextBox("Message", parts[0])
    box.moveCursor(box.textCursor().MoveOperation.End)
    for part in parts[1:]:
        (pasted := QMimeData()).setText(part)
        box.insertFromMimeData(pasted)
    assert box.text() == "".join(parts)


def test_shift_and_enter_type_a_line_feed(qtbot):
    qtbot.addWidget(box := TextBox("Message"))
    qtbot.keyClick(box, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    assert box.text() == "\n"
