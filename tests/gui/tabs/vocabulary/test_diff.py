from PySide6.QtWidgets import QLabel

from tests.gui.driving import cells, click, number, settle
from tests.gui.offline_vocabularies import vocabulary


def test_moved_ids_cannot_be_missed(show_report, qtbot):
    view = show_report("Diff", "english", "reordered")
    settle(view.workspace)
    assert "8,192 tokens, but only 1 keep" in view.headline.text()
    assert (view.headline.level, view.lists.tabText(0)) == ("error", "Moved (8,191)")
    qtbot.keyClicks(view.search, "5496")
    settle(view.workspace)
    found = [cells(view.token_tables[0], each.title) for each in view.token_tables[0].table.columns[1:]]
    assert found == [["5495", "5496"], ["5496", "5497"]]
    with qtbot.waitSignal(view.workspace.token_requested) as clicked:
        click(qtbot, view.token_tables[0], 0)
    assert clicked.args == [vocabulary("english"), 5495]
    with qtbot.waitSignal(view.workspace.preview_requested) as previewed:
        click(qtbot, view.differences, 0)
    assert previewed.args[0] == "Hello world"


def test_in_the_window_an_example_opens_in_the_preview(open_window, qtbot):
    window = open_window(vocabulary("english"), vocabulary("reordered"))
    window.show_tab("Vocabulary", "Diff")
    view = window.view("Vocabulary").view("Diff")
    settle(window.workspace)
    click(qtbot, view.differences, 0)
    settle(window.workspace)
    assert window.preview.isVisible()
    assert number(window.findChild(QLabel, "previewCountA")) == len(
        vocabulary("english").encode("Hello world")
    )
