import threading

import pytest
from PySide6.QtCore import Qt

from explorer.analysis.compare.corpus import documents, part_figures
from explorer.core.baselines import BASELINES
from explorer.gui.reports import view as base
from tests.gui.driving import cells, choose, click, settle

TABLE = "id;Body;kind\n" + "".join(
    f"{n};{'=cheap' if n % 2 else 'ticket ' * (n + 1)};{n % 2}\n" for n in range(12)
)


@pytest.fixture
def corpus(show_report, tmp_path):
    view = show_report("Files", "bytes", "whitespace")
    (tmp_path / "a.csv").write_text(TABLE)
    view.set_paths([tmp_path / "a.csv"])
    settle(view.workspace)
    assert view.placeholder.text() == "Choose the column that holds the text."
    choose(view.options.column, "Body")
    settle(view.workspace)
    return view


def test_a_corpus_follows_its_options_and_the_vocabularies(corpus, qtbot, qtmodeltester):
    assert cells(corpus.summary, "Tokens") == ["288", "✓ 42"]
    qtbot.keyClicks(corpus.options.price.field, "10000")
    assert cells(corpus.summary, "Cost") == ["2.880", "0.420"]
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


def test_a_vocabulary_keeps_its_own_price_when_the_sides_swap(corpus, qtbot):
    price = corpus.options.price
    qtbot.keyClicks(price.field, "10000")
    assert "cheapest" not in corpus.headline.text()
    choose(price.whose, "whitespace")
    qtbot.keyClicks(price.field, "100000,0")
    assert cells(corpus.summary, "Cost") == ["✓ 2.88", "4.20"]
    assert corpus.headline.text().startswith("bytes is cheapest: 31% less than whitespace. whitespace needs")
    corpus.workspace.swap()
    settle(corpus.workspace)
    assert cells(corpus.summary, "Price") == ["100,000", "10,000"]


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

    monkeypatch.setattr(part_figures._Gauge, "add_batch", slow)
    monkeypatch.setattr(part_figures.Figures, "close", lambda figures: ended.set())
    choose(corpus.options.label, "kind")
    qtbot.waitUntil(begun.is_set)
    assert not corpus.summary.isVisible()
    threading.Timer(0.05, go_on.set).start()
    corpus.progress.cancel_button.click() if ending == "cancel" else corpus.workspace.close()
    qtbot.waitUntil(ended.is_set)
    assert (len(batches), corpus.result) == (1, None)
    assert corpus.message.text() == "Cancelled." if ending == "cancel" else not batches[0].is_alive()


def test_the_choices_come_back_after_a_restart(open_window, tmp_path):
    (path := tmp_path / "rows.csv").write_text("kind,body\na,one two three\nb,four\n")
    view = (window := open_window("bytes", "whitespace")).view("Files")
    window.show_tab("Files")
    view.set_paths([path])
    settle(window.workspace)
    choose(view.options.column, "body")
    view.options.limit_field.setValue(5)
    view.options.price.field.setText("2.50")
    settle(window.workspace)
    before = view.summary.table.shown()
    window.close()
    (window := open_window()).show_tab("Files")
    settle(window.workspace)
    assert before and window.view("Files").summary.table.shown() == before
