import threading

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QPushButton, QTabBar

from tests.gui.driving import paste, settle


def test_messages_and_progress_move_no_control(qtbot, open_window):
    window, release = open_window("bytes", "bytes"), threading.Event()
    controls = [each for kind in (QAbstractButton, QTabBar) for each in window.findChildren(kind)]
    controls = [each for each in controls if each.isVisible()]

    def places():
        return [(each.mapTo(window, QPoint()), each.size()) for each in controls]

    before, button = places(), window.bar.buttons[0]
    window.workspace.notify("A long error. " * 60, "error")
    window.workspace.loader(button.slot).start(lambda _: release.wait(30))
    qtbot.waitUntil(button.progress.isVisible)
    qtbot.wait(20)
    assert places() == before and window.message.height() > window.status.height()
    assert not window.message.geometry().intersects(window.status.tray.geometry())
    button.progress.findChild(QPushButton).click()
    release.set()
    assert not window.status.tray.isVisible()


def test_an_error_goes_when_it_no_longer_holds(open_window, tmp_path):
    window = open_window("bytes", "bytes")
    window.bar.add.open(str(tmp_path / "missing.json"))
    settle(window.workspace)
    window.files.open(path := tmp_path / "notes.txt")
    settle(window.workspace)
    window.workspace.notify("Nothing was copied.", "warning")
    settle(window.workspace)
    paste(window.tokens.editor, "a")
    assert "notes.txt" in window.message.text()
    path.write_text("a")
    window.files.open(path)
    settle(window.workspace)
    window.message.clear()  # that the file took the place of the text
    assert "missing.json" in window.message.text()
    window.bar.add.open("characters")
    assert not window.message.isVisible()
