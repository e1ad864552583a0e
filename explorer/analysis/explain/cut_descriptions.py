"""Plain words for where a pre-tokenizer cut. They describe the cut that was made, whatever the pattern."""

import unicodedata

import regex

from explorer.base.phrases import quoted
from explorer.core.tokenizer import Tokenizer

_CONTRACTION = regex.compile(r"(?i)'(?:[sdmt]|ll|ve|re)")
_GROUPS = {1: "one by one", 2: "in twos", 3: "in threes", 4: "in fours"}
_CATEGORIES = {"L": "a letter", "M": "a combining mark", "N": "a digit", "P": "punctuation", "S": "a symbol"}


def _kind(character: str) -> str:
    if character in "\r\n":
        return "a line break"
    if character in " ▁\t":
        return "a tab" if character == "\t" else "a space"
    return _CATEGORIES.get(unicodedata.category(character)[0], "an invisible character")


def describe_cut(tokenizer: Tokenizer, left: str, dropped: str, right: str) -> str:
    """One sentence on the cut between two pieces, given the end of one and the start of the other."""
    if dropped:
        what = "the whitespace" if dropped.isspace() else quoted(dropped)
        return f"The pre-tokenizer cuts here, and drops {what}."
    before, after = _kind(left[-1]), _kind(right[0])
    if before == after == "a digit":
        size = tokenizer.digit_group
        if size in _GROUPS and sum(map(str.isnumeric, left)) == size:
            return f"The pattern cuts digits {_GROUPS[size]}."
    if after == "a space" and right[1:2].strip(" ▁\t\r\n"):
        return "The pre-tokenizer cuts before the space, which goes with what follows."
    if before == "a letter" and _CONTRACTION.fullmatch(right):
        return f"The pre-tokenizer cuts before the contraction {quoted(right)}."
    if left[-1].islower() and right[0].isupper():
        return "The pre-tokenizer cuts before the capital letter."
    if before == after:
        return f"The pre-tokenizer cuts between {quoted(left[-1])} and {quoted(right[0])}."
    return f"The pre-tokenizer cuts between {before} and {after}."
