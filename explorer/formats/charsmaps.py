"""Builds SentencePiece's character maps, and holds the one that keeps a literal "▁" apart from a space."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from explorer.core.normalizers import MARKER

ESCAPE = "\ufdd0"  # a noncharacter, which Unicode sets aside for a program's own use
ESCAPES = {ESCAPE: ESCAPE + "!", MARKER: ESCAPE + "_"}
"""Replaced in this order before spaces are marked, so that a literal "▁" does not come back as a space."""

_BLOCK = 256
_IS_VALUE, _ENDS_KEY = 1 << 31, 1 << 8


@cache
def escaping() -> bytes:
    return _charsmap(ESCAPES)


@cache
def unescaping() -> bytes:
    return _charsmap({escaped: plain for plain, escaped in ESCAPES.items()})


def _charsmap(rules: Mapping[str, str]) -> bytes:
    """The size of a double-array trie of the keys, the trie, and the replacements that it points into.

    Each node gets a block of its own for its children, which is simple, and small enough for a few rules.
    """
    pool, places = b"", {}
    for key, replacement in rules.items():
        places[key.encode()] = len(pool)
        pool += replacement.encode() + b"\0"
    nodes = sorted({key[:size] for key in places for size in range(len(key) + 1)})
    blocks = {node: _BLOCK * number for number, node in enumerate(nodes, 1)}
    units = np.full(_BLOCK * (len(nodes) + 1), _IS_VALUE, "<u4")  # no byte matches such a unit
    for node, block in blocks.items():
        label = node[-1] if node else 0
        place = blocks[node[:-1]] ^ label if node else 0
        units[place] = (place ^ block) << 10 | _ENDS_KEY * (node in places) | label
        if node in places:
            units[block] = _IS_VALUE | places[node]
    return units.nbytes.to_bytes(4, "little") + units.tobytes() + pool
