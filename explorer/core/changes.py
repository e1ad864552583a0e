"""What a tokenizer did to a text: which characters it merely normalized, and which it lost.

A rewriting is normalization if the two sides agree once case, whitespace and the choice between equivalent
Unicode spellings are set aside: "É" to "é", "ﬁ" to "fi", a tab to a space or to nothing. Anything else is
loss: "é" to "e" is changed, a vowel sign that vanishes is dropped. A space that becomes "▁", and a "▁" that
is inserted, are no change; a "▁" that the user typed is changed, since it will come back as a space.

Each character is judged by what happened to it alone, so the counts of a text's parts add up to the whole's.
"""

import numpy as np
from numpy.typing import NDArray

from explorer.core.characters import content_fold
from explorer.core.marks import Change, Loss
from explorer.core.stream import Stream
from explorer.native import text
from explorer.native.boundary import Ints, ints


def find_changes(
    original: bytes,
    stream: Stream,
    starts: Ints,
    ends: Ints,
    unknown: NDArray[np.bool_],
    skipped: Ints | None = None,
) -> Ints:
    """Sorted, disjoint rows of (start, end, Change) in `original`, each of whole characters.

    `starts` and `ends` are the tokens' spans in `stream.data`, and `unknown` says which tokens are unknown.
    Bytes that no token covers were dropped; so were the (start, end) rows of `skipped`, covered or not.
    """
    any_skipped = skipped is not None and len(skipped) > 0
    if not (stream.layers or any_skipped or unknown.any()) and (ends - starts).sum() == len(original):
        return np.empty((0, 3), np.int32)
    after = stream.data
    fates = text.token_fates(len(after), ints(starts), ints(ends), np.ascontiguousarray(unknown, np.bool_))
    if skipped is not None and any_skipped:
        depth = np.zeros(len(after) + 1, np.int8)
        np.add.at(depth, skipped[:, 0], 1)
        np.add.at(depth, skipped[:, 1], -1)
        fates[np.cumsum(depth[:-1], dtype=np.int8) > 0] = Change.DROPPED
    for layer in reversed(stream.layers):
        fates = text.earlier_fates(
            fates, layer.edits, layer.before, after, layer.step.marker.encode(), content_fold()
        )
        after = layer.before
    return np.stack(text.fate_runs(original, fates), axis=1)


def count_loss(original: bytes, changes: Ints) -> Loss:
    """How many characters the rows of `find_changes` hold, by kind."""
    if len(changes) == 0:
        return Loss()
    counts = text.count_characters(original, ints(changes))
    return Loss(*(counts[kind] for kind in Change))
