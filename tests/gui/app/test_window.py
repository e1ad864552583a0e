import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QCheckBox,
    QLabel,
    QMenu,
    QPushButton,
    QSlider,
    QTabWidget,
    QWidget,
)

from explorer.base.storage import resource
from explorer.gui import create_window
from explorer.gui.app.window import TABS
from explorer.gui.picker import VocabularyButton
from explorer.gui.state.workspace import Slot
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from tests.gui.driving import CONTROL, number, paste, settle


def test_the_names_of_the_contract(qtbot):
    window = create_window(vocabularies=["bytes", "whitespace"])
    qtbot.addWidget(window)
    tabs, count = window.findChild(QTabWidget, "tabs"), window.findChild(QLabel, "tokenCount")
    assert [tabs.tabText(index) for index in range(3)] == ["Tokens", "Merges", "Compare"]
    assert number(count) is None
    paste(window.findChild(QWidget, "editor"), "low lower")
    qtbot.waitUntil(lambda: number(count) == 9, timeout=60_000)
    assert window.findChild(QAbstractItemView, "mergeTable")
    count_b = window.findChild(QLabel, "compareCountB")
    assert number(count_b) is None
    tabs.setCurrentIndex(2)
    qtbot.waitUntil(lambda: number(count_b) is not None, timeout=60_000)
    assert number(count_b) == len(window.workspace.tokenizer(Slot.B).encode("low lower"))


def test_nothing_heavy_loads_before_the_first_paint():
    script = """
import sys
from PySide6.QtWidgets import QApplication
from explorer.gui import create_window
application, window = QApplication([]), create_window()
window.grab()
print(*{"numpy", "pyqtgraph", "huggingface_hub", "regex", "explorer.native._core"} & set(sys.modules))
"""
    result = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
        check=True,
    )
    assert result.stdout.strip() == ""


def test_a_vocabulary_that_cannot_be_opened_gives_no_count(open_window, tmp_path):
    window = open_window(tmp_path / "missing.json", "bytes")
    paste(window.tokens.editor, "text")
    settle(window.workspace)
    assert "missing.json" in window.message.text()
    assert number(window.tokens.count) is None


def test_an_unexpected_exception_is_shown_and_logged(qtbot, open_window, home):
    with qtbot.captureExceptions():
        window = open_window("bytes", "bytes")
        QTimer.singleShot(0, lambda: 1 / 0)
        qtbot.waitUntil(lambda: "ZeroDivisionError" in window.message.text())
    assert "Traceback" in (home / "errors.log").read_text()
    qtbot.keyClicks(window.tokens.editor, "on")
    qtbot.waitUntil(lambda: number(window.tokens.count) == 2)


def test_dropped_files_go_where_they_belong(open_window, tmp_path):
    window, text, data = open_window("bytes", "bytes"), tmp_path / "notes.json", QMimeData()
    text.write_text("[1]")
    data.setUrls([QUrl.fromLocalFile(path) for path in (text, resource("vocabularies/english.json"))])
    buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, buttons, keys))
    settle(window.workspace)
    assert window.workspace.text.string() == "[1]"
    assert window.workspace.origin(Slot.A).spec.endswith("english.json")


def test_a_view_s_entries_are_listed_while_it_is_showing(open_window):
    window = open_window("bytes", "bytes")
    entry = menu_action(window.tokens.ids, "Tools", "Probe", print)
    tools = next(menu for menu in window.findChildren(QMenu) if menu.title() == "&Tools")
    for showing in (True, False):
        window.tokens.ids.setVisible(showing)
        tools.popup(window.pos())
        assert (entry in tools.actions()) == showing
        tools.hide()
        settle(window.workspace)


def test_every_tab_fits_a_small_screen_and_names_its_controls(window):
    for index in range(window.tabs.count()):
        window.tabs.setCurrentIndex(index)
        settle(window.workspace)
        least = window.minimumSizeHint()
        assert least.width() <= 1280 and least.height() <= 660, window.tabs.tabText(index)
        for widget in window.findChildren(QWidget):
            reachable = widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            if reachable and not widget.focusProxy():
                titled = isinstance(widget, QAbstractButton) and widget.text()
                assert titled or widget.accessibleName() or widget.parent().accessibleName(), widget


def test_zoom_and_theme_reach_the_editor(qtbot, open_window):
    window = open_window("bytes", "bytes")
    editor = window.tokens.editor
    height = editor.fontMetrics().height()
    for _ in range(3):
        qtbot.keyClick(editor, Qt.Key.Key_Equal, Qt.KeyboardModifier.ControlModifier)
    assert editor.fontMetrics().height() > height
    theme.apply("dark")
    assert editor.grab().toImage().pixelColor(100, 150) == theme.DARK.base
    theme.apply("light")


def test_a_paste_reaches_the_editor_from_a_button(open_window):
    window = open_window("bytes", "bytes")
    button = window.findChild(VocabularyButton).button
    button.setFocus()
    paste(button, "low")
    assert window.workspace.text.string() == "low" and window.focusWidget() is window.tokens.editor
    window.show_tab("Merges")
    paste(window.view("Merges").all_tokens, "er")
    assert window.workspace.text.string() == "low"  # never into a text that is out of sight


def test_the_keyboard_reaches_every_control_in_reading_order(qtbot, open_window):
    window = open_window()
    window.workspace.set_text("strawberry")
    page = window.tokens.inspector.show_page("Steps")
    qtbot.waitUntil(page.slider.isVisible)

    def visited(move):
        stops = []
        while move() and window.focusWidget() not in stops:
            stops.append(window.focusWidget())
        return stops

    for title in TABS:
        window.enter_tab(title)
        settle(window.workspace)
        stops = visited(window.focusNextChild)
        controls = [
            each
            for kind in (QPushButton, QCheckBox, QSlider, QAbstractItemView)
            for each in window.findChildren(kind)
            if each.isVisible() and each.isEnabled() and each.focusPolicy() != Qt.FocusPolicy.NoFocus
        ]
        assert len(controls) > 3 and {each.focusProxy() or each for each in controls} <= set(stops)
        assert set(visited(window.focusPreviousChild)) == set(stops)

    window.enter_tab("Tokens")
    stops = visited(window.focusNextChild)
    assert stops.index(window.tokens.ids) < stops.index(page.play_button) < stops.index(page.slider)
    page.slider.setFocus()
    qtbot.keyClick(page.slider, Qt.Key.Key_1, CONTROL)
    assert window.focusWidget() is window.tokens.editor
