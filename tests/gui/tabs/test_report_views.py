import json
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from explorer.analysis.compare.corpus import measure
from explorer.core.baselines import BASELINES
from explorer.gui.reports import view as base
from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.chat import view as chat
from explorer.gui.tabs.compare.views import VIEWS
from tests.gui.driving import number, settle
from tests.vocabularies import ours

TABLE = "id;Body;kind\n" + "".join(
    f"{n};{'=cheap' if n % 2 else 'ticket ' * (n + 1)};{n % 2}\n" for n in range(12)
)


@pytest.fixture
def show(qtbot, workspace):
    def show(title, *names):
        for slot, name in zip(Slot, names, strict=False):
            workspace.set_vocabulary(slot, BASELINES[name]() if name in BASELINES else ours(name))
        view = dict(VIEWS)[title](workspace)
        qtbot.addWidget(view)
        view.resize(1200, 560)
        view.show()
        return view

    return show


def cells(table, title):
    model = table.model()
    at = [model.headerData(each, Qt.Orientation.Horizontal) for each in range(model.columnCount())].index(
        title
    )
    return [model.index(row, at).data() for row in range(model.rowCount())]


def click(qtbot, table, row):
    place = table.visualRect(table.model().index(row, 0)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)


def choose(box, data):
    box.setCurrentIndex(box.findData(data))
    box.activated.emit(box.currentIndex())


@pytest.fixture
def corpus(show, tmp_path):
    view = show("Corpus", "bytes", "whitespace")
    (tmp_path / "a.csv").write_text(TABLE)
    view.set_paths([tmp_path / "a.csv"])
    settle(view.workspace)
    assert view.placeholder.text() == "Choose the column that holds the text."
    choose(view.options.column, "Body")
    settle(view.workspace)
    return view


def test_a_corpus_follows_its_options_and_the_vocabularies(corpus, qtbot, qtmodeltester):
    assert cells(corpus.summary, "Tokens") == ["288", "42"]
    qtbot.keyClicks(corpus.options.price.field, "10000")
    assert cells(corpus.summary, "Cost") == ["2.8800", "0.4200"]
    qtbot.keyClicks(corpus.options.limit_field, "8\r")
    choose(corpus.options.label, "kind")
    corpus.workspace.add_extra(BASELINES["characters"]())
    settle(corpus.workspace)
    assert cells(corpus.summary, "Over 8") == ["5", "2", "5"]
    assert cells(corpus.summary, "Probe") == ["1.000"] * 3
    assert len(corpus.plot.chart.series) == 3
    for table in (corpus.summary, corpus.longest, corpus.words):
        qtmodeltester.check(table.model())


def test_a_vocabulary_keeps_its_own_price_when_the_sides_swap(corpus, qtbot):
    price = corpus.options.price
    qtbot.keyClicks(price.field, "10000")
    assert "cheapest" not in corpus.headline.text()
    choose(price.whose, "whitespace")
    qtbot.keyClicks(price.field, "100000,0")
    assert cells(corpus.summary, "Cost") == ["2.88", "4.20"]
    assert corpus.headline.text().startswith("bytes is cheapest: 31% less than whitespace. whitespace needs")
    corpus.workspace.swap()
    settle(corpus.workspace)
    assert cells(corpus.summary, "Price") == ["100,000", "10,000"]


@pytest.mark.parametrize("kept", [10, 1000])
def test_opening_a_document_is_one_undoable_edit(corpus, qtbot, monkeypatch, kept):
    monkeypatch.setattr(measure, "KEPT_BYTES", kept)  # a longer one is read from its file again
    corpus.refresh()
    settle(corpus.workspace)
    corpus.workspace.set_text("my own\r\ntext")
    corpus.longest.sortByColumn(2, Qt.SortOrder.AscendingOrder)
    with qtbot.waitSignal(corpus.opened):
        click(qtbot, corpus.longest, 11)
    assert corpus.workspace.text.string() == "ticket " * 11
    corpus.workspace.undo()
    assert corpus.workspace.text.string() == "my own\r\ntext"


def test_exports(corpus, monkeypatch, tmp_path):
    monkeypatch.setattr(base, "ask_save_path", lambda parent, title, name, kinds: tmp_path / name)
    for action in corpus.export_button.menu().actions()[:-1]:
        action.trigger()
        settle(corpus.workspace)
    assert len((tmp_path / "documents.csv").read_text().splitlines()) == 13
    assert "bytes,288," in (tmp_path / "corpus.csv").read_text().lower()
    assert (tmp_path / "list.csv").read_text().splitlines()[-1].startswith("'=cheap")


@pytest.mark.parametrize("ending", ["cancel", "close"])
def test_a_run_can_be_ended_in_the_middle(corpus, monkeypatch, qtbot, ending):
    begun, go_on, ended, batches = threading.Event(), threading.Event(), threading.Event(), []

    def slow(*arguments):
        batches.append(threading.current_thread())
        begun.set()
        go_on.wait(10)

    monkeypatch.setattr(measure, "BATCH_BYTES", 50)
    monkeypatch.setattr(measure.Tally, "add_batch", slow)
    monkeypatch.setattr(measure.TokenSpool, "close", lambda spool: ended.set())
    choose(corpus.options.label, "kind")
    qtbot.waitUntil(begun.is_set)
    assert not corpus.summary.isVisible()
    threading.Timer(0.05, go_on.set).start()
    corpus.progress.cancel_button.click() if ending == "cancel" else corpus.workspace.close()
    qtbot.waitUntil(ended.is_set)
    assert (len(batches), corpus.result) == (1, None)
    assert corpus.message.text() == "Cancelled." if ending == "cancel" else not batches[0].is_alive()


