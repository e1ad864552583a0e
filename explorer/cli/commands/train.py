"""Train a BPE, WordPiece or Unigram vocabulary on your text, or extend an existing one.

Files and folders are streamed; their order does not matter. If the pairs run out, what was learned is saved.

examples:
  tokenizer-explorer train corpus/ --vocab-size 32000 -o tokenizer.json
  tokenizer-explorer train tickets.csv --column body --extend gpt2 --merges 2000 -o extended.json
  tokenizer-explorer train corpus.en --style subword-nmt --merges 10000 -o bpe.codes
  tokenizer-explorer train en/ sw/ --style unigram --weight sw/=5 -o unigram.json
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from explorer import formats
from explorer.base.errors import ExplorerError
from explorer.base.limits import describe_size
from explorer.base.phrases import counted
from explorer.cli import options
from explorer.cli.output import print_json, print_table, progress_bar, warn
from explorer.corpus.documents import Corpus
from explorer.training import export_checks
from explorer.training.history import History, Sample
from explorer.training.interface import Style
from explorer.training.options import DEFAULT_PATTERN, DEFAULT_SIZE, DEFAULT_STYLE, TrainingOptions
from explorer.training.run import EXAMPLE, Training
from explorer.training.styles import new_styles, style_for, with_defaults
from explorer.training.weights import by_path


def add_arguments(parser: ArgumentParser) -> None:
    add, positive = parser.add_argument, options.positive
    add("files", nargs="+", metavar="FILE", help="text files, folders, or - for standard input")
    endings = ", ".join(export.suffix for export in formats.EXPORTS.values())
    add("-o", "--output", required=True, metavar="OUT",
        help=f"ending in one of {endings}, which picks the format; or in / for a model folder")  # fmt: skip
    add("--overwrite", action="store_true", help="replace OUT if it exists")
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--vocab-size", type=positive, default=DEFAULT_SIZE, metavar="N",
                      help=f"tokens in all, with those of --extend (default: {DEFAULT_SIZE})")  # fmt: skip
    goal.add_argument("--merges", type=positive, metavar="N", help="the number of new merges")
    styles = new_styles()
    add("--style", choices=styles, default=DEFAULT_STYLE, metavar="STYLE",
        help=f"one of {', '.join(styles)} (default: {DEFAULT_STYLE})")  # fmt: skip
    add("--pattern", help="how text is split: gpt2 (the default), cl100k, o200k, digits, whitespace, none "
        "or a regex; with --extend, only for a rank file that we do not know")  # fmt: skip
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
    add("--weight", action="append", default=[], type=_weight, metavar="PATH=N",
        help="count this file or folder N times, such as 5 or 0.5; repeat it for each")  # fmt: skip
    add("--threads", type=positive, metavar="N", help="for counting; the result is the same")
    options.add_column(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def _weight(word: str) -> tuple[str, float]:
    path, _, number = word.rpartition("=")
    with suppress(ValueError):
        if path:
            return path, float(number)
    raise ArgumentTypeError(f"give a file or folder and its weight, such as corpus/sw=5, not {word!r}")


def run(arguments: Namespace) -> None:
    base = options.open_vocabulary(arguments.extend, arguments.pattern) if arguments.extend else None
    wanted = TrainingOptions(
        vocab_size=arguments.vocab_size,
        merges=arguments.merges,
        pattern=DEFAULT_PATTERN if base or arguments.pattern is None else arguments.pattern,
        style=arguments.style,
        min_frequency=arguments.min_frequency,
        max_token_length=arguments.max_token_length,
        special_tokens=tuple(arguments.special_token),
        extend=base,
    )
    format = _format(arguments.output, style_for(with_defaults(wanted)))
    _check_output(arguments.output, format, arguments.overwrite, wanted)

    corpus = Corpus(tuple(arguments.files), arguments.column, charset=arguments.encoding)
    weights = by_path([weight for _, weight in arguments.weight], [path for path, _ in arguments.weight])
    with progress_bar("Reading") as progress:
        training = Training(corpus, wanted, weights=weights, threads=arguments.threads, progress=progress)
    with progress_bar("Training", f" {training.history.step_name}s") as progress:
        history = training.finish(progress)
    tokenizer = history.tokenizer()
    written = formats.write(tokenizer, arguments.output, format=format, overwrite=arguments.overwrite)
    cautions = formats.cautions(tokenizer, format, written)
    for message in filter(None, (*history.notes, history.shortfall, *cautions)):
        warn(message)
    _report(history, written, export_checks.left_out(tokenizer, format), arguments.json)


def _format(output: str, style: Style) -> str:
    try:
        format = formats.format_of(output)
    except ExplorerError:
        if style.export is None:
            raise
        return style.export
    # The first release wrote codes under such names, which no other format could hold.
    return style.export if style.export and format in ("sentencepiece", "vocab.txt") else format


def _check_output(output: str, format: str, overwrite: bool, wanted: TrainingOptions) -> None:
    """A long run must not end in a refusal that could have come first."""
    for path in formats.export_paths(output, format):
        if not (format == formats.FOLDER and path.is_dir()):
            options.check_output(path, overwrite)
    if format == formats.FOLDER:
        options.check_output(Path(output, "tokenizer.json"), overwrite)
    takes, one_merge = style_for(wanted).defaults, {"merges": 1, "min_frequency": 1, "max_token_length": None}
    changes: dict[str, Any] = {name: value for name, value in one_merge.items() if name in takes}
    try:
        trial = Training(Corpus(texts=(EXAMPLE.encode(),)), replace(wanted, **changes)).finish().tokenizer()
    except ExplorerError:
        return  # such as a regex that matches none of the example; the real run will say what matters
    if refusal := export_checks.refusal(trial, format):
        raise ExplorerError(refusal)


def _report(history: History, written: list[Path], left_out: str, as_json: bool) -> None:
    steps, size = len(history), history.sizes[Sample.TRAINING]
    before, after = history.lengths[[0, -1], Sample.TRAINING].tolist()
    if as_json:
        merges = steps if "merges" in style_for(history.options).defaults else 0
        counts = {"vocab_size": history.size(steps), "merges": merges, "bytes": size, "tokens": after}
        notes = [*history.notes, *([f"This format does not store {left_out}."] if left_out else [])]
        print_json(
            {**counts, "ran_out": bool(history.shortfall), "written": list(map(str, written)), "notes": notes}
        )
        return
    change = f", down from {before:,}" if before > after else ""
    rows = [
        ("Vocabulary size", f"{history.size(steps):,} tokens, after {counted(steps, history.step_name)}"),
        ("Training text", f"{describe_size(size)} in {after:,} tokens{change}"),
        ("Bytes per token", f"{size / max(1, after):.2f}"),
    ]
    if ratio := history.compression(steps):
        rows.append(("Compression ratio", f"{ratio:.2f} to 1, with the pair table"))
    rows.append(("Saved as", ", ".join(map(str, written))))
    print_table((), [*rows, ("Not in this format", left_out)] if left_out else rows)
