import threading

import pytest
from PySide6.QtCore import QPoint, Qt

from explorer.analysis.count.ticks import Ticks
from explorer.gui.reports import view as base
from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.files import folder_tree
from explorer.gui.widgets import exports
from tests.gui.driving import cells, click, previewed, settle
from tests.gui.offline_vocabularies import vocabulary

FILES = {
    ".gitignore": "build/\n",
    "build/out.js": "x" * 5000,
    "src/app.py": "a" * 600,
    "src/deep/b&amp;.py": "b " * 150,
    "tests/test.py": "c" * 200,
    "deps.lock": "d" * 100,
    "old.pdf": "%PDF-1.4 cut short",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        path = tmp_path / "project" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "project"


@pytest.fixture
def tab(show_report, workspace, folder):
    workspace.preferences.set("files.view", "Budget")
    tab = show_report("Files", "bytes")
    tab.view("Budget").context.setValue(1000)
    tab.source.choose([folder])
    settle(workspace)
    return tab


@pytest.fixture
def view(tab):
    return tab.view("Budget")


def rows(item):
    return {child.text(0): child for child in map(item.child, range(item.childCount()))}


def tokens(item):
    return {name: row.text(1) for name, row in rows(item).items()}


def click_box(qtbot, tree, row):
    cell = tree.visualRect(tree.indexFromItem(row))
    qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=cell.topLeft() + QPoint(12, 12))


def test_a_folder_is_totalled_and_what_is_left_out_is_named(view):
    assert view.headline.text() == "1.2 times a 1k context"
    assert tokens(view.tree.topLevelItem(0)) == {"src/": "900", "tests/": "200", "deps.lock": "100"}
    assert cells(view.types, "Tokens") == ["1,100", "100"]
    assert cells(view.skipped, "File") == ["old.pdf", ".gitignore", "build"]
    assert cells(view.skipped, "Reason")[1:] == ["hidden", "ignored by .gitignore"]
    assert view.unread.text().startswith("1 file could not be read, so the total leaves it out. old.pdf")


def test_unticking_changes_the_verdict_at_once_and_reads_nothing(view, qtbot, folder):
    (folder / "tests/test.py").unlink()
    root = view.tree.topLevelItem(0)
    click_box(qtbot, view.tree, source := rows(root)["src/"])
    assert view.headline.text() == "Fits: 30% of a 1k context"
    source.setExpanded(True)
    view.tree.setCurrentItem(rows(source)["deep/"], 2)
    qtbot.keyClick(view.tree, Qt.Key.Key_Space)
    assert (root.text(1), source.text(1), source.checkState(0)) == (
        "600",
        "300",
        Qt.CheckState.PartiallyChecked,
    )
    assert view.extent.text() == "600 tokens in 3 of 4 files, by bytes"
    settle(view.workspace)
    assert cells(view.largest, "Path") == ["src/deep/b&amp;.py", "tests/test.py", "deps.lock"]
    view.tree.tick(root.node, False)
    assert view.headline.text() == "Nothing is ticked"


def test_the_count_follows_gitignore_excludes_and_vocabulary_a(tab, view, qtbot):
    rows(view.tree.topLevelItem(0))["src/"].setExpanded(True)
    tab.bar.gitignore.click()
    qtbot.keyClicks(tab.bar.exclude, "*.lock, tests/\r")
    settle(view.workspace)
    assert tokens(view.tree.topLevelItem(0)) == {"build/": "5,000", "src/": "900"}
    view.workspace.set_vocabulary(Slot.A, vocabulary("whitespace"))
    settle(view.workspace)
    assert tokens(rows(view.tree.topLevelItem(0))["src/"]) == {"deep/": "150", "app.py": "1"}


