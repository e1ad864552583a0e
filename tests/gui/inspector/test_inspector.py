"""The inspector on a workspace of its own, driven by keys and clicks."""

import json
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QApplication, QWidget

from explorer.core import expressions
from explorer.gui.inspector import Inspector
from explorer.gui.inspector.encoding_refresher import EncodingRefresher
from explorer.gui.inspector.page_widgets import FloatingMessage
from explorer.gui.state.workspace import Slot
from tests.analysis.small_vocabularies import small
from tests.gui.driving import number, settle

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def inspect(qtbot, workspace):
    inspector = Inspector(workspace)
    qtbot.addWidget(inspector)
    inspector.resize(380, 600)
    inspector.show()

    def start(name, text, title):
        workspace.set_vocabulary(Slot.A, small(name))
        workspace.set_text(text)
        return inspector, workspace, inspector.show_page(title)

    return start


def count(workspace):
    encoding = workspace.encoding(Slot.A)
    return None if encoding is None else len(encoding)


def said(page):
    return [view.prose.accessibleName() for card in page.cards.shown for view in card.remarks.shown]


def test_why_follows_the_caret(qtbot, inspect):
    _, workspace, page = inspect("english", "strawberry language", "Why")
    qtbot.waitUntil(lambda: bool(page.end_cards.shown))
    cards = page.cards.shown + page.end_cards.shown
    assert [card.title.text() for card in cards] == ["No merge", "Pre-tokenizer cut"]
    assert "".join(said(page)).count("No merge joins") == 1
    workspace.select(13, 13)
    qtbot.waitUntil(lambda: page.tokens.ids == small("english").encode(" language").ids.tolist())
    assert [line.figure.text() for line in page.forms.shown[0].lines] == ["2", "1"]
    with qtbot.waitSignal(workspace.token_requested) as request:
        qtbot.keyClick(page.tokens, Qt.Key.Key_Return)
    assert request.args[1] == page.tokens.ids[0]


def test_markup_in_a_token_stays_text(qtbot, inspect):
    _, _, page = inspect("wordpiece", "<b>", "Why")
    qtbot.waitUntil(lambda: bool(page.cards.shown))
    prose = page.cards.shown[0].remarks.shown[0].prose
    prose.say(small("wordpiece"), ("<b>", int(small("wordpiece").encode("<").ids[0])))
    assert "<b>" not in prose.text() and prose.text().count("&lt;") == 2


def test_a_word_is_copied_as_a_logit_bias(qtbot, inspect):
    _, workspace, page = inspect("english", "the language", "Why")
    workspace.select(8, 8)
    qtbot.waitUntil(lambda: page.refresher.current and page.tokens.ids != [])
    with qtbot.waitSignal(workspace.notified) as note:
        page.bias_button.menu().actions()[0].trigger()
    copied = json.loads(QApplication.clipboard().text())
    assert {small("english").decode([int(id)]): bias for id, bias in copied.items()} == {" language": -100}
    assert "“·LANGUAGE”" in note.args[0]


def test_an_error_moves_nothing(qtbot, inspect):
    for title in ("Why", "Steps", "What if", "Where tokens go"):
        inspector, workspace, page = inspect("english", "strawberry", title)
        settle(workspace)
        qtbot.waitUntil(
            lambda page=page: all(each.current for each in page.findChildren(EncodingRefresher)[:1])
        )
        settle(workspace)
        parts = [each for each in page.findChildren(QWidget) if each.isVisible()]
        before = [each.mapTo(inspector, QPoint()) for each in parts]
        messages = page.parentWidget().findChildren(FloatingMessage)
        for message in messages:
            message.show_error("Something went wrong. " * 5)
        settle(workspace)
        assert messages and all(each.isVisible() and each.height() > 30 for each in messages)
        assert [each.mapTo(inspector, QPoint()) for each in parts] == before


def test_tokens_by_heading_and_by_key(qtbot, inspect):
    text = '# <b>Rules\nBe brief.\n# Data\n{"id": 7, "name": "x"}'
    _, workspace, page = inspect("english", text, "Where tokens go")
    for grouping, names in [("By heading", ["<b>Rules", "Data"]), ("By JSON key", ["id", "name"])]:
        page.grouping.setCurrentText(grouping)
        qtbot.waitUntil(lambda: page.kinds.current)
        assert sorted(bar.share.name for bar in page.bars.shown) == names
    qtbot.mouseClick(next(bar for bar in page.bars.shown if bar.share.name == "id"), LEFT)
    assert [text[start:end] for start, end in zip(*workspace.highlights, strict=True)] == ['"id": 7, ']


