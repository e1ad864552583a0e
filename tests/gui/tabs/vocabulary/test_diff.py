from PySide6.QtWidgets import QLabel

from tests.gui.driving import cells, click, number, settle
from tests.gui.offline_vocabularies import vocabulary


def test_moved_ids_cannot_be_missed(show_report, qtbot):
    view = show_report("Vocabularies", "english", "reordered")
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
    click(qtbot, view.differences, 0)
    assert view.workspace.text.string() == "Hello world"


def test_in_the_window_an_example_opens_in_the_ab_view(open_window, qtbot):
    window = open_window(vocabulary("english"), vocabulary("reordered"))
    window.show_tab("Compare")
    tab = window.view("Compare")
    view = tab.show_view("Vocabularies")
    settle(window.workspace)
    click(qtbot, view.differences, 0)
    settle(window.workspace)
    assert tab.side_by_side.isVisible()
    assert number(window.findChild(QLabel, "compareCountA")) == len(
        vocabulary("english").encode("Hello world")
    )
