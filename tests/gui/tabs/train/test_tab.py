import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QAbstractSpinBox, QMenu, QPushButton, QWidget

import explorer
from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.train import TrainTab, save_result
from explorer.gui.tabs.train.form import EXTEND, PRUNE, REGEX, SEVERAL
from explorer.gui.tabs.train.runner import RunState
from explorer.gui.tabs.train.source import FILES, NOTHING
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import choose
from explorer.gui.widgets.token_colors import look_of, tint_of_shown
from explorer.library import own
from explorer.training import styles
from explorer.training.history import Sample
from explorer.training.run import EXAMPLE
from tests.gui.driving import settle
from tests.training.pruning_style import PRUNING
from tests.training.texts import LANGUAGES, prose


def cells(model, row):
    return [model.index(row, column).data() for column in range(model.columnCount())]


def shown_fields(form):
    return {each.accessibleName() for each in form.findChildren(QWidget) if each.isVisible()} - {""}


def first_merge(window, tab):
    tab.views.setCurrentIndex(1)
    settle(window.workspace)
    return cells(tab.table.steps, 0)


def test_no_key_of_the_tab_is_also_one_of_the_window(window, tab):
    own = {action.shortcut().toString() for action in tab.controls.actions()} - {""}
    menus = [each for menu in window.findChildren(QMenu) for each in menu.actions()]
    others = {each.shortcut().toString() for each in menus if each not in tab.controls.actions()}
    assert "F9" in others and "F10" in own
    assert not own & others


def test_only_the_options_that_apply_are_shown(tab, click):
    form, always = tab.form, {"Text to learn from", "Goal"}
    assert shown_fields(form) == always | {"Kind of vocabulary", "Split pattern", "What the goal counts"}
    choose(form.kind, "unigram")
    assert shown_fields(form) == always | {"Kind of vocabulary"}
    click(form.more)
    assert {"Held-out text", "Minimum frequency", "Longest token"} <= shown_fields(form)
    assert form.max_length.text() == "Default: 16 characters"
    click(form.questions[PRUNE])
    assert shown_fields(form) == always | {"Held-out text", f"Base vocabulary: {form.base_vocabulary.label}"}
    assert tab.controls.start.text() == "Prune"


def test_by_default_no_token_is_learned_from_one_occurrence(window, tab, finish):
    window.workspace.set_text(prose("fr"))
    finish(32_000)
    assert tab.run.history.learned["count"].min() == 2
    assert "no pair occurs 2 times or more" in tab.message.text()


def test_the_table_draws_each_half_of_a_pair_as_the_merges_tab_does(window, tab, click, qtmodeltester):
    click(tab.example_button)
    click(tab.controls.step)
    assert first_merge(window, tab) == ["0", "e", "s", "es", "s t", "9"]
    qtmodeltester.check(tab.table.steps)


@pytest.mark.parametrize("kind", ["textbook", "sentencepiece-bpe", "byte-level"])
def test_a_token_has_one_colour_in_the_lesson_the_table_and_the_result(window, tab, click, kind):
    click(tab.example_button)
    choose(tab.form.kind, kind)
    for _ in range(3):
        click(tab.controls.step)
    result = tab.run.history.tokenizer()
    chips = [chip for chip in tab.lesson.canvas.sheet().chips if chip.text != "</w>"]
    ids = [result.vocabulary.ids[chip.tokenizer.vocabulary[chip.id]] for chip in chips]
    looks = [look_of(chip.tokenizer, chip.id) for chip in chips]
    assert looks == [look_of(result, id) for id in ids] == [tint_of_shown(chip.text) for chip in chips]
    assert len(set(looks)) > 3


def test_pause_step_and_stop_keep_what_was_learned(window, tab, click, qtbot):
    window.workspace.set_text(prose("fr"))
    choose(tab.controls.pace, 1)
    click(tab.controls.start)
    click(tab.controls.pause)
    learned = len(tab.run.history)
    click(tab.controls.step)
    assert (tab.runner.state, len(tab.run.history)) == (RunState.PAUSED, learned + 1)
    click(tab.controls.stop)
    assert tab.controls.status.text().startswith(f"Stopped: {learned + 1} merge")
    click(tab.saving.keep_button)
    assert len(explorer.load(f"own:Byte-level BPE {257 + learned}").merges) == learned + 1


