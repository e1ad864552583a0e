"""A measured corpus as tables, a chart and sentences."""

from itertools import compress
from pathlib import Path

import numpy as np

from explorer.analysis.chat.checks import CHECKS
from explorer.analysis.compare.corpus.costs import (
    Prices,
    costs,
    decided_by_cost,
    money_format,
    per_thousand,
    winners,
)
from explorer.analysis.compare.corpus.documents import Notable
from explorer.analysis.compare.corpus.measure import OVER_LIMIT, CorpusResult
from explorer.analysis.compare.corpus.tally import IS_CHAT, Totals
from explorer.base.limits import describe_size
from explorer.base.phrases import counted
from explorer.base.report import Cell, Chart, Column, LazyRows, Series, Table, one_line
from explorer.corpus.ledger import place

BINS = 40
NO_VALUE = "(no value)"
_PER_THOUSAND = "The cost of 1,000 documents of the average length"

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
_TRAINED = Column("Share trained", ".1%", "The share of the chats' tokens that carry the loss")
_PROBE = (
    Column("Probe", ".3f", "Five-fold accuracy of naive Bayes on the tokens: a rough probe"),
    Column("±", ".3f", "Half the probe's 95% interval"),
)


def summary(result: CorpusResult, prices: Prices = ()) -> Table:
    """A row for each vocabulary. The winner's cost is marked, or with no prices to decide it, its tokens."""
    columns, whole = list(_ALWAYS), result.whole
    if (limit := result.options.limit) is not None:
        columns += (
            Column(f"Over {limit:,}", ",", "Documents longer than the context limit"),
            Column("Cut off", ".1%", "The share of the text's bytes that lies past the limit"),
        )
    if result.chats:
        columns += _TRAINED, Column("Fail a check", ",", "Chats that fail a check for fine-tuning")
    money: list[list[Cell]] = [[] for _ in result.totals]
    marked = len(columns) + 1 if decided_by_cost(whole, prices) else 1
    if prices:
        spent, each_thousand = costs(whole, prices), per_thousand(whole, prices)
        columns += (
            Column("Price", ",.9g", "Your price for a million tokens"),
            Column("Cost", money_format(spent), "All tokens at that price, before any cut"),
            Column("Per 1,000 documents", money_format(each_thousand), _PER_THOUSAND),
        )
        money = [list(cells) for cells in zip(prices, spent, each_thousand, strict=True)]
    if result.corpus.label:
        columns += _PROBE
    rows = [_row(*each) for each in zip(result.totals, money, strict=True)]
    best = [(at, marked) for at in winners(whole, prices)] if len(rows) > 1 else []
    return Table("Vocabularies", tuple(columns), rows, best)


def _row(totals: Totals, money: list[Cell]) -> list[Cell]:
    row: list[Cell] = [totals.name, totals.tokens, totals.bytes_per_token, totals.words_whole]
    row += [*totals.percentiles, totals.loss.lost]
    if totals.over_limit is not None:
        row += [totals.over_limit, totals.share_cut]
    if totals.chats:
        row += [totals.chats.share_trained, totals.chats.failing]
    row += money
    if totals.accuracy:
        row += [totals.accuracy.value, totals.accuracy.margin]
    return row


def groups(result: CorpusResult, prices: Prices = ()) -> Table:
    """A row for each group, with each vocabulary's tokens and, if it has a price, its cost."""
    priced = [at for at, price in enumerate(prices) if price is not None]
    spent = [per_thousand(group, prices) for group in result.groups]
    money = money_format(cost for each in spent for cost in each)
    columns = [Column(result.corpus.group or "Group"), Column("Documents", ","), *_length_columns(result)]
    first_cost = len(columns)
    columns += (Column("Per 1,000 documents", money, _PER_THOUSAND, result.totals[at].name) for at in priced)
    rows: list[list[Cell]] = []
    best: set[tuple[int, int]] = set()
    for row, (group, own) in enumerate(zip(result.groups, spent, strict=True)):
        rows.append([group.name or NO_VALUE, group.documents, *group.tokens, *(own[at] for at in priced)])
        by_cost = decided_by_cost(group, prices)
        for at in winners(group, prices) if len(result.totals) > 1 else ():
            best.add((row, first_cost + priced.index(at) if by_cost else 2 + at))
    if any(any(group.lost) for group in result.groups):
        columns.append(Column("Loses text", help="These cannot win in this group"))
        for cells, group in zip(rows, result.groups, strict=True):
            cells.append(", ".join(compress((each.name for each in result.totals), group.lost)))
    return Table("Groups", tuple(columns), rows, best)


