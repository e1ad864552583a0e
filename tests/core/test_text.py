import random

import pytest

from explorer.core import rope, text
from explorer.core.text import Text, utf8


@pytest.fixture
def tiny_chunks(monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 8)
    monkeypatch.setattr(rope, "GROUP", 3)


def test_edits_reads_and_differences_agree_with_a_string(tiny_chunks):
    rng, string, history = random.Random(0), "", [("", Text.of())]
    for _ in range(1500):
        start = rng.randint(0, len(string))
        end = min(len(string), start + rng.choice([0, 0, 1, 1, 5, 40, 900] if len(string) > 200 else [0, 1]))
        inserted = "".join(rng.choices("aaéè雨🦩", k=rng.choice([0, 1, 1, 3, 60])))
        at, to = len(string[:start].encode()), len(string[:end].encode())
        now = history[-1][1].replaced(at, to, inserted.encode())
        string = string[:start] + inserted + string[end:]
        data = string.encode()
        assert (now.string(), now.size, now.chars, now.chars_before(at)) == (
            string,
            len(data),
            len(string),
            start,
        )
        assert now.read(at, at + 20) == data[at : at + 20]

        old_string, old = rng.choice(history[-4:])
        first, old_end, new_end = now.difference(old)
        before = old_string.encode()
        assert first <= min(old_end, new_end)
        assert before[:first].decode() + data[first:new_end].decode() + before[old_end:].decode() == string
        history.append((string, now))


def test_a_difference_is_as_small_as_it_can_be_even_between_unrelated_texts():
    old = Text.of(b"x" * 50_000 + "é".encode() + b"y" * 50_000)
    assert Text.of(old.read().replace("é".encode(), "èz".encode())).difference(old) == (
        50_000,
        50_002,
        50_003,
    )


def test_an_edit_outside_the_text_is_refused():
    with pytest.raises(ValueError, match="not within"):
        Text.of(b"abc").replaced(2, 4, b"")


def test_only_lone_surrogates_are_replaced():
    assert utf8("\ud83e\udda9 \ud83e \ufffd") == ("🦩 \ufffd \ufffd".encode(), 1)
