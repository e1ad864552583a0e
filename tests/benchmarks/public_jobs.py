"""One job in this process, by whichever `explorer` is on the path: `python public_jobs.py JOB ARGUMENT...`.

It uses only names that every release has. It prints its figures and a summary of its result, as JSON.
"""

import contextlib
import hashlib
import io
import json
import os
import runpy
import statistics
import sys
import time
from pathlib import Path

KEYS = "the quick brown fox jumps over the lazy dog "
STARTED = float(os.environ.get("STARTED", 0))  # the parent's `time.monotonic()` as it started this process


def finish(result, **seconds):
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    figures = {f"{name.replace('_', ' ')}, ms": 1000 * value for name, value in seconds.items()}
    print(json.dumps({"result": result, "figures": {**figures, "peak, MB": peak}}), flush=True)
    os._exit(0)


def run_command_line(*words):
    sys.argv[1:] = words
    with contextlib.suppress(SystemExit):
        runpy.run_module("explorer", run_name="__main__")


def encode(vocabulary, file, threads):
    import explorer

    tokenizer, text = explorer.load(vocabulary), Path(file).read_bytes().decode()
    start = time.monotonic()
    encoding = tokenizer.encode(text, threads=int(threads))
    arrays = encoding.ids, encoding.starts, encoding.ends
    seconds = time.monotonic() - start
    finish([hashlib.sha256(each).hexdigest() for each in arrays], encoding=seconds)


def load(vocabulary):
    import explorer

    finish(len(explorer.load(vocabulary).encode(KEYS)), whole_process=time.monotonic() - STARTED)


def train(*files):
    import explorer

    merges = explorer.train(list(files), vocab_size=32_000).merges
    seconds = time.monotonic() - STARTED
    pairs = repr([(merge.left, merge.right) for merge in merges]).encode()
    finish(hashlib.sha256(pairs).hexdigest(), whole_process=seconds)


def compare(vocabulary, file):
    with contextlib.redirect_stdout(output := io.StringIO()):
        run_command_line("compare", "-v", vocabulary, file, "--limit", "512", "--json")
    finish(json.loads(output.getvalue())["results"][0]["tokens"], whole_process=time.monotonic() - STARTED)


def _in_the_window(act, *words):
    """Start the real program, and call `act(window)` from its event loop once the window is on the screen."""
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication, QMainWindow

    application = QApplication([])

    def look():
        for window in application.topLevelWidgets():
            if isinstance(window, QMainWindow) and window.windowHandle().isExposed():
                window.repaint()
                return act(window)
        QTimer.singleShot(0, look)

    QTimer.singleShot(0, look)
    run_command_line(*words)


def _wait(milliseconds):
    from PySide6.QtCore import QEventLoop, QTimer

    QTimer.singleShot(milliseconds, (loop := QEventLoop()).quit)
    loop.exec()


def _counts(window, *names):
    """Wait until these labels show their counts."""
    from PySide6.QtWidgets import QLabel

    labels = [window.findChild(QLabel, name) for name in names]
    while not all(label.text()[:1].isdigit() for label in labels):
        _wait(2)
    return [label.text() for label in labels]


def launch():
    def act(window):
        shown = time.monotonic() - STARTED
        finish(_counts(window, "tokenCount"), ready_for_typing=shown, first_count=time.monotonic() - STARTED)

    _in_the_window(act)


def typing(file, tab):
    def act(window):
        from PySide6.QtTest import QTest
        from PySide6.QtWidgets import QApplication, QPlainTextEdit, QTabWidget

        window.findChild(QTabWidget, "tabs").setCurrentIndex(0 if tab == "Tokens" else 2)
        names = ["tokenCount"] if tab == "Tokens" else ["compareCountA", "compareCountB"]
        _counts(window, *names)
        _wait(4000)  # for the work on the whole text, and the imports ahead of the first plot
        editor, times = next(each for each in window.findChildren(QPlainTextEdit) if each.isVisible()), []
        for key in KEYS:
            start = time.monotonic()
            QTest.keyClick(editor, key)
            counts = _counts(window, *names)
            QApplication.processEvents()  # refreshes and paints
            times.append(time.monotonic() - start)
            _wait(60)
        finish(counts, median_key=statistics.median(times))

    _in_the_window(act, file, "-v", "builtin-english", "-v", "builtin-multilingual")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
