import doctest

import pytest

from explorer.base.errors import ExplorerError
from explorer.training import word_list
from explorer.training.run import EXAMPLE


@pytest.mark.parametrize(
    "words",
    [
        word_list.EXAMPLE_WORDS,
        "low:5,lower: 2, newest ×6, widest*3,",
        " low x5 , lower  2,, newest 6, widest 3",
    ],
)
def test_the_usual_ways_to_write_a_count(words):
    assert word_list.text_of(words) == EXAMPLE


def test_digits_that_are_no_count_stay_in_the_text():
    assert word_list.text_of("2048, b12, 10 2, box 2") == "2048 b12 10 10 box box"
    assert doctest.testmod(word_list) == (0, 1)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (" , ", "Write some words"),
        ("low 0", "from 1 to 10,000"),
        ("low 99999999999", "from 1 to 10,000"),
        ("low 1,000, new 2", "without one"),
        ("low 5 new 2", "Put a comma"),
        ("low 5 new", "Put a comma"),
        ("a, " * 1000, "2,000 characters"),
    ],
)
def test_a_list_that_may_be_misread_is_refused(words, reason):
    with pytest.raises(ExplorerError, match=reason):
        word_list.text_of(words)
