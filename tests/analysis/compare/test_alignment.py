import random
from types import SimpleNamespace

import numpy as np
import pytest

from explorer.analysis.compare import alignment
from explorer.analysis.compare.alignment import CURVE_POINTS, running_count, unshared
from explorer.core.live import LiveEncoding
from explorer.core.marks import Change
from explorer.core.text import Text
from explorer.core.windows import Tokens
from explorer.native.boundary import ints
from tests.gui.offline_vocabularies import vocabulary


def cut(drawing):
    """Spans from a drawing: "|" ends a token, and "_" is a dropped byte before one."""
    starts, ends, at = [], [], 0
    for token in drawing.encode().split(b"|"):
        starts.append(at + token.count(b"_"))
        at += len(token)
        ends.append(at)
    return SimpleNamespace(starts=ints(starts), ends=ints(ends))


def tiling(rng, size):
    edges = [0, *sorted(rng.sample(range(1, size), rng.randrange(size))), size]
    return SimpleNamespace(starts=ints(edges[:-1]), ends=ints(edges[1:]))


def side(spans, changes):
    """What a `LiveEncoding` with these spans and changes would answer."""

    def overlapping(start, end):
        empty = spans.starts == spans.ends
        kept = (spans.ends + empty > start) & (spans.starts - empty < end)
        return Tokens(0, None, spans.starts[kept], spans.ends[kept], None)

    def changes_in(start, end):
        return ints([row for row in changes if row[0] < end and row[1] > start]).reshape(-1, 3)

    return SimpleNamespace(overlapping=overlapping, changes=changes_in)


def stretches(data, a, b, changes=([], []), **options):
    return alignment.stretches(Text.of(data), side(a, changes[0]), side(b, changes[1]), **options)


def summary(text, a, b, **options):
    found = stretches(text.encode(), cut(a), cut(b), **options)
    return [(stretch.text, stretch.tokens, stretch.starts.tolist()) for stretch in found]


def test_boundaries_that_only_one_side_has():
    assert unshared(cut("lo|w|est"), cut("low|est")).tolist() == [2]
    assert unshared(cut("low|est"), cut("lo|w|est")).tolist() == []


def test_a_dropped_space_is_no_disagreement():
    for other in ("a| b", "a |b", "a|_b"):
        assert unshared(cut("a|_b"), cut(other)).size == unshared(cut(other), cut("a|_b")).size == 0
    assert summary("a b", "a|_b", "a| b") == []


def test_start_and_end_tokens_are_no_disagreement():
    assert unshared(cut("|low|"), cut("low")).size == 0
    assert summary("low", "|low|", "low") == []


def test_repeats_are_listed_once_by_their_total():
    assert summary("abc de de de", "a|b|c| d|e| d|e| d|e", "abc| de| de| de") == [
        (" de", (2, 1), [3, 6, 9]),
        ("abc", (3, 1), [0]),
    ]


def test_a_stretch_is_a_whole_word_even_with_equal_counts():
    assert summary("a lowest", "a| lo|w|est", "a| l|ow|est") == [(" lowest", (3, 3), [1])]


def test_text_without_spaces_is_reported_in_parts():
    text = "日本語" * 20
    assert summary(text, "|".join(text), "|".join(["日本語"] * 20)) == [
        ("日本語", (3, 1), list(range(0, 180, 9)))
    ]


def test_lost_content_is_flagged_and_normalization_is_not():
    changes = (ints([[0, 2, Change.NORMALIZED]]), ints([[2, 5, Change.UNKNOWN]]))
    found = stretches(b"AB cd", cut("A|B| c|d"), cut("AB| cd"), changes)
    assert [(stretch.text, stretch.lost) for stretch in found] == [
        ("AB", (False, False)),
        (" cd", (False, True)),
    ]


def test_no_text_and_no_tokens():
    nothing = SimpleNamespace(starts=ints([]), ends=ints([]))
    assert stretches(b"", nothing, nothing) == stretches(b"", cut("|"), nothing) == []
    assert [stretch.tokens for stretch in stretches(b"  ", nothing, cut("  "))] == [(0, 1)]


def test_stretches_account_for_the_whole_difference():
    rng = random.Random(1)
    for _ in range(200):
        data = "".join(rng.choices(rng.choice(["ab é日", "日本"]), k=rng.randint(2, 120))).encode()
        a, b = tiling(rng, len(data)), tiling(rng, len(data))
        assert set(unshared(a, b).tolist()) == set(a.ends.tolist()) - set(b.ends.tolist())
        found = stretches(data, a, b, limit=1000)
        assert sum(stretch.difference for stretch in found) == len(b.ends) - len(a.ends)
        weights = [abs(stretch.difference) for stretch in found]
        assert weights == sorted(weights, reverse=True)
        for stretch in found:
            for start in stretch.starts:
                end = start + stretch.size
                assert data[start:end].decode() == stretch.text
                assert stretch.tokens == tuple(((s.starts >= start) & (s.ends <= end)).sum() for s in (a, b))


@pytest.mark.parametrize("names", [("english", "unigram"), ("wordpiece", "english")])
def test_the_size_of_the_parts_changes_nothing(monkeypatch, names):
    rng = random.Random(2)
    words = [" the", " unaffable", " Люди", "\n\n", " " * 1500, "日本語" * 200, "x" * 3000, " é🦩", "12345"]
    text = Text.of("".join(rng.choices(words, [30, 30, 30, 9, 1, 1, 1, 9, 9], k=900)).encode())
    sides = [LiveEncoding.of(vocabulary(name), text, add_special=True) for name in names]

    def found():
        listed = alignment.stretches(text, *sides)
        return [(each.text, each.tokens, each.lost, each.starts.tolist()) for each in listed]

    whole = found()
    monkeypatch.setattr(alignment, "PART_BYTES", 333)
    assert whole and found() == whole


def test_running_count_ends_at_the_total():
    ends = cut("lo|w|est").ends
    offsets, counts = running_count(6, lambda offset: np.searchsorted(ends, offset, "right"))
    assert (offsets.tolist(), counts.tolist()) == ([0, 1, 2, 3, 4, 5, 6], [0, 0, 1, 2, 2, 2, 3])
    offsets, counts = running_count(10**7, lambda offset: offset // 4)
    assert (len(offsets), counts[-1]) == (CURVE_POINTS + 1, 2_500_000)
