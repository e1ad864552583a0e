import io
import sys
import time

import numpy as np
import pytest

from explorer.cli.output import bold, print_json, print_table, printable, progress_bar


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_nothing_in_a_text_can_drive_the_terminal():
    assert (
        printable("a\x1b]0;x\x07\r\n\x9b\u202e\udc80 é語") == r"a\u001b]0;x\u0007\r\n\u009b\u202e\udc80 é語"
    )


def test_tables_align_wide_characters_and_numbers(capsys):
    print_table(("name", "tokens", "lossless"), [("日本語", 1234, True), ("e\u0301\n", 5, False)])
    assert capsys.readouterr().out.splitlines() == [
        "name    tokens  lossless",
        "日本語   1,234  yes",
        "e\u0301\\n          5  no",
    ]


def test_json_is_ascii_and_takes_numpy(capsys):
    print_json({"é": np.arange(2), "n": np.int32(3)})
    assert capsys.readouterr().out == '{"\\u00e9": [0, 1], "n": 3}\n'


@pytest.mark.parametrize(
    ("stream", "no_color", "styled"), [(Terminal, "", True), (Terminal, "1", False), (io.StringIO, "", False)]
)
def test_colour_is_only_for_a_terminal_that_wants_it(monkeypatch, stream, no_color, styled):
    monkeypatch.setattr(sys, "stdout", stream())
    for name, value in {"NO_COLOR": no_color, "TERM": "xterm", "WT_SESSION": "1"}.items():
        monkeypatch.setenv(name, value)
    assert (bold("a") != "a") == styled


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_a_progress_bar_is_only_for_a_terminal(monkeypatch, stream):
    monkeypatch.setattr(sys, "stderr", stream())
    with progress_bar("Reading") as progress:
        time.sleep(0.35)
        progress(50, 100)
    assert ("Reading:  50%" in sys.stderr.getvalue()) == (stream is Terminal)
