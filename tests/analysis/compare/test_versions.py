import random
from itertools import pairwise

import pytest

from explorer.analysis.compare import matching, versions
from explorer.analysis.compare.versions import Version, changes
from tests.analysis.small_vocabularies import small
from tests.analysis.texts import mixed


def compared(name, before, after, **options):
    """The changes, after a check that they turn one text and count into the other."""
    old, new = (small(name).encode(text, **options) for text in (before, after))
    found = changes(Version(old.data, old), Version(new.data, new))
    assert sum(change.cost for change in found) == len(new) - len(old)
    data = old.data
    for change in reversed(found):
        inserted = new.data[change.after.start : change.after.end]
        data = data[: change.before.start] + inserted + data[change.before.end :]
        assert change.line == 1 + new.data.count(b"\n", 0, change.after.start)
        inserted.decode()  # whole characters
    assert data == new.data
    assert all(one.before.end <= two.before.start for one, two in pairwise(found))
    return [(change.before.text, change.after.text, change.cost) for change in found]


def test_changes_are_whole_words_with_their_cost():
    before = "Please do eat the strawberry if you can.\nThat is all."
    after = "Please do eat the strawman if you can.\nThat is all. Go"
    count = small("english").count
    assert compared("english", before, after) == [
        (" strawberry", " strawman", count(" strawman") - count(" strawberry")),
        ("", " Go", count(" Go")),
    ]


def test_a_change_that_the_normalizer_undoes_is_listed_and_is_free():
    assert compared("wordpiece", "one Two", "one two") == [(" Two", " two", 0)]
    assert compared("wordpiece", "one", "one \n") == [("", " \n", 0)]


@pytest.mark.parametrize(
    ("before", "after", "count"), [("", "", 0), ("a b", "a b", 0), ("", "a", 1), ("a", "", 1)]
)
def test_empty_and_equal_texts(before, after, count):
    assert len(compared("english", before, after)) == count


@pytest.mark.parametrize("name", ["english", "multilingual", "wordpiece", "unigram", "scored-bpe"])
def test_random_edits_are_accounted_for_exactly(name, monkeypatch):
    generator = random.Random(name)
    for trial in range(30):
        monkeypatch.setattr(matching, "_SHORT", generator.choice([0, 50, 40_000]))
        monkeypatch.setattr(versions, "MOST_CHANGES", generator.choice([2, 100]))
        before = after = "".join(mixed(trial, 12))
        for _ in range(generator.randrange(6)):
            at, source = (generator.randrange(len(after) + 1) for _ in range(2))
            after = (
                after[:at]
                + after[source : source + generator.randrange(40)]
                + after[at + generator.randrange(9) :]
            )
        assert len(compared(name, before, after, add_special=bool(trial % 2))) <= versions.MOST_CHANGES


def test_scattered_edits_of_a_long_text_stay_apart():
    lines = [f"Rule {number}: always keep the answer short.\n" for number in range(5000)]
    edited = [line.replace(" always", "") if number % 50 == 7 else line for number, line in enumerate(lines)]
    saving = -small("english").count(" always")
    assert compared("english", "".join(lines), "".join(edited)) == [(" always", "", saving)] * 100
