from PySide6.QtCore import Qt

from tests.gui.driving import cells, choose, previewed, settle


def test_languages(show_report, qtbot, tmp_path):
    view = show_report("Languages", "english", "unigram")
    settle(view.workspace)
    assert len(cells(view.table, "Language")) == 24
    assert "loses content" in view.notes.text() and "model-translated" in view.notes.text()
    view.table.selectRow(cells(view.table, "Language").index("Hindi"))
    texts = previewed(view.workspace)
    qtbot.keyClick(view.table, Qt.Key.Key_Return)
    assert texts[0].startswith("पिछले")
    (tmp_path / "old.txt").write_text("one")
    (tmp_path / "new.txt").write_text("one two")
    view.set_folder(tmp_path)
    settle(view.workspace)
    assert not view.table.isVisible()
    choose(view.reference, "old.txt")
    settle(view.workspace)
    assert cells(view.table, "× old") == ["1.00", "2.00"]
    assert "unigram 0.167" in view.gini.text()
