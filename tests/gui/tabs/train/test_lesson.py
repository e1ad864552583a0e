"""Step by Step, as a teacher uses it."""

import pytest
from PySide6.QtCore import Qt

from explorer.gui.state.preferences import PRESENTING
from explorer.gui.widgets import images
from explorer.gui.widgets.fields import choose
from tests.gui.driving import settle


@pytest.fixture
def lesson(tab, click):
    click(tab.example_button)
    return tab.lesson


def lines(lesson):
    return lesson.canvas.accessibleDescription().split("\n")


def test_the_sentence_comes_first_and_the_next_pair_is_marked(tab, lesson, click, qtbot):
    sheet = lesson.canvas.sheet()
    first = min(sheet.words, key=lambda each: each.area.top())
    assert first.text == "“e + s” is merged next: it occurs 9 times, and wins a tie."
    ringed = [[chip.text for chip in sheet.chips if ring.contains(chip.area)] for ring in sheet.rings]
    assert ringed == [["e", "s"]] * 3  # in two words, and among the pairs

    click(tab.controls.step)
    qtbot.keyClick(tab, Qt.Key.Key_F10)
    qtbot.waitUntil(lambda: "6 × n|e|w|est|</w>" in lines(lesson))
    click(tab.controls.step)  # it adds nothing to the size of this form's vocabulary
    qtbot.keyClick(tab.controls.step, Qt.Key.Key_PageUp)
    settle(tab.window().workspace)
    assert "Words after 2 merges" in lines(lesson)
    click(tab.controls.step)
    assert "6 × n|e|w|est</w>" in lines(lesson)
    click(tab.controls.pause)
    qtbot.waitUntil(lambda: "training ends here" in lines(lesson)[0])
    assert not tab.controls.step.isEnabled()


def test_a_typed_word_is_split_by_the_merges_so_far(window, tab, lesson, click, qtbot):
    assert lesson.split.accessibleDescription() == "l|o|w|e|s|t|</w>"
    for _ in range(5):
        click(tab.controls.step)
    assert lesson.split.accessibleDescription() == "low|est</w>"
    qtbot.keyClicks(lesson.word, "slow")
    settle(window.workspace)
    assert lesson.split.accessibleDescription() == "s|low|</w>"


def test_step_honours_changed_settings(window, tab, lesson, click):
    click(tab.controls.step)
    tab.form.text.words.setText("hug 10, pug 5, pun 12, bun 4, hugs 5")
    assert "settings have changed" in tab.controls.status.text()
    click(tab.controls.step)
    assert {"Words after 1 merge", "10 × h|ug|</w>"} <= set(lines(lesson))
    choose(tab.form.kind, "wordpiece-likelihood")
    click(tab.controls.step)
    assert (
        "Highest scores" in lines(lesson)
        and " × ln(" in lines(lesson)[lines(lesson).index("Highest scores") + 1]
    )

    tab.form.text.words.setText("hug 10 pug 5")
    click(tab.controls.step)
    assert "Put a comma" in tab.message.text() and "Highest scores" in lines(lesson)


def test_unigram_shows_what_a_round_pruned_and_what_it_cost(tab, lesson, click):
    choose(tab.form.kind, "unigram")
    click(tab.controls.step)
    assert lines(lesson)[0] == "Round 1 pruned 5 tokens. The text still has 16 tokens."
    assert "Pruned in round 1" in lines(lesson)
    while "still has" in lines(lesson)[0]:
        click(tab.controls.step)
    assert lines(lesson)[0] == "Round 5 pruned 2 tokens. The text went from 16 tokens to 20."
    assert "▁lower" in lines(lesson)[-1] and "2 × ▁low|e|r" in lines(lesson)


def test_presentation_mode_doubles_the_lesson_and_hides_the_form(window, tab, lesson, click):
    window.resize(1280, 720)
    small = lesson.canvas.sheet().chips[0].area.height()
    window.workspace.preferences.set(PRESENTING, True)
    settle(window.workspace)
    sheet = lesson.canvas.sheet()
    assert sheet.chips[0].area.height() > 1.8 * small
    assert max(chip.area.right() for chip in sheet.chips) <= sheet.width
    assert not tab.form.isVisible() and not tab.saving.isVisible()
    click(tab.controls.settings)
    assert tab.form.isVisible()
    click(tab.controls.settings)
    window.workspace.preferences.set(PRESENTING, False)
    assert tab.form.isVisible() and tab.saving.isVisible() and not tab.controls.settings.isVisible()


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"PNG"), ("svg", b"is merged next"), ("pdf", b"%PDF")])
def test_a_step_is_exported(window, lesson, monkeypatch, tmp_path, suffix, mark):
    monkeypatch.setattr(images, "ask_save_path", lambda *_: tmp_path / f"step.{suffix}")
    next(action for action in lesson.actions() if action.text().startswith("This Step")).trigger()
    settle(window.workspace)
    assert mark in (tmp_path / f"step.{suffix}").read_bytes()


def test_a_byte_level_tie_names_the_ids_that_settle_it(window, tab, finish):
    window.workspace.set_text("rs\npq\nrs\npq")
    finish(257)
    tab.choose_steps(0)
    settle(window.workspace)
    assert "smallest ids" in lines(tab.lesson)[1] and "“p + q” (ids 79, 80)" in lines(tab.lesson)[1]
