import json
import os
import shutil
from pathlib import Path

import docx
import pytest
from PySide6.QtWidgets import QMessageBox, QPushButton

from explorer.base.storage import write_atomically
from explorer.gui.app import text_file
from tests.corpus.samples import write_pdf
from tests.gui.driving import number, offered, paste, settle


@pytest.fixture
def opened(open_window, tmp_path):
    def opened(data):
        path = tmp_path / "a&b.txt"
        path.write_bytes(data)
        return open_window("bytes", "bytes", file=path), path

    return opened


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_saved_as_it_was_opened(qtbot, opened, encoding):
    text = "Le café est très bon\r\n12\xa0kg\n"
    window, path = opened(text.encode(encoding))
    assert window.tokens.editor.toPlainText() == text
    assert number(window.tokens.count) == len(text.encode())
    qtbot.keyClicks(window.tokens.editor, "x")
    assert "(edited)" in window.windowTitle()
    window.files.save()
    settle(window.workspace)
    assert path.read_bytes() == f"x{text}".encode(encoding)
    assert "(edited)" not in window.windowTitle()


def test_a_guessed_encoding_is_named_and_can_be_changed(opened):
    window, _ = opened(b"un caf\xe9 pr\xe8s du th\xe9\xe2tre")
    assert "1252" in window.message.text() and "1252" in window.files.encoding_button.text()
    menu = window.files.encoding_menu
    menu.aboutToShow.emit()
    next(entry for entry in menu.actions() if "1251" in entry.text()).trigger()
    settle(window.workspace)
    assert (window.tokens.editor.toPlainText(), window.message.text()) == ("un cafй prиs du thйвtre", "")


def test_what_the_encoding_cannot_hold_is_not_saved_in_it(opened):
    window, path = opened(b"un caf\xe9 pr\xe8s du th\xe9\xe2tre")
    paste(window.tokens.editor, "雨")
    window.files.save()
    settle(window.workspace)
    assert "U+96E8" in window.message.text() and path.read_bytes() == b"un caf\xe9 pr\xe8s du th\xe9\xe2tre"
    window.message.findChild(QPushButton).click()
    settle(window.workspace)
    assert path.read_bytes() == "雨un café près du théâtre".encode()


def test_a_binary_file_is_named_as_one(opened):
    window, _ = opened(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    assert window.message.level == "error" and "a&b.txt" in window.message.text()
    assert window.workspace.text.size == 0


def test_opening_can_be_undone_and_save_then_leaves_the_file_alone(opened, tmp_path):
    window, first = opened(b"first")
    second = tmp_path / "second.txt"
    second.write_text("second")
    window.files.open(second)
    settle(window.workspace)
    window.tokens.editor.undo()
    assert (window.tokens.editor.toPlainText(), window.files.source) == ("first", None)
    window.files.recent_menu.aboutToShow.emit()
    listed = [entry.text() for entry in window.files.recent_menu.actions()]
    assert listed[0].endswith("second.txt") and listed[1].endswith("a&&b.txt") and first.exists()


def test_a_file_named_at_launch_does_not_cost_the_unsaved_text(open_window, opened):
    earlier = open_window("bytes", "bytes")
    paste(earlier.tokens.editor, "never saved")
    earlier.close()
    window, _ = opened(b"from a file")
    window.message.findChild(QPushButton).click()
    assert window.tokens.editor.toPlainText() == "never saved"


def write_word(path, paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(path)
    return path


@pytest.mark.parametrize(("name", "write"), [("a.pdf", write_pdf), ("a.DOCX", write_word)])
def test_extracted_text_is_labelled_and_never_saved_over(open_window, tmp_path, monkeypatch, name, write):
    original = (path := write(tmp_path / name, ["Some words"])).read_bytes()
    window = open_window("bytes", "bytes", file=path)
    assert number(window.tokens.count) == len("Some words")
    assert window.files.encoding_button.text() == f"{name}  ·  extracted text"
    for chosen in path, tmp_path / "a.txt":
        monkeypatch.setattr(text_file, "ask_save_path", lambda *_, chosen=chosen: chosen)
        window.files.save()
        settle(window.workspace)
    assert (path.read_bytes(), (tmp_path / "a.txt").read_bytes()) == (original, b"Some words")


def answer(window, title):
    """Press a button of the dialog that Save opened, and return the dialog's text."""
    settle(window.workspace)
    box = next(each for each in window.findChildren(QMessageBox) if each.isVisible())
    text = box.text()
    next(each for each in box.buttons() if each.text().replace("&", "") == title).click()
    settle(window.workspace)
    return text


@pytest.mark.parametrize("edited", [False, True])
def test_a_file_changed_between_two_runs_is_not_replaced_unasked(open_window, opened, edited):
    window, path = opened(b"first")
    window.workspace.replace(0, 0, "my " * edited)
    window.close()
    times = path.stat()
    path.write_bytes(b"newer")
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    window = open_window()
    assert "changed by another program" in window.message.text()
    window.files.save()
    assert "changed by another program" in answer(window, "Cancel") and path.read_bytes() == b"newer"
    window.files.save()
    path.write_bytes(b"newer still")
    answer(window, "Replace the File")
    assert path.read_bytes() == b"newer still"  # the answer was about other contents
    answer(window, "Replace the File")
    assert path.read_text() == "my " * edited + "first" and not window.message.isVisible()


def test_a_change_while_the_file_is_open_is_noticed_and_can_be_reloaded(qtbot, opened):
    window, path = opened(b"first")
    for content in (b"second", b"third"):
        write_atomically(path, content)
        qtbot.waitUntil(lambda: offered(window.message)[:1] == ["Reload"])
        window.message.findChild(QPushButton).click()
        settle(window.workspace)
        assert window.workspace.text.read() == content and not window.message.isVisible()
    path.unlink()
    qtbot.waitUntil(lambda: "deleted" in window.message.text())
    path.write_bytes(b"third")
    qtbot.waitUntil(lambda: not window.message.isVisible())


@pytest.mark.parametrize("changed", [False, True])
def test_a_file_restored_from_the_first_format_is_checked_too(home, open_window, tmp_path, changed):
    folder = shutil.copytree(Path(__file__).parents[2] / "fixtures/windows", home / "windows")
    (path := tmp_path / "notes.txt").write_bytes(("café noir\n" + "more" * changed).encode())
    state = json.loads((folder / "window-1.json").read_text())
    state["preferences"]["files.current"] = {"path": str(path), "encoding": "utf-8", "bom": False}
    (folder / "window-1.json").write_text(json.dumps(state))
    assert ("another program" in open_window().message.text()) == changed


def test_a_read_only_file_is_replaced_only_when_the_user_says_so(opened):
    window, path = opened(b"first")
    path.chmod(0o444)
    window.workspace.replace(0, 0, "my ")
    window.files.save()
    assert "read-only" in answer(window, "Cancel") and path.read_bytes() == b"first"
    window.files.save()
    answer(window, "Replace the File")
    assert path.read_bytes() == b"my first"
