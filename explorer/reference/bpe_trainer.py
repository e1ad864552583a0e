"""How BPE is trained: count the neighbouring pairs, join the most frequent everywhere, and count again.

A word is a tuple of tokens, and a text is a count for each word. With the usual example:

>>> text = ["low"] * 5 + ["lower"] * 2 + ["newest"] * 6 + ["widest"] * 3
>>> learn(Counter(map(tuple, text)), sorted(set("".join(text))), 4)
[('e', 's', 9), ('es', 't', 9), ('l', 'o', 7), ('lo', 'w', 7)]
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import Any, AnyStr

# The 256 bytes in the order in which GPT-2 and tokenizers number them: the printable ones come first.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
BYTES = [bytes([byte]) for byte in _PRINTABLE + [byte for byte in range(256) if byte not in _PRINTABLE]]


def count_pairs(words: Mapping[tuple[AnyStr, ...], int]) -> Counter[tuple[AnyStr, AnyStr]]:
    """How often each pair of neighbours occurs. Overlaps count: "aaa" holds ("a", "a") twice.

    >>> count_pairs({tuple("low"): 5, tuple("lower"): 2}).most_common(3)
    [(('l', 'o'), 7), (('o', 'w'), 7), (('w', 'e'), 2)]
    """
    pairs: Counter[tuple[AnyStr, AnyStr]] = Counter()
    for word, count in words.items():
        for pair in pairwise(word):
            pairs[pair] += count
    return pairs


def join(
    word: tuple[AnyStr, ...], pair: tuple[AnyStr, AnyStr], token: AnyStr | None = None
) -> tuple[AnyStr, ...]:
    """The word with each occurrence of the pair made one token, from left to right.

    That token is the two halves joined, unless it is given.

    >>> join(tuple("widest"), ("e", "s")), join(tuple("aaa"), ("a", "a"))
    (('w', 'i', 'd', 'es', 't'), ('aa', 'a'))
    """
    tokens, at = list(word), 0
    while at < len(tokens):
        if tuple(tokens[at : at + 2]) == pair:
            tokens[at : at + 2] = [token or pair[0] + pair[1]]
        at += 1
    return tuple(tokens)


def learn(
    words: Mapping[tuple[AnyStr, ...], int],
    alphabet: Iterable[AnyStr],
    merges: int,
    *,
    ties_by_spelling: bool = False,
    min_frequency: int = 1,
    fits: Callable[[AnyStr], bool] = lambda token: True,
) -> list[tuple[AnyStr, AnyStr, int]]:
    """Up to `merges` rows of (left, right, count). `alphabet` is the first tokens, in the order of their ids.

    A tie goes to the pair with the smallest ids or, with `ties_by_spelling`, to the one that sorts last.
    A pair is passed over if the token that it would make exists already, or if `fits` refuses it.
    """
    ids = {token: id for id, token in enumerate(alphabet)}
    learned: list[tuple[AnyStr, AnyStr, int]] = []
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
        left, right = max(tied) if ties_by_spelling else min(tied, key=lambda two: (ids[two[0]], ids[two[1]]))
        learned.append((left, right, most))
        ids[left + right] = len(ids)
        words = {join(word, (left, right)): count for word, count in words.items()}
    return learned


def learn_bytes(pieces: Iterable[str], merges: int, **options: Any) -> list[tuple[bytes, bytes, int]]:
    """Byte-level BPE, as in GPT-2. It starts from the bytes of UTF-8, so no text is ever unknown.

    >>> learn_bytes(["low", " lower"], 2)
    [(b'l', b'o', 2), (b'lo', b'w', 2)]
    """
    words = Counter(tuple(bytes([byte]) for byte in piece.encode()) for piece in pieces)
    return learn(words, BYTES, merges, **options)


def learn_characters(words: Iterable[str], merges: int, **options: Any) -> list[tuple[str, str, int]]:
    """BPE as in subword-nmt. It starts from characters, with `</w>` on the last of each word.

    >>> learn_characters(["low"] * 5 + ["lower"] * 2 + ["newest"] * 6 + ["widest"] * 3, 3)
    [('s', 't</w>', 9), ('e', 'st</w>', 9), ('l', 'o', 7)]
    """
    spelled = Counter((*word[:-1], word[-1] + "</w>") for word in words)
    alphabet = sorted({symbol for word in spelled for symbol in word})
    return learn(spelled, alphabet, merges, ties_by_spelling=True, **options)
