import json
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton

from explorer.analysis.compare.corpus import documents
from explorer.core.baselines import BASELINES
from explorer.gui.reports import view as base
from explorer.gui.widgets import exports
from explorer.gui.widgets.progress import TaskProgress
from tests.analysis.chat.examples import PLAIN, assistant, user
from tests.gui.driving import cells, choose, click, settle
from tests.gui.offline_vocabularies import vocabulary

TABLE = "id;Body;kind\n" + "".join(
    f"{n};{'=cheap' if n % 2 else 'ticket ' * (n + 1)};{n % 2}\n" for n in range(12)
)


def show(tab, *paths):
    tab.source.choose(paths)
    settle(tab.view("Documents").workspace)
    return tab.view("Documents")


@pytest.fixture
def corpus(show_report, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    view = show(show_report("Files", "bytes", "whitespace"), tmp_path / "a.csv")
    answers = view.pages.currentWidget().findChildren(QPushButton)
    assert [each.text() for each in answers] == ["id", "Body", "kind"]
    answers[1].click()
    settle(view.workspace)
    assert view.lists.currentWidget() is view.longest
    return view


def tabs(view):
    return [view.lists.tabText(at) for at in range(view.lists.count()) if view.lists.isTabVisible(at)]


def test_a_corpus_follows_its_options_and_the_vocabularies(corpus, qtbot, qtmodeltester):
    assert cells(corpus.summary, "Tokens") == ["288", "✓ 42"]
    corpus.options.limit_field.selectAll()
    qtbot.keyClicks(corpus.options.limit_field, "8\r")
    choose(corpus.options.label, "kind")
    corpus.workspace.add_extra(BASELINES["characters"]())
    settle(corpus.workspace)
    assert cells(corpus.summary, "Over 8") == ["5", "2", "5"]
    assert cells(corpus.summary, "Probe") == ["1.000"] * 3
    assert len(corpus.plot.chart.series) == 3
    for table in (corpus.summary, corpus.longest, corpus.words):
        qtmodeltester.check(table.model())


def test_prices_are_typed_in_the_table_and_follow_their_vocabularies(corpus, qtbot):
    counted, fields = corpus.result, corpus.summary.fields
    qtbot.keyClicks(fields["bytes"], "$10000")
    assert cells(corpus.summary, "Cost") == ["2.88", ""] and "cheapest" not in corpus.headline.text()
    qtbot.keyClicks(fields["whitespace"], "100000,0")
    assert cells(corpus.summary, "Cost") == ["✓ 2.88", "4.20"]
    assert cells(corpus.summary, "Per 1,000 documents") == ["240.00", "350.00"]
    assert corpus.headline.text() == "bytes is cheapest: 31% less than whitespace"
    assert corpus.result is counted and corpus.summary.fields == fields
    corpus.summary.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    at = [each.title for each in corpus.summary.table.columns].index("Price")
    assert corpus.summary.indexWidget(corpus.summary.model().index(0, at)).text() == "100000,0"
    corpus.workspace.swap()
    settle(corpus.workspace)
    assert cells(corpus.summary, "Cost") == ["4.20", "✓ 2.88"]


def test_enter_goes_on_to_the_next_price(corpus, qtbot):
    first, second = corpus.summary.fields.values()
    qtbot.keyClick(first, Qt.Key.Key_Return)
    assert corpus.focusWidget() is second


def test_a_price_that_can_be_read_two_ways_is_not_used(corpus, qtbot):
    messages = []
    corpus.workspace.notified.connect(lambda text, *_: messages.append(text))
    qtbot.keyClicks(corpus.summary.fields["bytes"], "1,500")
    assert cells(corpus.summary, "Cost") == ["", ""] and "'1,500' is not used" in messages[-1]


def test_each_group_has_its_own_winner(corpus, qtbot):
    choose(corpus.options.group, "kind")
    settle(corpus.workspace)
    assert corpus.lists.currentWidget() is corpus.groups
    assert cells(corpus.groups, "whitespace") == ["✓ 36", "✓ 6"]
    for name, price in (("bytes", "1000"), ("whitespace", "6500")):
        qtbot.keyClicks(corpus.summary.fields[name], price)
    settle(corpus.workspace)
    assert corpus.lists.currentWidget() is corpus.group_costs
    assert cells(corpus.group_costs, "bytes") == ["42.00", "✓ 6.00"]
    assert cells(corpus.group_costs, "whitespace") == ["✓ 39.00", "6.50"]


def test_a_lower_cost_that_does_not_win_says_why(show_report, tmp_path):
    (tmp_path / "a.csv").write_text("language,text\nen,cafe\nhi,नमस्ते\n", "utf-8")
    view = show(show_report("Files", "bytes", "wordpiece"), tmp_path / "a.csv")
    choose(view.options.group, "language")
    settle(view.workspace)
    for field, price in zip(view.summary.fields.values(), "21", strict=True):
        field.setText(price)
    settle(view.workspace)
    assert cells(view.group_costs, "Loses text") == ["wordpiece", ""]
    assert [cost.startswith("✓") for cost in cells(view.group_costs, "bytes")] == [True, False]


def test_several_columns_are_counted_and_named(corpus):
    corpus.columns.showPopup()
    corpus.columns.menu.findChildren(QMenu)[-1].actions()[0].trigger()
    corpus.columns.menu.close()
    settle(corpus.workspace)
    assert (corpus.columns.currentText(), cells(corpus.summary, "Tokens")[0]) == ("id + Body", "302")


@pytest.fixture
def chats(tmp_path):
    asked = "Hi", "long " * 50, "<|im_end|>", "longer " * 50
    lines = [json.dumps({"messages": [user(each), assistant()], "text": "no"}) for each in asked]
    (path := tmp_path / "train.jsonl").write_text("\n".join([*lines, "{"]))
    return path


def test_a_faulty_chat_opens_in_the_chat_tab_beside_the_users_own(open_window, chats, qtbot):
    window = open_window(vocabulary("bytes"), vocabulary("chat"))
    own, text = window.view("Chat").editor.request(), window.workspace.text.string()
    window.show_tab("Files")
    window.view("Files").view("Documents").options.limit_field.setValue(50)
    view = show(window.view("Files"), chats)
    assert view.headline.text() == "3 of 4 chats need a look: 2 over 50 tokens, 1 failing a check"
    assert view.columns.currentText() == "messages" and "Skipped (1)" in tabs(view)
    assert (
        "no chat template: bytes" in view.notes.text() and "no chat template: bytes" in view._page()().html()
    )
    assert cells(view.flagged, "Where") == ["train.jsonl:3", "train.jsonl:4", "train.jsonl:2"]
    assert cells(view.skipped, "File") == ["train.jsonl"] and str(chats.parent) not in view._page()().html()
    assert view.minimumSizeHint().width() < 1000
    counted = view.result
    click(qtbot, view.flagged, 1)
    settle(window.workspace)
    chat = window.view("Chat")
    assert chat.isVisible() and cells(chat.table, "Tokens")[1] == cells(view.flagged, "chat")[1]
    assert "longer longer" in chat.text.toPlainText()
    chat.close_example()
    window.show_tab("Files")
    settle(window.workspace)
    assert (chat.editor.request(), window.workspace.text.string(), view.result) == (own, text, counted)


def test_chats_can_be_counted_and_opened_with_a_template_file(show_report, chats, qtbot, tmp_path):
    view = show(show_report("Files", "bytes"), chats)
    assert "none of these vocabularies" in view.placeholder.text() and view.options.template.isVisible()
    (template := tmp_path / "plain.jinja").write_text(PLAIN)
    view.options.template.use_file(str(template))
    settle(view.workspace)
    assert cells(view.longest, "bytes")[0] == str(len(f"<{'longer ' * 50}><Yes.>"))
    with qtbot.waitSignal(view.workspace.chat_requested) as opened:
        view.longest.chosen.emit(0)
    assert json.loads(opened.args[0])["chat_template"] == PLAIN


@pytest.mark.parametrize("kept", [10, 1000])
def test_opening_a_document_leaves_the_text_alone(corpus, qtbot, monkeypatch, kept):
    monkeypatch.setattr(documents, "KEPT_BYTES", kept)  # a longer one is read from its file again
    corpus.refresh()
    settle(corpus.workspace)
    corpus.workspace.set_text("my own\r\ntext")
    corpus.longest.sortByColumn(2, Qt.SortOrder.AscendingOrder)
    with qtbot.waitSignal(corpus.workspace.preview_requested) as previewed:
        click(qtbot, corpus.longest, 11)
    assert previewed.args[0] == "ticket " * 11
    assert corpus.workspace.text.string() == "my own\r\ntext"


def test_exports(corpus, monkeypatch, tmp_path):
    for module in (base, exports):
        monkeypatch.setattr(module, "ask_save_path", lambda parent, title, name, kinds: tmp_path / name)
    for action in corpus.export_button.menu().actions()[:-1]:
        action.trigger()
        settle(corpus.workspace)
    assert len((tmp_path / "documents.csv").read_text().splitlines()) == 13
    assert "bytes,288," in (tmp_path / "totals.csv").read_text().lower()
    assert (tmp_path / "list.csv").read_text().splitlines()[-1].startswith("'=cheap")
    page = (tmp_path / "comparison.html").read_text(encoding="utf-8")
    assert "Price: your price for a million tokens" in page
    assert f"<h1>{corpus.headline.text()}</h1>" in page and "<svg" in page and "Body" in page


@pytest.mark.parametrize("ending", ["cancel", "close"])
def test_a_run_can_be_ended_in_the_middle(corpus, monkeypatch, qtbot, ending):
    begun, ended = threading.Event(), threading.Event()

    def endless(source, tokenizers, options, progress):
        begun.set()
        try:
            while not ended.wait(0.002):
                progress(0, 0)
        finally:
            ended.set()

    monkeypatch.setattr("explorer.gui.tabs.files.documents.measure", endless)
    choose(corpus.options.label, "kind")
    qtbot.waitUntil(begun.is_set)
    assert not corpus.summary.isVisible() and not ended.is_set()
    if ending == "cancel":
        (progress,) = (
            each for each in corpus.window().findChildren(TaskProgress) if each.task is corpus.refresher.task
        )
        qtbot.waitUntil(progress.isVisible)
        progress.findChild(QPushButton).click()
    else:
        corpus.workspace.close()
    qtbot.waitUntil(ended.is_set)
    assert (corpus.results.isVisible(), corpus.message.text()) == (False, "Cancelled." * (ending == "cancel"))


def test_the_choices_come_back_after_a_restart(open_window, tmp_path):
    (path := tmp_path / "rows.csv").write_text("kind,body\na,one two three\nb,four\n")
    (window := open_window("bytes", "whitespace")).show_tab("Files")
    view = show(window.view("Files"), path)
    view.columns.choose("body")
    choose(view.options.group, "kind")
    view.options.limit_field.setValue(5)
    settle(window.workspace)
    view.summary.fields[view.result.totals[1].name].setText("2.50")
    settle(window.workspace)
    before = view.summary.table.shown(), view.group_costs.table.shown()
    window.close()
    (window := open_window()).show_tab("Files")
    settle(window.workspace)
    view = window.view("Files").view("Documents")
    assert all(before) and (view.summary.table.shown(), view.group_costs.table.shown()) == before
