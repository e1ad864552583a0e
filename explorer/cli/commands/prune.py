"""Cut a vocabulary down to the tokens that your text needs most.

The alphabet and the special tokens stay, so any text still encodes. Every token gets a new id: save a model
folder (OUT ending in /) to get token_map.json, which says what each was.

examples:
  tokenizer-explorer prune FacebookAI/xlm-roberta-base swahili/ --vocab-size 30000 -o pruned/
  tokenizer-explorer prune gpt2 tickets.csv --column body --vocab-size 16000 -o pruned.json
"""

from argparse import ArgumentParser, Namespace

from explorer.base.errors import ExplorerError
from explorer.cli import options, training_runs
from explorer.cli.output import print_json, print_table
from explorer.training.history import Sample
from explorer.training.options import TrainingOptions


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("first", nargs="?", metavar="VOCAB", help=options.VOCABULARY_HELP)
    parser.add_argument("-v", "--vocabulary", metavar="VOCAB", help="another way to name it")
    parser.add_argument(
        "--vocab-size", type=options.positive, required=True, metavar="N", help="the tokens to keep, in all"
    )
    training_runs.add_arguments(parser)
    options.add_pattern(parser)


def run(arguments: Namespace) -> None:
    spec, *arguments.files = filter(None, (arguments.vocabulary, arguments.first, *arguments.files))
    if not arguments.files:
        raise ExplorerError("Name a vocabulary, and then the files or folders to prune it to.")
    base = options.open_vocabulary(spec, arguments.pattern)
    saved = training_runs.run_and_save(
        arguments, TrainingOptions(arguments.vocab_size, prune=base), "Pruning"
    )
    history = saved.history
    curve = list(zip(history.vocab_sizes.tolist(), history.lengths[:, Sample.TRAINING].tolist(), strict=True))
    if arguments.json:
        print_json({**saved.as_json(), "curve": [{"vocab_size": size, "tokens": n} for size, n in curve]})
        return
    saved.print_findings()
    rows = [(f"{size:,}", f"{tokens:,}", f"{tokens / curve[0][1] - 1:+.2%}") for size, tokens in curve]
    print_table(("Vocabulary size", "Tokens in your text", "Longer by"), rows)
    print()
    print_table((), saved.rows())
