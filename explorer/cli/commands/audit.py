"""Show what is in a vocabulary, what is wrong with it, and which tokens may be under-trained.

examples:
  tokenizer-explorer audit gpt-4o
  tokenizer-explorer audit ./my-model --weights ./my-model --csv tokens.csv
  tokenizer-explorer audit ./tokenizer.json --corpus tickets.csv --column body --json
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from explorer.base.phrases import quoted, visible
from explorer.cli import options, reports
from explorer.cli.output import bold, print_json, print_table, printable, progress_bar, warn

if TYPE_CHECKING:
    from explorer.analysis.vocabulary.audit.summary import Audit

_EXAMPLES = 5
_LONGEST_TOKEN = 40


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_sole_vocabulary(parser)
    add(
        "--weights",
        metavar="PATH",
        help="rank under-trained tokens by a safetensors file, or a folder of them",
    )
    add("--tensor", metavar="NAME", help="the embedding's name in the weights, if it is an unusual one")
    options.add_corpus(parser, "also count each token's uses in these documents")
    options.add_json(parser)
    reports.add_exports(parser, "every token, with its script, kind, findings and uses,", "the scripts")


def run(arguments: Namespace) -> None:
    from explorer.analysis.vocabulary.audit.summary import audit

    reading = options.corpus_arguments(arguments)
    reports.check_exports(arguments)
    tokenizer = options.open_vocabulary(arguments.vocabulary, arguments.pattern)
    with progress_bar("Auditing") as progress:
        result = audit(
            tokenizer, weights=arguments.weights, tensor=arguments.tensor, **reading, progress=progress
        )
    reports.export(arguments, result.every_token, result.chart)
    if arguments.json:
        print_json(result.as_json())
    else:
        _print(result)
    for warning in result.ranking.warnings if result.ranking else ():
        warn(warning)
    if result.usage and (skipped := result.usage.uses.ledger.example()):
        warn(skipped)


def _print(audit: "Audit") -> None:
    from explorer.analysis.vocabulary.audit.summary import SHOWN_SUSPECTS
    from explorer.analysis.vocabulary.audit.undertrained import CAVEAT
    from explorer.analysis.vocabulary.audit.usage import figures, usage_notes

    def text(id: int) -> str:
        spelled = audit.tokenizer.token_text(id)
        return spelled[:_LONGEST_TOKEN] + "…" * (len(spelled) > _LONGEST_TOKEN)

    print(bold(printable(audit.headline)))
    for each in audit.findings:
        print(f"\n{bold(f'{each.title}: {each.count:,}')} ({'fault' if each.fault else 'note'})")
        examples = ", ".join(f"{quoted(text(id))} ({id})" for id in each.ids[:_EXAMPLES].tolist())
        more = " …" * (len(each.ids) > _EXAMPLES)
        reports.print_lines([f"  {each.meaning}", examples and f"  {examples}{more}"])
    print()
    print_table((), [(each.title, each.summary) for each in audit.contents.breakdowns.values()])
    print()
    for title in ("Script", "Kind"):
        reports.print_report(audit.breakdown_table(title))
    if ranking := audit.ranking:
        table = ranking.report(ranking.order[:SHOWN_SUSPECTS])
        print(bold(table.title))
        rows = [[visible(text(int(id))), id, *rest] for _, id, *rest in table.shown()]
        print_table([column.title for column in table.columns], rows)
        reports.print_lines([f"The median is {ranking.median:.4f}. {CAVEAT}", *ranking.notes])
        print()
    if usage := audit.usage:
        reports.print_report(figures([audit.tokenizer.label], [usage]), titled=True)
        never = f"{len(usage.never_used):,} tokens are never used; --csv lists each token's uses."
        reports.print_lines([never, *usage_notes([usage])])
