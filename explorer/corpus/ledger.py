"""The account of which files and rows were skipped, and of what reading had to decide."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from explorer.base.phrases import counted
from explorer.base.report import Column, Table

MAX_LISTED = 1000


@dataclass(frozen=True)
class Skipped:
    """A row, or with `line` 0 a whole file."""

    file: str
    line: int
    reason: str


@dataclass
class Ledger:
    """What reading left out or had to decide. All is counted; the first `MAX_LISTED` are listed."""

    tick: Callable[[], None] = lambda: None  # called now and then, so that skipping can be cancelled too
    files: int = 0
    rows: int = 0
    listed: list[Skipped] = field(default_factory=list)
    _remarks: Counter[str] = field(default_factory=Counter)
    _first: dict[str, tuple[str, str]] = field(default_factory=dict)

    def skip(self, file: str, line: int, reason: str) -> None:
        self.files += not line
        self.rows += bool(line)
        if line and not self.rows % 10_000:
            self.tick()
        if (self.rows if line else self.files) <= MAX_LISTED:
            self.listed.append(Skipped(file, line, reason))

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
        first = max(self.listed, key=lambda each: each.reason not in ("hidden", "empty row"))
        return f"{self.summary()}. {place(first.file, first.line)}: {first.reason.rstrip('.')}."

    def table(self) -> Table:
        rows = [(each.file, each.line or None, each.reason) for each in self.listed]
        return Table("Skipped", (Column("File"), Column("Line", ","), Column("Reason")), rows)


def place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file
