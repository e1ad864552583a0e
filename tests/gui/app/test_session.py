import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import explorer
from explorer.gui import create_window
from explorer.gui.state.workspace import EncodeOptions, Slot, VocabularySpec
from explorer.library import DEFAULTS
from tests.gui.driving import number, paste, settle

ROOT = Path(__file__).parents[3]
TEXT = "\ufeffkept\r\n\xa0"


@pytest.fixture
def stored(home):
    return Path(shutil.copytree(ROOT / "tests/fixtures/windows", home / "windows"))


def test_the_first_format_opens(stored, open_window):
    window = open_window()
    workspace = window.workspace
    assert window.tokens.editor.selected_text() == "café"
    assert number(window.tokens.count) == 11
    assert workspace.origin(Slot.B) == VocabularySpec("builtin-english")
    assert [extra.origin for extra in workspace.entries()[2:]] == [VocabularySpec("whitespace")]
    assert workspace.options == EncodeOptions(parse_special=False, add_special=True)
    assert window.tabs.currentIndex() == 0
    window.restore_tab()
    assert window.tabs.tabText(window.tabs.currentIndex()) == "Compare"


def test_text_and_vocabulary_come_back_after_a_kill(open_window):
    script = f"""
import json
import os
from PySide6.QtWidgets import QApplication
from explorer.base.storage import data_folder
from explorer.gui import create_window
application, window = QApplication([]), create_window(["bytes", "bytes"])
window.workspace.set_text({TEXT!a})
state = data_folder() / "windows/window-1.json"
while not (state.exists() and "bytes" in state.read_text()):
    application.processEvents()
    application.thread().msleep(10)
os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, timeout=120).returncode == 9
    window = open_window()
    assert (window.workspace.text.string(), number(window.tokens.count)) == (TEXT, len(TEXT.encode()))


def test_two_windows_keep_their_own_texts(open_window):
    windows = [open_window("bytes", "bytes") for _ in range(2)]
    for window, text in zip(windows, ("one", "two"), strict=True):
        paste(window.tokens.editor, text)
        window.close()
    assert {open_window().workspace.text.string() for _ in range(2)} == {"one", "two"}


def test_keeping_no_text_holds_for_every_window(stored, open_window):
    first, second = open_window(), open_window()
    paste(second.tokens.editor, "private")
    first.session.keep_text(False)
    first.close()
    second.close()
    assert not list(stored.glob("*.txt"))
    assert not open_window().session.keeps_text


@pytest.mark.parametrize("name", ["window-1.json", "window-1.txt", "settings.json"])
def test_damaged_state_is_set_aside(stored, open_window, name):
    (stored / name).write_bytes(b'{"ver\xff')
    window = open_window()
    assert "set aside" in window.message.text()
    assert window.workspace.text.string() == ("" if name.endswith("txt") else "café noir\n")
    window.close()
    assert (stored / f"{name}.damaged-1").read_bytes() == b'{"ver\xff'


def test_a_later_release_s_state_is_left_alone(stored, open_window):
    (stored / "window-1.json").write_text('{"version": 99}')
    window = open_window()
    assert "later" in window.message.text()
    window.close()
    assert (stored / "window-1.json").read_text() == '{"version": 99}'
    assert (stored / "window-1.txt").stat().st_size == 11


def test_a_vocabulary_that_has_gone_gives_way_to_a_built_in_one(stored, open_window):
    state = stored / "window-1.json"
    state.write_text(state.read_text().replace('"bytes"', '"/gone/tokenizer.json"'))
    window = open_window()
    assert "tokenizer.json" in window.message.text()
    assert window.workspace.origin(Slot.A) == VocabularySpec("builtin-english")


def test_a_full_disk_is_reported_and_spoils_nothing(qtbot, stored, open_window, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "full")

    window = open_window()
    settle(window.workspace)
    monkeypatch.setattr(os, "fsync", full)
    paste(window.tokens.editor, "more")
    qtbot.waitUntil(lambda: "the disk is full" in window.message.text())
    window.close()
    assert (stored / "window-1.txt").read_bytes() == "café noir\n".encode()


def test_the_window_works_where_nothing_can_be_stored(home, open_window):
    (home / "windows").write_text("a file in the folder's place")
    window = open_window("bytes", "bytes")
    paste(window.tokens.editor, "abc")
    settle(window.workspace)
    assert "Nothing can be stored" in window.message.text()
    assert number(window.tokens.count) == 3


def test_the_editor_comes_back_scrolled_to_the_caret(qtbot, open_window):
    window = open_window("bytes", "bytes")
    paste(window.tokens.editor, "line\n" * 500)
    window.close()
    editor = open_window().tokens.editor
    assert editor.textCursor().blockNumber() == 500
    assert editor.viewport().rect().contains(editor.cursorRect().center())


def test_ticked_vocabularies_come_back_in_order_past_one_that_is_gone(open_window, tmp_path):
    first = open_window()
    specs = [DEFAULTS[1], str(tmp_path / "gone.json"), "bytes", "characters"]
    for spec in specs:
        first.workspace.add_extra(replace(explorer.load("bytes")), VocabularySpec(spec))
    first.close()
    window = open_window()
    restored = [extra.origin.spec for extra in window.workspace.entries()[2:]]
    assert restored == [specs[0], *specs[2:]] and "gone.json" in window.message.text()


def test_the_second_format_opens(home, open_window):
    shutil.copytree(ROOT / "tests/fixtures/windows-2", home / "windows")
    window = open_window()
    workspace = window.workspace
    window.restore_tab()
    assert [each.origin.spec for each in workspace.entries()] == ["bytes", "builtin-english", "whitespace"]
    assert window.tokens.editor.selected_text() == "café"
    assert workspace.options == EncodeOptions(parse_special=False, add_special=True)
    assert [workspace.colors.number(name, 8) for name in ("bytes", "whitespace")] == [5, 3]
    assert workspace.drafts.get("example.note", "") == "déjà vu"
    assert window.view("Vocabulary").view("Diff").isVisible()


def test_the_first_format_is_stored_again_whole_even_if_nothing_had_loaded(stored, qtbot):
    before = json.loads((stored / "window-1.json").read_text())
    qtbot.addWidget(window := create_window())
    window.close()
    after = json.loads((stored / "window-1.json").read_text())
    assert after["version"] == 2
    assert after["vocabularies"] == [*before["vocabularies"].values(), *before["extras"]]
    assert before["preferences"].items() <= after["preferences"].items()
    assert (after["options"], after["selection"]) == (before["options"], before["selection"])


def test_drafts_and_colours_come_back(open_window):
    window = open_window("bytes", "characters", "whitespace")
    window.workspace.drafts.set("chat", ["\ud800é"])
    window.workspace.remove(0)
    colours = [each.button.swatch for each in window.bar.buttons]
    window.close()
    window = open_window()
    assert window.workspace.drafts.get("chat", []) == ["\ud800é"]
    assert [each.button.swatch for each in window.bar.buttons] == colours


def test_no_file_holds_what_the_user_wrote_once_keeping_is_off(qtbot, stored, open_window):
    window = open_window()
    window.workspace.set_text("secret")
    window.workspace.drafts.set("chat", "secret")
    qtbot.waitUntil((stored / "window-1.drafts").exists)
    for name in (".window-2.txt.0123456789ab.partial", "window-2.txt.damaged-1"):
        (stored / name).write_text("secret")
    window.session.keep_text(False)
    window.close()
    assert not [path for path in stored.iterdir() if b"secret" in path.read_bytes()]


def test_partial_files_go_at_the_start_unless_an_open_window_is_writing_them(stored, open_window):
    open_window()
    names = [".0123456789ab.partial", *(f".window-{number}.txt.0123456789ab.partial" for number in (1, 2, 3))]
    for name in names:
        (stored / name).write_text("secret")
    open_window()
    assert [name for name in names if (stored / name).exists()] == [names[1]]
