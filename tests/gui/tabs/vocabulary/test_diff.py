from dataclasses import replace

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QLabel

from tests.gui.driving import cells, click, number, settle
from tests.gui.offline_vocabularies import vocabulary


def test_moved_ids_cannot_be_missed(show_report, qtbot):
    view = show_report("Diff", "english", "reordered")
    settle(view.workspace)
    assert "8,192 tokens, but only 1 keep" in view.findings.text()
    assert (view.headline.level, view.lists.tabText(2)) == ("error", "Moved (8,191)")
    view.lists.setCurrentIndex(2)
    qtbot.keyClicks(view.search, "5496")
    settle(view.workspace)
    found = [cells(view.token_tables[0], each.title) for each in view.token_tables[0].table.columns[1:]]
    assert found == [["5495", "5496"], ["5496", "5497"]]
    with qtbot.waitSignal(view.workspace.token_requested) as clicked:
        click(qtbot, view.token_tables[0], 0)
    assert clicked.args == [vocabulary("english"), 5495]
    with qtbot.waitSignal(view.workspace.preview_requested) as previewed:
        view.details.anchorClicked.emit(QUrl("example"))
    assert previewed.args[0] == "Hello world"


def test_in_the_window_an_example_opens_in_the_preview(open_window, qtbot):
    window = open_window(vocabulary("english"), vocabulary("reordered"))
    window.show_tab("Vocabulary", "Diff")
    view = window.view("Vocabulary").view("Diff")
    settle(window.workspace)
    qtbot.keyClick(view.differences, Qt.Key.Key_Return)
    settle(window.workspace)
    assert window.preview.isVisible()
    assert number(window.findChild(QLabel, "previewCountA")) == len(
        vocabulary("english").encode("Hello world")
    )


def test_a_template_is_shown_as_a_line_diff_and_as_text(open_window):
    a, b = (replace(vocabulary("english"), chat_template=f"<b>{word}</b>\n!") for word in ("old", "new"))
    window = open_window(a, replace(b, name="tuned"))
    window.show_tab("Vocabulary", "Diff")
    view = window.view("Vocabulary").view("Diff")
    settle(window.workspace)
    assert (view.headline.text(), view.headline.level) == ("The same ids for all text.", "warning")
    assert "-<b>old</b>\n+<b>new</b>" in view.details.toPlainText()


def test_a_changed_document_opens_in_the_preview(show_report, qtbot, tmp_path):
    (tmp_path / "rows.csv").write_text("id,body\n1,the lowest\n2,the newest\n")
    view = show_report("Diff", "english", "reordered")
    view.corpus.choose([str(tmp_path / "rows.csv")])
    settle(view.workspace)
    view.corpus.column.setCurrentText("Column body")
    view.corpus.column.activated.emit(view.corpus.column.currentIndex())
    settle(view.workspace)
    assert view.findings.text().startswith("The ids change in 2 of 2 documents")
    view.lists.setCurrentWidget(view.documents)
    with qtbot.waitSignal(view.workspace.preview_requested) as previewed:
        click(qtbot, view.documents, 1)
    assert previewed.args[0] == "the newest"
