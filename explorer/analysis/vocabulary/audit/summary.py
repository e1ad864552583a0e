"""`explorer.audit`, and its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from explorer.analysis.arguments import PathName, PathNames, given_corpus, given_tokenizer
from explorer.analysis.vocabulary.audit.contents import Contents, contents_of
from explorer.analysis.vocabulary.audit.findings import Finding, findings_of, headline
from explorer.analysis.vocabulary.audit.undertrained import CAVEAT, Ranking, rank_tokens
from explorer.analysis.vocabulary.audit.usage import Usage, figures, usage_notes, usage_of
from explorer.analysis.vocabulary.table import Field, VocabularyTable
from explorer.base.errors import ExplorerError
from explorer.base.page import Page
from explorer.base.progress import Progress, silent
from explorer.base.report import Cell, Chart, Column, LazyRows, Series, Table
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints

_LEVELS = " ▁▂▃▄▅▆▇█"
_SKETCH_WIDTH = 32
_CHART_SCRIPTS = 12
SHOWN_SUSPECTS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What needs a corpus or weights is None without them."""

    tokenizer: Tokenizer
    contents: Contents
    findings: list[Finding]
    ranking: Ranking | None
    usage: Usage | None

    def __repr__(self) -> str:
        return f"<Audit of {self.headline}>"

    def _repr_html_(self) -> str:
        summaries = [each.summary for each in self.contents.breakdowns.values()]
        tables = [self.finding_table(), self.breakdown_table("Script"), self.breakdown_table("Kind")]
        if self.ranking:
            tables.append(self.ranking.report(self.ranking.order[:SHOWN_SUSPECTS]))
        if self.usage:
            tables.append(figures([self.tokenizer.label], [self.usage]))
        return Page("Audit", self.headline, summaries, tables, self.notes).fragment()

    @property
    def headline(self) -> str:
        tokenizer = self.tokenizer
        return f"{tokenizer.label}: {len(tokenizer):,} tokens. {headline(tokenizer, self.findings)}"

    @property
    def unreachable(self) -> list[int]:
        return next((each.ids.tolist() for each in self.findings if each.kind == "unreachable"), [])

    @property
    def undertrained(self) -> list[int] | None:
        """The ids that may be under-trained, the most suspect first."""
        return None if self.ranking is None else list(self.ranking.suspects.tolist())

    @property
    def renyi_efficiency(self) -> float | None:
        return self.usage.renyi_efficiency if self.usage else None

    @property
    def fertility(self) -> float | None:
        return self.usage.fertility if self.usage else None

    @property
    def utilisation(self) -> float | None:
        return self.usage.utilisation if self.usage else None

    @property
    def uses(self) -> list[int] | None:
        """How often the corpus uses each token, by id."""
        return list(self.usage.counts.tolist()) if self.usage else None

    @property
    def never_used(self) -> list[int] | None:
        return list(self.usage.never_used.tolist()) if self.usage else None

    @property
    def notes(self) -> list[str]:
        ranking, usage = self.ranking, self.usage
        return [
            *([*ranking.warnings, CAVEAT, *ranking.notes] if ranking else []),
            *(usage_notes([usage]) if usage else self.tokenizer.count_notes),
        ]

    def as_json(self) -> dict[str, Any]:
        named = "unreachable undertrained renyi_efficiency fertility utilisation never_used uses notes"
        counted = self.usage.uses if self.usage else None
        return {
            "vocabulary": self.tokenizer.label,
            "size": len(self.tokenizer),
            "headline": self.headline,
            "findings": [each.as_json() for each in self.findings],
            **self.contents.as_json(),
            **{name: getattr(self, name) for name in named.split()},
            "weights": self.ranking.as_json() if self.ranking else None,
            "tokens": self.usage.tokens if self.usage else None,
            "words": counted.words if counted else None,
            "documents": counted.documents if counted else None,
            "skipped": counted.ledger.as_json() if counted else None,
        }

    def finding_table(self) -> Table:
        rows = [(each.title, each.count, each.meaning) for each in self.findings]
        return Table("Findings", (Column("Finding"), Column("Count", ","), Column("What it means")), rows)

    def breakdown_table(self, title: str) -> Table:
        """The last column sketches where each group lies, from the first id to the last."""
        table, breakdown = self.contents.table, self.contents.breakdowns[title]
        size = len(table.vocabulary)

        def sketch(ids: Ints) -> str:
            counts = np.bincount(ids.astype(np.int64) * _SKETCH_WIDTH // size, minlength=_SKETCH_WIDTH)
            return "".join(_LEVELS[level] for level in -(-counts * (len(_LEVELS) - 1) // counts.max()))

        rows = [
            (each.title, each.count, each.count / len(table), f"|{sketch(each.ids)}|")
            for each in breakdown.groups
            if each.count
        ]
        columns = Column("Tokens", ","), Column("Share", ".2%"), Column(f"Where, from id 0 to {size - 1:,}")
        return Table(f"By {breakdown.title.lower()}", (Column(breakdown.title), *columns), rows)

    def every_token(self) -> Table:
        """Each token with its script, kind and findings, and its uses and embedding score if known."""
        table, ranking = self.contents.table, self.ranking
        fields = tuple(field for field in table.fields if self.usage or field is not Field.USES)
        uses = self.usage.counts[table.ids] if self.usage else None
        plain = table.report(np.arange(len(table), dtype=np.int32), fields, uses)
        found: dict[int, list[str]] = {}
        for finding in self.findings:
            for id in finding.ids.tolist():
                found.setdefault(id, []).append(finding.kind)

        def cells(row: int) -> list[Cell]:
            id = int(table.ids[row])
            scores = [float(ranking.scores[id])] if ranking else []
            return [
                *plain.rows[row],
                " ".join(found.get(id, ())),
                *(None if np.isnan(x) else x for x in scores),
            ]

        scored = [Column(ranking.measure)] if ranking else []
        return Table("Tokens", (*plain.columns, Column("Findings"), *scored), LazyRows(len(table), cells))

    def chart(self) -> Chart:
        groups = self.contents.breakdowns["Script"].groups[:_CHART_SCRIPTS]
        series = Series(self.tokenizer.label, [each.count for each in groups])
        return Chart("Script", "Tokens", (series,) if groups else (), [each.title for each in groups])


def audit(
    tokenizer: Tokenizer | PathName,
    *,
    corpus: PathNames | None = None,
    weights: PathName | None = None,
    tensor: str | None = None,
    column: str | Sequence[str] | None = None,
    lines: bool = False,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Audit:
    """What is in a vocabulary, and what is wrong with it.

    With `weights`, a safetensors file or a folder of them, it ranks the tokens that may be under-trained;
    `tensor` names the embedding if its name is unusual. With `corpus`, which is files and folders read as
    `compare` reads them, it counts each token's uses.
    """
    documents = given_corpus(corpus, column, lines, encoding)
    if tensor and weights is None:
        raise ExplorerError("A tensor was named, but no weights. Pass the weights too.")
    loaded = given_tokenizer(tokenizer, progress)
    table = VocabularyTable.of(loaded)
    # What reads the user's files comes first, so that a wrong path fails at once.
    ranking = None if weights is None else rank_tokens(table, Path(weights).expanduser(), tensor, progress)
    usage = usage_of(table, documents, progress) if documents else None
    return Audit(loaded, contents_of(table, progress), findings_of(table, progress), ranking, usage)
