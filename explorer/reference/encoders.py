"""How BPE, WordPiece and Unigram split one word into tokens."""

from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import AnyStr


def bpe(symbols: Iterable[AnyStr], ranks: Mapping[tuple[AnyStr, AnyStr], float]) -> list[AnyStr]:
    """Merge the two neighbours whose pair has the lowest rank, the leftmost on a tie, until none has a rank.

    "lowest" was not in the text that these merges were learned from, but its parts were:

    >>> bpe("lowest", {("e", "s"): 0, ("es", "t"): 1, ("l", "o"): 2, ("lo", "w"): 3})
    ['low', 'est']

    An early merge can take a letter that a later one needed:

    >>> bpe("newest", {("e", "s"): 0, ("w", "e"): 1})
    ['n', 'e', 'w', 'es', 't']
    """
    tokens = list(symbols)
    while candidates := [(ranks[pair], at) for at, pair in enumerate(pairwise(tokens)) if pair in ranks]:
        _, at = min(candidates)
        tokens[at : at + 2] = [tokens[at] + tokens[at + 1]]
    return tokens


def bpe_by_token(symbols: Iterable[AnyStr], ranks: Mapping[AnyStr, float]) -> list[AnyStr]:
    """BPE as in tiktoken and SentencePiece, which rank tokens: any two neighbours that spell one can merge.

    >>> bpe_by_token("newest", {"es": 0, "est": 1, "ne": 2, "new": 3})
    ['new', 'est']
    """
    pairs = {(token[:at], token[at:]): rank for token, rank in ranks.items() for at in range(1, len(token))}
    return bpe(symbols, pairs)


def wordpiece(word: str, tokens: Container[str]) -> list[str] | None:
    """Take the longest token that fits, and repeat. "##" marks a token that continues a word.

    >>> wordpiece("widest", {"wi", "wide", "##st", "##dest"})
    ['wide', '##st']

    If no token fits at some place, the whole word is unknown:

    >>> print(wordpiece("lower", {"low", "##est"}))
    None
    """
    found: list[str] = []
    while word:
        prefix = "##" if found else ""
        fits = [end for end in range(1, len(word) + 1) if prefix + word[:end] in tokens]
        if not fits:
            return None
        found.append(prefix + word[: fits[-1]])
        word = word[fits[-1] :]
    return found


def spellings(word: str, tokens: Container[str]) -> Iterator[list[str]]:
    """Every way to spell a word with these tokens.

    >>> scores = {"l": -3, "o": -3, "w": -3, "lo": -4, "ow": -2}
    >>> list(spellings("low", scores))
    [['l', 'o', 'w'], ['l', 'ow'], ['lo', 'w']]

    Unigram takes the one whose scores, which are log probabilities, have the highest sum:

    >>> max(spellings("low", scores), key=lambda spelling: sum(scores[token] for token in spelling))
    ['l', 'ow']
    """
    if not word:
        yield []
    for end in range(1, len(word) + 1):
        if word[:end] in tokens:
            yield from ([word[:end], *rest] for rest in spellings(word[end:], tokens))
