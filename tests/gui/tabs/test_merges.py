import csv

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.merges import MergesTab
from explorer.gui.widgets.plot import Dots
from tests.analysis.small_vocabularies import small
from tests.gui.driving import offered, settle

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def tab(window):
    window.workspace.set_text("the nation and the station")
    window.workspace.show_tab("Merges")
    settle(window.workspace)
    return window.findChild(MergesTab)


def settled(tab):
    settle(tab.window().workspace)
    return tab


def cell(tab, title, row=None):
    model = settled(tab).table.model()
    column = [column.title for column in model.columns].index(title)
    return model.index(tab.table.currentIndex().row() if row is None else row, column)


def shown(tab, title):
    return [cell(tab, title, row).data() for row in range(settled(tab).table.model().rowCount())]


def click_node(tab, node):
    QTest.mouseClick(tab.details.tree.viewport(), LEFT, pos=tab.details.tree.area_of(node).center().toPoint())
    settled(tab)


def test_one_row_a_merge(tab, window):
    tokenizer = window.workspace.tokenizer(Slot.A)
    assert tab.table.objectName() == "mergeTable"
    assert tab.table.model().rowCount() == len(tokenizer.merges)
    merge = tokenizer.merges[1234]
    assert cell(tab, "Rank", 1234).data() == "1,234"
    assert cell(tab, "Id", 1234).data() == str(merge.result)
    assert cell(tab, "Left", 1234).data() == tokenizer.token_text(merge.left).replace(" ", "·")
    tab.all_tokens.click()
    assert settled(tab).table.model().rowCount() == tokenizer.vocabulary.size
    assert cell(tab, "Origin", 0).data() == "special"


def test_search_selects_the_exact_match_and_the_models_are_sound(tab, qtmodeltester):
    QTest.keyClicks(tab.search, " the")
    assert cell(tab, "Result").data() == tab.details.title.text()[1:-1] == "·the"
    assert all("·the" in text.lower() for text in shown(tab, "Result"))
    dots = next(item for item in tab.plot.items() if isinstance(item, Dots))
    assert len(dots.xs) == tab.table.model().rowCount()
    qtmodeltester.check(tab.details.parents.model())
    qtmodeltester.check(tab.table.model())


def test_uses_follow_the_text(tab, window):
    tab.filters.use.setCurrentText("Used in this text")
    assert dict(zip(shown(tab, "Result"), shown(tab, "Uses"), strict=True))["·the"] == "1"
    window.workspace.set_text(" the the the")
    assert set(shown(tab, "Uses")) == {"3"}
    window.workspace.set_text("")
    assert shown(tab, "Uses") == []
    assert "no text" in tab.message.text()


def test_a_pattern_and_filters_narrow_the_table_and_its_export(tab, tmp_path, monkeypatch):
    filters = tab.filters
    QTest.keyClicks(tab.search, "^ (the|[ns]t?ation|, )$")
    assert offered(settled(tab).message) == ["Search as a Regular Expression"]
    tab.message.findChild(QPushButton).click()
    assert {"·the", "·station"} <= set(shown(tab, "Result"))
    filters.shortest.setValue(5)
    filters.script.setCurrentText("Latin")
    filters.use.setCurrentText("Used in this text")
    kept = shown(tab, "Result")
    assert "·station" in kept and "·the" not in kept
    monkeypatch.setattr("explorer.gui.widgets.exports.ask_save_path", lambda *_: tmp_path / "rows.csv")
    tab.export.trigger()
    settled(tab)
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig") as file:
        assert [row["Result"].replace(" ", "·") for row in csv.DictReader(file)] == kept
    filters.kind.setCurrentText("Numbers")
    assert (shown(tab, "Result"), offered(tab.message)) == ([], ["Clear Them"])
    tab.message.findChild(QPushButton).click()
    assert settled(tab).count.text().startswith("7,") and filters.script.currentText() == "Any script"


def test_a_bad_pattern_is_explained_and_a_link_still_arrives(tab, window):
    tab.filters.regex.click()
    QTest.keyClicks(tab.search, "[a")
    assert shown(tab, "Result") == [] and "Not a regular expression" in tab.message.text()
    tokenizer = window.workspace.tokenizer(Slot.A)
    window.workspace.show_token(tokenizer, tokenizer.encode(" the").ids[0])
    assert (cell(tab, "Result").data(), tab.search.text(), tab.message.text()) == ("·the", "", "")


