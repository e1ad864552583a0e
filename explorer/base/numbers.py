"""Reads whole numbers as people write them, for every number field and command flag."""

import re

from explorer.base.errors import ExplorerError

COUNT_HELP = "Write 128000, 128,000, 128k or 1.5M. k is 1,000 and M is 1,000,000; Ki is 1,024."

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "b": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}
_PLAIN = re.compile(r"\+?([\d,_]*\d[\d,_]*|\d{1,3}(?:[ \u00a0\u202f]\d{3})+)")
# A comma before a unit must separate thousands: "1,5k" is 1,500 in much of the world, and never 15,000.
_WITH_UNIT = re.compile(r"\+?(?=\.?\d)(\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))? ?([kmg]i?|b)", re.IGNORECASE)
_LONGEST = 100


def parse_count(text: str) -> int:
    """A whole number from 0 up.

    >>> [parse_count(text) for text in ("128k", "1.5M", "128,000", "32Ki")]
    [128000, 1500000, 128000, 32768]
    """
    text = text.strip()
    if len(text) <= _LONGEST:
        if _PLAIN.fullmatch(text):
            return int(re.sub(r"\D", "", text))
        if match := _WITH_UNIT.fullmatch(text):
            whole, decimals, unit = match.groups("")
            scaled = int(whole.replace(",", "") + decimals) * _UNITS.get(unit.lower(), 0)
            count, remainder = divmod(scaled, 10 ** len(decimals))
            if unit.lower() in _UNITS and not remainder:
                return int(count)
    raise ExplorerError(f"{text[:_LONGEST]!r} is not a whole number. {COUNT_HELP}")
