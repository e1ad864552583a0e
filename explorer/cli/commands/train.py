"""Train a BPE vocabulary on your text, or extend an existing one.

Files and folders are streamed; their order does not matter. If the pairs run out, what was learned is saved.

examples:
  tokenizer-explorer train corpus/ --vocab-size 32000 -o tokenizer.json
  tokenizer-explorer train tickets.csv --column body --extend gpt2 --merges 2000 -o extended.json
  tokenizer-explorer train corpus.en --style subword-nmt --merges 10000 -o bpe.codes
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from explorer import formats
from explorer.analysis.compare.corpus.extracts import training_corpus
from explorer.base.errors import ExplorerError
from explorer.base.limits import describe_size
from explorer.cli import options
from explorer.cli.output import print_json, print_table, progress_bar, warn
from explorer.training import saving
from explorer.training.history import History, Sample
from explorer.training.lesson import EXAMPLE
from explorer.training.options import BYTE_LEVEL, DEFAULT_PATTERN, DEFAULT_SIZE, STYLES, SUBWORD_NMT, Options
from explorer.training.piece_counts import Corpus
from explorer.training.run import Training


def add_arguments(parser: ArgumentParser) -> None:
    add, positive = parser.add_argument, options.positive
    add("files", nargs="+", metavar="FILE", help="text files, folders, or - for standard input")
    add("-o", "--output", required=True, type=Path, metavar="OUT",
        help="ending in .json, .tiktoken, .codes or vocab.json, which picks the format")  # fmt: skip
    add("--overwrite", action="store_true", help="replace OUT if it exists")
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--vocab-size", type=positive, default=DEFAULT_SIZE, metavar="N",
                      help=f"tokens in all, with those of --extend (default: {DEFAULT_SIZE})")  # fmt: skip
    goal.add_argument("--merges", type=positive, metavar="N", help="the number of new merges")
    add("--style", choices=STYLES, default=BYTE_LEVEL, help="subword-nmt is characters with </w>")
    add("--pattern", help="how text is split: gpt2 (the default), cl100k, o200k, digits, whitespace, none "
        "or a regex; with --extend, only for a rank file that we do not know")  # fmt: skip
    add("--extend", metavar="VOCAB", help=f"the vocabulary to go on from: {options.VOCABULARY_HELP}")
    add(
        "--min-frequency", type=positive, metavar="N", help="merge no rarer pair (default: 1; subword-nmt: 2)"
    )
    add(
        "--max-token-length", type=positive, metavar="N", help="in bytes, or characters if it is made of them"
    )
    add("--special-token", action="append", default=[], metavar="TOKEN", help="repeat it for each")
    add("--threads", type=positive, metavar="N", help="for counting; the result is the same")
    options.add_column(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    base = options.open_vocabulary(arguments.extend, arguments.pattern) if arguments.extend else None
    wanted = Options(
        vocab_size=arguments.vocab_size,
        merges=arguments.merges,
        pattern=DEFAULT_PATTERN if base or arguments.pattern is None else arguments.pattern,
        style=arguments.style,
        min_frequency=arguments.min_frequency,
        max_token_length=arguments.max_token_length,
        special_tokens=tuple(arguments.special_token),
        extend=base,
    )
    format = _format(arguments.output, arguments.style)
    _check_output(arguments.output, format, arguments.overwrite, wanted)

    corpus = training_corpus(arguments.files, arguments.column, arguments.encoding)
    with progress_bar("Reading") as progress:
        training = Training(corpus, wanted, threads=arguments.threads, progress=progress)
    with progress_bar("Merging", " merges") as progress:
        history = training.finish(progress)
    tokenizer = history.tokenizer()
    written = formats.write(tokenizer, arguments.output, format=format, overwrite=arguments.overwrite)
    for message in filter(None, (*history.notes, history.shortfall)):
        warn(message)
    _report(history, written, saving.left_out(tokenizer, format), arguments.json)


def _format(output: Path, style: str) -> str:
    """subword-nmt's users give their codes any name, such as bpe.ref."""
    known = output.name.lower().endswith(tuple(export.suffix for export in formats.EXPORTS.values()))
    return "codes" if style == SUBWORD_NMT and not known else formats.format_of(output)


def _check_output(output: Path, format: str, overwrite: bool, wanted: Options) -> None:
    """A long run must not end in a refusal that could have come first."""
    for path in formats.export_paths(output, format):
        options.check_output(path, overwrite)
    one_merge = replace(wanted, merges=1, min_frequency=1, max_token_length=None)
    try:
        trial = Training(Corpus(texts=(EXAMPLE.encode(),)), one_merge).finish().tokenizer()
    except ExplorerError:
        return  # such as a regex that matches none of the example; the real run will say what matters
    if refusal := saving.refusal(trial, format):
        raise ExplorerError(refusal)


def _report(history: History, written: list[Path], left_out: str, as_json: bool) -> None:
    merges, size = len(history), history.sizes[Sample.TRAINING]
    before, after = history.lengths[[0, -1], Sample.TRAINING].tolist()
    if as_json:
        counts = {"vocab_size": history.size(merges), "merges": merges, "bytes": size, "tokens": after}
        notes = [*history.notes, *([f"This format does not store {left_out}."] if left_out else [])]
        print_json({**counts, "ran_out": history.ran_out, "written": list(map(str, written)), "notes": notes})
        return
    rows = [
        ("Vocabulary size", f"{history.size(merges):,} tokens, {merges:,} of them from new merges"),
        ("Training text", f"{describe_size(size)} in {after:,} tokens, down from {before:,}"),
        ("Bytes per token", f"{size / max(1, after):.2f}"),
    ]
    if history.options.pattern == "none":
        rows.append(("Compression ratio", f"{history.compression(merges):.2f} to 1, with the pair table"))
    rows.append(("Saved as", ", ".join(map(str, written))))
    print_table((), [*rows, ("Not in this format", left_out)] if left_out else rows)
