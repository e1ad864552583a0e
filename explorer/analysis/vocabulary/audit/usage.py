"""How a corpus uses a vocabulary: the uses of each token, and the figures that follow from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.count.uses import TokenUses, token_uses
from explorer.analysis.vocabulary.audit.groups import Breakdown, TokenGroup
from explorer.analysis.vocabulary.table import VocabularyTable
from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted
from explorer.base.progress import Progress, silent
from explorer.base.report import Cell, Column, Table
from explorer.corpus.source import Corpus
from explorer.native.boundary import Ints, ints

RENYI_ORDER = 3
USE_GROUPS = ("Used", "Used once", "Never used")
_MEANINGS = (
    "The tokens that the corpus uses, the most used first.",
    "A model trained on this corpus would barely learn these.",
    "A model trained on this corpus would never see these.",
)
_TOKENS_FOR_EACH = 10  # with fewer in the corpus for each in the vocabulary, most are unused by chance

_COLUMNS = (
    Column("Vocabulary"),
    Column("Tokens", ","),
    Column("Fertility", ".3f", "Tokens for each word, which is a run of letters. Lower is better"),
    Column("Utilisation", ".1%", "The share of the vocabulary that the corpus uses"),
    Column("Rényi efficiency", ".4f", "How evenly the corpus spreads over the tokens it uses, from 0 to 1"),
)


def renyi_efficiency(counts: NDArray[np.int64]) -> float | None:
    """Rényi entropy of order 3 over that of an even spread (Zouhar et al., 2023). None under two tokens.

    >>> renyi_efficiency(np.array([5, 5, 0, 5, 5]))
    1.0
    """
    shares = counts[counts > 0] / max(1, counts.sum())
    if len(shares) < 2:
        return None
    entropy = math.log2((shares**RENYI_ORDER).sum()) / (1 - RENYI_ORDER)
    return min(1.0, entropy / math.log2(len(shares)))


@dataclass(frozen=True, eq=False)
class Usage:
    table: VocabularyTable
    uses: TokenUses

    @property
    def counts(self) -> NDArray[np.int64]:
        """How often the corpus uses each token, by id."""
        return self.uses.counts

    @property
    def tokens(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def used(self) -> Ints:
        """The most used first."""
        ids = self.table.ids[self.counts[self.table.ids] > 0]
        return ids[np.argsort(-self.counts[ids], kind="stable")]

    @property
    def never_used(self) -> Ints:
        return ints(self.table.ids[self.counts[self.table.ids] == 0])

    @property
    def fertility(self) -> float | None:
        return self.tokens / self.uses.words if self.uses.words else None

    @property
    def utilisation(self) -> float:
        return len(self.used) / len(self.table)

    @property
    def renyi_efficiency(self) -> float | None:
        return renyi_efficiency(self.counts)

    @cached_property
    def breakdown(self) -> Breakdown:
        once = self.used[self.counts[self.used] == 1]
        groups = list(map(TokenGroup, USE_GROUPS, (self.used, once, self.never_used), _MEANINGS))
        return Breakdown("Use", groups)


def usage_notes(usages: Sequence[Usage]) -> list[str]:
    """What the corpus is, and what makes the figures of these vocabularies on it less than they seem."""
    uses = usages[0].uses
    size = f"{counted(uses.documents, 'document')} with {counted(uses.words, 'word')} (runs of letters)."
    notes = [size, *filter(None, [uses.ledger.example()]), *uses.ledger.notes()]
    for each in usages:
        name = each.table.tokenizer.label
        notes += [f"{name}: {note}" for note in each.table.tokenizer.count_notes]
        if lost := each.uses.loss.lost:
            notes.append(f"{name} loses {counted(lost, 'character')}, which flatters its fertility.")
    if small := [
        each.table.tokenizer.label for each in usages if each.tokens < _TOKENS_FOR_EACH * len(each.table)
    ]:
        notes.append(f"The corpus is so small that many tokens go unused by chance, in {', '.join(small)}.")
    return notes


def usage_of(table: VocabularyTable, corpus: Corpus, progress: Progress = silent) -> Usage:
    """Each document is encoded by itself, without start and end tokens."""
    if table.tokenizer.model.grows:
        raise ExplorerError(
            f"{table.tokenizer.label} has no fixed tokens to count. Choose another vocabulary."
        )
    return Usage(table, token_uses(corpus, table.tokenizer, progress))


def figures(names: Sequence[str], usages: Sequence[Usage]) -> Table:
    rows: list[list[Cell]] = [
        [name, each.tokens, each.fertility, each.utilisation, each.renyi_efficiency]
        for name, each in zip(names, usages, strict=True)
    ]
    return Table("On the corpus", _COLUMNS, rows)
