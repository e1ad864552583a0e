import threading

import pytest
from PySide6.QtCore import QObject

from explorer import ExplorerError
from tests.gui.driving import settle


def until_cancelled(started):
    def work(progress):
        started.set()
        while True:
            progress(1, 2)
            threading.Event().wait(0.001)

    return work


def test_only_the_newest_request_is_answered(workspace):
    task, started, answers = workspace.worker.task(workspace), threading.Event(), []
    task.start(until_cancelled(started), answers.append)
    started.wait()
    for value in range(5):
        task.start(lambda _, value=value: value, answers.append)
    settle(workspace)
    assert answers == [4]


def test_a_long_task_does_not_hold_up_another(qtbot, workspace):
    slow, quick, answers = workspace.worker.task(workspace), workspace.worker.task(workspace), []
    with qtbot.waitSignal(slow.progressed):
        slow.start(until_cancelled(threading.Event()), answers.append)
    quick.start(lambda _: "quick", answers.append, patience=10)
    assert answers == ["quick"] and slow.busy
    slow.cancel()
    assert not slow.busy


@pytest.mark.parametrize("error", [ExplorerError("no"), MemoryError(), KeyError("bug")])
def test_errors_arrive_on_the_gui_thread(qtbot, workspace, error):
    def work(progress):
        raise error

    task, seen = workspace.worker.task(workspace), []
    with qtbot.captureExceptions() as unexpected:
        task.start(work, failed=lambda error: seen.append((type(error), threading.current_thread())))
        settle(workspace)
    assert seen == [(ExplorerError, threading.main_thread())]
    assert len(unexpected) == isinstance(error, KeyError)


def test_work_stops_with_its_owner(workspace):
    owner, started = QObject(), threading.Event()
    workspace.worker.task(owner).start(until_cancelled(started))
    started.wait()
    thread = workspace.worker._tasks[-1]._lane.thread
    owner.deleteLater()
    settle(workspace)
    thread.join(5)
    assert not thread.is_alive()
