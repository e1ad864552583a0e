"""A workspace by itself, or the whole window, closed when the test ends."""

from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from explorer import gui
from explorer.gui.app.window import TABS
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.compare import tab as compare
from explorer.gui.tabs.vocabulary import tab as vocabulary_tab
from explorer.gui.widgets import theme
from explorer.gui.widgets.subviews import build_view
from tests.gui.driving import settle
from tests.gui.offline_vocabularies import vocabulary


def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.qt_log_ignore("This plugin does not support", extend=True))


@pytest.fixture(autouse=True)
def no_key_is_held(qapp):
    """After a simulated Shift+Enter, Qt takes Shift to be held until the next key, even in a later test."""
    if QApplication.keyboardModifiers():
        QTest.keyRelease(QWidget(), Qt.Key.Key_F8)
    assert not QApplication.keyboardModifiers()


@pytest.fixture(autouse=True)
def first_launch_is_built_in(request, monkeypatch):
    """Whatever this computer's caches hold. A test that uses `host` has caches of its own."""
    if "host" not in request.fixturenames:
        monkeypatch.setattr("explorer.gui.app.vocabularies._find_real", lambda progress: (None, None))


@pytest.fixture
def qtbot(qtbot):
    """Waits as long as `settle`. A view's first result needs imports, which are slow on a busy machine."""
    qtbot.waitUntil = partial(qtbot.waitUntil, timeout=60_000)
    return qtbot


@pytest.fixture
def workspace(qapp):
    """Empty: give it vocabularies with `set_vocabulary`."""
    theme.apply("light")
    workspace = Workspace()
    yield workspace
    workspace.close()


@pytest.fixture
def open_window(qtbot):
    """`open_window(A, B, file=...)` shows the real window, settled. A and B are specs or Tokenizers."""

    def open_window(*vocabularies, file=None):
        specs = [str(each) if not hasattr(each, "model") else "bytes" for each in vocabularies]
        window = gui.create_window(specs, file)
        qtbot.addWidget(window)
        window.show()
        window.activateWindow()
        qtbot.waitExposed(window)
        qtbot.waitUntil(lambda: window.started, timeout=60_000)
        settle(window.workspace)
        for slot, each in zip(Slot, vocabularies, strict=False):
            if hasattr(each, "model"):
                window.workspace.set_vocabulary(slot, each)
        settle(window.workspace)
        return window

    return open_window


@pytest.fixture
def window(open_window):
    """With the built-in vocabularies."""
    return open_window()


@pytest.fixture
def show_report(qtbot, workspace):
    """`show_report(title, A, B)` shows a report view. A and B are Tokenizers or `vocabulary` names."""

    def show(title, *names):
        for slot, name in zip(Slot, names, strict=False):
            workspace.set_vocabulary(slot, vocabulary(name) if isinstance(name, str) else name)
        view = build_view((TABS | compare.VIEWS | vocabulary_tab.VIEWS)[title], workspace)
        qtbot.addWidget(view)
        view.resize(1200, 560)
        view.show()
        return view

    return show
