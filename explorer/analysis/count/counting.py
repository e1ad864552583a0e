"""Counts the tokens of each file of a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from explorer.analysis.count.options import CountOptions
from explorer.analysis.count.part_counts import PartCounts, count_part
from explorer.analysis.count.tree import FileCount, Node, build_tree, lineage
from explorer.base.progress import Progress, silent
from explorer.core.marks import Loss
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.ledger import Ledger
from explorer.corpus.packing import inner_suffix
from explorer.corpus.parts import split
from explorer.corpus.readers import TextReader, reader_by_suffix
from explorer.corpus.relative_paths import relative_path, root_of
from explorer.corpus.running import Runner, run_parts
from explorer.corpus.source import Corpus

__all__ = ["CountOptions", "CountResult", "count_files"]


@dataclass(frozen=True, eq=False)
class CountResult:
    """`loss`, `ledger` and `notes` are of all that was read, even after `without`."""

    root: str  # the deepest folder that holds every path given
    files: tuple[FileCount, ...]
    loss: Loss
    ledger: Ledger
    notes: tuple[str, ...]  # all that bears on the count, the ledger's notes included
    estimate: bool = False  # whether it holds chats whose framing is not published

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.files)

    @cached_property
    def tree(self) -> Node:
        return build_tree(Path(self.root).name or self.root, self.files)

    def without(self, paths: Iterable[str]) -> "CountResult":
        """The count with these folders and files left out, by their relative paths. Nothing is read again."""
        left_out = {path.strip("/") for path in paths}
        return replace(self, files=tuple(f for f in self.files if left_out.isdisjoint(lineage(f.relative))))


def count_files(
    corpus: Corpus,
    tokenizer: Tokenizer,
    options: CountOptions = CountOptions(),  # noqa: B008 - frozen
    progress: Progress = silent,
    run: Runner[PartCounts] = run_parts,
) -> CountResult:
    """Each document is counted as if it were encoded by itself."""
    plan = split(corpus, progress)
    total = PartCounts()
    with options.chat_counter(tokenizer, corpus) as chats:
        for part in run(partial(count_part, tokenizer, options, chats), plan.parts, progress):
            total.absorb(part)
    ledger, root = plan.finish([total.read, total.counted]), root_of(corpus.paths)
    files = tuple(
        FileCount(path, relative_path(path, root), *counts, _is_extracted(path))
        for path, counts in total.files.items()
    )
    notes = [*options.notes(tokenizer), *ledger.notes(), *total.chats.notes()]
    notes += options.unapplied(total.chats.chats)
    if total.loss.lost:
        notes.append(total.loss.caveat(tokenizer.label) + ".")
    return CountResult(root, files, total.loss, ledger, tuple(notes), total.chats.estimate)


def _is_extracted(path: str) -> bool:
    return isinstance(reader_by_suffix(inner_suffix(Path(path))), TextReader)
