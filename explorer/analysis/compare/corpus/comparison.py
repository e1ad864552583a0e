"""A measured corpus with the user's prices: the one report that the command, the window and Python give."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from explorer.analysis.compare.corpus import costs, tables
from explorer.analysis.compare.corpus.measure import CorpusResult, Group
from explorer.analysis.compare.corpus.tally import ChatTotals
from explorer.base.page import Page
from explorer.base.report import Table
from explorer.corpus.relative_paths import relative_notes, relative_skipped, root_of


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`specs` are the vocabularies as the user gave them, for JSON; by default their labels."""

    measured: CorpusResult
    specs: Sequence[str] = ()
    prices: costs.Prices = ()

    def __repr__(self) -> str:
        return f"<Comparison of {tables.extent(self.measured)}: {self.headline}>"

    def _repr_html_(self) -> str:
        return self.page().fragment()

    @property
    def headline(self) -> str:
        """The verdict that matters most, with no full stop."""
        return self._verdicts()[0]

    def _verdicts(self) -> list[str]:
        """In a corpus of chats, their faults come before the cost, and their verdict before the tokens'."""
        result, chats = self.measured, tables.chat_verdict(self.measured)
        first = chats if result.chats == result.documents else ""
        urgent = first * bool(len(result.flagged))
        found = urgent, costs.cost_verdict(result, self.prices), first, result.verdict.headline, chats
        return list(dict.fromkeys(filter(None, found)))

    @property
    def lines(self) -> list[str]:
        """The sentences that qualify the headline."""
        result, verdict = self.measured, self.measured.verdict
        sentences = (
            *self._verdicts()[1:],
            costs.group_verdict(result, self.prices),
            tables.extent(result),
            *verdict.caveats,
            tables.probe_note(result).removesuffix("."),
        )
        return [f"{each}." for each in sentences if each]

    def tables(self) -> list[Table]:
        """The totals, the groups, and then the lists. Some may be empty."""
        result = self.measured
        notable = [tables.longest(result), tables.divergent(result)] if result.documents > 1 else []
        return [
            tables.summary(result, self.prices),
            tables.groups(result, self.prices),
            tables.chats(result),
            tables.flagged(result),
            *notable,
            tables.fragmented(result),
            result.ledger.table(),
        ]

    def page(self) -> Page:
        result, (summary, groups, chats, *lists, _) = self.measured, self.tables()
        charts = [tables.histogram(result)] if result.documents > 1 else []
        root = root_of(result.corpus.paths)
        return Page(
            f"Tokens in {result.corpus.describe()}",
            self.headline,
            self.lines,
            [summary, groups, chats, *charts],
            relative_notes(result.notes, root),
            [relative_skipped(result.ledger, root), *lists],
        )

    def save_html(self, path: str | os.PathLike[str]) -> None:
        self.page().save(Path(path))

    @property
    def results(self) -> list[dict[str, Any]]:
        """The figures of each vocabulary."""
        result = self.measured
        spent = self._costs(result.whole)
        return [
            {
                "vocabulary": spec,
                "tokens": each.tokens,
                "documents": result.documents,
                "lossless": each.lossless,
                "over_limit": each.over_limit,
                "accuracy": each.accuracy and each.accuracy.value,
                "accuracy_margin": each.accuracy and each.accuracy.margin,
                "share_cut": each.share_cut,
                "bytes_per_token": each.bytes_per_token,
                "share_whole_words": each.words_whole,
                "lengths": dict(zip(("p50", "p90", "p99", "max"), each.percentiles, strict=True)),
                "loss": asdict(each.loss),
                **cost,
                "fragmented_words": [asdict(word) for word in each.fragmented],
                "occurrences_exact": each.occurrences_exact,
                "chats": each.chats and self._chats(each.chats),
            }
            for spec, each, cost in zip(self._specs, result.totals, spent, strict=True)
        ]

    @property
    def winners(self) -> list[str]:
        """The vocabularies with the fewest tokens, of those that lose no text."""
        return self._named(self.measured.verdict.winners)

    @property
    def cheapest(self) -> list[str]:
        """The vocabularies that cost least, of those that lose no text; none without prices."""
        return self._named(costs.cheapest(self.measured.whole, self.prices))

    @property
    def groups(self) -> list[dict[str, Any]]:
        return list(map(self._group, self.measured.groups))

    @property
    def flagged(self) -> list[dict[str, Any]]:
        """Every chat that is over the limit or fails a check."""
        result = self.measured
        return [{**self._place(at), "problems": result.problems(at)} for at in result.flagged.tolist()]

    def as_json(self) -> dict[str, Any]:
        result = self.measured
        return {
            "results": self.results,
            "winners": self.winners,
            "cheapest": self.cheapest,
            "verdict": self.headline,
            "bytes": result.size,
            "groups": self.groups,
            "longest": [self._place(each.index) for each in result.longest],
            "divergent": [self._place(each.index) for each in result.divergent],
            "flagged": self.flagged,
            "skipped": result.ledger.as_json(),
            "notes": result.notes,
        }

    @property
    def _specs(self) -> Sequence[str]:
        return self.specs or [each.name for each in self.measured.totals]

    def _named(self, indices: Iterable[int]) -> list[str]:
        return [self._specs[index] for index in indices]

    def _costs(self, group: Group) -> list[dict[str, float | None]]:
        both = costs.costs(group, self.prices), costs.per_thousand(group, self.prices)
        return [{"cost": cost, "cost_per_1000_documents": each} for cost, each in zip(*both, strict=True)]

    def _chats(self, chats: ChatTotals) -> dict[str, Any]:
        return {
            "count": self.measured.chats,
            "tokens": chats.tokens,
            "trained_tokens": chats.trained,
            "share_trained": chats.share_trained,
            "over_limit": chats.over_limit,
            "failing": chats.failing,
            "failed": dict(chats.failed),
            "estimate": chats.estimate,
        }

    def _group(self, group: Group) -> dict[str, Any]:
        spent = self._costs(group)
        results = [
            {
                "vocabulary": spec,
                "tokens": group.tokens[at],
                "lost": group.lost[at],
                "over_limit": group.over_limit and group.over_limit[at],
                **spent[at],
            }
            for at, spec in enumerate(self._specs)
        ]
        return {
            "group": group.name or None,
            "documents": group.documents,
            "bytes": group.size,
            "results": results,
            "winners": self._named(costs.winners(group)),
            "cheapest": self._named(costs.cheapest(group, self.prices)),
        }

    def _place(self, index: int) -> dict[str, Any]:
        file, line, _ = self.measured.places[index]
        tokens = [int(each.lengths[index]) for each in self.measured.totals]
        return {"file": file, "line": line or None, "tokens": tokens}
