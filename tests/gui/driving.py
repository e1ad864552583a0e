"""Using the window as a person does."""

import re
import time

from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from explorer.gui.editor.clipboard import exact_mime_data
from explorer.gui.state.refresh import Refresher

CONTROL = Qt.KeyboardModifier.ControlModifier


def _refresh_is_due():
    """Some views wait for a gap in typing before they start their work."""
    windows = QApplication.topLevelWidgets()
    return any(each._timer.isActive() for window in windows for each in window.findChildren(Refresher))


def settle(workspace, timeout=60):
    """Run the event loop until no task is busy and no view has a refresh to make."""
    deadline, quiet = time.monotonic() + timeout, 0
    while quiet < 4:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        quiet = quiet + 1 if workspace.worker.idle and not (quiet == 3 and _refresh_is_due()) else 0
        if not quiet:
            assert time.monotonic() < deadline, [task.parent() for task in workspace.worker.busy]
            time.sleep(0.002)


def paste(editor, text):
    QApplication.clipboard().setMimeData(exact_mime_data(text))
    QTest.keyClick(editor, Qt.Key.Key_V, CONTROL)


def number(label):
    """The first number in a label, or None."""
    found = re.search(r"\d[\d,]*", label.text())
    return found and int(found[0].replace(",", ""))


def holds_the_text(editor):
    """Whether what Qt draws is the display form of the workspace's text."""
    held = editor.document().toRawText().replace("\u2029", "\n")
    return editor.complete and held == editor.positions.display(0, editor.positions.length)


def previewed(workspace):
    """A list that collects each text that is sent to the preview."""
    texts = []
    workspace.preview_requested.connect(lambda text, *_: texts.append(text))
    return texts


def offered(message):
    """The titles of a message's buttons."""
    return [button.text() for button in message.findChildren(QPushButton) if not button.isHidden()]


def cells(table, title):
    model = table.model()
    at = [model.headerData(each, Qt.Orientation.Horizontal) for each in range(model.columnCount())].index(
        title
    )
    return [model.index(row, at).data() for row in range(model.rowCount())]


def click(qtbot, table, row):
    place = table.visualRect(table.model().index(row, 0)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)


def choose(box, data):
    box.setCurrentIndex(box.findData(data))
    box.activated.emit(box.currentIndex())
