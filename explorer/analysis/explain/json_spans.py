"""Finds the JSON in a text."""

import json
import re
from collections.abc import Iterator

import regex

from explorer.base.progress import Progress

# A search that may run through the whole text uses `regex`, which lets other threads run meanwhile.
STRING = r'"(?:[^"\\\n]++|\\.|(?!))*+"'
# Within a line only what plainly looks like JSON counts, so that "see [1, 2]" is left alone.
_JSON_START = regex.compile(
    rf'^[ \t]*+(?:[\[{{]|{STRING}(?=[ \t\r]*+$))|\{{(?=\s*+")|\[(?=\s*+["{{])', regex.M
)
_NEXT_BRACKET = re.compile(rf"(?:{STRING}|[-+.\deE,: \t\r\n]++|true|false|null|(?!))*+([\[\]{{}}]?)")


def _is_json(source: str) -> bool:
    try:
        # Callbacks written in Python let other threads run, and put no limit on a number's digits.
        json.loads(source, parse_int=lambda _: None, object_pairs_hook=lambda _: None)
    except (ValueError, RecursionError):
        return False
    return True


def json_spans(text: str, progress: Progress) -> Iterator[tuple[int, int]]:
    """Where the text holds valid JSON: all of it, each of its lines, or blocks within a prompt."""
    end = 0
    while opening := _JSON_START.search(text, end):
        start, end = opening.end() - len(opening[0].lstrip()), opening.end()
        depth = int(text[start] != '"')
        while depth and (step := _NEXT_BRACKET.match(text, end)):
            progress(end := step.end(), len(text))
            if not step[1]:
                break
            depth += 1 if step[1] in "[{" else -1
        if not depth and _is_json(text[start:end]):
            yield start, end
