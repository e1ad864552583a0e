import pytest
from PySide6.QtCore import Qt

import explorer
from explorer.base.phrases import in_hex
from explorer.gui.editor.token_styles import looks_of
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import TokenRow, token_facts
from explorer.gui.widgets.labels import isolated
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


def test_a_token_has_one_tint_in_chips_and_in_the_editor_however_it_is_scrolled():
    ids = [7, 3, 3, 3, 3, 11]
    assert theme.tints_of(ids) == [2, 3, 0, 3, 0, 1]
    for first in (0, 1):
        assert looks_of(ids, [0] * len(ids), first) == theme.tints_of(ids)


def test_parts_of_characters_are_told_from_text():
    tokens = [b"\x97", b" \xe0\xa4", b"97", b"\\x97", b" ", "é".encode() + b"\xc3"]
    assert list(map(in_hex, tokens)) == ["97", "·E0 A4", "", "", "", ""]


def test_a_token_keeps_its_own_direction_unless_it_holds_an_escape():
    assert list(map(isolated, ["a", "·من", "من\\n"])) == ["a", "\u2068·من\u2069", "\u2066من\\n\u2069"]
