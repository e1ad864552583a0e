"""A measured corpus as tables, a chart and sentences."""

from pathlib import Path

import numpy as np

from explorer.analysis.compare.corpus.costs import Prices, costs
from explorer.analysis.compare.corpus.measure import CorpusResult, Notable
from explorer.analysis.compare.corpus.tally import Totals
from explorer.base.limits import describe_size
from explorer.base.phrases import counted
from explorer.base.report import Cell, Chart, Column, LazyRows, Series, Table, one_line
from explorer.corpus.ledger import place

BINS = 40

_ALWAYS = (
    Column("Vocabulary"),
    Column("Tokens", ","),
    Column("Bytes/token", ".2f", "Bytes of UTF-8 for each token"),
    Column("Whole words", ".1%", "The share of words that are one token"),
    Column("Median", ",", "Tokens in a document: half are no longer than this"),
    Column("90%", ",", "Tokens in a document: 90% are no longer than this"),
    Column("99%", ",", "Tokens in a document: 99% are no longer than this"),
    Column("Longest", ",", "Tokens in the longest document"),
    Column("Lost", ",", "Characters that became unknown, or were dropped or changed"),
)
_PROBE = (
    Column("Probe", ".3f", "Five-fold accuracy of naive Bayes on the tokens: a rough probe"),
    Column("±", ".3f", "Half the probe's 95% interval"),
)


def summary(result: CorpusResult, prices: Prices = ()) -> Table:
    """A row for each vocabulary."""
    columns, spent = list(_ALWAYS), costs(result.totals, prices)
    if (limit := result.options.limit) is not None:
        columns += (
            Column(f"Over {limit:,}", ",", "Documents longer than the context limit"),
            Column("Cut off", ".1%", "The share of the text's bytes that lies past the limit"),
        )
    money: list[list[Cell]] = [[] for _ in spent]
    if known := [cost for cost in spent if cost is not None]:
        least = min(filter(None, known), default=1)
        digits = 2 if least >= 1 else 4 if least >= 0.01 else 6
        columns += (
            Column("Price", ",.9g", "Your price for a million tokens"),
            Column("Cost", f",.{digits}f", "All tokens at that price, before any cut"),
        )
        money = [[price, cost] for price, cost in zip(prices, spent, strict=True)]
    if result.corpus.label:
        columns += _PROBE
    rows = [_row(result, *each) for each in zip(result.totals, money, strict=True)]
    return Table("Vocabularies", tuple(columns), rows)


def bytes_per_token(result: CorpusResult, totals: Totals) -> float | None:
    return result.size / totals.tokens if totals.tokens else None


def share_cut(result: CorpusResult, totals: Totals) -> float | None:
    return None if totals.bytes_cut is None else totals.bytes_cut / max(result.size, 1)


def _row(result: CorpusResult, totals: Totals, money: list[Cell]) -> list[Cell]:
    row: list[Cell] = [totals.name, totals.tokens, bytes_per_token(result, totals), totals.words_whole]
    row += [*totals.percentiles, totals.loss.lost]
    if totals.over_limit is not None:
        row += [totals.over_limit, share_cut(result, totals)]
    row += money
    if totals.accuracy:
        row += [totals.accuracy.value, totals.accuracy.margin]
    return row


def _lengths(result: CorpusResult, index: int) -> list[Cell]:
    return [int(each.lengths[index]) for each in result.totals]


def _length_columns(result: CorpusResult) -> list[Column]:
    return [Column(each.name, ",", "Tokens") for each in result.totals]


def longest(result: CorpusResult) -> Table:
    return _notable(result, "Longest", result.longest)


def divergent(result: CorpusResult) -> Table:
    return _notable(result, "Most divergent", result.divergent)


def _notable(result: CorpusResult, title: str, documents: tuple[Notable, ...]) -> Table:
    rows = []
    for each in documents:
        file, line, _ = result.places[each.index]
        rows.append([one_line(each.start, 60), place(Path(file).name, line), *_lengths(result, each.index)])
    return Table(title, (Column("Begins"), Column("Where"), *_length_columns(result)), rows)


def every_document(result: CorpusResult) -> Table:
    def row(index: int) -> list[Cell]:
        file, line, size = result.places[index]
        return [file, line or None, size, *_lengths(result, index)]

    columns = (Column("File"), Column("Line", ","), Column("Bytes", ","), *_length_columns(result))
    return Table("All documents", columns, LazyRows(result.documents, row))


def fragmented(result: CorpusResult) -> Table:
    """The words of all vocabularies together, costliest first."""
    rows = [
        (word.word, totals.name, word.tokens, word.occurrences, word.extra)
        for totals in result.totals
        for word in totals.fragmented
    ]
    exact = all(each.occurrences_exact for each in result.totals)
    columns = (
        Column("Word"),
        Column("Vocabulary"),
        Column("Tokens", ","),
        Column("Times" if exact else "Times, at least", ","),
        Column("Extra tokens", ",", "What one token for this word would save over the whole corpus"),
    )
    return Table("Fragmented words", columns, sorted(rows, key=lambda row: -row[4]))


def histogram(result: CorpusResult) -> Chart:
    """Bins are the same for every vocabulary. A long tail gets a logarithmic axis."""
    top = max(each.percentiles[-1] for each in result.totals) + 1
    logarithmic = top > 20 * max(1, min(each.percentiles[0] for each in result.totals))
    if logarithmic:
        least = max(1, min(int(each.lengths.min()) for each in result.totals))
        edges = np.unique(np.geomspace(least, top, BINS + 1).round())
    else:
        width = -(-top // BINS)
        edges = np.arange(0, top + width, width, dtype=np.float64)
    series = []
    for each in result.totals:
        counts = np.histogram(each.lengths, edges)[0]
        counts[0] += result.documents - counts.sum()  # a logarithmic axis has no place for a length of 0
        series.append(Series(each.name, counts.tolist(), [bool(each.loss.lost)] * len(counts)))
    return Chart(
        "Document length (tokens)",
        "Documents",
        tuple(series),
        edges=edges.tolist(),
        logarithmic=logarithmic,
        baseline=result.options.limit,
    )


def extent(result: CorpusResult) -> str:
    """Such as "1,200 documents, 3.4 MB, 2 rows skipped"."""
    parts = [counted(result.documents, "document"), describe_size(result.size), result.ledger.summary()]
    if result.options.add_special:
        parts.append("start and end tokens counted")
    if not result.options.parse_special:
        parts.append("special tokens read as text")
    return ", ".join(filter(None, parts))


def probe_note(result: CorpusResult) -> str:
    if (accuracy := result.totals[0].accuracy) is None:
        return ""
    cut = "" if result.options.limit is None else ", cut at the limit"
    return (
        f"The probe is rough: five-fold accuracy of naive Bayes on the tokens{cut}. Always guessing the "
        f"commonest label scores {accuracy.baseline:.3f}; differences within the ± mean little."
    )