def test_a_hidden_inspector_does_nothing_and_catches_up(qtbot, inspect):
    _, workspace, page = inspect("english", "one", "Why")
    qtbot.waitUntil(lambda: bool(page.tokens.ids))
    page.hide()
    with qtbot.assertNotEmitted(page.refresher.task.busy_changed, wait=150):
        workspace.set_text("strawberry")
    page.show()
    assert page.refresher.stale and not page.refresher.current  # it still shows "one"
    qtbot.waitUntil(lambda: len(page.tokens.ids) == 4)
    assert not page.refresher.stale


def test_forms_that_differ_only_in_ignored_case_are_shown_once(qtbot, inspect):
    _, _, page = inspect("wordpiece", "Tokenization", "Why")
    qtbot.waitUntil(page.caseless.isVisible)
    assert len(page.forms.shown) == 1


def test_steps_by_button_slider_and_play(qtbot, inspect):
    _, _, page = inspect("english", "strawberry", "Steps")
    qtbot.waitUntil(lambda: page.slider.maximum() == 6)
    assert page.canvas.accessibleDescription() == "s t r a w b e r r y"
    qtbot.mouseClick(page.next_button, LEFT)
    assert page.canvas.accessibleDescription() == "s t r a w b er r y"
    qtbot.keyClick(page.slider, Qt.Key.Key_End)
    assert page.canvas.accessibleDescription() == "st raw ber ry"
    assert len(page.tree.nodes) == 16
    qtbot.mouseClick(page.back_button, LEFT)
    qtbot.mouseClick(page.play_button, LEFT)
    assert (page.slider.value(), page.play_button.text()) == (6, "Play")


@pytest.mark.parametrize("name", ["wordpiece", "unigram", "scored-bpe"])
def test_every_step_of_every_model_is_drawn(qtbot, inspect, name):
    _, _, page = inspect(name, "unbelievably𒀀", "Steps")
    qtbot.waitUntil(lambda: page.slider.maximum() > 0)
    captions = set()
    for step in range(page.slider.maximum() + 1):
        page.slider.setValue(step)
        page.grab()
        captions.add(page.caption.accessibleName())
    assert len(captions) == page.slider.maximum() + 1


def test_fewer_merges_recolour_and_go_to_compare(qtbot, inspect):
    inspector, workspace, page = inspect("english", "strawberry", "What if")
    qtbot.waitUntil(lambda: bool(page.merges.points), timeout=20_000)
    assert (page.merges.points[0].tokens, page.merges.points[-1].tokens) == (10, 4)
    qtbot.keyClick(page.merges.slider, Qt.Key.Key_Home)
    qtbot.waitUntil(lambda: inspector.banner.effect.text() == "10 tokens, was 4 (+150%)")
    variant = workspace.tokenizer(Slot.A)
    assert variant.variant in inspector.banner.title.text() and not len(variant.merges)
    with qtbot.waitSignal(workspace.tab_requested):
        qtbot.mouseClick(inspector.banner.compare_button, LEFT)
    assert (workspace.tokenizer(Slot.A), workspace.tokenizer(Slot.B)) == (small("english"), variant)
    assert not inspector.banner.isVisible() and page.merges.count.value() == 7_935


def test_a_bad_regex_is_shown_in_place_and_a_good_one_applies(qtbot, inspect):
    inspector, workspace, page = inspect("english", "strawberry", "What if")
    pattern = page.pattern
    qtbot.keyClick(pattern.choice, Qt.Key.Key_End)
    qtbot.keyClicks(pattern.regex, "[a-z")
    qtbot.keyClick(pattern.regex, Qt.Key.Key_Return)
    qtbot.waitUntil(pattern.message.isVisible)
    assert workspace.tokenizer(Slot.A) is small("english")
    qtbot.keyClicks(pattern.regex, "]")
    qtbot.waitUntil(lambda: count(workspace) == 10 and not pattern.message.isVisible())
    qtbot.mouseClick(inspector.banner.leave_button, LEFT)
    qtbot.waitUntil(lambda: count(workspace) == 4)
    assert pattern.choice.currentIndex() == 0


def test_a_regex_that_runs_out_of_time_never_reaches_the_editor(qtbot, inspect, monkeypatch):
    monkeypatch.setattr(expressions, "SECONDS", 0.05)
    inspector, workspace, page = inspect("wordpiece", "a" * 60 + "!", "What if")
    inspector.variant.change(pattern="(a|aa)+$")
    qtbot.waitUntil(page.pattern.message.isVisible)
    assert "(a|aa)+$" in page.pattern.message.text()
    assert workspace.tokenizer(Slot.A) is small("wordpiece") and count(workspace)


