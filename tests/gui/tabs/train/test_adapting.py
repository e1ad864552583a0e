"""Extending and pruning in the window, and saving what they make."""

import json

import pytest
from PySide6.QtWidgets import QFileDialog, QPushButton

import explorer
from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.train import save_result
from explorer.gui.tabs.train.form import EXTEND, PRUNE, TrainingForm
from explorer.gui.tabs.train.source import NOTHING
from explorer.gui.widgets.fields import choose
from explorer.training.history import general_sample
from tests.gui.driving import settle
from tests.training.runs import training
from tests.training.texts import prose


@pytest.fixture
def export(window, tab):
    def export(title):
        next(each for each in tab.saving.export_button.menu().actions() if title in each.text()).trigger()
        settle(window.workspace)

    return export


def test_changed_ids_are_a_cost_that_chosen_scripts_avoid(window, tab, finish, click):
    base = training(prose("en"), "byte-level", vocab_size=400).finish().tokenizer()
    window.workspace.set_text(prose("uk") + prose("en"))
    tab.form.set_base(base)
    click(tab.form.questions[EXTEND])
    finish(200)
    assert tab.result.details.text().startswith("The cost: ")
    assert (tab.sizes.number.value(), tab.run.history.size(-1)) == (200, 600)

    tab.form.scripts.entries["Cyrillic"].trigger()
    assert tab.form.scripts.currentText() == "Cyrillic" and tab.outdated
    finish(200)
    assert (
        tab.run.history.tokenizer().encode(prose("en")).ids.tolist() == base.encode(prose("en")).ids.tolist()
    )
    click(tab.saving.compare_button)
    assert [window.workspace.tokenizer(slot).vocabulary.size for slot in Slot] == [400, 600]
    tab.form.scripts.entries["Any script"].trigger()
    assert tab.form.scripts.scripts == ()


def test_the_limit_of_the_split_comes_first_and_another_split_lifts_it(window, tab, finish, click):
    view = tab.result
    window.workspace.set_text(prose("hi"))
    tab.form.set_base(training(prose("en"), "byte-level", vocab_size=300).finish().tokenizer())
    click(tab.form.questions[EXTEND])
    finish(300)
    assert (
        view.limit.text().startswith("The base's split limits this result")
        and view.limit.y() < view.headline.y()
    )
    choose(tab.form.base_split, "o200k")
    finish(300)
    assert not view.limit.isVisible()


def test_pruning_has_a_curve_and_saves_a_model_folder(
    window, tab, finish, click, export, monkeypatch, tmp_path
):
    base, text = window.workspace.tokenizer(Slot.A), prose("fr")
    window.workspace.set_text(text)
    click(tab.form.questions[PRUNE])
    assert tab.form.amount.value() == 2_000  # about a quarter of the base
    choose(tab.form.text.held_out, NOTHING)
    finish(400)
    tab.sizes.slider.setValue(1)
    settle(window.workspace)
    size, folder = tab.sizes.number.value(), tmp_path / "model"
    folder.mkdir()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    export("Model folder")
    saved = explorer.load(folder)
    assert 400 < saved.vocabulary.size == size == len(json.loads((folder / "token_map.json").read_text()))
    for title, sample in ("Training text", text), ("General sample", general_sample().decode()):
        curve = dict(zip(*tab.result.plot.lines[title].getData(), strict=True))
        assert curve[size] == pytest.approx(100 * saved.count(sample) / base.count(sample))

    tab.sizes.slider.setValue(0)
    export("Model folder")
    assert "nothing was written" in tab.message.text() and len(explorer.load(folder)) == size
    click(tab.message.findChild(QPushButton))
    assert len(explorer.load(folder)) == 400


@pytest.mark.parametrize(
    ("kind", "title", "name"),
    [("unigram", ".model", "tokenizer.model"), ("wordpiece", "vocab.txt", "vocab.txt")],
)
def test_each_kind_is_saved_in_its_own_format(
    window, tab, finish, export, monkeypatch, tmp_path, kind, title, name
):
    monkeypatch.setattr(save_result, "ask_save_path", lambda parent, title, name, kinds: tmp_path / name)
    window.workspace.set_text(prose("fr"))
    choose(tab.form.kind, kind)
    finish(400)
    export(title)
    assert explorer.load(tmp_path / name).vocabulary.tokens == tab.run.history.tokenizer().vocabulary.tokens


def test_the_chosen_scripts_come_back_after_a_restart(qtbot, window, tab):
    tab.form.scripts.entries["Han"].trigger()
    tab.form.scripts.entries["Hiragana"].trigger()
    qtbot.addWidget(again := TrainingForm(window.workspace))
    assert (again.scripts.scripts, again.scripts.currentText()) == (("Han", "Hiragana"), "Han, Hiragana")


def test_the_base_comes_back_after_a_restart(qtbot, window, tab, click, tmp_path):
    workspace, path = window.workspace, tmp_path / "mine.json"
    training(prose("en"), "byte-level", vocab_size=300).finish().tokenizer().save(path)
    click(tab.form.questions[EXTEND])
    tab.form.base.open(str(path))
    settle(workspace)
    qtbot.addWidget(again := TrainingForm(workspace))
    assert again.base_vocabulary is None  # and not A, while it opens
    settle(workspace)
    assert (again.base.button.name, len(again.base_vocabulary)) == ("mine", 300)

    path.unlink()
    qtbot.addWidget(again := TrainingForm(workspace))
    with qtbot.waitSignal(workspace.notified) as notice:
        settle(workspace)
    assert "base is vocabulary A again" in notice.args[0]
    assert again.base_vocabulary is workspace.tokenizer(Slot.A)
