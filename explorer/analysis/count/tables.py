"""A count as tables."""

from collections.abc import Iterator

from explorer.analysis.count.counting import CountResult
from explorer.analysis.count.tree import Node
from explorer.base.phrases import counted
from explorer.base.report import Cell, Column, Table
from explorer.corpus.relative_paths import relative_path

_FIGURES = (Column("Tokens", ","), Column("Share", ".1%"), Column("Files", ","))


def tree_table(result: CountResult, depth: int, most: int | None) -> Table:
    """The tree as indented rows, down to `depth`. After a folder's `most` largest, the rest are one row."""
    total = result.tokens

    def row(name: str, level: int, tokens: int, files: int | None) -> tuple[Cell, ...]:
        return tokens, tokens / total if total else None, files, "  " * level + name

    def rows(folder: Node, level: int) -> Iterator[tuple[Cell, ...]]:
        shown = folder.children[: None if most is None or len(folder.children) == most + 1 else most]
        for child in shown:
            ending = "/" if child.file is None else " (extracted text)" * child.file.extracted
            yield row(child.name + ending, level, child.tokens, child.files)
            if level + 1 < depth:
                yield from rows(child, level + 1)
        if rest := folder.children[len(shown) :]:
            tokens, files = sum(each.tokens for each in rest), sum(each.files for each in rest)
            yield row(f"({len(rest):,} more)", level, tokens, files)

    return Table("Tokens", (*_FIGURES, Column("Path")), list(rows(result.tree, 0)))


def files_table(result: CountResult) -> Table:
    columns = Column("Path"), Column("Tokens", ","), Column("Bytes", ","), Column("Documents", ",")
    return Table("Files", columns, [(f.relative, f.tokens, f.size, f.documents) for f in result.files])


def skipped_table(result: CountResult) -> Table:
    """What was left out that a user would not expect to be, with relative paths."""
    table = result.ledger.table()
    rows = [
        (relative_path(each.file, result.root), each.line or None, each.reason)
        for each in result.ledger.listed
        if not each.routine
    ]
    return Table(table.title, table.columns, rows)


def extent(result: CountResult) -> str:
    """Such as "1,382,400 tokens in 212 files; 3 files skipped"."""
    documents = sum(file.documents for file in result.files)
    rows = f" ({counted(documents, 'document')})" if documents != len(result.files) else ""
    line = f"{counted(result.tokens, 'token')} in {counted(len(result.files), 'file')}{rows}"
    return "About " * result.estimate + "; ".join(filter(None, (line, result.ledger.summary())))
