"""Show what the same content costs in each language, against English.

Without a folder, it uses a short built-in passage, model-translated into 23 languages. A folder has one file
for each language, named like en.txt, hin.txt or Hindi.txt.

examples:
  tokenizer-explorer languages -v gpt2 -v gpt-4o
  tokenizer-explorer languages -v gpt-4o translations/ --reference de --png languages.png
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from explorer.cli import options, reports
from explorer.cli.output import print_json, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help="parallel files")
    options.add_vocabulary(parser, many=True)
    parser.add_argument("--reference", metavar="NAME", help="the language or file that counts as 1")
    options.add_encoding(parser)
    options.add_json(parser)
    reports.add_exports(parser, "the table", "the chart")


def run(arguments: Namespace) -> None:
    from explorer.analysis.compare.languages import measure_languages, read_parallel

    reports.check_exports(arguments)
    parallel = read_parallel(arguments.folder, reference=arguments.reference, charset=arguments.encoding)
    tokenizers = [options.open_vocabulary(spec, arguments.pattern) for spec in arguments.vocabularies]
    with progress_bar("Counting", " files") as progress:
        result = measure_languages(parallel, tokenizers, progress)
    reports.export(arguments, result.table, result.chart)
    if not arguments.json:
        reports.print_report(result.table())
        reports.print_lines([result.inequality, *result.notes])
        return
    results = [
        {
            "vocabulary": spec,
            "gini": gini,
            "languages": [
                {
                    "language": passage.language,
                    "file": passage.file,
                    "tokens": cost.tokens,
                    "ratio": cost.ratio,
                    "comparable": not cost.lossy,
                    "lossless": cost.lossless,
                    "loss": asdict(cost.loss),
                }
                for passage, cost in zip(parallel.passages, costs, strict=True)
            ],
        }
        for spec, costs, gini in zip(arguments.vocabularies, result.costs, result.ginis, strict=True)
    ]
    reference = parallel.passages[0].language
    print_json(
        {
            "results": results,
            "reference": reference,
            "model_translated": parallel.built_in,
            "notes": result.notes,
        }
    )
