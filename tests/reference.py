"""The algorithms by their definitions, plain enough to check by eye. The C is tested against them."""

from itertools import pairwise


def bpe(symbols, ranks):
    """Merge the neighbours of lowest rank, the leftmost on a tie, until none can.

    >>> bpe("lower", {("l", "o"): 0, ("lo", "w"): 1, ("e", "r"): 2})
    ['low', 'er']
    """
    symbols = list(symbols)
    while candidates := [(ranks[pair], at) for at, pair in enumerate(pairwise(symbols)) if pair in ranks]:
        _, at = min(candidates)
        symbols[at : at + 2] = [symbols[at] + symbols[at + 1]]
    return symbols


def bpe_by_token(symbols, priorities):
    """As tiktoken and SentencePiece have it: any two neighbours that spell a token merge, by its priority.

    >>> bpe_by_token("newest", {"es": 0, "est": 1, "ne": 2, "new": 3})
    ['new', 'est']
    """
    splits = {
        (token[:at], token[at:]): rank for token, rank in priorities.items() for at in range(1, len(token))
    }
    return bpe(symbols, splits)


def wordpiece(word, tokens):
    """The longest token that fits, again and again; None if at some place none does.

    >>> wordpiece("widest", {"wi", "wide", "##st", "##dest"})
    ['wide', '##st']
    """
    found = []
    while word:
        prefix = "##" if found else ""
        fits = [end for end in range(1, len(word) + 1) if prefix + word[:end] in tokens]
        if not fits:
            return None
        found.append(prefix + word[: fits[-1]])
        word = word[fits[-1] :]
    return found


def spellings(word, tokens):
    """Every way to spell a word. Unigram takes the one whose scores have the highest sum.

    >>> list(spellings("low", {"l", "o", "w", "lo", "ow"}))
    [['l', 'o', 'w'], ['l', 'ow'], ['lo', 'w']]
    """
    if not word:
        yield []
    for end in range(1, len(word) + 1):
        if word[:end] in tokens:
            yield from ([word[:end], *rest] for rest in spellings(word[end:], tokens))
