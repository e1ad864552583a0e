"""What a text's length would be with fewer merges, or with a segmentation sampled at random."""

from dataclasses import dataclass

import numpy as np

from explorer.base.phrases import counted
from explorer.base.progress import Progress, silent
from explorer.core.encoding import Encoding
from explorer.core.tokenizer import Tokenizer

CURVE_POINTS = 20
SAMPLES = 50


@dataclass(frozen=True)
class CurvePoint:
    merges: int
    vocabulary_size: int
    tokens: int


def length_curve(
    tokenizer: Tokenizer,
    text: str | bytes,
    *,
    parse_special: bool = True,
    add_special: bool = False,
    progress: Progress = silent,
) -> list[CurvePoint]:
    """The text's length from no merges to all of them, at sizes that grow by a constant factor.

    Each point is a real encoding. Counting the merges that the full encoding used would be quicker, but is
    wrong wherever whole pieces are looked up or a merge outranks one of its own parts.
    """
    total, base = len(tokenizer.merges), 256
    counts = np.unique(np.rint(np.geomspace(base, base + total, CURVE_POINTS)).astype(int) - base).tolist()
    points = []
    for done, count in enumerate(counts):
        progress(done, len(counts))
        smaller = tokenizer if count == total else tokenizer.truncated(count)
        length = len(smaller.encode(text, parse_special=parse_special, add_special=add_special))
        points.append(CurvePoint(count, smaller.vocabulary.size, length))
    return points


@dataclass(frozen=True, eq=False)
class Spread:
    """One text, segmented with the seeds from `seed` up."""

    plain: int  # its length without sampling
    seed: int
    samples: tuple[Encoding, ...]

    @property
    def lengths(self) -> list[int]:
        return [len(sample) for sample in self.samples]

    def describe(self) -> str:
        """Such as "50 samples: 12 to 19 tokens, 14.6 on average, against 11 without sampling."."""
        low, high = min(self.lengths), max(self.lengths)
        extent = f"all {counted(low, 'token')}"
        if low < high:
            extent = f"{low:,} to {high:,} tokens, {np.mean(self.lengths):,.1f} on average"
        return f"{counted(len(self.samples), 'sample')}: {extent}, against {self.plain:,} without sampling."


def spread(
    tokenizer: Tokenizer,
    text: str | bytes,
    amount: float,
    seed: int = 0,
    *,
    parse_special: bool = True,
    add_special: bool = False,
    progress: Progress = silent,
) -> Spread:
    """Sample segmentations. `amount` is the dropout probability for BPE, and the smoothing for Unigram."""

    def encode(variant: Tokenizer) -> Encoding:
        return variant.encode(text, parse_special=parse_special, add_special=add_special)

    samples = []
    for done in range(SAMPLES):
        progress(done, SAMPLES)
        samples.append(encode(tokenizer.sampled(amount, seed + done)))
    return Spread(len(encode(tokenizer)), seed, tuple(samples))


def excerpt(data: bytes, offset: int, size: int = 24) -> tuple[int, int]:
    """About a line's worth of text from the start of the word at an offset, ending with a word if it can."""
    start = max(offset - size, *(data.rfind(space, 0, offset) for space in (b" ", b"\n")), 0)
    end = data.rfind(b" ", offset + 1, start + size + 1) if start + size < len(data) else len(data)
    return start, end if end > 0 else start + size


def covering(encoding: Encoding, start: int, end: int) -> list[int]:
    """The ids of the tokens that overlap a stretch of the text, with the word markers put in there."""
    inside = (encoding.starts < end) & ((encoding.ends > start) | (encoding.starts >= start))
    return [int(id) for id in encoding.ids[inside]]
