from PySide6.QtWidgets import QWidget

from explorer.gui.editor.counts import LossLabel
from tests.formats import samples
from tests.gui.driving import paste, settle


def test_a_note_that_bears_on_the_count_is_beside_it(open_window, tmp_path):
    window = open_window(str(samples.place(tmp_path, samples.folders()["pair"])), "bytes")
    paste(window.findChild(QWidget, "editor"), "low")
    settle(window.workspace)
    text = window.findChild(LossLabel).text()
    assert "assumed to be GPT-2's" in text
