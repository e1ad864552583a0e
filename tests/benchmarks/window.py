"""A keystroke to new colours and count in the real window, and launch against a bare PySide6 window."""

import argparse
import gc
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from tests.benchmarks.contenders import peak_megabytes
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
import os, explorer.cli
from explorer.gui.app import application
create = application.create_window
def create_watched(*arguments, **options):
    window = create(*arguments, **options)
    workspace = window.workspace
    workspace.encoding_changed.connect(lambda slot: workspace.encoding(slot) is None or os._exit(0))
    return window
application.create_window = create_watched
explorer.cli.main()
"""


def launches(home):
    scripts = {
        "bare window with an editor": _UNTIL_PAINTED.format(_BARE),
        "ours, ready for typing": _UNTIL_PAINTED.format(_OURS),
        "ours, first count shown": _UNTIL_COUNTED,
    }
    # With compiled bytecode, as an installed program has. The median passes over the run that writes it.
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": f"{home}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
    # With no model on the computer, so that the built-in vocabulary opens on every machine.
    environment |= dict.fromkeys(("HF_HUB_CACHE", "TIKTOKEN_CACHE_DIR", "OLLAMA_MODELS"), f"{home}/none")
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


def texts():
    """Each case's text and caret. All but the last two have the same words in view."""
    english = corpora()["english"].read_bytes()[:9_000_000].decode(errors="ignore").encode()
    words = b" ".join(english.split())
    lines = "".join(found + "\n" for found in re.findall(r"\S.{0,59}(?= )", words.decode())).encode()
    lines *= 1 + 1_000_000 // lines.count(b"\n")
    long = (english * 12)[: 100_000_000 - 1000]  # the editor's limit, less room to type
    long = long.decode(errors="ignore").encode()
    yield "10 KB", english[:10_000].decode(errors="ignore").encode(), 5_000
    yield "100 MB", long, 5 * len(english) + 5_000
    yield "a million lines", lines[: -len(lines.split(b"\n", 1_000_000)[-1])], 25_000_000
    yield "10 MB on one line", (words * 2)[:10_000_000].decode(errors="ignore").encode(), 5_000_000


def type_into(path, caret, tab, cpu):
    """Open a file and type, in a process of its own. Prints the figures as JSON."""
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from explorer.core.text import whole_characters
    from explorer.gui import create_window
    from explorer.gui.editor import Editor
    from explorer.gui.state.workspace import Slot

    def wait(milliseconds):
        QTimer.singleShot(milliseconds, (loop := QEventLoop()).quit)
        loop.exec()  # unlike QTest.qWait, it lets the other threads run

    def rest():
        """Until the work on the whole text has begun and ended."""
        wait(1500)
        while not (window.started and workspace.worker.idle):
            wait(50)

    def press(key):
        start = clock()
        QTest.keyClick(editor, key)
        while any(workspace.encoding(slot) is None for slot in slots):
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        application.processEvents()  # refreshes and paints
        return 1000 * (clock() - start)

    clock, own_clock = (time.process_time, time.thread_time) if cpu else (time.perf_counter,) * 2
    sys.setswitchinterval(0.0002)  # these two as in `application.run`
    gc.disable()
    application, window = QApplication([]), create_window(["builtin-english", "builtin-multilingual"])
    workspace, slots = window.workspace, list(Slot)[: 1 + (tab == "Compare")]
    window.resize(1280, 800)
    window.show()
    window.show_tab(tab)
    rest()
    editor = next(each for each in window.findChildren(Editor) if each.isVisible())
    beats, pulse = [own_clock()], QTimer(interval=5)
    pulse.timeout.connect(lambda: beats.append(own_clock()))
    pulse.start()
    window.files.open(Path(path))
    rest()
    pulse.stop()
    assert workspace.text.size == Path(path).stat().st_size
    workspace.show_stretch(*whole_characters(workspace.text, caret, caret)[:1] * 2)
    wait(300)
    times = []
    for index, key in enumerate(KEYS):
        times.append(press(key))
        # A quick typist, who now and then stops for long enough that the work on the whole text begins.
        wait(1400 if index % 20 == 19 else 60)
    rest()
    window.close()
    figures = {
        "first": times[0],
        "median": statistics.median(times[1:]),
        "slowest": max(times[1:]),
        "stall": 1000 * max(later - beat for beat, later in pairwise(beats)),
        "memory": peak_megabytes(),
    }
    for slot in slots:
        assert len(workspace.encoding(slot)) == workspace.tokenizer(slot).count(workspace.text.read())
    print(json.dumps(figures))


def keystrokes(folder, rounds, cases, cpu):
    chosen = []
    for name, text, caret in texts():
        if not cases or name in ("10 KB", *cases):
            (path := Path(folder, f"{name}.txt")).write_bytes(text)
            chosen.append((name, path, caret))
    print("From a key to new colours and count: ms, and the ratio to 10 KB. Medians of the rounds.")
    print(f"{'':28}{'first key':>15}{'median later':>15}{'slowest later':>15}{'opening stall':>15}  peak MB")
    for tab in ("Tokens", "Compare"):
        runs, small = {name: [] for name, *_ in chosen}, None
        for name, path, caret in chosen * rounds:  # in turns, since the machine's speed drifts
            script = f"from tests.benchmarks.window import type_into; type_into{(str(path), caret, tab, cpu)}"
            with tempfile.TemporaryDirectory() as home:
                environment = {**os.environ, "TOKENIZER_EXPLORER_HOME": home}
                output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment)
            runs[name].append(json.loads(output))
        for name, path, _ in chosen:
            figures = {key: statistics.median(run[key] for run in runs[name]) for key in runs[name][0]}
            memory, small = figures.pop("memory"), small or figures
            cells = "".join(f"{value:9.1f}{value / small[key]:5.1f}x" for key, value in figures.items())
            share = "" if small is figures else f"{memory * 1e6 / path.stat().st_size:6.1f}x the text"
            print(f"  {tab + ', ' + name:26}{cells}{memory:9.0f}{share}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="time keys by CPU time, for a busy machine")
    parser.add_argument("cases", nargs="*", help='such as "100 MB"; by default all, and the launch')
    arguments = parser.parse_args()
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        corpora()  # before the home folder moves
        os.environ["TOKENIZER_EXPLORER_HOME"] = home
        if not arguments.cases:
            launches(home)
        keystrokes(home, arguments.rounds, arguments.cases, arguments.cpu)


if __name__ == "__main__":
    main()
