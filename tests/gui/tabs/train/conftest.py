import pytest
from PySide6.QtCore import QPoint, Qt

from explorer.gui.tabs.train import TrainTab
from explorer.gui.tabs.train.runner import RunState
from tests.gui.driving import settle
from tests.training.texts import prose


@pytest.fixture
def tab(window):
    window.workspace.show_tab("Train")
    settle(window.workspace)
    return window.findChild(TrainTab)


@pytest.fixture
def click(qtbot, window):
    def click(button):
        assert button.isEnabled() and button.isVisible()
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton, pos=button.rect().topLeft() + QPoint(8, 8))
        settle(window.workspace)

    return click


@pytest.fixture
def finish(qtbot, window, tab, click):
    """Sets the goal, presses the blue button, and waits for all that the form asks for."""

    def finish(amount=456):
        tab.form.amount.setValue(amount)
        click(tab.controls.start)
        qtbot.waitUntil(lambda: tab.runner.state in (RunState.DONE, RunState.EMPTY), timeout=60_000)
        settle(window.workspace)

    return finish


@pytest.fixture
def trained(window, tab, finish):
    window.workspace.set_text(prose("fr"))
    finish()
    return tab
