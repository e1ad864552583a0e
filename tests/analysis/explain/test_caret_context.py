import random
from itertools import pairwise

import pytest

from explorer.analysis.explain.caret_context import MOST_TOKENS, CaretContext
from explorer.analysis.explain.reasons import Reasons
from explorer.base.phrases import barred, spell
from explorer.core.live import LiveEncoding
from explorer.core.text import Text
from tests.analysis.small_vocabularies import small
from tests.analysis.texts import mixed


def nearby(tokenizer, text, **options):
    return CaretContext(LiveEncoding.of(tokenizer, Text.of(text.encode()), **options))


@pytest.mark.parametrize("name", ["multilingual", "wordpiece", "unigram", "scored-bpe"])
def test_an_excerpt_is_explained_as_the_whole_text_is(name):
    tokenizer, text = small(name), "".join(mixed(7, 300)) + "7" * 2000
    near, whole = nearby(tokenizer, text, add_special=True), Reasons(tokenizer.encode(text, add_special=True))
    starts, rng = whole.encoding.starts, random.Random(0)
    for caret in [0, len(whole.encoding.data), *rng.choices(starts.tolist(), k=10)]:
        focus = near.focus(caret, caret)
        assert len(focus.encoding.data) < len(whole.encoding.data) / 2
        for boundary in focus.boundaries():
            indices = range(
                starts.searchsorted(boundary.offset), starts.searchsorted(boundary.offset, "right")
            )
            assert boundary.account.words in [whole.account(index - 1).words for index in indices if index]


def test_a_caret_means_its_word_and_a_selection_its_tokens():
    tokenizer = small("english")
    near = nearby(tokenizer, "strawberry, 2048000 jam" + " x" * 50)
    for caret in (0, 4, 10):
        assert tokenizer.decode(near.focus(caret, caret).ids) == "strawberry,"
        assert near.focus(caret, caret).word() == "strawberry"
    assert tokenizer.decode(near.focus(19, 19).ids) == " 2048000"
    assert tokenizer.decode(near.focus(3, 6).ids) == "rawber"
    assert near.focus(3, 6).word() == "awb"
    assert tokenizer.decode(near.focus(0, 0, range(1, 2)).ids) == "raw"
    assert near.focus(0, 120).cut_short and len(near.focus(0, 120).tokens) == MOST_TOKENS
    assert nearby(tokenizer, "").focus(0, 0) is None


def test_a_sample_is_explained_as_it_was_drawn():
    tokenizer, text = small("english").sampled(0.5, 3), "strawberry " * 300
    focus = nearby(tokenizer, text).focus(2205, 2205)
    encoding = tokenizer.encode(text)
    assert focus.ids == encoding.ids[(encoding.starts >= 2199) & (encoding.ends <= 2210)].tolist()
    assert [tree.id for tree in focus.walk().steps[-1].symbols] == small("english").encode(
        " strawberry"
    ).ids.tolist()


@pytest.mark.parametrize(
    ("text", "caret", "expected"),
    [
        ("2048000", 2, [("204|800|0", True)]),
        ("is 2048000 now", 5, [("·|204", True), ("204|800|0", True), ("is|·", False), ("0|·now", False)]),
        ("one two", 0, [("one|·two", False)]),
        ("one two", 7, [("one|·two", False)]),
        ("one two of", 5, [("one|·two|·of", False)]),
    ],
)
def test_boundaries_with_one_reason_are_told_together_and_the_edges_last(text, caret, expected):
    groups = nearby(small("multilingual"), text).focus(caret, caret).groups()
    rows = [(row, group.inside) for group in groups for remark in group.remarks for row in remark.rows]
    assert [(barred(small("multilingual"), row), inside) for row, inside in rows] == expected


@pytest.mark.parametrize("name", ["english", "multilingual", "wordpiece", "unigram", "scored-bpe"])
def test_no_reason_is_said_twice_and_no_boundary_is_left_out(name):
    text = "An unbelievably ripe strawberry, a raspberry, 2048000 more."
    focus = nearby(small(name), text).focus(0, len(text))
    remarks = [remark for group in focus.groups() for remark in group.remarks]
    said = "".join(spell(small(name), remark.words) for remark in remarks)
    for boundary in focus.boundaries():
        assert said.count(boundary.account.rule[:14]) >= 1 >= said.count(boundary.account.rule)
        assert spell(small(name), boundary.account.detail) in said
    assert said.count("may cross") <= 1
    pairs = {pair for remark in remarks for row in remark.rows for pair in pairwise(row)}
    assert pairs == {(boundary.left, boundary.right) for boundary in focus.boundaries()}


@pytest.mark.parametrize("caret", [0, 10, 20])
def test_a_word_that_fits_is_explained_whole_from_anywhere_in_it(caret):
    assert nearby(small("scored-bpe"), "7" * 20).focus(caret, caret).span == (0, 20)


def test_all_of_the_text_means_all_of_its_tokens_and_walks_its_first_word():
    focus = nearby(small("wordpiece"), "one two", add_special=True).focus(0, 7)
    assert (barred(small("wordpiece"), focus.ids), focus.current) == ("[CLS]|one|two|[SEP]", 1)
