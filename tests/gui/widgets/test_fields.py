import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QPlainTextEdit

from explorer.gui.widgets.fields import choice, number
from explorer.gui.widgets.remember import remember


@pytest.mark.parametrize(
    ("typed", "value"),
    [("128k", 128_000), ("1.5M", 1_500_000), ("128,000", 128_000), ("9M", 2_000_000), ("128x", 7), ("", 0)],
)
def test_a_number_field_reads_all_that_was_typed(qtbot, typed, value):
    qtbot.addWidget(field := number("Limit", 0, 2_000_000, 7, "None"))
    field.show()
    field.activateWindow()
    qtbot.waitUntil(field.hasFocus)
    field.selectAll()
    qtbot.keyClicks(field, f"\b{typed}\r")
    assert (field.value(), field.text()) == (value, f"{value:,}" if value else "None")


@pytest.mark.parametrize("reason", [Qt.FocusReason.TabFocusReason, Qt.FocusReason.OtherFocusReason])
def test_a_digit_typed_right_after_the_focus_comes_is_kept(qtbot, reason):
    qtbot.addWidget(field := number("Limit", 0, 999, 0, "None"))
    field.show()
    field.activateWindow()
    qtbot.waitUntil(field.hasFocus)
    field.clearFocus()
    field.setFocus(reason)
    qtbot.keyClicks(field, "6")
    QApplication.processEvents()
    qtbot.keyClicks(field, "4\r")
    assert field.value() == 64


@pytest.mark.parametrize(
    ("make", "write", "read", "value"),
    [
        (QCheckBox, "setChecked", "isChecked", True),
        (QLineEdit, "setText", "text", "<b>"),
        (QPlainTextEdit, "setPlainText", "toPlainText", "a\nb"),
        (lambda: number("Size", 0, 99, 1), "setValue", "value", 42),
        (lambda: choice("Kind", {1: "One", 2: "Two"}), "setCurrentIndex", "currentIndex", 1),
    ],
)
def test_a_control_gets_back_its_value(workspace, make, write, read, value):
    first, second = make(), make()
    remember(workspace.preferences, "key", first)
    getattr(first, write)(value)
    remember(workspace.preferences, "key", second)
    assert getattr(second, read)() == value
