import random
from itertools import pairwise

import pytest
import regex

from explorer import ExplorerError, formats
from explorer.formats import minbpe
from tests.formats import samples
from tests.formats.checks import ids


def opened(folder, *lines):
    return formats.read(samples.place(folder, {"own.model": samples.lines(["minbpe v1", *lines])}))


def merged(row, merges):
    """Apply the merges in order, each at every place from left to right."""
    for new, pair in enumerate(merges, 256):
        index = 0
        while index < len(row):
            if tuple(row[index : index + 2]) == pair:
                row[index : index + 2] = [new]
            index += 1
    return row


def test_a_small_model(tmp_path):
    assert ids(opened(tmp_path, r" ?\p{L}+|\s+", 0, "97 116"), "at a") == [256, 32, 97]
    tokenizer = opened(tmp_path, "", 1, "<|end|> 1000", "97 32")
    assert (ids(tokenizer, "a <|end|>"), tokenizer.decode([256, 1000])) == ([256, 1000], "a <|end|>")


@pytest.mark.parametrize("pattern", ["", *minbpe._SCANNERS])
def test_random_merges_apply_in_order(tmp_path, pattern):
    rng = random.Random(1)
    texts = ["".join(rng.choices("aaB's  \n\r12é!", k=30)) for _ in range(100)]
    merges = []
    for text in texts:
        merges.append(rng.choice(list(pairwise(merged(list(text.encode()), merges)))))
    tokenizer = opened(tmp_path, pattern, 0, *(f"{left} {right}" for left, right in merges))
    for text in texts:
        pieces = regex.findall(pattern, text) if pattern else [text]
        assert ids(tokenizer, text) == [id for piece in pieces for id in merged(list(piece.encode()), merges)]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([""], "ends before the number"),
        (["", 2, "<s> 300"], "ends before a special token"),
        (["", 0, "97"], "line 4, '97', is not a merge"),
        (["", 0, "97 256"], "before it is made"),
        (["", 1, "<s> 256", "97 97"], "an ordinary token's id"),
        (["", 0, "97 97", *(f"{id} {id}" for id in range(256, 356))], "bytes in one token"),
    ],
)
def test_a_bad_model_is_refused(tmp_path, lines, cause):
    with pytest.raises(ExplorerError, match=cause):
        opened(tmp_path, *lines)
