"""One step of training on a small corpus, spelled out: the words, the leading pairs, and any tie."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from explorer.core.tokenizer import Tokenizer
from explorer.native.train import PieceCounts
from explorer.training.history import History

EXAMPLE = " ".join(["low"] * 5 + ["lower"] * 2 + ["newest"] * 6 + ["widest"] * 3)
"""The four words on which BPE is usually taught."""


@dataclass(frozen=True)
class Word:
    ids: tuple[int, ...]
    count: int


@dataclass(frozen=True)
class Pair:
    left: int
    right: int
    count: int


@dataclass(frozen=True)
class Lesson:
    """The corpus after some merges. `pairs` are those that may be merged, the next merge first."""

    tokenizer: Tokenizer
    words: tuple[Word, ...]
    pairs: tuple[Pair, ...]

    @property
    def tied(self) -> tuple[Pair, ...]:
        """The pairs that share the highest count, if several do."""
        leaders = tuple(pair for pair in self.pairs if pair.count == self.pairs[0].count)
        return leaders if len(leaders) > 1 else ()


def lesson_at(history: History, pieces: PieceCounts, merges: int) -> Lesson:
    seed, options, tokenizer = history.seed, history.options, history.tokenizer(merges)
    symbols, ends = seed.symbols(pieces, tokenizer)
    spans = pairwise([0, *ends.tolist()])
    words = [
        Word(tuple(symbols[a:b].tolist()), count)
        for (a, b), count in zip(spans, pieces.counts.tolist(), strict=True)
    ]
    counts: Counter[tuple[int, int]] = Counter()
    for word in words:
        for pair in pairwise(word.ids):
            counts[pair] += word.count

    spelled = history.spellings
    taken = set(spelled[: history.result(merges)])

    def allowed(left: int, right: int) -> bool:
        token = seed.joined(spelled[left], spelled[right])
        short = options.max_token_length is None or seed.length(token) <= options.max_token_length
        return min(left, right) >= 0 and short and token not in taken

    pairs = [
        Pair(*pair, count)
        for pair, count in sorted(counts.items())
        if count >= options.min_count and allowed(*pair)
    ]
    if seed.ties_by_spelling:
        pairs.sort(key=lambda pair: (spelled[pair.left], spelled[pair.right]), reverse=True)
    pairs.sort(key=lambda pair: -pair.count)
    words.sort(key=lambda word: (-word.count, b"".join(spelled[id] for id in word.ids if id >= 0)))
    return Lesson(tokenizer, tuple(words), tuple(pairs))
