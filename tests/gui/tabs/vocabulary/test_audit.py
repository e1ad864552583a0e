import csv

from PySide6.QtCore import QPointF, Qt

import explorer
from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.vocabulary.contents import GroupTokens
from tests.analysis.small_vocabularies import small
from tests.analysis.vocabulary.audit.weights import SUSPECTS, save, tied_rows
from tests.gui.driving import cells, settle
from tests.gui.offline_vocabularies import vocabulary

LEFT = Qt.MouseButton.LeftButton


def click_bar(qtbot, view, title, column):
    settle(view.workspace)
    row = next(at for at, each in enumerate(view.bars.model().rows) if each[0] == title)
    index = view.bars.model().index(row, column)
    view.bars.scrollTo(index)
    qtbot.mouseClick(view.bars.viewport(), LEFT, pos=view.bars.visualRect(index).center())
    settle(view.workspace)
    return index.data()


def click_plot(qtbot, plot, x, y):
    point = plot.getViewBox().mapViewToScene(QPointF(x, y))
    qtbot.mouseClick(plot.viewport(), LEFT, pos=plot.mapFromScene(point))


def test_every_bar_opens_its_tokens(show_report, qtbot, qtmodeltester):
    view = show_report("Contents", "english", "multilingual")
    count = click_bar(qtbot, view, "Thai", 2)
    assert cells(view.pane.table, "Script") == ["Thai"] * int(count)
    qtmodeltester.check(view.bars.model())
    ids = list(map(int, cells(view.pane.table, "Id")))
    click_plot(qtbot, view.spread, ids[len(ids) // 2] + 0.5, 0.1)
    settle(view.workspace)
    first, last = map(int, view.pane.filters.search.text().removeprefix("id:").split("-"))
    assert list(map(int, cells(view.pane.table, "Id"))) == [id for id in ids if first <= id <= last] != []
    view.choices["Numbers"].click()
    click_bar(qtbot, view, "0 to 9", 1)
    assert cells(view.pane.table, "Token")[0] == "0"
    view.pane.table.selectRow(0)
    with qtbot.waitSignal(view.workspace.token_requested) as opened:
        qtbot.keyClick(view.pane.table, Qt.Key.Key_Return)
    assert opened.args == [vocabulary("english"), vocabulary("english").encode("0").ids[0]]


def test_each_problem_has_its_sentence_and_its_tokens(show_report, qtbot):
    view = show_report("Problems", "english", small("ranks"))
    assert click_bar(qtbot, view, "Tokens that no merge reaches", 2) == "1"
    assert cells(view.bars, "Check")[0] == "Fault: Tokens that no merge reaches"
    assert (cells(view.pane.table, "Token"), view.summary.level) == (["·việc"], "warning")
    assert "whole piece" in view.pane.meaning.text()
    view.workspace.set_vocabulary(Slot.B, vocabulary("bytes"))
    settle(view.workspace)
    assert view.summary.level == "good" and "not checked" in view.summary.text()


def test_usage_follows_the_corpus_and_exports_what_is_shown(show_report, qtbot, tmp_path, monkeypatch):
    view = show_report("Usage", "english", "unigram")
    settle(view.workspace)
    assert "Choose a corpus" in view.placeholder.text()
    for name, text in (("a.txt", "one"), ("b.txt", " the cat, the cat and the 2")):
        (tmp_path / name).write_text(text)
        view.corpus.choose([str(tmp_path / name)])
        click_bar(qtbot, view, "Used", 1)
    audit = explorer.audit(vocabulary("english"), corpus=tmp_path / "b.txt")
    assert cells(view.figures, "Rényi efficiency")[0] == f"{audit.renyi_efficiency:.4f}"
    assert (cells(view.pane.table, "Token")[0], cells(view.pane.table, "Uses")[0]) == ("·the", "3")
    view.pane.filters.kind.setCurrentText("Punctuation")
    settle(view.workspace)
    monkeypatch.setattr("explorer.gui.widgets.exports.ask_save_path", lambda *_: tmp_path / "shown.csv")
    next(each for each in view.export_button.menu().actions() if "Tokens Shown" in each.text()).trigger()
    settle(view.workspace)
    with (tmp_path / "shown.csv").open(encoding="utf-8-sig") as file:
        assert [(row["Token"], row["Uses"]) for row in csv.DictReader(file)] == [(",", "1")]


def test_weights_belong_to_one_vocabulary(show_report, qtbot, tmp_path):
    view = show_report("Under-trained", "english", "multilingual")
    settle(view.workspace)
    assert "never downloaded" in view.placeholder.text()
    view.choose(str(save(tmp_path / "m.safetensors", {"odd": tied_rows(vocabulary("english"), 8)})))
    settle(view.workspace)
    assert "no token embedding" in view.message.text()
    view.tensor.setCurrentIndex(0)
    view.tensor.activated.emit(0)
    settle(view.workspace)
    assert cells(view.table, "Id")[:3] == list(map(str, SUSPECTS)) and "8,200 rows" in view.warning.text()
    click_plot(qtbot, view.scores, SUSPECTS[2], view.result.scores[SUSPECTS[2]])
    with qtbot.waitSignal(view.workspace.token_requested) as opened:
        qtbot.keyClick(view.table, Qt.Key.Key_Return)
    assert opened.args == [vocabulary("english"), SUSPECTS[2]]
    view.workspace.swap()
    settle(view.workspace)
    assert not view.table.isVisible() and vocabulary("multilingual").label in view.placeholder.text()


def test_weights_beside_the_vocabulary_are_found(show_report, tmp_path):
    vocabulary("english").save(tmp_path / "tokenizer.json")
    save(tmp_path / "model.safetensors", {"wte.weight": tied_rows(vocabulary("english"))})
    view = show_report("Under-trained", explorer.load(tmp_path))
    settle(view.workspace)
    assert (cells(view.table, "Id")[0], view.weights.text()) == (str(SUSPECTS[0]), "model.safetensors")


def test_the_last_few_ids_get_their_true_share_in_a_thin_bar():
    table = VocabularyTable.of(explorer.load("builtin-english").truncated(2_853))
    spread, size = GroupTokens(table, table.ids), len(table.vocabulary)
    assert 0 < size % spread.width < spread.width / 4
    assert set(spread.percentages()) == {100}
    assert spread.edges()[-2:].tolist() == [size - size % spread.width, size]


def test_a_corpus_that_is_chosen_again_is_read_again(show_report, tmp_path):
    view = show_report("Usage", "bytes")
    for text in ("one", "three"):
        (tmp_path / "a.txt").write_text(text)
        view.corpus.choose([str(tmp_path / "a.txt")])
        settle(view.workspace)
        assert cells(view.figures, "Tokens") == [str(len(text))]
