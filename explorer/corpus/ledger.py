"""The account of which files and rows were skipped, and of what reading had to decide."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from explorer.base.phrases import counted
from explorer.base.report import Column, Table

MAX_LISTED = 1000
_ROUTINE = ("hidden", "empty row", "ignored by .gitignore", "excluded", "is a binary file")


def _nothing() -> None:
    pass


@dataclass(frozen=True)
class Skipped:
    """A row, or with `line` 0 a whole file."""

    file: str
    line: int
    reason: str

    @property
    def routine(self) -> bool:
        """Whether it would surprise no one."""
        return self.reason.startswith(_ROUTINE)


@dataclass
class Ledger:
    """What reading left out or had to decide. All is counted; some are listed.

    Rows, files and routinely skipped files each have `MAX_LISTED` places, so that none crowds out another.
    """

    tick: Callable[[], None] = _nothing  # called now and then, so that skipping can be cancelled too
    files: int = 0
    rows: int = 0
    listed: list[Skipped] = field(default_factory=list)
    documents: int = 0  # that were read
    had_table: bool = False  # whether any of them came from a column
    _places_taken: Counter[str] = field(default_factory=Counter)
    _remarks: Counter[str] = field(default_factory=Counter)
    _first: dict[str, tuple[str, str]] = field(default_factory=dict)

    def skip(self, file: str, line: int, reason: str) -> None:
        self.files += not line
        self.rows += bool(line)
        if line and not self.rows % 10_000:
            self.tick()
        if not line or self._places_taken["row"] < MAX_LISTED:
            self._list(Skipped(file, line, reason))

    def _list(self, skipped: Skipped) -> None:
        kind = "row" if skipped.line else "routine" if skipped.routine else "file"
        if self._places_taken[kind] < MAX_LISTED:
            self._places_taken[kind] += 1
            self.listed.append(skipped)

    def skip_rows(self, file: str, count: int, listed: Iterable[tuple[int, str]]) -> None:
        """Many rows at once. Their lines and reasons are asked for only while there is room to list them."""
        for line, reason in islice(listed, MAX_LISTED - self._places_taken["row"]):
            self._list(Skipped(file, line, reason))
        self.rows += count
        self.tick()

    def absorb(self, later: "Ledger") -> None:
        """Add the ledger of the part that comes next."""
        for each in later.listed:
            self._list(each)
        self.files += later.files
        self.rows += later.rows
        self.documents += later.documents
        self.had_table |= later.had_table
        self._remarks.update(later._remarks)
        self._first = later._first | self._first

    @contextmanager
    def ticking(self, tick: Callable[[], None]) -> Iterator[None]:
        """Sets `tick` for the block only, so that a finished ledger pickles and keeps nothing alive."""
        self.tick = tick
        try:
            yield
        finally:
            self.tick = _nothing

    def remark(self, remark: str, file: str, line: int = 0) -> None:
        self._remarks[remark] += 1
        self._first.setdefault(remark, ("row" if line else "file", place(file, line)))

    def notes(self) -> list[str]:
        notes = []
        for remark, count in self._remarks.items():
            noun, first = self._first[remark]
            notes.append(f"{remark} ({first if count == 1 else f'{counted(count, noun)}, first {first}'}).")
        return notes

    def summary(self) -> str:
        """Such as "1 file and 3 rows skipped"; empty if nothing was."""
        parts = [counted(count, noun) for count, noun in ((self.files, "file"), (self.rows, "row")) if count]
        return " and ".join(parts) + " skipped" if parts else ""

    def example(self) -> str:
        """The summary and the first thing skipped that is not routine, as sentences; empty if nothing was."""
        if not self.listed:
            return ""
        first = max(self.listed, key=lambda each: not each.routine)
        return f"{self.summary()}. {place(first.file, first.line)}: {first.reason.rstrip('.')}."

    def as_json(self) -> dict[str, Any]:
        listed = [{**asdict(each), "line": each.line or None} for each in self.listed]
        return {"files": self.files, "rows": self.rows, "listed": listed}

    def table(self) -> Table:
        rows = [(each.file, each.line or None, each.reason) for each in self.listed]
        return Table("Skipped", (Column("File"), Column("Line", ","), Column("Reason")), rows)


def place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file
