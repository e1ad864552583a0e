"""What the tests of the pipeline's steps share."""

import os
import random
from functools import cache

import numpy as np
import sentencepiece
from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec

from explorer.core.stream import Stream
from explorer.native.boundary import ints

SCALE = int(os.environ.get("TOKENIZER_EXPLORER_TEST_SCALE", "1"))
"""Multiplies the number of random texts, for a longer search than the quick suite's."""

# Each group holds what some step treats specially. A text draws on few groups, so that their members meet.
GROUPS = [
    [" ", " ", "  ", "a", "b", "▁", "▁▁"],
    [*"\t\n\r\v\f\x85\xa0\u1680\u2003\u2028\u202f\u3000", "\r\n", " ", "x"],
    [*"\x00\x01\x1c\x7f\x9f\xad\u180e\u200b\u200c\u200d\ufeff\ufffd\ue000\U000e0001", "y"],
    [*"aAeEiIİıßẞΣσςǅÅÅéÉȺ\u1c89\ua7ce\U00010400"],
    [
        *"aeoA\u0301\u0323\u0316\u0308\u0327\u0334\u0344\u0345\u0340\u031b\u0897\u1ac1\u0f71\u0f72\u0f73\U0001d165ệǻ"
    ],
    [*"가각한ᄀᄒ\u1161\u1175\u11a7\u11a8\u11c2ㄱㅏ㉮\u0301"],
    [*"कष\u094d\u093c\u093f\u0958\u09c7\u09be\u0bc6\u0bbe\u0dd9\u0dcf\u0dca\u0e33\u0e48\u200d\u0301"],
    [*"ﬁﬃ²½™…¨´ＡｶﾞﾟＺ㈱ﷺ①℃\u0301\u0600"],
    [*"中文雨ですが\u3099。、豈\U00020000\U0002b820\U0002b920\U0002f800"],
    [*".,-'!?$+<=^`|~_¿«—\u061d\u2e43", "--", "``", "'s", "'ſ", "a"],
    [*"0123٣²Ⅳ〇\U00011de0\U0001246f", "4567", "a"],
    [*"😀👩\u200d\ufe0f\U0001f3fd\U0001f1e9\U0001f1ea©™‼\u0301"],
    [*"\u0295\u088f\u0558\u0378\U0010ffff\U000323b0", "A", "b"],
]


def texts(seed, count, extra=()):
    """Short texts that are dense in trouble. `extra` is one more group, which every text draws on."""
    chance = random.Random(seed)
    yield ""
    for _ in range(count * SCALE):
        parts = [*extra, *(part for group in chance.sample(GROUPS, chance.randint(1, 3)) for part in group)]
        yield "".join(chance.choices(parts, k=chance.randint(1, 12)))


def run(text, *steps):
    stream = Stream.of(text.encode())
    for step in steps:
        stream = step.apply(stream)
    return stream


def pieces(stream):
    return [stream.data[start:end].decode() for start, end in zip(stream.starts, stream.ends, strict=True)]


def sources(text, stream, starts=None, ends=None):
    """The original text of each span, by default of each piece."""
    spans = (stream.starts, stream.ends) if starts is None else (ints(starts), ints(ends))
    return [
        text.encode()[start:end].decode() for start, end in zip(*stream.original_spans(*spans), strict=True)
    ]


def check_invariants(text, stream):
    """Pieces and edits are well formed; spans go back in order, on characters, and cover what survived."""
    original = text.encode()
    assert np.all(stream.starts < stream.ends) and np.all(stream.ends[:-1] <= stream.starts[1:])
    assert not stream.layers or stream.layers[0].before == original
    after = stream.data
    for layer in reversed(stream.layers):
        old, new = 0, 0
        for old_start, old_end, new_start, new_end in layer.edits.tolist():
            assert old <= old_start <= old_end and new <= new_start <= new_end
            assert layer.before[old:old_start] == after[new:new_start]
            old, new = old_end, new_end
        assert layer.before[old:] == after[new:]
        after = layer.before

    edges = ints(np.cumsum([0, *(len(c.encode()) for c in stream.data.decode())]))
    for spans in ((stream.starts, stream.ends), (edges[:-1], edges[1:])):
        starts, ends = stream.original_spans(*spans)
        flat = [0, *np.stack([starts, ends], axis=1).ravel().tolist(), len(original)]
        assert flat == sorted(flat)
        assert all((original + b" ")[offset] & 0xC0 != 0x80 for offset in flat)
        assert np.all((starts == ends)[stream.inserted(*spans)])
    if all(np.all(layer.edits[:, 2] < layer.edits[:, 3]) for layer in stream.layers):
        assert (ends - starts).sum() == len(original), "nothing was deleted, so the spans must tile"


@cache
def charsmap(rule):
    spec = sentencepiece.SentencePieceNormalizer(rule_name=rule).serialized_normalizer_spec()
    return NormalizerSpec.FromString(spec).precompiled_charsmap
