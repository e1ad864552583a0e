import random

import pytest

from explorer.analysis.compare.verdict import Count, saving, verdict
from explorer.core.marks import Loss

UNKNOWN = Loss(unknown=12)
CASED = Loss(normalized=3)


def counts(*rows):
    rows = [row if isinstance(row, tuple) else (row,) for row in rows]
    return [Count(name, *row) for name, row in zip("ABCDE", rows, strict=False)]


@pytest.mark.parametrize(
    ("rows", "winners", "headline"),
    [
        ([100, 69], (1,), "B needs 31% fewer tokens"),
        ([69, 100], (0,), "A needs 31% fewer tokens"),
        ([7, 7], (0, 1), "Both need the same number of tokens"),
        ([0, 0], (), "Nothing to compare"),
        ([], (), "Nothing to compare"),
        ([1], (0,), "A needs 1 token"),
        ([20, (2, UNKNOWN)], (0,), "Only A keeps the whole text"),
        ([20, (20, UNKNOWN)], (0,), "Only A keeps the whole text"),
        ([20, (40, UNKNOWN)], (0,), "A needs 50% fewer tokens"),
        ([20, (10, CASED)], (1,), "B needs 50% fewer tokens"),
        ([(2, UNKNOWN), (0, Loss(dropped=1))], (), "No winner: both lose part of the text"),
        ([100, 80, 60], (2,), "C is shortest: 25% fewer tokens than B"),
        ([100, (80, UNKNOWN), 60], (2,), "C is shortest: 40% fewer tokens than A"),
        ([9, 5, 5], (1, 2), "B and C tie for the fewest tokens"),
        (
            [100, (2, UNKNOWN), 60],
            (2,),
            "C is shortest of those that keep the whole text: 40% fewer tokens than A",
        ),
    ],
)
def test_verdict(rows, winners, headline):
    result = verdict(counts(*rows))
    assert (result.winners, result.headline) == (winners, headline)


def test_loss_is_told_from_normalization():
    assert str(verdict(counts((20, CASED), (2, UNKNOWN)))) == (
        "Only A keeps the whole text. A keeps the content: 3 characters normalized. "
        "B loses content: 12 characters unknown."
    )


def test_a_vocabulary_that_lost_content_never_wins_and_is_always_mentioned():
    rng = random.Random(0)
    losses = [Loss(), Loss(), CASED, UNKNOWN, Loss(changed=1), Loss(dropped=1)]
    for _ in range(2000):
        rows = counts(*((rng.randrange(5), rng.choice(losses)) for _ in range(rng.randint(1, 5))))
        result = verdict(rows)
        for index, row in enumerate(rows):
            if row.loss.lost:
                assert index not in result.winners
                assert f"{row.name} loses content" in str(result)


@pytest.mark.parametrize(
    ("fewer", "more", "words"),
    [
        (996, 1000, "0.4% fewer tokens"),
        (99_999, 100_000, "1 fewer token"),
        (4, 1000, "99.6% fewer tokens"),
        (1, 100_000, "99,999 fewer tokens"),
    ],
)
def test_rounding_never_hides_a_difference(fewer, more, words):
    assert saving(fewer, more) == words


def test_mere_normalization_is_not_listed_as_loss():
    assert Loss(normalized=5, unknown=3).caveat("B") == "B loses content: 3 characters unknown"
