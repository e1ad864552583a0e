import threading

import pytest
from PySide6.QtWidgets import QLabel

from explorer.base.errors import ExplorerError
from explorer.gui.widgets.veil import Veil
from tests.gui.driving import settle


class Shout(QLabel):
    """Shows the text in capitals. Its work waits for `go`."""

    def __init__(self, workspace):
        super().__init__()
        self.workspace, self.asked, self.shown, self.go = workspace, [], [], threading.Event()
        self.refresher = workspace.watch(self, self.refresh, workspace.text_changed)
        self.veil = Veil(self, self.refresher)

    def refresh(self):
        self.asked.append(text := self.workspace.text.string())

        def work(progress):
            self.go.wait(10)
            if text == "bad":
                raise ExplorerError("bad")
            return text.upper()

        self.refresher.run(work, self.shown.append)


@pytest.fixture
def view(qtbot, workspace):
    parent = QLabel()
    qtbot.addWidget(parent)
    view = Shout(workspace)
    view.setParent(parent)
    view.go.set()
    parent.show()
    settle(workspace)
    view.asked.clear()
    view.shown.clear()
    yield view
    view.go.set()


def begin(qtbot, view, text):
    view.go.clear()
    view.workspace.set_text(text)
    qtbot.waitUntil(lambda: view.refresher.task.busy)


def test_a_burst_of_signals_makes_one_refresh(view, workspace):
    for text in "abc":
        workspace.set_text(text)
    assert not view.refresher.current
    settle(workspace)
    assert (view.asked, view.shown, view.refresher.current) == (["c"], ["C"], True)


def test_a_hidden_view_does_nothing_and_comes_back_faded_until_it_has_caught_up(view, workspace):
    view.hide()
    workspace.set_text("a")
    settle(workspace)
    view.show()
    assert (view.asked, view.veil.isVisible()) == ([], True)
    settle(workspace)
    assert (view.shown, view.veil.isVisible()) == (["A"], False)


def test_a_result_of_earlier_inputs_is_never_shown_even_during_the_delay(qtbot, view, workspace):
    begin(qtbot, view, "old")
    view.refresher.delay = lambda: 100
    with qtbot.assertNotEmitted(view.refresher.cancelled):
        workspace.set_text("new")
    view.go.set()
    settle(workspace)
    assert view.refresher.current and (view.asked, view.shown) == (["old", "new"], ["NEW"])


@pytest.mark.parametrize("finishes_hidden", [False, True])
def test_hiding_a_view_stops_its_work_unless_it_asks_to_finish(qtbot, view, workspace, finishes_hidden):
    view.refresher.finishes_hidden = finishes_hidden
    begin(qtbot, view, "a")
    view.hide()
    assert view.refresher.task.busy == finishes_hidden
    view.go.set()
    view.show()
    settle(workspace)
    assert (view.shown, len(view.asked)) == (["A"], 1 if finishes_hidden else 2)


@pytest.mark.parametrize("ending", ["error", "cancel"])
def test_old_results_fade_if_no_new_ones_come(qtbot, view, ending):
    begin(qtbot, view, "bad")
    with qtbot.waitSignal(view.refresher.task.failed if ending == "error" else view.refresher.cancelled):
        view.go.set() if ending == "error" else view.refresher.task.cancel()
    qtbot.waitUntil(view.veil.isVisible)
    assert (view.shown, view.refresher.current) == ([], False)
