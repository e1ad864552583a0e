"""What the commands `train` and `prune` share: their corpus, their output, and the run between the two."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from explorer import formats
from explorer.base.errors import ExplorerError
from explorer.cli import options
from explorer.cli.output import printable, progress_bar, warn
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.source import Corpus
from explorer.training import export_checks
from explorer.training.history import History, Sample
from explorer.training.interface import Style
from explorer.training.options import TrainingOptions
from explorer.training.run import EXAMPLE, Training
from explorer.training.styles import style_for, with_defaults
from explorer.training.verdict import Findings, findings
from explorer.training.weights import by_path


@dataclass(frozen=True)
class Saved:
    history: History
    findings: Findings
    written: list[Path]
    left_out: str  # what the format does not store
    cautions: list[str]

    def as_json(self) -> dict[str, Any]:
        history = self.history
        left_out = [f"This format does not store {self.left_out}."] if self.left_out else []
        answer = {
            "vocab_size": history.size(len(history)),
            "bytes": history.sizes[Sample.TRAINING],
            "tokens": int(history.lengths[-1, Sample.TRAINING]),
            "written": list(map(str, self.written)),
            "notes": [*filter(None, [self.findings.limit]), *history.notes, *self.cautions, *left_out],
        }
        if history.options.base:
            answer["base_tokens"] = history.base_lengths[Sample.TRAINING]
            answer["share_changed"] = self.findings.share_changed
        return answer

    def print_findings(self) -> None:
        sentences = filter(None, (self.findings.limit, self.findings.result, self.findings.cost))
        print(*map(printable, sentences), "", sep="\n")

    def rows(self) -> list[tuple[str, str]]:
        rows = [
            ("Saved as", ", ".join(str(path) for path in self.written if not path.is_dir())),
            ("Earlier tokenizer moved to", str(self.written[-1]) * self.written[-1].is_dir()),
            ("Not in this format", self.left_out),
        ]
        return [row for row in rows if row[1]]


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="text files, folders, or - for standard input")
    endings = ", ".join(export.suffix for export in formats.EXPORTS.values())
    add("-o", "--output", required=True, metavar="OUT",
        help=f"ending in one of {endings}, which picks the format; or in / for a model folder")  # fmt: skip
    add("--overwrite", action="store_true", help="replace OUT if it exists")
    add("--weight", action="append", default=[], type=_weight, metavar="PATH=N",
        help="count this file or folder N times, such as 5 or 0.5; repeat it for each")  # fmt: skip
    add("--threads", type=options.positive, metavar="N", help="for counting; the result is the same")
    options.add_column(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def _weight(word: str) -> tuple[str, float]:
    path, _, number = word.rpartition("=")
    with suppress(ValueError):
        if path:
            return path, float(number)
    raise ArgumentTypeError(f"give a file or folder and its weight, such as corpus/sw=5, not {word!r}")


def run_and_save(arguments: Namespace, wanted: TrainingOptions, doing: str) -> Saved:
    """`doing` names the progress bar."""
    format = _format(arguments.output, style_for(with_defaults(wanted)))
    _check_output(arguments.output, format, arguments.overwrite, wanted)
    corpus = Corpus(tuple(arguments.files), arguments.column, charset=arguments.encoding)
    weights = by_path([weight for _, weight in arguments.weight], [path for path, _ in arguments.weight])
    with progress_bar("Reading") as progress:
        training = Training(corpus, wanted, weights=weights, threads=arguments.threads, progress=progress)
    with progress_bar(doing, f" {training.history.step_name}s") as progress:
        history = training.finish(progress)
    tokenizer = history.tokenizer()
    written = formats.write(tokenizer, arguments.output, format=format, overwrite=arguments.overwrite)
    cautions = formats.cautions(tokenizer, format, written)
    if Sample.TRAINING in history.base_lossy:
        cautions.append("The base reads part of this text as unknown, which loses it and flatters its count.")
    for message in filter(None, (*history.notes, history.shortfall, *cautions)):
        warn(message)
    found = findings(history, len(history), tokenizer=tokenizer)
    return Saved(history, found, written, export_checks.left_out(tokenizer, format), cautions)


def _format(output: str, style: Style) -> str:
    try:
        format = formats.format_of(output)
    except ExplorerError:
        if style.export is None:
            raise
        return style.export
    # Codes may have any name, and such a vocabulary fits neither of these formats.
    return style.export if style.export and format in ("sentencepiece", "vocab.txt") else format


def _check_output(output: str, format: str, overwrite: bool, wanted: TrainingOptions) -> None:
    """A long run must not end in a refusal that could have come first."""
    for path in formats.export_paths(output, format):
        if not (format == formats.FOLDER and path.is_dir()):
            options.check_output(path, overwrite)
    if format == formats.FOLDER:
        options.check_output(Path(output, "tokenizer.json"), overwrite)
    trial = export_checks.writable(wanted.prune)[0] if wanted.prune else _trial(wanted)
    if trial and (refusal := export_checks.refusal(trial, format)):
        raise ExplorerError(refusal)


def _trial(wanted: TrainingOptions) -> Tokenizer | None:
    """A vocabulary of the kind that the run will give, from one step on a few words."""
    takes = style_for(wanted).defaults
    one_step = {"merges": 1, "min_frequency": 1, "max_token_length": None, "scripts": ()}
    changes: dict[str, Any] = {name: value for name, value in one_step.items() if name in takes}
    try:
        return Training(Corpus(texts=(EXAMPLE.encode(),)), replace(wanted, **changes)).finish().tokenizer()
    except ExplorerError:
        return None  # such as a regex that matches none of the example; the real run will say what matters