def test_the_verdict_and_the_curves_stand_beside_vocabulary_a(window, trained):
    history, base, view = trained.run.history, window.workspace.tokenizer(Slot.A), trained.result
    sizes, rates = view.plot.lines["Held-out text"].getData()
    assert (sizes[0], sizes[-1], rates[0]) == (256, 456, 1)
    assert rates[-1] == history.sizes[Sample.HELD_OUT] / history.lengths[-1, Sample.HELD_OUT] > 1.5
    assert base.label in view.headline.text() and f"{rates[-1]:.2f} bytes per token" in view.details.text()
    assert f"{base.label}: held-out text" in view.plot.lines and not view.table.isVisible()
    theme.apply("dark")
    assert view.plot.lines["Held-out text"].opts["pen"].color() in theme.DARK.series
    theme.apply("light")


def test_several_kinds_share_a_plot_and_a_size_and_open_in_compare(
    window, open_window, tab, finish, click, qtmodeltester
):
    workspace, view = window.workspace, tab.result
    before = workspace.compared()
    workspace.set_text(prose("en") + prose("fr") + prose("de"))
    choose(tab.form.kind, SEVERAL)
    finish(700)
    titles = ["Byte-level BPE", "WordPiece", "Unigram"]
    assert list(view.plot.lines)[:3] == titles
    assert "needs the fewest tokens" in view.headline.text()
    qtmodeltester.check(view.figures)
    tab.sizes.slider.setValue(tab.sizes.slider.maximum() - 1)
    view.table.selectRow(2)
    settle(workspace)
    size = tab.sizes.number.value()
    assert size < 700 and [cells(view.figures, row)[1] for row in range(3)] == [str(size)] * 3
    assert (tab.views.tabText(1), tab.saving.name.placeholderText()) == ("Rounds", f"Unigram {size}")

    colors = [view.plot.lines[title].opts["pen"].color() for title in titles]
    click(tab.saving.compare_button)
    made, rest = workspace.compared()[:3], workspace.compared()[3:]
    assert [(each.name, each.vocabulary.size) for each in made] == [
        (f"{title} {size}", size) for title in titles
    ]
    assert rest == before and [theme.vocabulary_color(workspace, each) for each in made] == colors
    window.close()
    assert [each.label for each in open_window().workspace.compared()] == [each.label for each in before]


def test_a_kind_that_fails_is_named_and_the_others_stay(window, tab, finish, click):
    window.workspace.set_text(prose("fr"))
    choose(tab.form.kind, SEVERAL)
    finish(270)
    assert [run.title for run in tab.runner.result.runs] == ["Byte-level BPE", "WordPiece"]
    assert "Unigram is left out. A size of 270 is impossible" in tab.result.details.text()


def test_stop_ends_the_kinds_that_are_still_to_come(window, tab, qtbot):
    window.workspace.set_text(prose("fr"))
    choose(tab.form.kind, SEVERAL)
    tab.runner.comparing.busy_changed.connect(lambda busy: busy and tab.controls.stop.click())
    tab.start()
    qtbot.waitUntil(lambda: tab.runner.state is RunState.DONE)
    settle(window.workspace)
    assert len(tab.runner.result.runs) == 1 and tab.controls.start.isEnabled()


def test_a_weight_is_typed_beside_its_file_and_comes_back(window, open_window, tab, finish, qtbot, tmp_path):
    paths = [tmp_path / "en.txt", tmp_path / "uk.txt"]
    for path in paths:
        path.write_bytes(prose(path.stem).encode())
    tab.form.text.add_paths(list(map(str, paths)))
    choose(tab.form.text.held_out, NOTHING)
    table = tab.form.text.files.table
    table.setFocus()
    table.setCurrentCell(1, 1)
    qtbot.keyClicks(table.findChild(QAbstractSpinBox), "0.25")
    finish(400)
    expected = explorer.train(paths, 400, weights=[1, 0.25], min_frequency=2)
    assert tab.run.history.tokenizer().merges == expected.merges != explorer.train(paths, 400).merges
    job = tab.form.job()
    window.close()
    again = open_window()
    assert again.view("Train").form.job() == job


