import threading

import pytest

from explorer import ExplorerError
from explorer.gui.state.workspace import Slot


@pytest.mark.parametrize("ending", ["opens", "fails", "is cancelled"])
def test_a_restored_b_waits_for_a_and_then_opens(qtbot, workspace, ending):
    release = threading.Event()

    def open_a(progress):
        release.wait(30)
        if ending == "fails":
            raise ExplorerError("It is gone.")

    workspace.loader(Slot.A).start(open_a)
    workspace.load(Slot.B, "bytes", download=False)
    qtbot.wait(300)
    assert workspace.tokenizer(Slot.B) is None and workspace.loader(Slot.B).busy
    if ending == "is cancelled":
        workspace.loader(Slot.A).cancel()
    release.set()
    qtbot.waitUntil(lambda: workspace.tokenizer(Slot.B) is not None, timeout=30_000)
