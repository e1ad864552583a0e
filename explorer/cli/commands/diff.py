"""Say whether two vocabularies give the same ids, and list every way in which they differ.

examples:
  tokenizer-explorer diff gpt2 roberta
  tokenizer-explorer diff ./base-model ./my-fine-tune --corpus tickets.csv --column body
  tokenizer-explorer diff ./base-model ./converted.gguf --check
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from explorer.cli import options, reports
from explorer.cli.output import bold, print_json, print_table, printable, progress_bar, warn

if TYPE_CHECKING:
    from explorer.analysis.vocabulary.diff.difference import Difference
    from explorer.analysis.vocabulary.diff.summary import VocabularyDiff

_CHECK_FAILED = 3
_PRINTED_ROWS = 5


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs=2, metavar="VOCAB", help=f"A, then B; each is {options.VOCABULARY_HELP}")
    options.add_pattern(parser)
    options.add_corpus(parser, "also find the documents here whose ids change")
    add("--check", action="store_true", help="exit with status 3 if any ids differ, special tokens' included")
    add("--strict", action="store_true", help="as --check, and also for a chat template, role or setting")
    options.add_json(parser)
    reports.add_exports(parser, "every token, with its id on each side,", "the tokens in common")


def run(arguments: Namespace) -> int:
    from explorer.analysis.vocabulary.diff.api import diff

    reading = options.corpus_arguments(arguments)
    reports.check_exports(arguments)
    a, b = (options.open_vocabulary(spec, arguments.pattern) for spec in arguments.names)
    with progress_bar("Comparing") as progress:
        result = diff(a, b, **reading, progress=progress)
    reports.export(arguments, result.every_token, result.chart)
    if arguments.json:
        print_json(result.as_json())
    else:
        _print(result)
    if result.documents and (skipped := result.documents.ledger.example()):
        warn(skipped)
    checked = arguments.check or arguments.strict
    return _CHECK_FAILED if checked and not result.passes(strict=arguments.strict) else 0


def _print(diff: "VocabularyDiff") -> None:
    print(bold(diff.headline))
    reports.print_lines(diff.findings)
    print()
    print_table((), [("A", diff.a.label), ("B", diff.b.label)])
    for each in diff.differences:
        _print_difference(each)
    if diff.documents and diff.documents.first:
        print()
        reports.print_report(diff.documents.table(), rows=_PRINTED_ROWS, titled=True)
    if diff.notes:
        print()
        reports.print_lines(diff.notes)


def _print_difference(difference: "Difference") -> None:
    print(f"\n{bold(printable(difference.title))} (changes: {difference.effect.words.lower()})")
    rows = [("  A", difference.a), ("  B", difference.b)]
    if example := difference.example:
        rows += [("  Example", f'"{example.text}"'), ("    under A", example.a), ("    under B", example.b)]
    print_table((), rows)
    reports.print_lines(f"  {line}" for line in (*difference.remarks, *difference.lines))
