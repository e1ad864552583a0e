import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from explorer.analysis.compare.alignment import unshared
from explorer.analysis.compare.verdict import saving
from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.compare import CompareTab
from tests.gui.driving import number, paste, settle
from tests.gui.offline_vocabularies import vocabulary

TEXT = "Все люди рождаются свободными. All are equal. Все люди.\n"


@pytest.fixture
def compare(open_window, qtbot):
    def compare(text, *vocabularies):
        window = open_window(*vocabularies)
        window.workspace.show_tab("Compare")
        tab = window.findChild(CompareTab)
        paste(tab.side_by_side.editors[Slot.B], text)
        overview = tab.side_by_side.overview
        qtbot.waitUntil(lambda: bool(overview.bars.series) and overview.stretches.refresher.current)
        return window.workspace, tab, tab.side_by_side

    return compare


def counts(tab):
    return [number(tab.findChild(QLabel, f"compareCount{slot.value}")) for slot in Slot]


def expected(workspace):
    return [len(workspace.tokenizer(slot).encode(workspace.text.string())) for slot in Slot]


def test_counts_verdict_and_plots_follow_typing(compare, qtbot):
    workspace, tab, view = compare(TEXT)
    QTest.keyClicks(view.editors[Slot.A], "xq")
    settle(workspace)
    a, b = expected(workspace)
    assert counts(tab) == [a, b]
    assert view.verdict.text() == f"B needs {saving(b, a)}"
    qtbot.waitUntil(lambda: [each.count.tokens for each in view.overview.bars.series] == [a, b])
    ends = [(each.characters[-1], each.tokens[-1]) for each in view.overview.running.series]
    assert ends == [(len(TEXT) + 2, a), (len(TEXT) + 2, b)]
    workspace.swap()
    settle(workspace)
    assert view.verdict.text() == f"A needs {saving(b, a)}"


@pytest.mark.parametrize("names", [(), ("wordpiece", "unigram")])
def test_the_marks_of_any_range_are_those_of_the_whole_text(compare, names):
    workspace, _, view = compare(TEXT + "  unaffable   tokenizers\n\n日本語", *map(vocabulary, names))
    whole = [workspace.encoding(slot).whole() for slot in Slot]
    for slot, (own, other) in zip(Slot, (whole, whole[::-1]), strict=True):
        marks = unshared(own, other).tolist()
        for start in range(workspace.text.size - 8):
            found = view.editors[slot].boundaries(start, start + 8)
            assert set(marks) & set(range(start, start + 8)) <= set(found) <= set(marks)
    assert len(unshared(*whole)) + len(unshared(*whole[::-1]))


def test_a_stretch_jumps_to_each_place_in_turn_and_both_sides_scroll(compare, qtmodeltester):
    workspace, _, view = compare("the\n" * 200 + "the люди\n" + "the\n" * 200 + "the люди")
    table, places = view.overview.stretches.table, []
    for _ in range(3):
        QTest.mouseClick(
            table.viewport(),
            Qt.MouseButton.LeftButton,
            pos=table.visualRect(table.model().index(0, 0)).center(),
        )
        selection = workspace.selection
        places.append(selection.start)
        assert workspace.text.read(selection.start, selection.end).decode() == " люди"
        assert all(0 <= selection.start - editor.top_offset() < 300 for editor in view.editors.values())
    assert places[0] == places[2] != places[1]
    view.editors[Slot.A].verticalScrollBar().setValue(100)
    assert view.editors[Slot.B].top_offset() == 400
    qtmodeltester.check(table.model())


def test_stretches_of_an_earlier_text_lead_nowhere(compare):
    workspace, _, view = compare(TEXT)
    workspace.set_text("short")
    view.overview.stretches.step(1)
    assert workspace.selection.end == 0


def test_lost_text_is_stated_and_never_wins(compare):
    _, tab, view = compare(
        "すべての人間は生まれながらにして自由である", vocabulary("english"), vocabulary("unigram")
    )
    a, b = counts(tab)
    assert b < a
    assert view.verdict.text() == "Only A keeps the whole text"
    assert "unknown" in tab.findChild(QLabel, "compareLossB").text()
    assert view.overview.bars.accessibleDescription().endswith(f"{b}, loses text")
    model = view.overview.stretches.model
    assert "lost" in model.index(0, 2).data()
    assert "saves" not in model.index(0, 4).data()


def test_more_vocabularies_join_the_plots(compare):
    workspace, tab, view = compare(TEXT)
    for spec in ("bytes", "characters"):
        tab.window().bar.add.open(spec)
        settle(workspace)
    assert [each.count.tokens for each in view.overview.bars.series[2:]] == [len(TEXT.encode()), len(TEXT)]
    assert "is shortest" in view.overview.summary.text()
    workspace.remove(3)
    settle(workspace)
    assert [each.count.tokens for each in view.overview.bars.series[2:]] == [len(TEXT.encode())]


def test_other_views_are_built_on_demand_and_give_way_to_a_text(compare):
    workspace, tab, view = compare(TEXT)
    widgets = len(QApplication.allWidgets())
    other = tab.show_view("Languages")
    assert len(QApplication.allWidgets()) > widgets
    assert other.isVisible() and not view.isVisible()
    workspace.show_stretch(0, 1)
    assert view.isVisible()
    tab.titles.setCurrentIndex(2)
    workspace.show_tab("Tokens")
    workspace.show_tab("Compare")
    workspace.show_stretch(0, 2)
    assert view.isVisible()


def test_hidden_it_does_no_work(compare, qtbot):
    workspace, tab, view = compare(TEXT)
    before = view.overview.bars.series
    workspace.show_tab("Tokens")
    workspace.set_text("something else")
    qtbot.wait(200)
    assert workspace.encoding(Slot.B) is None
    assert view.overview.bars.series is before
    workspace.show_tab("Compare")
    settle(workspace)
    assert [each.count.tokens for each in view.overview.bars.series] == counts(tab) == expected(workspace)


def test_a_long_summary_does_not_cut_the_bars_short(compare):
    workspace, tab, view = compare(TEXT + "日本語 é 🦩")
    tab.window().resize(1000, 720)
    for name in ("unigram", "wordpiece", "chat", "reordered"):
        workspace.add_extra(vocabulary(name))
    settle(workspace)
    bars, summary = view.overview.bars, view.overview.summary
    assert len(bars.series) == 6 and summary.height() > 2 * summary.fontMetrics().height()
    assert bars.visibleRegion().boundingRect() == bars.rect()


def test_without_b_nothing_is_left_pending(compare):
    workspace, tab, view = compare(TEXT)
    count = tab.findChild(QLabel, "compareCountB")
    workspace.remove(1)
    settle(workspace)
    assert count.text() == "No vocabulary" and view.verdict.text().startswith("Choose a vocabulary B")
    assert view.overview.stretches.refresher.current and not view.overview.bars.series
    workspace.load(Slot.B, "no/such/file.json")
    assert count.text() == "… tokens"
    settle(workspace)
    assert count.text() == "No vocabulary"
    workspace.load(Slot.B, "bytes")
    settle(workspace)
    assert counts(tab) == expected(workspace)