def chats(result: CorpusResult) -> Table:
    """A row for each vocabulary, of the documents that are chats. A check has a column if some fail it."""
    found = [(each.name, each.chats) for each in result.totals if each.chats]
    failed = [check for check in CHECKS if any(own.failed[check] for _, own in found)]
    columns = [
        Column("Vocabulary"),
        Column("Tokens", ",", "Of all chats, after templating"),
        Column("Trained tokens", ",", "Those that carry the loss: the assistant's replies"),
        _TRAINED,
    ]
    if limited := result.options.limit is not None:
        columns.append(Column(f"Over {result.options.limit:,}", ",", "Chats longer than the context limit"))
    columns += (Column(CHECKS[check], ",", "Chats that fail this check") for check in failed)
    rows = [
        [name, own.tokens, own.trained, own.share_trained, *[own.over_limit] * limited]
        + [own.failed[check] for check in failed]
        for name, own in found
    ]
    return Table("Chats", tuple(columns), rows)


def flagged(result: CorpusResult) -> Table:
    """Row r is the document `result.flagged[r]`."""
    titles = {OVER_LIMIT: "Over the limit", **CHECKS}

    def row(at: int) -> list[Cell]:
        index, names = int(result.flagged[at]), dict[str, list[str]]()
        for totals, own in zip(result.totals, result.problems(index), strict=True):
            for problem in own:
                names.setdefault(titles[problem], []).append(totals.name)
        problems = (
            title if len(who) == len(result.totals) else f"{title} ({', '.join(who)})"
            for title, who in names.items()
        )
        return [_where(result, index), "; ".join(problems), *_lengths(result, index)]

    columns = Column("Where"), Column("Problem"), *_length_columns(result)
    return Table("Chats to look at", columns, LazyRows(len(result.flagged), row))


def _where(result: CorpusResult, index: int) -> str:
    file, line, _ = result.places[index]
    return place(Path(file).name, line)


def _lengths(result: CorpusResult, index: int) -> list[Cell]:
    return [int(each.lengths[index]) for each in result.totals]


def _length_columns(result: CorpusResult) -> list[Column]:
    return [Column(each.name, ",", "Tokens") for each in result.totals]


def longest(result: CorpusResult) -> Table:
    return _notable(result, "Longest", result.longest)


def divergent(result: CorpusResult) -> Table:
    return _notable(result, "Most divergent", result.divergent)


def _notable(result: CorpusResult, title: str, documents: tuple[Notable, ...]) -> Table:
    rows = [
        [one_line(each.start, 60), _where(result, each.index), *_lengths(result, each.index)]
        for each in documents
    ]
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
        flags = [bool(each.loss.lost)] * len(counts)
        series.append(Series(each.name, counts.tolist(), flags, median=each.percentiles[0]))
    return Chart(
        "Document length (tokens)",
        "Documents",
        tuple(series),
        edges=edges.tolist(),
        logarithmic=logarithmic,
        baseline=result.options.limit,
        title="Lengths of the documents",
    )


def extent(result: CorpusResult) -> str:
    """Such as "1,200 documents, 3.4 MB, 2 rows skipped"."""
    documents = counted(result.documents, "chat" if result.chats == result.documents else "document")
    if 0 < result.chats < result.documents:
        documents += f" ({counted(result.chats, 'chat')})"
    parts = [documents, describe_size(result.size), result.ledger.summary()]
    if result.options.add_special:
        parts.append("start and end tokens counted")
    if not result.options.parse_special:
        parts.append("special tokens read as text")
    return ", ".join(filter(None, parts))


def chat_verdict(result: CorpusResult) -> str:
    """Such as "412 of 20,000 chats need a look: 300 over 2,048 tokens, 120 failing a check"; or empty."""
    if not result.chats:
        return ""
    limit, chats, found = result.options.limit, counted(result.chats, "chat"), result.flagged
    tokens = counted(limit or 0, "token")
    if not len(found):
        if result.chats == 1:
            return f"The chat {f'fits {tokens} and ' if limit else ''}passes the checks"
        subject = f"All {chats} counted" if result.ledger.rows else f"All {chats}"
        return f"{subject} {f'fit {tokens} and ' if limit else ''}pass the checks"
    longest = np.max([each.lengths[found] for each in result.totals], axis=0)
    over = 0 if limit is None else np.count_nonzero(longest > limit)
    failing = np.count_nonzero(np.max([each.flags[found] for each in result.totals], axis=0) > IS_CHAT)
    causes = [f"{over:,} over {tokens}"] * bool(over)
    causes += [f"{failing:,} failing a check"] * bool(failing)
    under = " under some vocabulary" * (len(result.totals) > 1)
    return f"{len(found):,} of {chats} need{'s' * (len(found) == 1)} a look{under}: {', '.join(causes)}"


def probe_note(result: CorpusResult) -> str:
    if (accuracy := result.totals[0].accuracy) is None:
        return ""
    cut = "" if result.options.limit is None else ", cut at the limit"
    return (
        f"The probe is rough: five-fold accuracy of naive Bayes on the tokens{cut}. Always guessing the "
        f"commonest label scores {accuracy.baseline:.3f}; differences within the ± mean little."
    )