def test_in_the_window_a_what_if_changes_the_counts_and_opens_in_compare(qtbot, open_window):
    window = open_window(small("english"), small("wordpiece"))
    qtbot.keyClicks(window.findChild(QWidget, "editor"), "strawberry")
    inspector = window.findChild(Inspector)
    inspector.variant.change(merges=0)
    qtbot.waitUntil(lambda: number(window.findChild(QWidget, "tokenCount")) == 10)
    qtbot.mouseClick(inspector.banner.compare_button, LEFT)
    settle(window.workspace)
    assert [number(window.findChild(QWidget, f"compareCount{slot}")) for slot in "AB"] == [4, 10]


@pytest.mark.parametrize("name", ["english", "unigram"])
def test_the_first_sample_is_the_editors(qtbot, inspect, name):
    inspector, workspace, page = inspect(name, "unbelievably ripe strawberries", "What if")
    page.sampling.amount.setValue(0.4)
    page.sampling.seed.setValue(7)
    qtbot.waitUntil(
        lambda: page.sampling.spread is not None and page.sampling.spread.seed == 7, timeout=20_000
    )
    assert page.sampling.spread.samples[0].ids.tolist() == workspace.encoding(Slot.A).whole().ids.tolist()
    assert len(page.sampling.samples.shown) == 5
    workspace.set_vocabulary(Slot.A, small("wordpiece"))
    assert not inspector.variant.active and not page.sampling.isVisible()


def test_a_kind_is_highlighted_and_a_rewrite_is_one_edit(qtbot, inspect):
    text = '{\r\n    "n": 42\r\n}'
    _, workspace, page = inspect("english", text, "Where tokens go")
    qtbot.waitUntil(lambda: page.kinds.current and page.rewrites.current and len(page.cards.shown) == 2)
    assert sum(bar.share.tokens for bar in page.bars.shown) == count(workspace)
    digits = next(bar for bar in page.bars.shown if bar.share.name == "Digits")
    qtbot.mouseClick(digits, LEFT)
    assert [text[start:end] for start, end in zip(*workspace.highlights, strict=True)] == [" 4", "2"]
    card = page.cards.shown[0]
    promised = card.saving.after
    qtbot.mouseClick(card.button, LEFT)
    assert workspace.text.string() == '{"n":42}' and not digits.isChecked()
    qtbot.waitUntil(lambda: count(workspace) == promised)
    workspace.undo()
    assert workspace.text.string() == text


def test_rewrites_are_not_tried_on_a_huge_text(qtbot, inspect, monkeypatch):
    monkeypatch.setattr("explorer.gui.inspector.costs._REWRITTEN_BYTES", 3)
    _, _, page = inspect("english", "a\r\nb", "Where tokens go")
    qtbot.waitUntil(lambda: "texts of up to 3" in page._no_rewrites.text())
    assert not page.cards.shown


def test_a_rewrite_of_an_earlier_text_is_not_applied(qtbot, inspect):
    _, workspace, page = inspect("english", "a\r\nb", "Where tokens go")
    qtbot.waitUntil(lambda: bool(page.cards.shown))
    workspace.replace(0, 0, "new ")
    page.cards.shown[0].button.click()
    assert workspace.text.string() == "new a\r\nb"


def test_nothing_heavy_loads_before_it_is_needed():
    program = (
        "import sys, explorer.gui.inspector; assert 'numpy' not in sys.modules;"
        "import explorer.gui.inspector.what_if; assert 'pyqtgraph' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_faded_page_shows_nothing_of_what_was_on_the_screen_before(qtbot, open_window):
    window = open_window(small("english"))
    window.workspace.set_text("one")
    page = window.tokens.inspector.show_page("Steps")
    qtbot.waitUntil(lambda: page.refresher.current)
    window.show_tab("Merges")
    window.workspace.set_text("two")
    settle(window.workspace)

    def on_screen_as_drawn_afresh():
        area = QRect(page.mapTo(window, QPoint()), page.size())
        shown = window.screen().grabWindow(window.winId()).copy(area).toImage()
        return shown == window.grab(area).toImage().convertToFormat(shown.format())

    window.show_tab("Tokens")
    window.repaint()
    assert page.refresher.stale and on_screen_as_drawn_afresh()
    qtbot.waitUntil(lambda: page.refresher.current)
    settle(window.workspace)
    assert not page.refresher.stale
    qtbot.waitUntil(on_screen_as_drawn_afresh)
