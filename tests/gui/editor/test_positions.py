import random

import pytest

from explorer.core.text import Text
from explorer.gui.editor.positions import Positions, displayed

PARTS = ["a", "word ", "é", "🦩", "कि", "\r", "\u2028", "x" * 70, "\n"]


@pytest.mark.parametrize("seed", range(6))
def test_the_reported_edits_keep_a_display_equal_to_the_text(seed):
    rng, positions, text, held = random.Random(seed), Positions(segment_bytes=24), "", b""
    for _ in range(150):
        start = rng.randint(0, len(text))
        end = min(len(text), start + rng.choice([0, 0, 1, 5, 200]))
        inserted = "".join(rng.choices(PARTS, k=rng.choice([0, 1, 1, 9])))
        low, high, new = (len(part.encode()) for part in (text[:start], text[:end], text[:start] + inserted))
        text = text[:start] + inserted + text[end:]
        first, old, last = positions.replace(Text.of(text.encode()), low, high, new)
        held = held[: 2 * first] + positions.display(first, last).encode("utf-16-le") + held[2 * old :]

        kept = [held[2 * p : 2 * p + 2] for p in range(len(held) // 2) if not positions.is_soft_break(p)]
        assert b"".join(kept).decode("utf-16-le") == displayed(text)
        assert max(map(len, held.decode("utf-16-le").split("\n"))) <= 48
        offset = len(text[: rng.randint(0, len(text))].encode())
        assert positions.offset(positions.position(offset)) == offset


def test_ordinary_lines_get_no_soft_break():
    positions, text = Positions(), Text.of(("word " * 900 + "\n").encode() * 20)
    positions.replace(text, 0, 0, text.size)
    assert positions.display(0, positions.length) == text.string()
