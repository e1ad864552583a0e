"""How WordPiece is trained: merge pairs as BPE does, keep the tokens, and forget the merges.

"##" marks a token that continues a word. tokenizers takes the most frequent pair:

>>> words = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
>>> learn(words, 3)
['##es', '##est', '##ow']

The original rule (Schuster and Nakajima, 2012) takes the pair that most raises the likelihood of the text. It
prefers halves that seldom occur apart:

>>> learn(words, 3, by_likelihood=True)
['##st', 'lo', '##est']
"""

from collections import Counter
from collections.abc import Callable, Mapping
from math import log

from explorer.reference.bpe_trainer import count_pairs, join


def gain(pair: int, left: int, right: int, total: int) -> float:
    """About what a merge adds to the log likelihood, from the counts of the pair, its halves and all tokens.

    The bare ratio pair / (left * right), which is often taught, would prefer the second of these:

    >>> round(gain(9, 9, 9, 79), 1), round(gain(3, 3, 3, 79), 1)
    (19.6, 9.8)
    """
    return pair * log(pair * total / (left * right))


def spell(word: str) -> tuple[str, ...]:
    """
    >>> spell("low")
    ('l', '##o', '##w')
    """
    return (word[0], *(f"##{character}" for character in word[1:]))


def alphabet_of(words: Mapping[str, int]) -> list[str]:
    """The first tokens, in the order of their ids.

    >>> alphabet_of({"low": 5})
    ['##o', '##w', 'l', 'o', 'w']
    """
    return sorted({symbol for word in words for symbol in spell(word)[1:]}) + sorted(set("".join(words)))


def learn(
    words: Mapping[str, int],
    merges: int,
    *,
    by_likelihood: bool = False,
    min_frequency: int = 1,
    fits: Callable[[str], bool] = lambda token: True,
) -> list[str]:
    """Up to `merges` new tokens. A tie goes to the pair with the smallest ids."""
    ids = {token: id for id, token in enumerate(alphabet_of(words))}
    split = {spell(word): count for word, count in words.items()}
    learned: list[str] = []
    while len(learned) < merges:
        uses: Counter[str] = Counter()
        for word, count in split.items():
            for token in word:
                uses[token] += count
        scores = {
            (left, right): gain(count, uses[left], uses[right], uses.total()) if by_likelihood else count
            for (left, right), count in count_pairs(split).items()
            if count >= min_frequency and fits(left + right[2:])
        }
        if max(scores.values(), default=0) <= 0:
            break
        left, right = min(scores, key=lambda pair: (-scores[pair], ids[pair[0]], ids[pair[1]]))
        learned.append(left + right[2:])
        ids[learned[-1]] = len(ids)
        split = {join(word, (left, right), learned[-1]): count for word, count in split.items()}
    return learned
