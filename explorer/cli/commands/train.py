"""Train a BPE, WordPiece or Unigram vocabulary on your text, or extend an existing one.

Files and folders are streamed; their order does not matter. If the pairs run out, what was learned is saved.

examples:
  tokenizer-explorer train corpus/ --vocab-size 32000 -o tokenizer.json
  tokenizer-explorer train tickets.csv --column body --extend gpt2 --merges 2000 -o extended.json
  tokenizer-explorer train hindi/ --extend my-model/ --script Devanagari --merges 4000 -o extended/
  tokenizer-explorer train corpus.en --style subword-nmt --merges 10000 -o bpe.codes
  tokenizer-explorer train en/ sw/ --style unigram --weight sw/=5 -o unigram.json
"""

from argparse import ArgumentParser, Namespace

from explorer.base.limits import describe_size
from explorer.base.phrases import counted
from explorer.cli import options, training_runs
from explorer.cli.output import print_json, print_table
from explorer.core.splitters import splitters_for
from explorer.core.tokenizer import Tokenizer
from explorer.training.history import Sample
from explorer.training.options import DEFAULT_PATTERN, DEFAULT_SIZE, DEFAULT_STYLE, TrainingOptions
from explorer.training.styles import new_styles


def add_arguments(parser: ArgumentParser) -> None:
    add, positive = parser.add_argument, options.positive
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--vocab-size", type=positive, default=DEFAULT_SIZE, metavar="N",
                      help=f"tokens in all, with those of --extend (default: {DEFAULT_SIZE})")  # fmt: skip
    goal.add_argument(
        "--merges", type=positive, metavar="N", help="the number of new merges, or of tokens added to Unigram"
    )
    styles = new_styles()
    add("--style", choices=styles, default=DEFAULT_STYLE, metavar="STYLE",
        help=f"one of {', '.join(styles)} (default: {DEFAULT_STYLE})")  # fmt: skip
    add("--pattern", help="how text is split: gpt2 (the default), cl100k, o200k, digits, whitespace, none "
        "or a regex; with --extend it replaces the base's split: none gives tokens across words")  # fmt: skip
    add(
        "--extend",
        "-v",
        "--vocabulary",
        metavar="VOCAB",
        help=f"the vocabulary to go on from: {options.VOCABULARY_HELP}",
    )
    twice = " and ".join(name for name, style in styles.items() if style.defaults.get("min_frequency") == 2)
    add(
        "--min-frequency", type=positive, metavar="N", help=f"learn nothing rarer (default: 1; 2 for {twice})"
    )
    add(
        "--max-token-length", type=positive, metavar="N", help="in bytes, or characters if it is made of them"
    )
    add("--special-token", action="append", default=[], metavar="TOKEN", help="repeat it for each")
    add("--script", action="append", default=[], metavar="NAME",
        help="with --extend: learn only this script, such as Devanagari; repeat it for each")  # fmt: skip
    training_runs.add_arguments(parser)


def run(arguments: Namespace) -> None:
    base = None
    if arguments.extend:
        base = options.open_vocabulary(arguments.extend, arguments.pattern, pattern_has_use=True)
    wanted = TrainingOptions(
        vocab_size=arguments.vocab_size,
        merges=arguments.merges,
        pattern=_pattern(arguments.pattern, base),
        style=arguments.style,
        min_frequency=arguments.min_frequency,
        max_token_length=arguments.max_token_length,
        special_tokens=tuple(arguments.special_token),
        extend=base,
        scripts=tuple(arguments.script),
    )
    _report(training_runs.run_and_save(arguments, wanted, "Training"), arguments.json)


def _pattern(given: str | None, base: Tokenizer | None) -> str:
    """The pattern to train with.

    With a base, the default, "gpt2", means the base's own split. So a "gpt2" that was typed becomes its
    other name, "r50k".
    """
    if given is None or (base and base.splitters == splitters_for(given) and base.model.byte_level):
        return DEFAULT_PATTERN
    return "r50k" if base and given == DEFAULT_PATTERN else given


def _report(saved: training_runs.Saved, as_json: bool) -> None:
    history = saved.history
    steps, size = len(history), history.sizes[Sample.TRAINING]
    if as_json:
        merges = steps if history.step_name == "merge" else 0
        print_json({**saved.as_json(), "merges": merges, "ran_out": bool(history.shortfall)})
        return
    if history.options.extend:
        saved.print_findings()
    first, after = history.lengths[[0, -1], Sample.TRAINING].tolist()
    before = history.base_lengths[Sample.TRAINING] if history.options.extend else first
    change = f", down from {before:,}" if before > after else ""
    rows = [
        ("Vocabulary size", f"{history.size(steps):,} tokens, after {counted(steps, history.step_name)}"),
        ("Training text", f"{describe_size(size)} in {after:,} tokens{change}"),
        ("Bytes per token", f"{size / max(1, after):.2f}"),
    ]
    if ratio := history.compression(steps):
        rows.append(("Compression ratio", f"{ratio:.2f} to 1, with the pair table"))
    print_table((), [*rows, *saved.rows()])
