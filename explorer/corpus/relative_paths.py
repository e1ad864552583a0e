"""Paths from a corpus's root: short enough for a table, and free of the user's own folders in a report."""

import os
from collections.abc import Iterable
from pathlib import Path

from explorer.base.report import Table
from explorer.base.textfile import PIPED_NAME, STANDARD_INPUT
from explorer.corpus.ledger import Ledger, Skipped


def root_of(paths: Iterable[Path | str]) -> str:
    """The deepest folder that holds them all; empty if there is none."""
    whole = [Path(os.path.abspath(each)) for each in paths if str(each) != STANDARD_INPUT]  # noqa: PTH100
    try:
        return os.path.commonpath([path if path.is_dir() else path.parent for path in whole])
    except ValueError:  # there are none, or they are on several drives
        return ""


def relative_path(path: str, root: str) -> str:
    """From the root, with "/" on every system. Links are not followed."""
    whole, prefix = os.path.abspath(path), root.rstrip(os.sep) + os.sep  # noqa: PTH100
    inside = root and whole.startswith(prefix) and path != PIPED_NAME
    return (whole.removeprefix(prefix) if inside else path).replace(os.sep, "/")


def relative_notes(notes: Iterable[str], root: str) -> list[str]:
    is_top = root == os.path.dirname(root)  # noqa: PTH120 - then every separator would match
    return [note if is_top else note.replace(root + os.sep, "") for note in notes]


def relative_skipped(ledger: Ledger, root: str) -> Table:
    """What could not be read, then what is hidden, ignored or binary. A folder is one row."""
    listed, table = sorted(ledger.listed, key=lambda each: each.routine), ledger.table()
    rows = [(relative_path(each.file, root), each.line or None, _cause(each)) for each in listed]
    total = ledger.files + ledger.rows
    title = table.title + f" ({len(listed):,} listed of {total:,})" * (len(listed) < total)
    if any(each.line for each in listed):
        return Table(title, table.columns, rows)
    return Table(title, table.columns[::2], [row[::2] for row in rows])


def _cause(skipped: Skipped) -> str:
    """What nobody wanted counted needs no advice."""
    return skipped.reason.partition(". ")[0] if skipped.routine else skipped.reason
