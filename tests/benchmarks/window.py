"""A keystroke to new colours and count in the real window, and launch against a bare PySide6 window."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.corpus import corpora

ROOT = Path(__file__).parents[2]
KEYS = "the quick brown fox jumps over the lazy dog "
LAUNCHES = 9

_UNTIL_PAINTED = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow, QPlainTextEdit
application = QApplication([])
{}
window.show()
while not window.windowHandle().isExposed():
    application.processEvents()
window.repaint()
os._exit(0)
"""
_BARE = "window = QMainWindow(); window.setCentralWidget(QPlainTextEdit()); window.resize(1280, 800)"
_OURS = "import explorer.cli, explorer.gui; window = explorer.gui.create_window()"
_UNTIL_COUNTED = """
import os, explorer.cli, explorer.gui
from PySide6.QtWidgets import QApplication
application, window = QApplication([]), explorer.gui.create_window()
window.workspace.encoding_changed.connect(lambda slot: window.workspace.encoding(slot) is None or os._exit(0))
window.show()
application.exec()
"""


def launches(home):
    scripts = {
        "bare window with an editor": _UNTIL_PAINTED.format(_BARE),
        "ours, ready for typing": _UNTIL_PAINTED.format(_OURS),
        "ours, first count shown": _UNTIL_COUNTED,
    }
    # With compiled bytecode, as an installed program has. The median passes over the run that writes it.
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": f"{home}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
    times = {name: [] for name in scripts}
    for _ in range(LAUNCHES):
        for name, script in scripts.items():
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-c", script],
                cwd=ROOT,
                env=environment,
                check=True,
                stderr=subprocess.DEVNULL,
            )
            times[name].append(time.perf_counter() - start)
    bare = statistics.median(next(iter(times.values())))
    print("Launch")
    for name, seconds in times.items():
        print(
            f"  {name:30}{statistics.median(seconds) * 1000:8.0f} ms{statistics.median(seconds) / bare:7.2f}x"
        )


def keystrokes():
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from explorer.gui import create_window
    from explorer.gui.editor import Editor
    from explorer.gui.state.workspace import Slot
    from tests.gui.driving import settle

    english = corpora()["english"].read_text("utf-8")
    english *= 1 + 10_000_000 // len(english)
    texts = {
        "10 KB": english[:10_000],
        "10 MB": english[:10_000_000],
        "1 MB on one line": " ".join(english[:1_500_000].split())[:1_000_000],
    }
    application, window = QApplication.instance() or QApplication([]), create_window()
    workspace = window.workspace
    window.resize(1280, 800)
    window.show()
    while not window.started:
        settle(workspace)
    print("Keystroke to new colours and count (median, and the slowest but one)")
    for tab, slots in (("Tokens", [Slot.A]), ("Compare", list(Slot))):
        window.show_tab(tab)
        editors = [editor for editor in window.findChildren(Editor) if editor.isVisible()]
        medians = []
        for name, text in texts.items():
            workspace.set_text(text)
            middle = len(text[: len(text) // 2].encode())
            settle(workspace)
            while not all(editor.complete for editor in editors):
                settle(workspace)
            workspace.show_stretch(middle, middle)
            settle(workspace)
            times = []
            for key in KEYS:
                start = time.perf_counter()
                QTest.keyClick(editors[0], key)
                while any(workspace.encoding(slot) is None for slot in slots):
                    application.processEvents()
                application.processEvents()  # refreshes and paints
                times.append(time.perf_counter() - start)
                QTest.qWait(60)  # a quick typist: what the last key started may still be running
            assert len(workspace.encoding(Slot.A)) == len(
                workspace.tokenizer(Slot.A).encode(workspace.text.read())
            )
            medians.append(statistics.median(times))
            figures = f"{medians[-1] * 1000:8.1f} ms{medians[-1] / medians[0]:7.2f}x"
            print(f"  {tab + ', ' + name:30}{figures}{sorted(times)[-2] * 1000:8.1f} ms")
    window.close()


def main():
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        corpora()  # before the home folder moves
        os.environ["TOKENIZER_EXPLORER_HOME"] = home
        launches(home)
        keystrokes()


if __name__ == "__main__":
    main()
