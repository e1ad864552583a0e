"""Count your documents under several vocabularies.

A plain text file is one document, exactly as it is. In CSV, TSV and JSON Lines, each row is one. Folders are
read with all that is under them. Files of any size are streamed.

examples:
  tokenizer-explorer compare -v gpt2 -v gpt-4o prompt.txt
  tokenizer-explorer compare -v gpt2 -v gpt-4o tickets.csv --column body --limit 512 --price 2.50
  tokenizer-explorer compare -v gpt-4 --price 0.50 -v gpt-4o --price 2.50 tickets/
  tokenizer-explorer compare -v whitespace -v gpt2 reviews.jsonl --column text --label sentiment --json
"""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.base.errors import ExplorerError
from explorer.cli import options, reports
from explorer.cli.output import print_json, progress_bar, warn
from explorer.core.notes import add_special_notes

if TYPE_CHECKING:
    from explorer.analysis.compare.corpus.measure import CorpusResult, Notable

_PRINTED_ROWS = 5


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="files, folders, or - for standard input"
    )
    options.add_vocabulary(parser, many=True)
    options.add_column(parser)
    parser.add_argument("--lines", action="store_true", help="take each line of plain text as a document")
    parser.add_argument("--limit", type=options.positive, metavar="N", help="a context limit, in tokens")
    parser.add_argument(
        "--label",
        metavar="NAME",
        help="a column of classes, or 'file' or 'folder': adds a rough probe, naive Bayes on the tokens",
    )
    parser.add_argument(
        "--price",
        type=_price,
        action="append",
        help="what a million tokens cost, in any currency: once for all, or once for each -v",
    )
    options.add_encoding(parser)
    options.add_special_tokens(parser)
    options.add_json(parser)
    reports.add_exports(parser, "the totals", "the histogram of lengths")
    parser.add_argument("--per-document", action="store_true", help="give --csv a row for each document")


def _price(text: str) -> float:
    try:
        price = float(text)
    except ValueError:
        price = math.nan
    if not 0 <= price < 1e12:
        raise ArgumentTypeError(f"{text!r} is not a price; write it like 2.50")
    return price


def _prices(given: list[float] | None, count: int) -> list[float]:
    if given and len(given) not in (1, count):
        raise ExplorerError(
            f"There are {len(given)} prices and {count} -v. Give one --price, or one for each."
        )
    return given * (count // len(given)) if given else []


def run(arguments: Namespace) -> None:
    from explorer.analysis.compare.corpus import tables
    from explorer.analysis.compare.corpus.costs import cheapest
    from explorer.analysis.compare.corpus.measure import measure
    from explorer.analysis.compare.corpus.tally import MeasureOptions
    from explorer.corpus.documents import Corpus

    if arguments.per_document and not arguments.csv:
        raise ExplorerError("--per-document shapes the file that --csv writes. Pass --csv FILE too.")
    reports.check_exports(arguments)
    prices = _prices(arguments.price, len(arguments.vocabularies))
    tokenizers = [options.open_vocabulary(spec, arguments.pattern) for spec in arguments.vocabularies]
    corpus = Corpus(
        tuple(arguments.files), arguments.column, arguments.label, arguments.lines, arguments.encoding
    )
    chosen = MeasureOptions(arguments.limit, arguments.parse_special, arguments.add_special)
    with progress_bar("Counting") as progress:
        result = measure(corpus, tokenizers, chosen, progress)
    summary = tables.summary(result, prices)
    table = tables.every_document(result) if arguments.per_document else summary
    reports.export(arguments, lambda: table, lambda: tables.histogram(result))
    if arguments.json:
        print_json(_as_json(result, arguments.vocabularies, prices))
    else:
        reports.print_report(summary)
        lists = [tables.fragmented(result), result.ledger.table()]
        if result.documents > 1:
            lists[:0] = tables.longest(result), tables.divergent(result)
        for each in lists:
            reports.print_report(each, rows=_PRINTED_ROWS, titled=True)
        cheaper = cheapest(result.totals, prices)
        reports.print_lines(
            [
                f"{tables.extent(result)}.",
                str(result.verdict),
                cheaper and f"{cheaper}.",
                tables.probe_note(result),
            ]
        )
    if arguments.json and (skipped := result.ledger.example()):
        warn(skipped)
    for totals in result.totals:  # the other notes of a vocabulary were printed when it was opened
        for note in add_special_notes(totals.notes):
            warn(f"{totals.name}: {note}")
    for note in result.ledger.notes():
        warn(note)


def _as_json(result: "CorpusResult", specs: list[str], prices: list[float]) -> dict[str, Any]:
    from explorer.analysis.compare.corpus.costs import costs
    from explorer.analysis.compare.corpus.tables import bytes_per_token, share_cut

    def listed(documents: "tuple[Notable, ...]") -> list[dict[str, Any]]:
        return [
            {"file": file, "line": line or None, "tokens": [each.lengths[index] for each in result.totals]}
            for index in (document.index for document in documents)
            for file, line, _ in [result.places[index]]
        ]

    results = [
        {
            "vocabulary": spec,
            "tokens": each.tokens,
            "documents": result.documents,
            "lossless": each.lossless,
            "over_limit": each.over_limit,
            "accuracy": each.accuracy and each.accuracy.value,
            "accuracy_margin": each.accuracy and each.accuracy.margin,
            "share_cut": share_cut(result, each),
            "bytes_per_token": bytes_per_token(result, each),
            "share_whole_words": each.words_whole,
            "lengths": dict(zip(("p50", "p90", "p99", "max"), each.percentiles, strict=True)),
            "loss": asdict(each.loss),
            "cost": cost,
            "fragmented_words": [asdict(word) for word in each.fragmented],
            "occurrences_exact": each.occurrences_exact,
        }
        for spec, each, cost in zip(specs, result.totals, costs(result.totals, prices), strict=True)
    ]
    ledger = result.ledger
    skipped = [{**asdict(each), "line": each.line or None} for each in ledger.listed]
    return {
        "results": results,
        "winners": [specs[index] for index in result.verdict.winners],
        "bytes": result.size,
        "longest": listed(result.longest),
        "divergent": listed(result.divergent),
        "skipped": {"files": ledger.files, "rows": ledger.rows, "listed": skipped},
        "notes": ledger.notes(),
    }
