"""A corpus under any number of vocabularies, in one pass over its files."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.compare.corpus.documents import Classes, Notable, Places
from explorer.analysis.compare.corpus.part_figures import Figures, measure_part
from explorer.analysis.compare.corpus.probe import MIN_DOCUMENTS, cross_validate
from explorer.analysis.compare.corpus.tally import CHECK_FLAGS, IS_CHAT, MeasureOptions, Totals
from explorer.analysis.compare.verdict import Count, Verdict, verdict
from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted
from explorer.base.progress import Progress, silent
from explorer.base.report import distinct, one_line
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.columns import folded
from explorer.corpus.ledger import Ledger
from explorer.corpus.parts import split
from explorer.corpus.relative_paths import relative_path, root_of
from explorer.corpus.running import Runner, merged, run_parts
from explorer.corpus.source import PATH_LABELS, Corpus
from explorer.native.boundary import Ints, ints

OVER_LIMIT = "over_limit"
ESTIMATE = "The count of chats is an estimate, as their framing is not published."


@dataclass(frozen=True)
class Group:
    """The documents that share a value, which is "" for those that have none. Tuples follow `totals`."""

    name: str
    documents: int
    size: int
    tokens: tuple[int, ...]
    lost: tuple[int, ...]  # characters
    over_limit: tuple[int, ...] | None


@dataclass(frozen=True, eq=False)
class CorpusResult:
    """`size` is the bytes of the text. For a chat, that is its messages' text."""

    corpus: Corpus
    options: MeasureOptions
    documents: int
    size: int
    totals: tuple[Totals, ...]
    places: Places
    longest: tuple[Notable, ...]
    divergent: tuple[Notable, ...]
    ledger: Ledger
    groups: tuple[Group, ...]  # largest first

    @property
    def whole(self) -> Group:
        """All the documents as one group, without `over_limit`."""
        tokens, lost = zip(*((each.tokens, each.loss.lost) for each in self.totals), strict=True)
        return Group("", self.documents, self.size, tokens, lost, None)

    @property
    def verdict(self) -> Verdict:
        """Which vocabulary needs the fewest tokens. See `costs.py` for prices."""
        counts = []
        for each in self.totals:
            notes = (*each.notes, ESTIMATE) if each.chats and each.chats.estimate else each.notes
            counts.append(Count(each.name, each.tokens, each.loss, notes))
        return verdict(counts)

    @cached_property
    def chats(self) -> int:
        """How many of the documents are chats."""
        return int(np.count_nonzero(self.totals[0].flags))

    def is_chat(self, index: int) -> bool:
        return bool(self.totals[0].flags[index])

    @cached_property
    def flagged(self) -> NDArray[np.intp]:
        """The indices of the chats that, under some vocabulary, are over the limit or fail a check."""
        found = np.zeros(self.documents, bool)
        for each in self.totals if self.chats else ():
            found |= each.flags > IS_CHAT
            if self.options.limit is not None:
                found |= (each.flags > 0) & (each.lengths > self.options.limit)
        return np.flatnonzero(found)

    def problems(self, index: int) -> list[list[str]]:
        """For each vocabulary, what is wrong with a chat: `OVER_LIMIT`, and names in `CHECKS`."""
        limit = self.options.limit
        return [
            [OVER_LIMIT] * (limit is not None and int(each.lengths[index]) > limit)
            + [check for check, bit in CHECK_FLAGS.items() if each.flags[index] & bit]
            for each in self.totals
        ]

    @property
    def notes(self) -> list[str]:
        """What reading had to decide, and what a person should know about the chats."""
        by_vocabulary = [each.chats.notes if each.chats else () for each in self.totals]
        notes = self.ledger.notes()
        for totals, own in zip(self.totals, by_vocabulary, strict=True):
            notes += [n if all(n in each for each in by_vocabulary) else f"{totals.name}: {n}" for n in own]
        firsts: dict[str, str] = {}
        for name in (group.name for group in self.groups):
            if (first := firsts.setdefault(folded(name).rstrip("."), name)) != name:
                alike = f"{one_line(first, 30)!r} and {one_line(name, 30)!r}"
                notes.append(f"Groups that are spelled almost alike were kept apart, such as {alike}.")
                break
        return list(dict.fromkeys([*notes, *self.options.unapplied(self.chats)]))


def measure(
    corpus: Corpus,
    tokenizers: Sequence[Tokenizer],
    options: MeasureOptions = MeasureOptions(),  # noqa: B008 - frozen
    progress: Progress = silent,
    run: Runner[Figures] = run_parts,
) -> CorpusResult:
    """Count a corpus. Of each document, only its line, its size and its lengths in tokens are kept."""
    plan = split(corpus, progress)
    with ExitStack() as stack:
        whole = stack.enter_context(closing(Figures(corpus, len(tokenizers))))
        counters = [stack.enter_context(options.chat_counter(each, corpus)) for each in tokenizers]
        work = partial(measure_part, tuple(tokenizers), options, counters)
        results = stack.enter_context(closing(run(work, plan.parts, progress)))
        # A part's shares are merged first, as on a cluster: which rare words are forgotten depends on it.
        for _, shares in groupby(results, lambda figures: figures.part):
            whole.absorb(merged(shares))
        ledger = plan.finish([whole.read, whole.measured])
        labels = _probed(corpus.label, whole.labels) if corpus.label else None
        names = distinct([each.label for each in tokenizers])
        totals = tuple(
            tally.totals(
                name, each, options, None if labels is None else cross_validate(tally.spool, labels, progress)
            )
            for name, each, tally in zip(names, tokenizers, whole.tallies, strict=True)
        )
    places, listed = whole.places, (whole.longest.best(), whole.divergent.best())
    size = int(np.sum(places.sizes))
    groups = _groups(whole, corpus.group, options.limit) if corpus.group else ()
    return CorpusResult(corpus, options, len(places), size, totals, places, *listed, ledger, groups)


def _probed(column: str, labels: Classes) -> Ints:
    if len(labels.numbers) < 2 or len(labels.codes) < MIN_DOCUMENTS:
        raise ExplorerError(
            f"The probe needs {MIN_DOCUMENTS} documents and 2 labels, but {column!r} gives "
            f"{len(labels.codes):,} and {counted(len(labels.numbers), 'label')}. "
            "Choose another label, or none."
        )
    return ints(labels.codes)


def _groups(whole: Figures, column: str, limit: int | None) -> tuple[Group, ...]:
    codes = np.array(whole.groups.codes, np.intp)

    def sums(values: NDArray[np.generic] | None) -> list[int]:
        return list(map(int, np.bincount(codes, values)))  # type: ignore[arg-type, unused-ignore]

    lengths = [np.asarray(tally.lengths) for tally in whole.tallies]
    documents, sizes, tokens = sums(None), sums(np.asarray(whole.places.sizes)), list(map(sums, lengths))
    over = None if limit is None else [sums(each > limit) for each in lengths]
    paths = list(map(Path, whole.groups.numbers))
    by_path = folded(column) in PATH_LABELS and all(map(Path.is_absolute, paths))
    root = root_of(each.parent for each in paths) if by_path else ""
    groups = [
        Group(
            relative_path(name, root) if root else name,
            documents[at],
            sizes[at],
            tuple(each[at] for each in tokens),
            tuple(tally.lost_by_group[name] for tally in whole.tallies),
            None if over is None else tuple(each[at] for each in over),
        )
        for name, at in whole.groups.numbers.items()
    ]
    return tuple(sorted(groups, key=lambda group: (-group.documents, -group.size, group.name)))
