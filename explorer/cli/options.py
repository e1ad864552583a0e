"""The options that several commands share, so that each is spelled and explained once."""

import os
import sys
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.base.errors import ExplorerError, PatternNeeded
from explorer.base.numbers import parse_count
from explorer.base.storage import disk_errors
from explorer.base.textfile import STANDARD_INPUT, guess_warning
from explorer.cli.output import complain, progress_bar, warn

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

VOCABULARY_HELP = (
    "a name such as gpt-4o (the `vocabularies` command lists them), a Hub id, a file or a folder"
)


DEFAULT_VARIABLE = "TOKENIZER_EXPLORER_VOCABULARY"


class _Vocabulary(Action):
    """The first `-v` replaces the default. A second is refused where only one would be used."""

    def __call__(self, parser: ArgumentParser, arguments: Namespace, value: object, _: object = None) -> None:
        given = vars(arguments).setdefault("given_vocabularies", [])
        given.append(value)
        many = self.dest == "vocabularies"
        if len(given) > 1 and not many:
            parser.error("this command takes one vocabulary; `compare` takes several")
        setattr(arguments, self.dest, given if many else value)


def add_vocabulary(parser: ArgumentParser, *, many: bool = False, required: bool = True) -> None:
    """`-v`, as `arguments.vocabulary` or, with `many`, the list `arguments.vocabularies`; and `--pattern`.

    Where one is required, the environment may name it instead.
    """
    default = (required and os.environ.get(DEFAULT_VARIABLE)) or None
    parser.add_argument(
        "-v",
        "--vocabulary",
        dest="vocabularies" if many else "vocabulary",
        action=_Vocabulary,
        default=([default] if default else []) if many else default,
        required=required and not default,
        metavar="VOCAB",
        help=VOCABULARY_HELP
        + "; repeat it for each vocabulary" * many
        + f" (default: ${DEFAULT_VARIABLE})" * required,
    )
    add_pattern(parser)


def add_sole_vocabulary(parser: ArgumentParser) -> None:
    """`arguments.vocabulary`, for a command that has no other argument without a flag; and `--pattern`."""
    about = f"{VOCABULARY_HELP} (default: ${DEFAULT_VARIABLE})"
    if default := os.environ.get(DEFAULT_VARIABLE):
        parser.add_argument("vocabulary", nargs="?", default=default, metavar="VOCAB", help=about)
    else:
        parser.add_argument("vocabulary", metavar="VOCAB", help=about)
    add_pattern(parser)


def add_pattern(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--pattern",
        help="how a rank file that we do not know splits text: gpt2, cl100k, o200k, llama3, qwen2, another "
        "known name, or a regex; remembered for that file",
    )


def add_column(parser: ArgumentParser) -> None:
    """`arguments.column`: None, or a list of names."""
    about = "the column or JSON field that holds the text; repeat it for several"
    parser.add_argument("--column", action="append", metavar="NAME", help=about)


def add_lines(parser: ArgumentParser) -> None:
    parser.add_argument("--lines", action="store_true", help="take each line of plain text as a document")


def add_corpus_run(parser: ArgumentParser, *, gitignore: bool) -> None:
    """For `count` and `compare`: which files are read, and where the work runs.

    `gitignore` is whether the command follows .gitignore unless it is told otherwise.
    """
    add = parser.add_argument
    add(
        "--template",
        metavar="FILE",
        help="for chats: a Jinja template, or the name of one of the vocabulary's",
    )
    add("--exclude", action="append", default=[], metavar="PATTERN", help="as in .gitignore; may be repeated")
    if gitignore:
        add("--no-gitignore", dest="gitignore", action="store_false", help="count what .gitignore leaves out")
    else:
        add("--gitignore", action="store_true", help="pass over what .gitignore leaves out")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--cluster", metavar="ADDRESS", help="count on the Dask cluster that has this scheduler")
    where("--threads", type=positive, metavar="N", help="default: one a core; the result is the same")


def add_corpus(parser: ArgumentParser, purpose: str) -> None:
    """An optional `--corpus`, and how to read it, for `corpus_arguments`."""
    parser.add_argument("--corpus", action="append", metavar="PATH", help=purpose)
    add_column(parser)
    add_lines(parser)
    add_encoding(parser)


