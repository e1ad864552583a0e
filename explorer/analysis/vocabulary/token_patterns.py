r"""Search a vocabulary's tokens with a regular expression, in a time that no pattern can blow up.

RE2, which comes with pyarrow, takes linear time and searches all tokens in one call. It has no look-around
and no back-references, and its \b knows only ASCII. Those patterns go to the `regex` library, a token at a
time and under a time limit, which is some twenty times slower.
"""

import math
import re
import time
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress, silent

MAX_PATTERN = 1000  # characters
SECONDS = 10.0  # for all tokens
_SECONDS_A_TOKEN = 0.5
_MAX_REPEATS = 100_000  # `regex` writes counted repeats out when it compiles, which no time limit covers
_BLOCK = 512

_PART = re.compile(r"\\u\w{4}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\$", re.DOTALL)
_ESCAPE = re.compile(r"\\u\w{4}|\\.", re.DOTALL)
_UNICODE = {r"\w": r"\pL\pM\p{Nd}\p{Nl}\p{Pc}\x{200c}\x{200d}", r"\d": r"\p{Nd}", r"\s": r"\s\v\pZ\x85"}
# RE2 would accept these, and mean something else. The last is a fuzzy match, such as {e<=1}.
_NOT_FOR_RE2 = re.compile(r"\\[bBC]|\{,|\[:|(?<![pP])\{[^}]*[eids]")


class BadPattern(ExplorerError):
    """A regular expression that is not valid, or takes too long."""


class PatternSearch:
    r"""`texts` are the tokens. `^` and `$` are a token's ends, and \w, \d and \s cover every script."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = texts

    @cached_property
    def _array(self) -> Any:
        import pyarrow

        return pyarrow.array(self._texts, pyarrow.string())

    def matches(self, pattern: str, progress: Progress = silent) -> NDArray[np.bool_]:
        """Which of the texts hold a match."""
        import pyarrow.compute

        compiled = _compiled(pattern)
        if not _NOT_FOR_RE2.search(pattern):
            try:
                found = pyarrow.compute.match_substring_regex(self._array, _PART.sub(_for_re2, pattern))
                return np.array(found.to_numpy(zero_copy_only=False), bool)
            except (pyarrow.ArrowInvalid, UnicodeEncodeError):
                pass
        return self._one_by_one(compiled, progress)

    def _one_by_one(self, compiled: Any, progress: Progress) -> NDArray[np.bool_]:
        found, deadline = np.zeros(len(self._texts), bool), time.monotonic() + SECONDS
        try:
            for id, text in enumerate(self._texts):
                if not id % _BLOCK:
                    progress(id, len(found))
                if time.monotonic() > deadline:
                    raise TimeoutError
                found[id] = compiled.search(text, timeout=_SECONDS_A_TOKEN) is not None
        except (TimeoutError, MemoryError):
            raise BadPattern(
                "The pattern takes too long. Leave out a repeat inside a repeat, as in (a+)+."
            ) from None
        return found


def _compiled(pattern: str) -> Any:
    import regex

    if len(pattern) > MAX_PATTERN:
        raise BadPattern(f"The pattern has over {MAX_PATTERN:,} characters. Shorten it.")
    if math.prod(max(int(count), 1) for count in re.findall(r"\{\s*(\d+)", pattern)) > _MAX_REPEATS:
        raise BadPattern("The pattern repeats too much. Use smaller counts, or + in their place.")
    try:
        # Python's $ also matches before a final line break, with which many tokens end.
        return regex.compile(_PART.sub(lambda part: r"\Z" if part[0] == "$" else part[0], pattern))
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        cause = getattr(error, "msg", "it cannot be read")
        raise BadPattern(f"Not a regular expression: {cause}. Put \\ before a sign to find it.") from None


def _for_re2(part: re.Match[str]) -> str:
    r"""RE2's own \w, \d and \s know only ASCII."""
    if part[0].startswith("["):
        # A set has no room for the complement of another. RE2 refuses \Z, and so leaves it to `regex`.
        inner = {**_UNICODE, r"\D": r"\P{Nd}", r"\W": r"\Z", r"\S": r"\Z"}
        return _ESCAPE.sub(lambda escape: inner.get(escape[0]) or _for_re2(escape), part[0])
    if part[0].startswith(r"\u"):
        return rf"\x{{{part[0][2:]}}}"
    if members := _UNICODE.get(part[0].lower()):
        return f"[{members}]" if part[0].islower() else f"[^{members}]"
    return part[0]
