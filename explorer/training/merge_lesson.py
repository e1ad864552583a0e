"""Explains one merge on a small corpus: the words, the leading pairs, and any tie."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from explorer.base.phrases import counted, visible
from explorer.core.tokenizer import Tokenizer
from explorer.native.train import PieceCounts
from explorer.training.history import Lesson, LessonRow
from explorer.training.merge_seed import Seed
from explorer.training.options import TrainingOptions

_LEADERS = 12
_TIES_NAMED = 4


def merge_lesson(
    seed: Seed, options: TrainingOptions, tokenizer: Tokenizer, spelled: Sequence[bytes], pieces: PieceCounts
) -> Lesson:
    """`tokenizer` is the seed with the merges so far, and `spelled` its tokens by id."""
    symbols, ends = seed.symbols(pieces, tokenizer)
    split = (tuple(symbols[start:end].tolist()) for start, end in pairwise([0, *ends.tolist()]))
    words = list(zip(split, pieces.counts.tolist(), strict=True))
    words.sort(key=lambda word: (-word[1], b"".join(spelled[id] for id in word[0] if id >= 0)))
    counts: Counter[tuple[int, int]] = Counter()
    for ids, count in words:
        for pair in pairwise(ids):
            counts[pair] += count
    taken = set(spelled)

    def allowed(left: int, right: int) -> bool:
        token = seed.joined(spelled[left], spelled[right])
        short = options.max_token_length is None or seed.length(token) <= options.max_token_length
        common = counts[left, right] >= (options.min_frequency or 1)
        return min(left, right) >= 0 and short and common and token not in taken

    pairs = sorted(pair for pair in counts if allowed(*pair))
    if seed.ties_by_spelling:
        pairs.sort(key=lambda pair: (spelled[pair[0]], spelled[pair[1]]), reverse=True)
    pairs.sort(key=lambda pair: -counts[pair])
    most = counts[pairs[0]] if pairs else 0
    best = [pair for pair in pairs if counts[pair] == most]
    remarks = dict(zip(best, ["next", *["tied"] * len(best)], strict=False))
    return Lesson(
        tokenizer,
        [LessonRow(f"{count:,} ×", ids) for ids, count in words],
        "Leading pairs",
        [LessonRow(f"{counts[pair]:,} ×", pair, remarks.get(pair, "")) for pair in pairs[:_LEADERS]],
        _explanation(tokenizer, best, counted(most, "time"), seed.ties_by_spelling),
    )


def _explanation(tokenizer: Tokenizer, best: list[tuple[int, int]], times: str, by_spelling: bool) -> str:
    """Why the first of the most frequent pairs is merged next."""

    def named(pair: tuple[int, int]) -> str:
        text = " + ".join(visible(tokenizer.token_text(id)) for id in pair)
        return f"“{text}”" if by_spelling or len(best) == 1 else f"“{text}” (ids {pair[0]}, {pair[1]})"

    if not best:
        return "No pair is left that may be merged, so training ends here."
    names = [named(pair) for pair in best[:_TIES_NAMED]]
    if len(best) == 1:
        return f"{names[0]} occurs {times}, more than any other pair, so it is merged next."
    if len(best) > _TIES_NAMED:
        names.append(f"{len(best) - _TIES_NAMED:,} more")
    rule = (
        "the pair that comes last by code point, left half first, as in subword-nmt"
        if by_spelling
        else "the smallest ids, left half first, as in Hugging Face's trainer"
    )
    return (
        f"A tie: {', '.join(names[:-1])} and {names[-1]} each occur {times}. "
        f"It goes to {rule}, so {names[0]} is merged next."
    )
