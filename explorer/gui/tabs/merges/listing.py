"""What the Merges tab shows, worked out off the GUI thread."""

from dataclasses import dataclass, replace

import numpy as np

from explorer.analysis.vocabulary.table import Counts, Query, VocabularyTable
from explorer.analysis.vocabulary.token_patterns import BadPattern
from explorer.base.progress import Progress
from explorer.core.live import LiveEncoding
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints, ints


@dataclass(frozen=True)
class Place:
    """An entry in the Back and Forward history. `rank` tells apart merges that give the same token."""

    tokenizer: Tokenizer
    all_tokens: bool
    query: Query
    id: int | None = None
    rank: int = -1


@dataclass(frozen=True, eq=False)
class Listing:
    place: Place  # without its token
    tokens: VocabularyTable
    table: VocabularyTable  # `tokens`, or its merges
    encoding: LiveEncoding | None
    uses: Counts | None  # None without an encoding
    order: Ints
    ascending: Ints  # the same rows, for the plot
    error: BadPattern | None


def list_rows(
    place: Place, encoding: LiveEncoding | None, last: Listing | None, progress: Progress
) -> Listing:
    """Search and sort the rows for `place`, reusing the tables and counts of `last` where they still hold."""
    # The whitespace baseline's vocabulary grows as it meets words, so the same tokenizer is not enough.
    tokenizer, size = place.tokenizer, len(place.tokenizer.vocabulary)
    if last and last.tokens.tokenizer is tokenizer and len(last.tokens.vocabulary) == size:
        tokens = last.tokens
    else:
        tokens = VocabularyTable.of(tokenizer)
    table = tokens if place.all_tokens else tokens.merges
    if last and last.table is table and last.encoding is encoding:
        uses = last.uses
    else:
        uses = None if encoding is None else table.uses(encoding.ids())
    progress(0, 0)
    order, error = select_rows(table, place.query, uses, progress)
    table.mean_lengths  # noqa: B018  (cached here, so that the GUI thread need not compute it)
    return Listing(
        replace(place, id=None, rank=-1), tokens, table, encoding, uses, order, np.sort(order), error
    )


def select_rows(
    table: VocabularyTable, query: Query, uses: Counts | None, progress: Progress, among: Ints | None = None
) -> tuple[Ints, BadPattern | None]:
    """A bad pattern selects no row. Nor does a filter by use, until the uses are known."""
    if not table.of_merges:
        table.classes  # noqa: B018  (cached here, so that the GUI thread need not compute it)
    if uses is None and query.used is not None:
        return ints([]), None
    try:
        counts = np.zeros(len(table), np.int64) if uses is None else uses
        return table.select(query, counts, progress, among=among), None
    except BadPattern as error:
        return ints([]), error
