"""Rules for the source that no linter checks."""

import re
from pathlib import Path

POSSESSIVE_GROUP = re.compile(r"(?<!\|\(\?!\))(?<!\()\)(?:[*+?]|\{[\d,]*\})\+")


def test_possessive_groups_work_on_debian_12():
    """See CONTRIBUTING.md."""
    assert POSSESSIVE_GROUP.search("(?:a|b)++") and not POSSESSIVE_GROUP.search("(?:a|b|(?!))++")
    assert not [
        f"{path.name}: {line.strip()}"
        for path in (Path(__file__).parents[1] / "explorer").rglob("*.py")
        for line in path.read_text("utf-8").splitlines()
        if POSSESSIVE_GROUP.search(line) and "regex.compile" not in line
    ]
