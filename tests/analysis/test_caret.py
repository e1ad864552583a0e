import pytest

from explorer.analysis.caret import token_at_caret
from explorer.analysis.explain.caret_context import CaretContext
from explorer.core.live import LiveEncoding
from explorer.core.text import Text
from tests.analysis.small_vocabularies import small


@pytest.mark.parametrize(
    ("marked", "token"),
    [
        ("204|8000", "204"),
        ("is |2048000", "204"),
        ("one| two", "one"),
        ("two\n|one", "one"),
        ("one|, two", "one"),
        ("|one two", "one"),
        ("one two|", " two"),
    ],
)
def test_the_editor_and_the_inspector_mean_one_token(marked, token):
    tokenizer, caret = small("multilingual"), marked.index("|")
    live = LiveEncoding.of(tokenizer, Text.of(marked.replace("|", "").encode()))
    index = token_at_caret(live, caret)
    assert tokenizer.token_text(live.whole().ids[index]) == token
    assert CaretContext(live).focus(caret, caret).current == index
