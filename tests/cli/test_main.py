import os
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

import explorer
from explorer.cli import command_names, main

ROOT = Path(explorer.__file__).parent.parent
pytestmark = pytest.mark.usefixtures("offline")


def start(*words, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-m", "explorer", *words], cwd=ROOT, **pipes | options)


def status_of(*words):
    try:
        return main(words)
    except SystemExit as exit:
        return exit.code


def test_help_lists_every_command_and_each_has_examples(capsys):
    assert status_of("--help") == 0
    overview = capsys.readouterr().out
    for name in command_names():
        assert f"\n  {name} " in overview
        assert status_of(name, "--help") == 0
        assert f"tokenizer-explorer {name}" in capsys.readouterr().out.partition("examples:")[2]
    assert status_of("--version") == 0
    assert capsys.readouterr().out == f"tokenizer-explorer {explorer.__version__}\n"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["encod", "-v", "bytes"], 2, "neither a file nor a command"),
        (["encode"], 2, "required: -v"),
        (["encode", "-v", "bytes", "--js"], 2, "unrecognized"),
        (["encode", "-v", "claude"], 1, "not public"),
        (["encode", "-v", "gpt-4o"], 1, "offline"),
        (["encode", "-v", "bytes", "no\nsuch\x1b[2J"], 1, r"no\nsuch\u001b[2J: "),
        (["encode", "-v", "bytes", find_spec("explorer.native._core").origin], 1, "binary file"),
        (["encode", "-v", "bytes", __file__, "--encoding", "klingon"], 1, "no text encoding"),
        (["vocabularies", "zzzz"], 1, "No vocabulary fits"),
    ],
)
def test_an_error_is_one_line(capsys, words, status, message):
    assert status_of(*words) == status
    out, err = capsys.readouterr()
    assert out == "" and err.count("\n") == 1 and message in err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_missing_display_is_said(capsys, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert status_of() == 1 and "no display" in capsys.readouterr().err


def test_a_command_imports_no_other_and_neither_qt_nor_rich():
    code = (
        "import sys; from explorer.cli import main; main(['encode', '-v', 'bytes', '--count']); "
        "print(*(name for name in sys.modules if 'commands.' in name or name in ('PySide6', 'rich')))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, input=b"a\r\n")
    assert output.split() == [b"3", b"explorer.cli.commands.encode"]


def test_a_closed_pipe_is_no_error():
    with start("encode", "-v", "bytes") as process:
        process.stdout.close()
        process.stdin.write(b"word " * 20_000)
        process.stdin.close()
        assert process.stderr.read() == b"" and process.wait() == 141


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_under_standard_output_is_one_line():
    with Path("/dev/full").open("wb") as full, start("encode", "-v", "bytes", stdout=full) as process:
        err = process.communicate(b"word")[1]
    assert process.returncode == 1 and err.count(b"\n") == 1 and b"disk is full" in err


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_ctrl_c_ends_a_command_that_waits_for_text():
    keyboard, terminal = os.openpty()
    # A shell that starts the tests in the background has them ignore this signal.
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with start("encode", "-v", "bytes", stdin=terminal, preexec_fn=heed) as process:
        assert b"Ctrl-D" in process.stderr.readline()
        time.sleep(0.3)  # Python misses a signal that comes just before it starts to read
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b"tokenizer-explorer: Interrupted.\n" and process.wait() == 130
    os.close(keyboard)
    os.close(terminal)


def test_closed_standard_streams_are_survived(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", None)
    monkeypatch.setattr(sys, "stdout", None)
    assert status_of("encode", "-v", "bytes", __file__) == 0
    assert status_of("encode", "-v", "bytes") == 1 and "input is closed" in capsys.readouterr().err
    sys.stdout.close()


@pytest.mark.parametrize("name", command_names())
def test_every_command_takes_a_vocabulary_after_v(capsys, name):
    assert status_of(name, "--help") == 0
    assert "-v VOCAB" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("plain", "flagged"),
    [
        ("facts bytes --json", "facts --json -v bytes"),
        ("diff bytes builtin-english --json", "diff builtin-english --json --vocabulary=bytes"),
        ("diff bytes builtin-english --json", "diff -v bytes -v builtin-english --json"),
        ("vocabularies llama", "vocabularies -v llama"),
    ],
)
def test_v_is_the_same_as_the_first_argument(capsys, plain, flagged):
    assert status_of(*plain.split()) == 0
    expected = capsys.readouterr().out
    assert status_of(*flagged.split()) == 0
    assert capsys.readouterr().out == expected


def test_facts_takes_the_default_vocabulary_and_refuses_a_second(capsys, monkeypatch):
    assert status_of("facts") == 2
    monkeypatch.setenv("TOKENIZER_EXPLORER_VOCABULARY", "bytes")
    assert status_of("facts", "--json") == 0 and '"size": 256' in capsys.readouterr().out
    assert status_of("facts", "-v", "builtin-english") == 0 and "BPE" in capsys.readouterr().out
    assert status_of("facts", "-v", "bytes", "builtin-english") == 2


def test_piped_output_is_utf_8_with_the_texts_own_line_ends(monkeypatch):
    if sys.platform != "win32":  # where it is so whatever the locale
        monkeypatch.setenv("PYTHONUTF8", "1")
    with start("encode", "-v", "characters") as process:
        out = process.communicate("नमस्ते".encode())[0]
    assert '"न"'.encode() in out and b"\r" not in out
