"""Splits a corpus into parts that can be pickled, and read independently in any order."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.progress import Progress, silent
from explorer.corpus.batch import DocumentBatch
from explorer.corpus.columns import ColumnNeeded, folded
from explorer.corpus.input_file import PART_BYTES, InputFile, Section
from explorer.corpus.ledger import Ledger
from explorer.corpus.packing import is_compressed
from explorer.corpus.readers import table_reader
from explorer.corpus.source import PATH_LABELS, Corpus
from explorer.corpus.walk import list_files

_FILE_BYTES = 1 << 14  # what opening a file costs, as the text that could be encoded meanwhile
_PACKED_RATIO = 4  # about how much text a byte of a compressed or binary file holds


@dataclass(frozen=True)
class PartEntry:
    """A file or a section of one; or a `text` or `strings` in memory."""

    path: Path
    size: int
    named: bool = False  # by the user, and not found in a folder
    section: Section | None = None
    text: bytes | None = None
    strings: Iterable[str] | None = None

    @property
    def weight(self) -> int:
        """A rough measure of the work, in bytes of plain text."""
        packed = is_compressed(self.path) or self.path.suffix.lower() == ".parquet"
        return self.size * (_PACKED_RATIO if packed else 1) + _FILE_BYTES


@dataclass(frozen=True, eq=False)
class Part:
    """Some of a corpus. `corpus` holds the settings only, so that a part stays small."""

    index: int
    corpus: Corpus
    entries: tuple[PartEntry, ...]
    size: int  # bytes of the files, for progress
    only_file: bool = False  # whether the corpus has no other, so that failing to read it is an error
    folder: Path | None = None  # set for a cluster, whose working folder differs: what paths are relative to
    # In place of `entries`, what another thread has read already: see `running.py`.
    loaded: tuple[tuple[DocumentBatch, ...], Ledger] | None = None


@dataclass(frozen=True, eq=False)
class Plan:
    """The parts in the corpus's order, and what the walk passed over."""

    corpus: Corpus
    parts: tuple[Part, ...]
    ledger: Ledger

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    def finish(self, ledgers: Iterable[Ledger]) -> Ledger:
        """The whole corpus's ledger, from those of its parts in order. Raises if nothing could be read."""
        ledger = Ledger()
        for each in (self.ledger, *ledgers):
            ledger.absorb(each)
        check_found(self.corpus, ledger)
        return ledger


def check_found(corpus: Corpus, ledger: Ledger) -> None:
    if not ledger.documents:
        if corpus.strings is not None and not corpus.paths:
            raise ExplorerError(
                "There are no texts. If they come from an iterator, it may have been used up."
            )
        cause = ledger.example() or "the files are empty, or hold only a header. Choose others."
        raise ExplorerError(f"There are no documents: {cause}")
    if corpus.columns and not ledger.had_table:
        names = " and ".join(map(repr, corpus.columns))
        raise ColumnNeeded(f"No file has a column {names}. Check the name; for plain text, leave it out.")


def split(corpus: Corpus, progress: Progress = silent, *, divide_files: bool = True) -> Plan:
    """The parts do not depend on the machine. A large JSON Lines file is read once, to number its lines."""
    ledger = Ledger()
    listing = list_files(corpus.paths, corpus.gitignore, corpus.excludes, lambda: progress(0, 0))
    for path, reason in listing.skipped:
        ledger.skip(str(path), 0, reason)
    named = set(map(Path, corpus.paths))
    entries = [PartEntry(Path(f"Text {n}"), len(text), text=text) for n, text in enumerate(corpus.texts, 1)]
    if corpus.strings is not None:
        entries.append(PartEntry(Path("The texts"), 0, strings=corpus.strings))
    for path in listing.files:
        entry = PartEntry(path, _size_of(path), path in named)
        sections = _sections(corpus, entry, progress) if divide_files else []
        entries += [replace(entry, size=each.size, section=each) for each in sections] or [entry]
    settings, only_file = replace(corpus, paths=(), texts=(), strings=None), len(listing.files) == 1
    parts = (
        Part(index, settings, run, sum(entry.size for entry in run), only_file)
        for index, run in enumerate(_runs(entries))
    )
    return Plan(corpus, tuple(parts), ledger)


def _size_of(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _sections(corpus: Corpus, entry: PartEntry, progress: Progress) -> list[Section]:
    if entry.weight <= PART_BYTES or is_compressed(entry.path):
        return []
    label, group = (
        None if folded(name or "") in PATH_LABELS else name for name in (corpus.label, corpus.group)
    )
    file = InputFile(entry.path, corpus.charset, corpus.columns, label, group, Ledger(lambda: progress(0, 0)))
    reader = table_reader(file, corpus.whole_files)
    try:
        with closing(file):
            return reader.sections(file) if reader and reader.sections else []
    except Cancelled:
        raise
    except ExplorerError:  # reading it whole will report this
        return []


def _runs(entries: Iterable[PartEntry]) -> Iterator[tuple[PartEntry, ...]]:
    run: list[PartEntry] = []
    weight = 0
    for entry in entries:
        if run and weight + entry.weight > PART_BYTES:
            yield tuple(run)
            run, weight = [], 0
        run.append(entry)
        weight += entry.weight
    if run:
        yield tuple(run)
