import numpy as np
import regex

from explorer.analysis.compare.corpus import words
from explorer.analysis.compare.corpus.words import Fragmented, WordTally
from explorer.analysis.compare.languages import read_parallel
from explorer.native.boundary import ints
from explorer.native.words import find_words


def found(text):
    data = text.encode()
    return [data[start:end].decode() for start, end in find_words(data).spans]


def add(tally, pieces, unknown=()):
    ends = ints(np.cumsum([len(piece) for piece in pieces]))
    data, starts = "".join(pieces).encode(), ints([0, *ends[:-1]])
    tally.add(find_words(data), (starts, ends, ints(np.isin(pieces, unknown))), 1)


def test_a_word_is_a_run_of_letters_with_their_marks():
    assert found("it's 4 low_er, नमस्ते ❤️ 👩‍💻 می‌کند 𐐷x") == ["it", "s", "low", "er", "नमस्ते", "می‌کند", "𐐷x"]
    assert found("") == []


def test_words_agree_with_a_regex_in_24_languages():
    for text in (passage.text for passage in read_parallel().passages):
        assert found(text) == regex.findall(r"[\p{L}\p{M}\u200c\u200d]+", text)


def test_whole_and_fragmented_words():
    tally = WordTally()
    add(tally, ["low", " new", "est", " new", "est", " ", "xyz", " w", "id", "est", "."], unknown=["xyz"])
    assert (tally.words, tally.whole) == (5, 1)
    assert tally.worst() == (Fragmented(" widest", 3, 1), Fragmented(" newest", 2, 2))


def test_the_costliest_word_survives_pruning(monkeypatch):
    monkeypatch.setattr(words, "MAX_TRACKED", 80)
    tally = WordTally()
    for first in "abcdefghijklmnopqrstuvwxyz":
        add(tally, [piece for last in "abcdefghij" for piece in (f" {first}", last, " new", "est")])
    assert tally.pruned
    assert tally.worst()[0] == Fragmented(" newest", 2, 260)
