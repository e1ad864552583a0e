"""A count against a budget as a page to send on, and the lists that show where the tokens are."""

import heapq
from collections import Counter
from collections.abc import Sequence

from explorer.analysis.count.budget import budget_verdict
from explorer.analysis.count.counting import CountResult
from explorer.analysis.count.tables import extent, tree_table
from explorer.analysis.count.tree import FileCount, Node
from explorer.base.page import Page
from explorer.base.phrases import counted
from explorer.base.report import Chart, Column, Series, Table
from explorer.corpus.ledger import MAX_LISTED
from explorer.corpus.relative_paths import relative_notes, relative_path, relative_skipped
from explorer.corpus.source import Corpus

LARGEST = 100
_BARS = 12
_FIGURES = Column("Tokens", ","), Column("Share", ".1%")


def ticked_verdict(tokens: int, files: int, limit: int) -> str:
    return budget_verdict(tokens, limit) if files else "Nothing is ticked"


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


def count_page(
    result: CountResult, corpus: Corpus, vocabulary: str, limit: int, left_out: Sequence[Node] = ()
) -> Page:
    """`result` is without `left_out` already."""
    top = result.tree.children[:_BARS]
    names = [each.name + each.slash for each in top]
    series = Series(vocabulary, [each.tokens for each in top])
    chart = Chart("Path", "Tokens", (series,), names, baseline=limit, title="The largest entries")
    unticked = [(each.path + each.slash, each.tokens, each.files) for each in left_out]
    left = (
        counted(sum(each.tokens for each in left_out), "token"),
        counted(sum(each.files for each in left_out), "file"),
    )
    return Page(
        f"{result.tree.name or 'Files'}, counted with {vocabulary}",
        ticked_verdict(result.tokens, len(result.files), limit),
        [
            f"{extent(result)}.",
            f"Left out by choice: {' in '.join(left)}." * bool(left_out),
            unread(result),
            _choices(corpus),
        ],
        [*[chart] * (len(top) > 1), tree_table(result, 2, 10)],
        relative_notes(result.notes, result.root),
        [
            Table("Left out by choice", (Column("Path"), _FIGURES[0], Column("Files", ",")), unticked),
            relative_skipped(result.ledger, result.root),
            types_table(result),
            largest_table(result),
        ],
    )