def test_sorting_by_a_column(tab):
    QTest.keyClicks(tab.search, "ation")
    plain = shown(tab, "Result")
    header = tab.table.horizontalHeader()
    at = tab.table.visualRect(cell(tab, "Bytes", 0)).center()
    at.setY(5)
    for reverse in (False, True):
        QTest.mouseClick(header.viewport(), LEFT, pos=at)
        assert shown(tab, "Bytes") == sorted(shown(tab, "Bytes"), key=int, reverse=reverse)
    QTest.mouseClick(header.viewport(), LEFT, pos=at)
    assert shown(tab, "Result") == plain


def test_links_and_history(tab):
    QTest.keyClicks(tab.search, '" the"')
    left = cell(tab, "Left").data()
    click_node(tab, tab.details.tree.nodes[1])
    assert (cell(tab, "Result").data(), tab.search.text()) == (left, "")

    parents = tab.details.parents
    parent = parents.model().index(0, 3)
    text = parent.data()
    QTest.mouseClick(parents.viewport(), LEFT, pos=parents.visualRect(parent).center())
    assert cell(tab, "Result").data() == text

    leaf = tab.details.tree.nodes[-1]
    click_node(tab, leaf)
    assert (cell(tab, "Token").data(), cell(tab, "Origin").data()) == (leaf.text, "base")

    for _ in range(3):
        tab.back.trigger()
    assert (shown(tab, "Result"), tab.search.text(), tab.back.isEnabled()) == (["·the"], '" the"', False)
    tab.forward.trigger()
    assert cell(tab, "Result").data() == left


def test_enter_follows_the_token_in_a_cell(tab):
    QTest.keyClicks(tab.search, '"ation"')
    right = cell(tab, "Right")
    text = right.data()
    tab.table.setCurrentIndex(right)
    QTest.keyClick(tab.table, Qt.Key.Key_Return)
    assert settled(tab).details.title.text() == f"“{text}”"


def test_a_click_in_the_plot_selects_the_nearest_row(tab):
    QTest.keyClicks(tab.search, "rank:5000-5000")
    length = int(cell(tab, "Bytes").data())
    tab.search.clear()
    tab.table.selectRow(0)
    point = settled(tab).plot.getPlotItem().getViewBox().mapViewToScene(QPointF(5000, length))
    QTest.mouseClick(tab.plot.viewport(), LEFT, pos=tab.plot.mapFromScene(point))
    assert abs(tab.table.currentIndex().row() - 5000) < 100
    assert tab.plot.ring.getData()[0].tolist() == [tab.table.currentIndex().row()]


def test_a_token_of_another_vocabulary_is_visited_without_changing_a(window):
    workspace = window.workspace
    a, b = map(workspace.tokenizer, Slot)
    workspace.set_text(" the the")
    workspace.show_token(b, b.encode(" the").ids[0])
    tab = window.findChild(MergesTab)
    assert (cell(tab, "Result").data(), cell(tab, "Uses").data()) == ("·the", "2")
    assert tab.table.model().rowCount() == len(b.merges)
    assert b.label in tab.visit.text()
    assert workspace.tokenizer(Slot.A) is a
    tab.visit.findChild(QPushButton).click()
    assert settled(tab).table.model().rowCount() == len(a.merges)


def test_a_model_without_merges_shows_tokens_and_scores(tab, window):
    tokenizer = small("unigram")
    window.workspace.set_vocabulary(Slot.A, tokenizer)
    QTest.keyClicks(settled(tab).search, '" the"')
    id = tokenizer.vocabulary.ids["▁the".encode()]
    assert np.isclose(float(cell(tab, "Score").data()), tokenizer.vocabulary.scores[id], atol=1e-4)
    assert cell(tab, "Uses").data() == "2"
    assert not tab.all_tokens.isEnabled()
    longer = tab.details.parents
    holder = longer.model().index(0, 1)
    text = holder.data()
    assert text.startswith("▁the") and text != "▁the"
    longer.setCurrentIndex(holder)
    QTest.keyClick(longer, Qt.Key.Key_Return)
    assert cell(tab, "Token").data() == text


def test_hidden_it_does_no_work(tab, window, monkeypatch):
    tab.filters.use.setCurrentText("Used in this text")
    settled(tab)
    window.workspace.show_tab("Tokens")
    with monkeypatch.context() as patch:
        patch.setattr("explorer.gui.tabs.merges.tab.list_rows", lambda *_: pytest.fail("listed while hidden"))
        window.workspace.set_text(" the")
        settled(tab)
    window.workspace.show_tab("Merges")
    assert shown(tab, "Result")[-1] == "·the"
