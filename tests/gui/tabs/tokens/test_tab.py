"""The Tokens tab in the real window, with the display cases of known-faults.json."""

import json
from html.parser import HTMLParser

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QTextDocumentFragment
from PySide6.QtWidgets import QApplication

from explorer.gui.editor import token_styles
from explorer.gui.editor.legend import Legend
from explorer.gui.editor.rows import visible_rows
from explorer.gui.inspector.steps import StepsPage
from explorer.gui.state.workspace import Slot
from explorer.gui.tabs.tokens import export
from explorer.gui.tabs.tokens.samples import samples
from explorer.gui.widgets import theme
from explorer.gui.widgets.images import image_writer
from explorer.gui.widgets.labels import tooltip
from tests import vocabularies
from tests.gui.driving import CONTROL, number, paste, settle
from tests.gui.offline_vocabularies import vocabulary

Key = Qt.Key
NAMES = {
    "openai/cl100k_base.tiktoken": "cl100k",
    "openai/o200k_base.tiktoken": "o200k",
    "openai-community/gpt2": "gpt2",
    "FacebookAI/xlm-roberta-base": "xlmr",
}


@pytest.fixture
def show(open_window):
    """`show(name, text)` pastes the text under a Tokenizer or an offline name, and returns the tab."""
    window = open_window("bytes", "bytes")

    def show(name, text):
        window.workspace.set_vocabulary(Slot.A, vocabulary(name) if isinstance(name, str) else name)
        window.tokens.editor.selectAll()
        paste(window.tokens.editor, text)
        settle(window.workspace)
        window.repaint()
        return window.tokens

    show.window = window
    return show


def copied(tab, form=0):
    tab.ids.copy_actions[form].trigger()
    settle(tab.editor.workspace)
    return QApplication.clipboard().text()


def middle_of(tab, start, end):
    return next(area for row in visible_rows(tab.editor) for area in row.areas(start, end)).center()


def test_known_faults_give_the_right_ids(show):
    path = vocabularies.SHARED / "cases/known-faults.json"
    if not path.exists():
        pytest.skip(f"{path} is absent")
    for case in json.loads(path.read_bytes()):
        if "ids" in case:
            tab = show(vocabularies.ours(NAMES[case["vocabulary"]]), case["text"])
            assert (json.loads(copied(tab, 1)), number(tab.count)) == (case["ids"], len(case["ids"])), case
            assert ("surrogate" in show.window.message.text()) == ("surrogate" in case["fault"])
            show.window.message.clear()
        if "ids_as_plain_text" in case:
            tab.option_actions[0].toggle()
            settle(show.window.workspace)
            assert json.loads(copied(tab, 1)) == case["ids_as_plain_text"]
            tab.option_actions[0].toggle()


def test_each_part_of_a_character_can_be_pointed_at_and_selected(qtbot, show):
    tab = show("english", "鰻丼 🦩")
    assert [tab.editor.token_at(middle_of(tab, byte, byte + 1)) for byte in range(3)] == [0, 1, 2]
    qtbot.mouseClick(tab.ids.viewport(), Qt.MouseButton.LeftButton, pos=tab.ids.cell(1).center().toPoint())
    settle(show.window.workspace)
    (id,) = vocabulary("english").encode("鰻").ids[1:2]
    for fact in (f"id {id}", "B0", "one of 3 tokens for “鰻”"):
        assert fact in tab.facts.text()
    assert (tab.editor.selected_text(), copied(tab)) == ("鰻", str(id))
    tab.ids.selectAll()
    assert "\ufffd" not in copied(tab, 2)
    assert "split character" in tab.findChild(Legend).entries


def test_right_to_left_tokens_lie_right_to_left(show):
    tab = show("multilingual", "one שלום עולם two")
    xs = [middle_of(tab, start, end).x() for start, end in ((0, 3), (13, 21), (4, 12), (22, 25))]
    assert xs == sorted(xs)


