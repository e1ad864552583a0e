"""Count the tokens in files and folders, and see whether they fit.

Each file is taken whole, as text, unless --column is given. In a folder, .gitignore is followed, and hidden
and binary files are passed over. Parquet, spreadsheets, PDF, Word and compressed files are read too.

examples:
  tokenizer-explorer count -v gpt-4o .
  tokenizer-explorer count -v gpt-4o src docs --exclude '*.lock' --max 128k
  tokenizer-explorer count -v gpt-4o data/*.parquet --column question --column answer --json
  tokenizer-explorer count -v ./my-model chats.jsonl.gz --column messages
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.cli import options, reports
from explorer.cli.output import print_json, progress_bar, warn

if TYPE_CHECKING:
    from explorer.analysis.count.counting import CountResult

OVER_MAX = 3  # the exit status
_PRINTED_ROWS = 10  # of each folder, and of what was skipped


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="PATH", help="files, folders, or - for standard input")
    options.add_vocabulary(parser)
    options.add_column(parser)
    add(
        "--max",
        type=options.positive,
        metavar="N",
        help=f"such as 128k: exit with {OVER_MAX} if there are more",
    )
    options.add_corpus_run(parser, gitignore=True)
    add("--depth", type=options.positive, metavar="N", help="list every entry, N levels down")
    options.add_encoding(parser)
    options.add_special_tokens(parser)
    options.add_json(parser)
    reports.add_exports(parser, "each file's count", page=True)


def run(arguments: Namespace) -> int:
    from explorer.analysis.chat.template_sources import chosen_template
    from explorer.analysis.count import tables
    from explorer.analysis.count.budget import DEFAULT_CONTEXT, budget_verdict
    from explorer.analysis.count.counting import CountOptions, count_files
    from explorer.analysis.count.page import count_page
    from explorer.corpus.cluster import chosen_runner
    from explorer.corpus.source import Corpus

    reports.check_exports(arguments)
    tokenizer = options.open_vocabulary(arguments.vocabulary, arguments.pattern)
    corpus = Corpus(
        tuple(arguments.files),
        arguments.column,
        charset=arguments.encoding,
        gitignore=arguments.gitignore,
        excludes=tuple(arguments.exclude),
        whole_files=not arguments.template,
    )
    template = chosen_template(arguments.template, [tokenizer])
    chosen = CountOptions(template=template, **options.special_tokens(arguments))
    with progress_bar("Counting") as progress:
        result = count_files(
            corpus, tokenizer, chosen, progress, chosen_runner(arguments.cluster, arguments.threads)
        )
    if arguments.csv:
        tables.files_table(result).save_csv(arguments.csv)
    limit = arguments.max or DEFAULT_CONTEXT
    if arguments.html:
        count_page(result, corpus, tokenizer.label, limit).save(arguments.html)
    verdict = budget_verdict(result.tokens, limit)
    skipped = tables.skipped_table(result)
    if arguments.json:
        print_json(_as_json(result, arguments, verdict))
        if skipped.rows:
            warn(result.ledger.example())
    else:
        if len(result.files) > 1:
            most = None if arguments.depth else _PRINTED_ROWS
            reports.print_report(tables.tree_table(result, arguments.depth or 2, most))
        reports.print_report(skipped, rows=_PRINTED_ROWS, titled=True)
        reports.print_lines([f"{tables.extent(result)}.", f"{verdict}."])
    for note in result.notes:
        if note not in tokenizer.count_notes:  # printed when it was opened
            warn(note)
    return OVER_MAX if arguments.max and result.tokens > arguments.max else 0


def _as_json(result: "CountResult", arguments: Namespace, verdict: str) -> dict[str, Any]:
    files = [
        {
            "path": file.relative,
            "tokens": file.tokens,
            "bytes": file.size,
            "documents": file.documents,
            "extracted": file.extracted,
        }
        for file in result.files
    ]
    return {
        "vocabulary": arguments.vocabulary,
        "tokens": result.tokens,
        "estimate": result.estimate,
        "max": arguments.max,
        "fits": arguments.max and result.tokens <= arguments.max,
        "verdict": verdict,
        "root": result.root,
        "files": files,
        "folders": [{"path": f.path, "tokens": f.tokens, "files": f.files} for f in result.tree.folders()],
        "loss": asdict(result.loss),
        "skipped": result.ledger.as_json(),
        "notes": result.notes,
    }
