import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMenu, QPushButton

import explorer
from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.train import TrainTab, save_result
from explorer.gui.tabs.train.form import EXTEND, FILES, MERGES, NOTHING, REGEX
from explorer.gui.tabs.train.runner import RunState
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import choose
from explorer.library import own
from explorer.training import styles
from explorer.training.history import Sample
from explorer.training.run import EXAMPLE
from tests.gui.driving import settle
from tests.training.pruning_style import PRUNING
from tests.training.texts import LANGUAGES, prose


@pytest.fixture
def tab(window):
    window.workspace.show_tab("Train")
    settle(window.workspace)
    return window.findChild(TrainTab)


@pytest.fixture
def click(qtbot, window):
    def click(button):
        assert button.isEnabled()
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        settle(window.workspace)

    return click


@pytest.fixture
def finish(qtbot, window, tab, click):
    """Presses Train, and waits for the run and its comparison."""

    def finish(merges=200):
        choose(tab.form.goal, MERGES)
        tab.form.amount.setValue(merges)
        click(tab.train_button)
        qtbot.waitUntil(lambda: tab.runner.state in (RunState.DONE, RunState.EMPTY))
        settle(window.workspace)

    return finish


@pytest.fixture
def trained(window, tab, finish):
    window.workspace.set_text(prose("fr"))
    finish()
    return tab


def cells(model, row):
    return [model.index(row, column).data() for column in range(model.columnCount())]


def words(tab):
    shown = [(count, tokens) for count, tokens, _ in tab.lesson.words.rows if count.isVisible()]
    return [(count.text(), tokens.accessibleDescription()) for count, tokens in shown]


def test_no_key_of_the_tab_is_also_one_of_the_window(window, tab):
    own = {action.shortcut().toString() for action in tab.actions()} - {""}
    menus = [each for menu in window.findChildren(QMenu) for each in menu.actions()]
    others = {each.shortcut().toString() for each in menus if each not in tab.actions()}
    assert "F9" in others and "F10" in own
    assert not own & others


def test_the_example_is_stepped_through_with_its_tie(tab, click, qtbot, qtmodeltester):
    click(tab.example_button)
    qtmodeltester.check(tab.model)
    assert words(tab)[0] == ("6 ×", "n e w e s t</w>")
    assert tab.lesson.explanation.text().startswith("“s + t</w>” is merged next: it occurs 9 times")
    assert "last by code point" in tab.lesson.explanation.text()

    click(tab.step_button)
    qtbot.keyClick(tab, Qt.Key.Key_F10)
    qtbot.waitUntil(lambda: words(tab)[0] == ("6 ×", "n e w est</w>"))
    assert cells(tab.model, 0) == ["0", "s t</w>", "st</w>", "e s", "9"]

    tab.table.selectRow(0)
    qtbot.waitUntil(lambda: words(tab)[0] == ("6 ×", "n e w e st</w>"))
    click(tab.pause_button)
    qtbot.waitUntil(lambda: words(tab)[0] == ("6 ×", "newest</w>"))
    assert "ran out" in tab.message.text()


def test_a_byte_level_tie_names_the_ids_that_settle_it(window, tab, finish):
    window.workspace.set_text("rs\npq\nrs\npq")
    finish(1)
    tab.choose_steps(0)
    settle(window.workspace)
    assert "smallest ids" in tab.lesson.explanation.text()
    assert tab.lesson.explanation.text().count("“p + q” (ids 79, 80)")


def test_pause_step_and_stop_keep_what_was_learned(window, tab, click, qtbot):
    window.workspace.set_text(prose("fr"))
    choose(tab.pace, 1)
    click(tab.train_button)
    click(tab.pause_button)
    learned = tab.model.rowCount()
    click(tab.step_button)
    assert (tab.runner.state, tab.model.rowCount()) == (RunState.PAUSED, learned + 1)
    click(tab.stop_button)
    assert tab.status.text().startswith(f"Stopped: {learned + 1} merge")
    click(tab.saving.keep_button)
    assert len(explorer.load(f"own:Trained {257 + learned}").merges) == learned + 1


def test_curves_and_figures_stand_beside_the_base(window, trained, qtmodeltester):
    history, base = trained.runner.history, window.workspace.tokenizer(Slot.A)
    sizes, rates = trained.sizes.main.lines[Sample.HELD_OUT].getData()
    assert (sizes[0], sizes[-1], rates[0]) == (256, 456, 1)
    assert rates[-1] == history.sizes[Sample.HELD_OUT] / history.lengths[-1, Sample.HELD_OUT] > 1.5
    assert trained.sizes.other.lines[Sample.GENERAL].getData()[0][0] == base.vocabulary.size
    qtmodeltester.check(trained.sizes.figures)
    assert [cells(trained.sizes.figures, row)[:2] for row in range(3)] == [
        ["New vocabulary", "456"],
        [f"{base.label}, extended", f"{base.vocabulary.size + 200:,}"],
        [base.label, f"{base.vocabulary.size:,}"],
    ]
    theme.apply("dark")
    assert trained.sizes.main.lines[Sample.HELD_OUT].opts["pen"].color() in theme.DARK.series
    theme.apply("light")


