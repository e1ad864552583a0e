"""The account of which files and rows were skipped, and of what reading had to decide."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from explorer.base.phrases import counted
from explorer.base.report import Column, Table

MAX_LISTED = 1000
ROUTINE = ("hidden", "empty row", "ignored by .gitignore", "excluded")  # reasons that surprise no one


def _nothing() -> None:
    pass


@dataclass(frozen=True)
class Skipped:
    """A row, or with `line` 0 a whole file."""

    file: str
    line: int
    reason: str


@dataclass
class Ledger:
    """What reading left out or had to decide. All is counted; the first `MAX_LISTED` are listed."""

    tick: Callable[[], None] = _nothing  # called now and then, so that skipping can be cancelled too
    files: int = 0
    rows: int = 0
    listed: list[Skipped] = field(default_factory=list)
    documents: int = 0  # that were read
    had_table: bool = False  # whether any of them came from a column
    _remarks: Counter[str] = field(default_factory=Counter)
    _first: dict[str, tuple[str, str]] = field(default_factory=dict)

    def skip(self, file: str, line: int, reason: str) -> None:
        self.files += not line
        self.rows += bool(line)
        if line and not self.rows % 10_000:
            self.tick()
        if (self.rows if line else self.files) <= MAX_LISTED:
            self.listed.append(Skipped(file, line, reason))

    def skip_rows(self, file: str, count: int, listed: Iterable[tuple[int, str]]) -> None:
        """Many rows at once. Their lines and reasons are asked for only while there is room to list them."""
        room = max(MAX_LISTED - self.rows, 0)
        self.listed += [Skipped(file, line, reason) for line, reason in islice(listed, room)]
        self.rows += count
        self.tick()

    def absorb(self, later: "Ledger") -> None:
        """Add the ledger of the part that comes next."""
        room = {False: MAX_LISTED - self.files, True: MAX_LISTED - self.rows}
        for each in later.listed:
            if room[is_row := bool(each.line)] > 0:
                room[is_row] -= 1
                self.listed.append(each)
        self.files += later.files
        self.rows += later.rows
        self.documents += later.documents
        self.had_table |= later.had_table
        self._remarks.update(later._remarks)
        self._first = later._first | self._first

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "tick": _nothing}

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
        first = max(self.listed, key=lambda each: each.reason not in ROUTINE)
        return f"{self.summary()}. {place(first.file, first.line)}: {first.reason.rstrip('.')}."

    def as_json(self) -> dict[str, Any]:
        listed = [{**asdict(each), "line": each.line or None} for each in self.listed]
        return {"files": self.files, "rows": self.rows, "listed": listed}

    def table(self) -> Table:
        rows = [(each.file, each.line or None, each.reason) for each in self.listed]
        return Table("Skipped", (Column("File"), Column("Line", ","), Column("Reason")), rows)


def place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file
