"""How Unigram is trained (Kudo, 2018): start from many tokens, estimate how likely each is, and prune.

A text is a count for each word, and a vocabulary is a score, which is a log probability, for each token.

>>> words = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
>>> [token for token in learn(words, 13) if len(token) > 1]
['low', 'newest', 'widest']
"""

from collections import Counter
from collections.abc import Callable, Mapping
from math import exp, floor, inf, log

from explorer.reference.encoders import spellings

LEAST_COUNT = 0.5  # a rarer token is scored as if it were this common
SCORE_STEPS = 128  # scores are multiples of 1 / 128, whose sums no library rounds


def candidates(
    words: Mapping[str, int],
    min_frequency: int = 2,
    fits: Callable[[str], bool] = lambda token: len(token) <= 16,
) -> dict[str, int]:
    """Each character and each string that repeats, with its count.

    A string that always goes on in the same way is left out: "lo" is only ever the start of "low".

    >>> candidates({"low": 1, "lower": 1})
    {'e': 1, 'l': 2, 'o': 2, 'r': 1, 'w': 2, 'low': 2, 'ow': 2}
    """
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                counts[word[start:end]] += count
    common = {
        text for text, count in counts.items() if len(text) > 1 and count >= min_frequency and fits(text)
    }
    needless = {text[:-1] for text in common if counts[text[:-1]] == counts[text]}
    return {token: counts[token] for token in sorted(set("".join(words))) + sorted(common - needless)}


def first_scores(counts: Mapping[str, int]) -> dict[str, float]:
    """In proportion to the text that each candidate covers."""
    covered = {token: count * len(token) for token, count in counts.items()}
    return {token: log(size / sum(covered.values())) for token, size in covered.items()}


def expected_counts(words: Mapping[str, int], scores: Mapping[str, float]) -> dict[str, float]:
    """How often each token is used, if each word is spelled in every way, each as often as it is likely.

    >>> round(expected_counts({"ab": 10}, {"a": log(0.5), "b": log(0.2), "ab": log(0.3)})["ab"], 6)
    7.5
    """
    counts = dict.fromkeys(scores, 0.0)
    for word, count in words.items():
        ways = [(way, exp(sum(scores[token] for token in way))) for way in spellings(word, scores)]
        total = sum(chance for _, chance in ways)
        for way, chance in ways:
            for token in way:
                counts[token] += count * chance / total
    return counts


def estimate(
    words: Mapping[str, int], scores: Mapping[str, float]
) -> tuple[dict[str, float], dict[str, float]]:
    """Better scores, and the counts that they come from: two passes of expectation maximisation."""
    for _ in range(2):
        counts = expected_counts(words, scores)
        total = sum(max(count, LEAST_COUNT) for count in counts.values())
        scores = {token: log(max(count, LEAST_COUNT) / total) for token, count in counts.items()}
    return {token: floor(score * SCORE_STEPS + 0.5) / SCORE_STEPS for token, score in scores.items()}, counts


def loss(token: str, scores: Mapping[str, float], counts: Mapping[str, float]) -> float:
    """How many tokens longer the text gets if the token's uses go to its best split. A character must stay.

    >>> loss("low", {"l": -3, "o": -3, "w": -3, "low": -1}, {"low": 7})
    14
    """
    if len(token) == 1:
        return inf
    splits = [way for way in spellings(token, scores) if len(way) > 1]
    # Of equal splits, the one whose last tokens are the longest is taken.
    parts = max(splits, key=lambda way: (sum(scores[part] for part in way), list(map(len, reversed(way)))))
    return counts[token] * (len(parts) - 1)


def learn(words: Mapping[str, int], size: int) -> dict[str, float]:
    """A vocabulary of `size` tokens.

    Besides the characters, it starts from four times as many candidates as it has room for: those that cover
    the most text. Each round prunes a quarter of them.
    """
    found, characters = candidates(words), len(set("".join(words)))
    covered = {token: count * len(token) if len(token) > 1 else inf for token, count in found.items()}
    seed = sorted(found, key=lambda token: -covered[token])[: characters + 4 * max(0, size - characters)]
    scores, counts = estimate(words, first_scores({token: found[token] for token in found if token in seed}))
    while len(scores) > max(size, characters):
        keep = max(size, characters + (len(scores) - characters) * 3 // 4)
        losses = {token: loss(token, scores, counts) for token in scores}
        kept = sorted(losses, key=lambda token: -losses[token])[:keep]
        scores, counts = estimate(words, {token: score for token, score in scores.items() if token in kept})
    return scores
