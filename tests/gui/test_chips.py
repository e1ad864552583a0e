import pytest

from explorer.gui import theme
from explorer.gui.editor.looks import looks_of
from explorer.gui.widgets.chips import token_facts
from tests.vocabularies import ours


@pytest.mark.parametrize(
    ("text", "origin"), [("a", ["a base token"]), (" t", ["merge rank 0"]), ("<|endoftext|>", [])]
)
def test_a_token_says_where_it_comes_from(text, origin):
    (id,) = ours("gpt2").encode(text).ids.tolist()
    assert token_facts(ours("gpt2"), id)[3:] == origin


def test_a_token_has_one_tint_in_chips_and_in_the_editor_however_it_is_scrolled():
    ids = [7, 3, 3, 3, 3, 11]
    assert theme.tints_of(ids) == [2, 3, 0, 3, 0, 1]
    for first in (0, 1):
        assert looks_of(ids, [0] * len(ids), first) == theme.tints_of(ids)
