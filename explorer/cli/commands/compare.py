"""Count your documents under several vocabularies.

A plain text file is one document, exactly as it is. In CSV, TSV and JSON Lines, each row is one; so it is in
Parquet and spreadsheets. A row with `messages` is a chat, and is counted after templating. Folders are read
with all that is under them. Files of any size are streamed.

examples:
  tokenizer-explorer compare -v gpt2 -v gpt-4o prompt.txt
  tokenizer-explorer compare -v gpt2 -v gpt-4o tickets.csv --column body --limit 512 --price 2.50
  tokenizer-explorer compare -v gpt-4 --price 0.50 -v gpt-4o --price 2.50 tickets/
  tokenizer-explorer compare -v whitespace -v gpt2 reviews.jsonl --column text --label sentiment --json
  tokenizer-explorer compare -v gpt-4 -v gpt-4o posts.parquet --column text --by language --html answer.html
  tokenizer-explorer compare -v ./my-model chats.jsonl --limit 4096
"""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path

from explorer.base.errors import ExplorerError
from explorer.cli import options, reports
from explorer.cli.output import print_json, progress_bar, warn
from explorer.core.notes import add_special_notes

_AS_IN_PYTHON = """
column lines limit label price by template exclude gitignore encoding parse_special add_special threads
cluster
"""
_PRINTED_ROWS = 5
_PRINTED_GROUPS = 50


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="files, folders, or - for standard input"
    )
    options.add_vocabulary(parser, many=True)
    options.add_column(parser)
    options.add_lines(parser)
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
    parser.add_argument(
        "--by", metavar="COLUMN", help="a column, or 'file' or 'folder': adds totals for each value"
    )
    options.add_corpus_run(parser, gitignore=False)
    options.add_encoding(parser)
    options.add_special_tokens(parser)
    options.add_json(parser)
    reports.add_exports(parser, "the totals (with --by, the groups')", "the histogram of lengths", page=True)
    parser.add_argument("--per-document", action="store_true", help="give --csv a row for each document")


def _price(text: str) -> float:
    try:
        price = float(text)
    except ValueError:
        price = math.nan
    if not 0 <= price < 1e12:
        raise ArgumentTypeError(f"{text!r} is not a price; write it like 2.50")
    return price


def run(arguments: Namespace) -> None:
    from explorer.analysis.compare.corpus import tables
    from explorer.analysis.compare.corpus.api import compare
    from explorer.analysis.compare.corpus.costs import price_for_each

    if arguments.per_document and not arguments.csv:
        raise ExplorerError("--per-document shapes the file that --csv writes. Pass --csv FILE too.")
    reports.check_exports(arguments)
    price_for_each(arguments.price or (), len(arguments.vocabularies))  # refused before any download
    tokenizers = [options.open_vocabulary(spec, arguments.pattern) for spec in arguments.vocabularies]
    with progress_bar("Counting") as progress:
        chosen = {name: vars(arguments)[name] for name in _AS_IN_PYTHON.split()}
        comparison = compare(tokenizers, arguments.files, **chosen, progress=progress)
    comparison, result = replace(comparison, specs=arguments.vocabularies), comparison.measured
    summary, groups, *lists = comparison.tables()
    table = tables.every_document(result) if arguments.per_document else groups if arguments.by else summary
    reports.export(arguments, lambda: table, lambda: tables.histogram(result))
    if arguments.html:
        comparison.save_html(arguments.html)
    if arguments.json:
        print_json(comparison.as_json())
    else:
        reports.print_report(summary)
        reports.print_report(groups, rows=_PRINTED_GROUPS, titled=True)
        for each in lists:
            reports.print_report(each, rows=max(_PRINTED_ROWS, len(tokenizers)), titled=True)
        reports.print_lines([f"{comparison.headline}.", *comparison.lines])
    if arguments.json and (skipped := result.ledger.example()):
        warn(skipped)
    for totals in result.totals:  # the other notes of a vocabulary were printed when it was opened
        for note in add_special_notes(totals.notes):
            warn(f"{totals.name}: {note}")
    for note in result.notes:
        warn(note)