def test_a_file_opens_in_the_preview(view, qtbot):
    texts = previewed(view.workspace)
    click(qtbot, view.largest, 0)
    settle(view.workspace)
    view.tree.setCurrentItem(rows(view.tree.topLevelItem(0))["deps.lock"])
    qtbot.keyClick(view.tree, Qt.Key.Key_Return)
    settle(view.workspace)
    assert texts == [FILES["src/app.py"], FILES["deps.lock"]]


def test_a_large_folder_is_listed_a_part_at_a_time(tab, view, qtbot, monkeypatch):
    monkeypatch.setattr(folder_tree, "ROWS_AT_ONCE", 2)
    tab.source.changed.emit()
    settle(view.workspace)
    root = view.tree.topLevelItem(0)
    assert (root.text(1), [*rows(root)]) == ("1,200", ["src/", "tests/", "Show 1 more…"])
    click_box(qtbot, view.tree, root.child(2))
    assert [*rows(root)] == ["src/", "tests/", "deps.lock"]


def test_columns_and_ticks_belong_to_their_files(tab, view, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_bytes(b"question,answer,id\nwhy,because,1\n")
    tab.source.choose([tmp_path / "a.csv"])
    settle(view.workspace)
    assert (view.result.tokens, view.columns.currentText()) == (33, "None: whole files")
    view.columns.choose("question", "answer")
    settle(view.workspace)
    assert view.result.tokens == 10
    view.tree.tick(view.tree.ticks.tree, False)
    tab.source.choose([tmp_path / "b.csv"])
    settle(view.workspace)
    assert view.extent.text().startswith("33 tokens in 1 file")


def test_the_exports_hold_what_is_ticked(view, monkeypatch, tmp_path):
    for module in (base, exports):
        monkeypatch.setattr(module, "ask_save_path", lambda parent, title, name, kinds: tmp_path / name)
    view.tree.tick(rows(view.tree.topLevelItem(0))["tests/"].node, False)
    for action in view.export_button.menu().actions():
        action.trigger()
        settle(view.workspace)
    page, files = ((tmp_path / name).read_text() for name in ("budget.html", "files.csv"))
    assert "<h1>Fits: 100% of a 1k context</h1>" in page
    assert "Left out by choice: 200 tokens in 1 file." in page and "b&amp;amp;.py" in page
    assert "old.pdf" in page and str(tmp_path) not in page
    assert "src/app.py,600" in files and "test.py" not in files


def test_the_choices_come_back_after_a_restart(open_window, folder, qtbot):
    (window := open_window("bytes")).show_tab("Files", "Budget")
    tab, view = window.view("Files"), window.view("Files").view("Budget")
    tab.source.choose([folder])
    qtbot.keyClicks(tab.bar.exclude, "*.lock\r")
    view.context.selectAll()
    qtbot.keyClicks(view.context, "2k\r")
    settle(window.workspace)
    view.tree.tick(rows(view.tree.topLevelItem(0))["tests/"].node, False)
    window.close()
    (window := open_window()).show_tab("Files")
    settle(window.workspace)
    assert window.view("Files").view("Budget").headline.text() == "Fits: 45% of a 2k context"


@pytest.mark.parametrize("entry", [0, 1])
def test_an_export_is_built_off_the_gui_thread_and_outlasts_what_follows(
    view, qtbot, monkeypatch, tmp_path, entry
):
    go_on, threads, left_out = threading.Event(), set(), Ticks.left_out

    def slowly(*given):
        threads.add(threading.current_thread())
        assert go_on.wait(10)
        return left_out(*given)

    monkeypatch.setattr(Ticks, "left_out", slowly)
    for module in (base, exports):
        monkeypatch.setattr(module, "ask_save_path", lambda *_: tmp_path / "saved")
    view.export_menu.actions()[entry].trigger()
    click(qtbot, view.largest, 0)
    view.tree.tick(rows(view.tree.topLevelItem(0))["tests/"].node, False)
    go_on.set()
    settle(view.workspace)
    assert "tests/test.py" in (tmp_path / "saved").read_text("utf-8")
    assert threads and threading.main_thread() not in threads
