"""Matches the column name that the user gave to the columns that a file has."""

import unicodedata
from collections.abc import Sequence

from explorer.base.errors import ExplorerError
from explorer.base.report import one_line


class ColumnNeeded(ExplorerError):
    """The file does not have the column, or has several and none was named."""


def folded(name: str) -> str:
    """A name as people mean it: " Review  Text" and "review_text" are the same."""
    return " ".join(unicodedata.normalize("NFKC", name).strip("\ufeff").replace("_", " ").casefold().split())


def find_column(file: str, names: Sequence[str], wanted: str) -> int | None:
    """An exact match wins. Several equally good ones are an error, never a choice."""
    for same in (str.strip, folded):
        matches = [index for index, name in enumerate(names) if same(name) == same(wanted)]
        if len(matches) > 1:
            raise ColumnNeeded(f"{file} has {len(matches)} columns named {wanted!r}. Rename all but one.")
        if matches:
            return matches[0]
    return None


def no_such_column(file: str, names: Sequence[str], wanted: str | None) -> ColumnNeeded:
    names = [name for name in names if name.strip()]
    listed = ", ".join(repr(one_line(name, 30)) for name in names[:12]) + (", …" if len(names) > 12 else "")
    if wanted is None:
        return ColumnNeeded(f"{file} has the columns {listed}. Name the one that holds the text (--column).")
    return ColumnNeeded(f"{file} has no column {wanted!r}. Choose among {listed or 'those it has'}.")