def test_any_point_is_kept_and_nothing_is_replaced_unasked(window, trained, click, qtbot):
    plot = trained.sizes.main.plot
    trained.grab()  # pyqtgraph settles its axes when it paints
    at = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(300, 1.5)))
    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert abs(trained.steps - 44) <= 2
    trained.size_box.setValue(356)
    qtbot.keyClicks(trained.saving.name, "Mine")
    click(trained.saving.keep_button)
    assert explorer.load("own:Mine").merges == trained.runner.history.tokenizer().merges[:100]
    click(trained.message.findChild(QPushButton))
    assert window.workspace.origin(Slot.A).spec == "own:Mine"

    trained.slider.setValue(10)
    click(trained.saving.keep_button)
    assert own.find("Mine").size == 356
    click(trained.message.findChild(QPushButton))
    assert own.find("Mine").size == window.workspace.tokenizer(Slot.A).vocabulary.size == 266


def test_trying_a_result_puts_it_in_compare(window, trained, click):
    click(trained.saving.try_button)
    assert len(window.workspace.tokenizer(Slot.B).merges) == 200
    assert not trained.isVisible()


def test_export_writes_refuses_and_spares_a_neighbour(window, trained, tmp_path, monkeypatch):
    def export(title):
        next(
            action for action in trained.saving.export_button.menu().actions() if title in action.text()
        ).trigger()
        settle(window.workspace)

    monkeypatch.setattr(save_result, "ask_save_path", lambda parent, title, name, kinds: tmp_path / name)
    export("tokenizer.json")
    assert explorer.load(tmp_path / "tokenizer.json").merges == trained.runner.history.tokenizer().merges
    export("codes")
    assert "cannot be saved" in trained.message.text()
    (tmp_path / "merges.txt").write_text("mine")
    export("vocab.json")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["merges.txt", "tokenizer.json"]
    assert (tmp_path / "merges.txt").read_text() == "mine"


def test_dropped_files_extend_the_base_as_the_function_does(window, tab, finish, tmp_path):
    (tmp_path / "a.txt").write_bytes(prose("uk").encode())
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(tmp_path))])
    buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    tab.form.dropEvent(QDropEvent(QPointF(5, 5), Qt.DropAction.CopyAction, data, buttons, keys))
    choose(tab.form.kind, EXTEND)
    choose(tab.form.held_out, NOTHING)
    finish(50)
    expected = explorer.train(tmp_path, merges=50, extend=window.workspace.tokenizer(Slot.A))
    assert tab.runner.history.tokenizer().merges == expected.merges


def test_errors_appear_in_place_and_the_last_result_stays(window, trained, finish):
    history = trained.runner.history
    window.workspace.set_text("")
    finish()
    assert "corpus is empty" in trained.message.text()
    choose(trained.form.pattern, REGEX)
    trained.form.regex.setText("[")
    finish()
    assert (trained.message.level, "[" in trained.message.text()) == ("error", True)
    choose(trained.form.source, FILES)
    finish()
    assert "Add the files" in trained.message.text()
    assert trained.runner.history is history


@pytest.mark.parametrize("state", [RunState.READING, RunState.RUNNING])
def test_closing_in_the_middle_ends_cleanly(window, tab, qtbot, tmp_path, state):
    (tmp_path / "a.txt").write_bytes(
        "".join(map(prose, LANGUAGES)).encode() * (40 if state is RunState.READING else 1)
    )
    tab.form.add_paths([str(tmp_path / "a.txt")])
    choose(tab.pace, 200)
    tab.start()
    qtbot.waitUntil(lambda: tab.runner.state is state)
    window.close()
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("explorer-")]
    assert own.vocabularies() == ([], [])


def test_one_column_of_a_table_is_learned_from(window, tab, finish, tmp_path):
    (tmp_path / "a.csv").write_text("id,body\n" + "zzzzzz,low\n" * 5)
    tab.form.add_paths([str(tmp_path / "a.csv")])
    settle(window.workspace)
    assert tab.form.files.column.isVisible()
    finish(1)
    assert cells(tab.model, 0)[2] == "zz"
    assert "the column" in tab.message.text()
    choose(tab.form.files.column, "body")
    finish(1)
    assert (cells(tab.model, 0)[2], tab.runner.history.sizes[Sample.TRAINING]) == ("lo", 20)


def test_a_style_without_merges_needs_only_its_line_in_the_registry(open_window, monkeypatch, qtbot):
    monkeypatch.setattr(styles, "REGISTRY", [*styles.REGISTRY, PRUNING])
    window = open_window()
    window.workspace.show_tab("Train")
    window.workspace.set_text(EXAMPLE)
    settle(window.workspace)
    tab = window.findChild(TrainTab)
    choose(tab.form.kind, "pruning")
    assert not any(
        field.isVisible() for field in (tab.form.pattern, tab.form.min_frequency, tab.form.compare)
    )
    tab.form.amount.setValue(12)
    tab.start()
    qtbot.waitUntil(lambda: tab.runner.state is RunState.DONE)
    settle(window.workspace)
    assert tab.status.text().startswith("Done: 2 rounds")
    assert cells(tab.model, 0) == ["1", "14", "widestlower"]
    tab.size_box.setValue(14)
    settle(window.workspace)
    assert tab.lesson.words.heading.text() == "Words after 1 round"
    tab.views.setCurrentWidget(tab.sizes)
    settle(window.workspace)
    assert list(tab.sizes.main.lines[Sample.TRAINING].getData()[0]) == [16, 14, 12]


def test_its_file_entries_come_before_quit(window, tab):
    menu = window.menuBar().actions()[0].menu()
    menu.aboutToShow.emit()
    titles = [each.text() for each in menu.actions()]
    assert "Add Files to Train On…" in titles and titles[-1] == "&Quit"
