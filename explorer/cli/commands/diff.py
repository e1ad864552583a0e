"""Show how two vocabularies differ: tokens, ids, merges, pipeline and templates.

examples:
  tokenizer-explorer diff gpt2 roberta
  tokenizer-explorer diff ./base-model ./my-fine-tune --csv tokens.csv
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from explorer.cli import options, reports
from explorer.cli.output import bold, print_json, print_table, printable

if TYPE_CHECKING:
    from explorer.analysis.vocabulary.diff.summary import VocabularyDiff


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help=options.VOCABULARY_HELP)
    parser.add_argument("b", metavar="B", help="another")
    options.add_pattern(parser)
    options.add_json(parser)
    reports.add_exports(parser, "every token, with its id on each side,", "the tokens in common")


def run(arguments: Namespace) -> None:
    from explorer.analysis.vocabulary.diff.summary import diff_vocabularies

    reports.check_exports(arguments)
    a, b = (options.open_vocabulary(spec, arguments.pattern) for spec in (arguments.a, arguments.b))
    diff = diff_vocabularies(a, b)
    reports.export(arguments, diff.every_token, diff.chart)
    if arguments.json:
        print_json(_as_json(diff))
    else:
        _print(diff)


def _print(diff: "VocabularyDiff") -> None:
    print(bold(diff.headline), end="\n\n")
    print_table((), [("A", diff.a.label), ("B", diff.b.label)])
    print()
    print_table((), [(table.title, len(table.rows)) for table in diff.token_tables()])
    for each in diff.differences:
        print(f"\n{bold(printable(each.title))}")
        rows = [("  A", each.a), ("  B", each.b)]
        if example := each.example:
            rows += [
                ("  Example", f'"{example.text}"'),
                ("    under A", example.a),
                ("    under B", example.b),
            ]
        else:
            rows.append(("  Example", "none found"))
        print_table((), rows)
    if diff.notes:
        print()
        reports.print_lines(diff.notes)


def _as_json(diff: "VocabularyDiff") -> dict[str, object]:
    tokens = diff.tokens
    return {
        "shared_tokens": tokens.shared,
        "same_id": tokens.same_id,
        "moved": tokens.shared - tokens.same_id,
        "only_a": len(tokens.only_a),
        "only_b": len(tokens.only_b),
        "first_different_merge": diff.first_merge,
        "differences": [asdict(each) for each in diff.differences],
        "notes": diff.notes,
    }
