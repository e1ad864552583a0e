"""A count against a budget as a page to send on, and the lists that show where the tokens are."""

import heapq
import os
from collections import Counter
from collections.abc import Sequence

from explorer.analysis.count.budget import budget_verdict
from explorer.analysis.count.counting import CountResult, relative_path
from explorer.analysis.count.tables import extent, tree_table
from explorer.analysis.count.tree import FileCount, Node
from explorer.base.page import Page
from explorer.base.phrases import counted
from explorer.base.report import Chart, Column, Series, Table
from explorer.corpus.ledger import MAX_LISTED, Skipped
from explorer.corpus.source import Corpus

LARGEST = 100
_BARS = 12
_FIGURES = Column("Tokens", ","), Column("Share", ".1%")


def largest_files(result: CountResult) -> list[FileCount]:
    return heapq.nlargest(LARGEST, result.files, key=lambda file: file.tokens)


def largest_table(result: CountResult) -> Table:
    total = result.tokens or 1
    rows = [(file.relative, file.tokens, file.tokens / total) for file in largest_files(result)]
    return Table("Largest files", (Column("Path"), *_FIGURES), rows)


def types_table(result: CountResult) -> Table:
    """Each type is written as the pattern that would exclude it."""
    tokens, files, total = Counter[str](), Counter[str](), result.tokens or 1
    for file in result.files:
        stem, _, suffix = file.relative.rpartition("/")[2].rpartition(".")
        pattern = f"*.{suffix}" if stem else "(no suffix)"
        tokens[pattern] += file.tokens
        files[pattern] += 1
    rows = [(pattern, count, count / total, files[pattern]) for pattern, count in tokens.most_common()]
    return Table("Types of file", (Column("Type"), *_FIGURES, Column("Files", ",")), rows)


def all_skipped(result: CountResult) -> Table:
    """What could not be read, then what is hidden, ignored or binary. A folder is one row."""
    listed = sorted(result.ledger.listed, key=lambda each: each.routine)
    rows = [(relative_path(each.file, result.root), each.line or None, _cause(each)) for each in listed]
    table = result.ledger.table()
    if any(each.line for each in listed):
        return Table(table.title, table.columns, rows)
    return Table(table.title, table.columns[::2], [row[::2] for row in rows])


def _cause(skipped: Skipped) -> str:
    """What nobody wanted counted needs no advice."""
    return skipped.reason.partition(". ")[0] if skipped.routine else skipped.reason


def unread(result: CountResult) -> str:
    """A warning if the total lacks files that nobody meant to leave out."""
    files = [each for each in result.ledger.listed if not (each.routine or each.line)]
    if not files:
        return ""
    count = "At least " * (len(files) == MAX_LISTED) + counted(len(files), "file")
    first = f"{relative_path(files[0].file, result.root)}: {files[0].reason.rstrip('.')}."
    return f"{count} could not be read, so the total leaves {'them' if files[1:] else 'it'} out. {first}"


def _choices(corpus: Corpus) -> str:
    sentences = (
        corpus.columns and f"Columns counted: {', '.join(corpus.columns)}.",
        corpus.excludes and f"Excluded: {', '.join(corpus.excludes)}.",
        not corpus.gitignore and "No .gitignore was followed.",
    )
    return " ".join(each for each in sentences if isinstance(each, str))


def relative_notes(result: CountResult) -> list[str]:
    prefix = result.root + os.sep
    return [note.replace(prefix, "") if len(prefix) > 1 + len(os.sep) else note for note in result.notes]


def count_page(
    result: CountResult, corpus: Corpus, vocabulary: str, limit: int, left_out: Sequence[Node] = ()
) -> Page:
    """`result` is without `left_out` already."""
    top = result.tree.children[:_BARS]
    names = [each.name + "/" * (each.file is None) for each in top]
    series = Series(vocabulary, [each.tokens for each in top])
    chart = Chart("Path", "Tokens", (series,), names, baseline=limit, title="The largest entries")
    unticked = [(each.path + "/" * (each.file is None), each.tokens, each.files) for each in left_out]
    parts: tuple[Table | Chart, ...] = (
        *([chart] if len(top) > 1 else []),
        tree_table(result, 3, 10),
        types_table(result),
        Table("Left out by choice", (Column("Path"), _FIGURES[0], Column("Files", ",")), unticked),
        all_skipped(result),
    )
    return Page(
        f"{result.tree.name or 'Files'}, counted with {vocabulary}",
        budget_verdict(result.tokens, limit),
        [f"{extent(result)}.", unread(result), _choices(corpus)],
        parts,
        relative_notes(result),
    )