def test_the_selection_and_the_ids_follow_each_other(qtbot, show):
    tab = show("english", "the first number")
    for _ in range(len(" number")):
        qtbot.keyClick(tab.editor, Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    settle(show.window.workspace)
    assert tab.ids.selected() == range(2, 3)
    assert tab.facts.text().startswith("Selection: 1 token  ·  7 characters  ·  7 bytes")
    qtbot.keyClick(tab.ids, Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    assert tab.editor.selected_text() == " first number"
    assert json.loads(copied(tab, 2)) == [" first", " number"]


def test_pasted_ids_are_decoded(qtbot, show):
    tab = show("english", "x")
    tab.editor.clear()
    QApplication.clipboard().setText(str(vocabulary("english").encode("Hello world").ids.tolist()))
    qtbot.keyClick(tab.ids, Key.Key_V, CONTROL)
    settle(show.window.workspace)
    assert tab.editor.toPlainText() == "Hello world"


def test_a_token_links_to_its_row(qtbot, show):
    tab = show("english", "Hello world")
    with qtbot.waitSignal(show.window.workspace.token_requested) as request:
        qtbot.mouseClick(
            tab.editor.viewport(), Qt.MouseButton.LeftButton, CONTROL, middle_of(tab, 6, 9).toPoint()
        )
    assert (request.args[1], show.window.tabs.currentIndex()) == (
        vocabulary("english").encode(" world").ids[0],
        1,
    )


def test_what_was_lost_is_said_and_drawn(show):
    tab = show("wordpiece", "Café 🦩 a\u200bb")
    tab.option_actions[1].toggle()
    tab.view_actions[1].toggle()
    settle(show.window.workspace)
    show.window.repaint()
    assert tab.loss.text() == "Text lost: 1 character unknown, 1 dropped, 1 changed"
    assert "Not lost: " in tab.loss.toolTip()
    assert tab.findChild(Legend).entries[:2] == ["pre-tokenizer cut", "model's choice"]
    assert {"inserted", "unknown", "normalized", "changed", "dropped"} <= set(tab.findChild(Legend).entries)
    assert tab.normalized.toPlainText() == "cafe 🦩 ab"


def test_an_inserted_marker_has_no_width_and_says_so(show):
    tab = show("unigram", "雨です")
    row = visible_rows(tab.editor)[0]
    point = row.area.center()
    point.setX(row.area.x() + row.x(0))
    assert "inserted: it stands for no text" in tab.editor.describe_point(point)


def test_no_count_is_shown_while_it_is_out_of_date(show):
    tab = show("bytes", "z")
    workspace = show.window.workspace
    paste(tab.editor, "z" * 199_999)
    assert number(tab.count) in (None, 200_000)
    assert (number(tab.count) is None) == (workspace.encoding(Slot.A) is None)
    settle(workspace)
    assert number(tab.count) == 200_000


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html[html.index("<pre>") : html.index("</pre>")])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("name", ["english", "wordpiece", "unigram"])
def test_exports_hold_the_text_literally(show, tmp_path, name):
    text = '\nif x<b and y>2: s="&lt;i&gt;"</pre><script>' + "".join(samples().values())
    tab = show(name, text)
    export.export_html(tab.editor, tmp_path / "a.html")
    settle(show.window.workspace)
    html = (tmp_path / "a.html").read_bytes().decode()
    page = Page(html)
    assert page.text == text and page.tags <= {"pre", "span", "i", "del"}
    assert "http" not in html
    image_writer(export.drawing(tab.editor), tmp_path / "a.png")()
    assert QImage(str(tmp_path / "a.png")).height() > 2 * tab.editor.height()


def test_a_tooltip_is_not_markup(qapp):
    assert QTextDocumentFragment.fromHtml(tooltip("<b>  &lt;")).toPlainText() == "<b>  &lt;"


def test_lost_text_does_not_flatter_the_bytes_per_token(show):
    assert show("unigram", "the cat").sizes.text().endswith("3.50 bytes per token")
    tab = show("unigram", "日本語")
    tab.editor.selectAll()
    settle(show.window.workspace)
    assert tab.sizes.text().endswith("9 bytes") and tab.facts.text().endswith("9 bytes")


def test_spaces_that_hang_over_the_edge_are_not_drawn(show, monkeypatch):
    tab, signs = show("english", "a"), []
    monkeypatch.setattr(token_styles, "paint_spaces", lambda painter, middles, band: signs.extend(middles))
    show("english", "a" + " " * 3000)
    width = tab.editor.viewport().width()
    assert len(signs) < 1000 and max(signs) > 0.9 * width


def test_an_inspector_page_opens_from_any_tab_even_if_hidden(qtbot, show):
    tab = show("english", "strawberry")
    qtbot.keyClick(tab.editor, Key.Key_F9)
    assert not tab.inspector.isVisible()
    show.window.show_tab("Merges")
    qtbot.keyClick(show.window, Key.Key_2, CONTROL | Qt.KeyboardModifier.AltModifier)
    qtbot.waitUntil(tab.inspector.findChild(StepsPage).slider.isVisible)


def test_the_steps_and_the_trees_zoom_with_the_text_and_a_new_theme_keeps_it(qtbot, show):
    page = show("english", "strawberry").inspector.show_page("Steps")
    tree = show.window.view("Merges").details.tree
    qtbot.waitUntil(lambda: bool(page.tree.nodes))
    tree.set_forest(vocabulary("english"), [page.tree.nodes[0].tree])

    def sizes():
        text = show.window.tokens.editor.fontMetrics().height(), page.caption.heightForWidth(9000)
        return [
            *text,
            page.canvas.heightForWidth(9000),
            *(each.nodes[0].area.height() for each in (page.tree, tree)),
        ]

    before = sizes()
    show.window.workspace.preferences.zoom(8)
    for scheme in ("dark", "light"):
        theme.apply(scheme)
    assert all(now > 1.5 * was for now, was in zip(sizes(), before, strict=True))
    show.window.workspace.preferences.zoom(-8)
    assert sizes() == before


def test_selecting_all_takes_the_inserted_tokens_at_both_ends(show):
    tab = show("unigram", "2048000")
    tab.option_actions[1].toggle()
    tab.editor.selectAll()
    settle(show.window.workspace)
    ids = vocabulary("unigram").encode("2048000", add_special=True).ids.tolist()
    assert json.loads(copied(tab, 1)) == ids and number(tab.facts) == number(tab.count) == 4
