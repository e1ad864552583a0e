import pytest
from PySide6.QtCore import Qt

import explorer
from explorer.gui.editor.token_styles import looks_of
from explorer.gui.widgets.chips import TokenRow, token_facts
from explorer.gui.widgets.labels import isolated
from explorer.gui.widgets.token_colors import Look, look_of
from tests.gui.offline_vocabularies import vocabulary


def test_a_chip_is_a_link_by_keyboard_too(qtbot, workspace):
    chips = TokenRow(workspace)
    qtbot.addWidget(chips)
    chips.set_tokens(explorer.load("bytes"), [104, 105])
    qtbot.keyClick(chips, Qt.Key.Key_Right)
    with qtbot.waitSignal(workspace.token_requested) as request:
        qtbot.keyClick(chips, Qt.Key.Key_Return)
    assert request.args[1] == 105


@pytest.mark.parametrize(
    ("text", "origin"), [("a", ["a base token"]), (" t", ["merge rank 0"]), ("<|endoftext|>", [])]
)
def test_a_token_says_where_it_comes_from(text, origin):
    (id,) = vocabulary("english").encode(text).ids.tolist()
    assert token_facts(vocabulary("english"), id)[3:] == origin


@pytest.mark.parametrize("name", ["english", "wordpiece", "unigram", "chat"])
def test_a_token_has_one_colour_in_chips_and_in_the_editor_whatever_its_neighbours(name):
    tokenizer = vocabulary(name)
    encoding = tokenizer.encode("the the the lowest 🦩<|im_end|> aaaa")
    ids, marks = encoding.ids.tolist(), encoding.marks.tolist()
    looks = zip(ids, looks_of(tokenizer, ids, marks), strict=True)
    assert all(look in (look_of(tokenizer, id), Look.INSERTED) for id, look in looks)


def test_a_token_keeps_its_own_direction_unless_it_holds_an_escape():
    assert list(map(isolated, ["a", "·من", "من\\n"])) == ["a", "\u2068·من\u2069", "\u2066من\\n\u2069"]