def corpus_arguments(arguments: Namespace) -> dict[str, Any]:
    """The options of `add_corpus`, as `explorer.audit` and `explorer.diff` take them."""
    if not arguments.corpus and (arguments.column or arguments.lines):
        raise ExplorerError("--column and --lines say how to read a corpus. Pass --corpus PATH too.")
    return {name: vars(arguments)[name] for name in ("corpus", "column", "lines", "encoding")}


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", metavar="NAME", help="the text's encoding, such as utf-16 or cp1252 (default: detected)"
    )


def add_text(parser: ArgumentParser) -> None:
    """A file, `--text` or standard input, for `given_text`."""
    parser.add_argument("file", nargs="?", metavar="FILE", help="the text (default: -, standard input)")
    parser.add_argument("--text", help="the text itself, in place of a file")


def add_special_tokens(parser: ArgumentParser) -> None:
    """`special_tokens` gives these options as `Tokenizer.encode` takes them."""
    parser.add_argument(
        "--no-parse-special",
        dest="parse_special",
        action="store_false",
        help="read the spelling of a special token, such as <|endoftext|>, as plain text",
    )
    parser.add_argument("--add-special", action="store_true", help="add the model's start and end tokens")


def special_tokens(arguments: Namespace) -> dict[str, Any]:
    return {"parse_special": arguments.parse_special, "add_special": arguments.add_special}


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for programs")


def whole(text: str) -> int:
    """An argument type: a whole number from 0 up, such as 32000, 32,000, 32k or 1M."""
    try:
        return parse_count(text)
    except ExplorerError as error:
        raise ArgumentTypeError(str(error)) from None


def positive(text: str) -> int:
    """As `whole`, from 1 up."""
    if (count := whole(text)) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return count


def integer(text: str) -> int:
    """As `whole`, perhaps after a minus sign."""
    return -whole(text[1:]) if text.startswith("-") else whole(text)


def open_vocabulary(spec: str, pattern: str | None = None, *, pattern_has_use: bool = False) -> "Tokenizer":
    """`load`, with a progress bar, and its count notes as warnings. `pattern` is for a file with none.

    For any other it gives a warning, unless the command has another use for it.
    """
    tokenizer = _loaded(spec, pattern, pattern_has_use)
    for note in tokenizer.count_notes:
        warn(f"{tokenizer.label}: {note}")
    return tokenizer


def _loaded(spec: str, pattern: str | None, pattern_has_use: bool) -> "Tokenizer":
    from explorer.library.loading import load, load_answered, title

    with progress_bar(f"Opening {title(spec)}") as progress:
        if not pattern:
            try:
                return load(spec, progress=progress)
            except PatternNeeded as error:
                raise PatternNeeded(f"{error} The option is --pattern.") from None
        tokenizer, needed = load_answered(spec, pattern, progress=progress)
    if not (needed or pattern_has_use):
        warn(f"--pattern is not used for {tokenizer.label}, which has its own.")
    return tokenizer


def check_output(path: Path, overwrite: bool) -> None:
    """Refuse an output path that exists or cannot be written. Call it before the work starts."""
    with disk_errors("write", path):
        if path.is_file() and not overwrite:
            raise ExplorerError(f"{path} already exists. Choose another name, or pass --overwrite.")
        if path.is_dir():
            raise ExplorerError(f"Cannot write {path}: it is a folder. Name a file.")
        if path.exists() and not path.is_file():  # a device or a pipe
            return
        folder = next(each for each in Path(os.path.realpath(path)).parents if each.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ExplorerError(f"Cannot write {path}: {folder} is read-only or no folder. Choose another place.")


def given_text(arguments: Namespace) -> str:
    if arguments.text is None:
        return read_input(arguments.file or STANDARD_INPUT, arguments.encoding)
    if arguments.file is not None:
        raise ExplorerError("Give either a file or --text, not both.")
    return str(arguments.text)


def read_input(path: str, encoding: str | None) -> str:
    """The exact text of a file or "-", with a warning if it was extracted or its encoding was guessed."""
    from explorer.corpus.one_text import read_one_text

    if path == STANDARD_INPUT and sys.stdin and sys.stdin.isatty():
        complain(f"Type the text, then Ctrl-{'Z and Enter' if sys.platform == 'win32' else 'D'}.")
    file, notes = read_one_text(Path(path), encoding)
    for note in notes:
        warn(note)
    if not file.certain:
        name = "standard input" if path == STANDARD_INPUT else path
        warn(f"{guess_warning(name, file.charset)} If that is wrong, pass --encoding.")
    return file.text
