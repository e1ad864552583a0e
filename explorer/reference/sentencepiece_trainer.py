"""How SentencePiece trains BPE: on lines, with "▁" for each space, and never across scripts.

>>> words = {"▁low": 5, "▁lower": 2, "▁newest": 6, "▁widest": 3}
>>> learn_bpe(words, 4)
['es', 'est', 'lo', 'low']
"""

from collections import Counter
from collections.abc import Callable, Mapping

from explorer.reference.bpe_trainer import count_pairs, join


def words_of(text: str) -> Counter[str]:
    """Each line starts with a marker, and each marker starts a word.

    >>> words_of("low  lower\\nlow")
    Counter({'▁low': 2, '▁': 1, '▁lower': 1})
    """
    return Counter(f"▁{word}" for line in text.split("\n") if line for word in line.split(" "))


def in_one_script(token: str, script_of: Callable[[str], object]) -> bool:
    """The marker goes with any script, and so does a character for which `script_of` gives nothing.

    >>> script_of = lambda character: "Latin" if character.isalpha() else "Common"
    >>> in_one_script("▁low", script_of), in_one_script("low.", script_of)
    (True, False)
    """
    return len({script_of(character) or None for character in token.removeprefix("▁")} - {None}) <= 1


def learn_bpe(
    words: Mapping[str, int],
    merges: int,
    *,
    min_frequency: int = 1,
    fits: Callable[[str], bool] = lambda token: len(token) <= 16,
) -> list[str]:
    """Up to `merges` new tokens. The highest count wins, then the shorter token, then the first in order."""
    split = {tuple(word): count for word, count in words.items()}
    learned: list[str] = []
    while len(learned) < merges:
        ranked = [
            (-count, len(left + right), left + right, (left, right))
            for (left, right), count in count_pairs(split).items()
            if count >= min_frequency and fits(left + right)
        ]
        if not ranked:
            break
        _, _, token, pair = min(ranked)
        learned.append(token)
        split = {join(word, pair): count for word, count in split.items()}
    return learned