def test_languages(show, qtbot, tmp_path):
    view = show("Languages", "gpt2", "t5")
    settle(view.workspace)
    assert len(cells(view.table, "Language")) == 24
    assert "loses content" in view.notes.text() and "model-translated" in view.notes.text()
    view.table.selectRow(cells(view.table, "Language").index("Hindi"))
    qtbot.keyClick(view.table, Qt.Key.Key_Return)
    assert view.workspace.text.string().startswith("पिछले")
    (tmp_path / "old.txt").write_text("one")
    (tmp_path / "new.txt").write_text("one two")
    view.set_folder(tmp_path)
    settle(view.workspace)
    assert not view.table.isVisible()
    choose(view.reference, "old.txt")
    settle(view.workspace)
    assert cells(view.table, "× old") == ["1.00", "2.00"]


def test_a_chat_is_counted_as_it_is_edited(show, qtbot):
    view = show("Chat", "gpt2", "smollm2")
    settle(view.workspace)
    assert cells(view.table, "Tokens") == ["", "31"]
    assert "named SmolLM" in view.text.toPlainText()
    view.editor.add_button.click()
    QApplication.clipboard().setText(pasted := "a\u00a0b\r\nc")
    view.editor.boxes[1].content.paste()
    settle(view.workspace)
    assert f"assistant\n{pasted}<|im_end|>".encode() in view.answers[1].chat.data
    view.editor.setCurrentIndex(1)
    assert json.loads(view.editor.json.text())[1] == {"role": "assistant", "content": pasted}
    with qtbot.waitSignal(view.workspace.token_requested) as clicked:
        view.text.moveCursor(view.text.textCursor().MoveOperation.Start)
        qtbot.keyClick(view.text, Qt.Key.Key_Return)
    assert clicked.args == [ours("smollm2"), 1]


def test_a_slow_chat_leaves_no_old_count_up(show, qtbot, monkeypatch):
    view = show("Chat", "o200k")
    settle(view.workspace)
    go_on, count = threading.Event(), chat.chat_tokens
    monkeypatch.setattr(
        chat, "chat_tokens", lambda *given, **named: go_on.wait(10) and count(*given, **named)
    )
    view.editor.boxes[0].content.setPlainText("Hi there")
    qtbot.waitUntil(lambda: not view.table.isVisible())
    go_on.set()
    settle(view.workspace)
    assert (view.table.isVisible(), cells(view.table, "Tokens")) == (True, ["9"])


def test_a_cluster_that_tokens_cut_is_drawn_whole(show):
    view = show("Chat", "smollm2")
    view.editor.boxes[0].content.setPlainText("नमस्ते")
    settle(view.workspace)
    line = view.text.document().findBlockByNumber(3)
    assert [line.text()[each.start :][: each.length] for each in line.textFormats()][:3] == ["न", "म", "स्ते"]


def test_a_right_to_left_message_leaves_the_template_in_order(show):
    view = show("Chat", "smollm2")
    view.editor.boxes[0].content.setPlainText("مرحبا")
    settle(view.workspace)
    block = view.text.document().findBlockByNumber(3)
    line = block.layout().lineAt(0)
    places = [line.cursorToX(at)[0] for at in range(block.text().index("|"), len(block.text()))]
    assert len(places) == len("|im_end|>↵") and places == sorted(places)


def test_bad_json_is_kept_and_shows_no_count(show):
    view = show("Chat", "o200k")
    view.editor.set_json('[{"role": "user", "content": "Hi"')
    view.editor.setCurrentIndex(0)
    settle(view.workspace)
    assert (view.editor.currentIndex(), view.table.isVisible()) == (1, False)
    assert "not JSON" in view.message.text()
    view.editor.set_json('[{"role": "tool", "content": "Hi", "id": 7}]')
    view.editor.setCurrentIndex(0)
    settle(view.workspace)
    assert view.editor.conversation().messages == ({"role": "tool", "content": "Hi", "id": 7},)
    assert (cells(view.table, "Tokens"), cells(view.table, "Count is")) == (["8"], ["an estimate"])


def test_moved_ids_cannot_be_missed(show, qtbot):
    view = show("Vocabularies", "gpt2", "roberta")
    settle(view.workspace)
    assert "50,257 tokens, but only 2 keep their id" in view.headline.text()
    assert (view.headline.level, view.lists.tabText(0)) == ("error", "Moved (50,255)")
    qtbot.keyClicks(view.search, "15496")
    settle(view.workspace)
    with qtbot.waitSignal(view.workspace.token_requested) as clicked:
        click(qtbot, view.token_tables[0], 0)
    assert clicked.args == [ours("gpt2"), 15496]
    click(qtbot, view.differences, 0)
    assert view.workspace.text.string() == "Hello world"


def test_in_the_window_an_example_opens_in_the_ab_view(open_window, qtbot):
    window = open_window(ours("gpt2"), ours("roberta"))
    window.show_tab("Compare")
    tab = window.view("Compare")
    view = tab.show_view("Vocabularies")
    settle(window.workspace)
    click(qtbot, view.differences, 0)
    settle(window.workspace)
    assert tab.side_by_side.isVisible()
    assert number(window.findChild(QLabel, "compareCountA")) == 2
