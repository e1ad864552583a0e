"""A small corpus for teaching, written as words and their counts."""

import re

from explorer.base.errors import ExplorerError

EXAMPLE_WORDS = "low 5, lower 2, newest 6, widest 3"
LONGEST_LIST, HIGHEST_COUNT = 2_000, 10_000

_COUNT = re.compile(r"(?:\s*[:×*]\s*|\s+x?)([0-9]+)\Z")


def text_of(words: str) -> str:
    """Each entry, as often as the number after it says, or else once. Commas part the entries.

    >>> text_of("hug 2, the pun, bun: 3")
    'hug hug the pun bun bun bun'
    """
    if len(words) > LONGEST_LIST:
        raise ExplorerError(f"The list of words may have {LONGEST_LIST:,} characters. Learn from the editor.")
    if re.search(r"[0-9],[0-9]{3}\s*(,|\Z)", words):
        raise ExplorerError("A comma parts two words, so write counts without one: 1000, and not 1,000.")
    entries = []
    for entry in filter(None, map(str.strip, words.split(","))):
        found = _COUNT.search(entry)
        word, count = (entry[: found.start()], int(found[1])) if found and found.start() else (entry, 1)
        if not 1 <= count <= HIGHEST_COUNT:
            raise ExplorerError(f"The count of “{word}” must be from 1 to {HIGHEST_COUNT:,}.")
        if re.search(r"[\s:×*][0-9]+\s", entry):
            raise ExplorerError(f"Put a comma after each count in “{entry}”, as in {EXAMPLE_WORDS}.")
        entries += [word] * count
    if not entries:
        raise ExplorerError(f"Write some words and their counts, such as {EXAMPLE_WORDS}.")
    return " ".join(entries)
