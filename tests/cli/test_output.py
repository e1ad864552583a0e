import io
import re
import sys
import time

import numpy as np
import pytest

from explorer.cli.output import bold, print_json, print_table, printable, progress_bar, token_painters


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def terminal_settings(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: False)


def drawn(monkeypatch, header, rows):
    monkeypatch.setattr(sys, "stdout", Terminal())
    print_table(header, rows)
    return [line.rstrip() for line in re.sub(r"\x1b\[[\d;]*m", "", sys.stdout.getvalue()).splitlines()]


def test_a_terminals_table_wraps_words_and_reads_no_markup(monkeypatch):
    rows = [("[red]a[/]", 1234567, "[/b] :smile: and then some more words"), ("日本語", 5, "\\[x]")]
    assert drawn(monkeypatch, ("[b]name", "tokens", "about"), rows) == [
        "[b]name       tokens  about",
        "[red]a[/]  1,234,567  [/b] :smile: and",
        "                      then some more",
        "                      words",
        "日本語             5  \\[x]",
    ]


def test_a_narrow_terminal_cuts_nothing_and_breaks_no_number(monkeypatch):
    lines = drawn(monkeypatch, (), [("y" * 50, *[1234567] * 8)])
    assert lines[0].split()[1:] == ["1,234,567"] * 8 and "".join(lines).count("y") == 50


def test_a_pipe_gets_whole_plain_lines(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    print_table(("a", "b"), [("[red]word " * 500, 1)])
    assert capsys.readouterr().out.splitlines()[1:] == ["[red]word " * 500 + "  1"]


def test_neighbouring_tokens_differ_in_tint(monkeypatch):
    monkeypatch.setattr(sys, "stdout", Terminal())
    painted = {paint("[/b]") for paint in token_painters()}
    assert len(painted) == 5 and all(re.fullmatch(r"\x1b\[[\d;]+m\[/b]\x1b\[0m", each) for each in painted)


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
    with progress_bar("Quick") as progress:
        progress(1, 2)
    assert sys.stderr.getvalue() == ""
    with progress_bar("Reading [/b]") as progress:
        time.sleep(0.35)
        progress(50, 100)
    assert bool(re.search(r"Reading \[/b].* 50%", sys.stderr.getvalue())) == (stream is Terminal)
