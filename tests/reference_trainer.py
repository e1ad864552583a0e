"""BPE training, plain enough to check by eye. The C trainer is property-tested against it.

With low x5, lower x2, newest x6 and widest x3, the pairs (e, s) and (s, t) both occur 9 times. A tie rule
picks one, it is joined everywhere, and all pairs are counted again.
"""

from collections import Counter
from itertools import pairwise

# As tokenizers numbers the bytes: by the code point of the character that stands for each in its files.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
BYTES = [bytes([byte]) for byte in _PRINTABLE + [byte for byte in range(256) if byte not in _PRINTABLE]]


def count_pairs(words):
    """{("a", "a", "a"): 2} holds ("a", "a") four times: overlaps count."""
    pairs = Counter()
    for word, count in words.items():
        for pair in pairwise(word):
            pairs[pair] += count
    return pairs


def join(word, pair):
    """Left to right: joining ("a", "a") in ("a", "a", "a") gives ("aa", "a")."""
    joined, at = [], 0
    while at < len(word):
        width = 2 if word[at : at + 2] == pair else 1
        joined.append(word[at] + word[at + 1] if width == 2 else word[at])
        at += width
    return tuple(joined)


def learn(words, tokens, merges, *, by_spelling=False, min_frequency=1, fits=lambda token: True):
    """Up to `merges` rows of (left, right, count), from words made of `tokens`, which are in id order.

    A tie goes to the smallest ids or, `by_spelling`, to the greatest spelling.
    """
    ids = {token: id for id, token in enumerate(tokens)}
    learned = []
    while len(learned) < merges:
        counts = {
            (left, right): count
            for (left, right), count in count_pairs(words).items()
            if count >= min_frequency and left + right not in ids and fits(left + right)
        }
        if not counts:
            break
        most = max(counts.values())
        tied = [pair for pair, count in counts.items() if count == most]
        left, right = max(tied) if by_spelling else min(tied, key=lambda pair: (ids[pair[0]], ids[pair[1]]))
        learned.append((left, right, most))
        ids[left + right] = len(ids)
        words = {join(word, (left, right)): count for word, count in words.items()}
    return learned


def learn_bytes(pieces, merges, **options):
    """Byte-level BPE on a list of pieces."""
    words = Counter(tuple(bytes([byte]) for byte in piece.encode()) for piece in pieces)
    return learn(words, BYTES, merges, **options)


def learn_characters(words, merges, **options):
    """Sennrich, Haddow and Birch's BPE on a list of words, with `</w>` on each one's last character."""
    spelled = Counter((*word[:-1], word[-1] + "</w>") for word in words)
    alphabet = sorted({symbol for word in spelled for symbol in word})
    return learn(spelled, alphabet, merges, by_spelling=True, **options)