def test_any_point_is_kept_and_nothing_is_replaced_unasked(window, trained, click, qtbot):
    plot = trained.result.plot
    trained.grab()  # pyqtgraph settles its axes when it paints
    at = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(300, 1.5)))
    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert abs(trained.steps - 44) <= 2
    trained.sizes.number.setValue(356)
    qtbot.keyClicks(trained.saving.name, "Mine")
    click(trained.saving.keep_button)
    assert explorer.load("own:Mine").merges == trained.run.history.tokenizer().merges[:100]
    click(trained.message.findChild(QPushButton))
    assert window.workspace.origin(Slot.A).spec == "own:Mine"

    trained.sizes.slider.setValue(10)
    click(trained.saving.keep_button)
    assert own.find("Mine").size == 356
    click(trained.message.findChild(QPushButton))
    assert own.find("Mine").size == window.workspace.tokenizer(Slot.A).vocabulary.size == 266


def test_trying_a_result_puts_it_in_compare(window, trained, click):
    click(trained.saving.compare_button)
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
    assert explorer.load(tmp_path / "tokenizer.json").merges == trained.run.history.tokenizer().merges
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
    tab.form.questions[EXTEND].click()
    choose(tab.form.text.held_out, NOTHING)
    finish(50)
    expected = explorer.train(tmp_path, merges=50, min_frequency=2, extend=window.workspace.tokenizer(Slot.A))
    assert tab.run.history.tokenizer().merges == expected.merges


def test_errors_appear_in_place_and_the_last_result_stays(window, trained, finish):
    history = trained.run.history
    window.workspace.set_text("")
    finish()
    assert "corpus is empty" in trained.message.text()
    choose(trained.form.pattern, REGEX)
    trained.form.regex.setText("[")
    finish()
    assert (trained.message.level, "[" in trained.message.text()) == ("error", True)
    choose(trained.form.text.source, FILES)
    finish()
    assert "Add the files" in trained.message.text()
    assert trained.run.history is history
    choose(trained.form.text.source, "words")
    assert not trained.message.isVisible()


@pytest.mark.parametrize("state", [RunState.READING, RunState.RUNNING])
def test_closing_in_the_middle_ends_cleanly(window, tab, qtbot, tmp_path, state):
    (tmp_path / "a.txt").write_bytes(
        "".join(map(prose, LANGUAGES)).encode() * (40 if state is RunState.READING else 1)
    )
    tab.form.text.add_paths([str(tmp_path / "a.txt")])
    choose(tab.controls.pace, 200)
    tab.start()
    qtbot.waitUntil(lambda: tab.runner.state is state)
    window.close()
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("explorer-")]
    assert own.vocabularies() == ([], [])


def test_one_column_of_a_table_is_learned_from(window, tab, finish, tmp_path):
    (tmp_path / "a.csv").write_text("id,body\n" + "zzzzzz,low\n" * 5)
    tab.form.text.add_paths([str(tmp_path / "a.csv")])
    settle(window.workspace)
    assert tab.form.text.files.column.isVisible()
    finish(257)
    assert first_merge(window, tab)[3] == "zz"
    assert "the column" in tab.message.text()
    choose(tab.form.text.files.column, "body")
    finish(257)
    assert (first_merge(window, tab)[3], tab.run.history.sizes[Sample.TRAINING]) == ("lo", 20)


def test_a_style_without_merges_needs_only_its_line_in_the_registry(open_window, monkeypatch, qtbot):
    monkeypatch.setattr(styles, "REGISTRY", [*styles.REGISTRY, PRUNING])
    window = open_window()
    window.workspace.show_tab("Train")
    window.workspace.set_text(EXAMPLE)
    settle(window.workspace)
    tab = window.findChild(TrainTab)
    choose(tab.form.kind, "pruning")
    assert not any(field.isVisible() for field in (tab.form.pattern, tab.form.min_frequency))
    tab.form.amount.setValue(12)
    tab.start()
    qtbot.waitUntil(lambda: tab.runner.state is RunState.DONE)
    settle(window.workspace)
    assert tab.controls.status.text().startswith("Done: 2 rounds")
    assert first_merge(window, tab) == ["1", "14", "widestlower"]
    tab.sizes.number.stepUp()
    tab.views.setCurrentWidget(tab.lesson)
    settle(window.workspace)
    assert "Rarest words" in tab.lesson.canvas.accessibleDescription() and tab.steps == 1
    tab.views.setCurrentWidget(tab.result)
    settle(window.workspace)
    assert list(tab.result.plot.lines["Training text"].getData()[0]) == [16, 14, 12]


def test_its_file_entries_come_before_quit(window, tab):
    menu = window.menuBar().actions()[0].menu()
    menu.aboutToShow.emit()
    titles = [each.text() for each in menu.actions()]
    assert "Add Files to Train On…" in titles and titles[-1] == "&Quit"
