"""The options that `count` and `compare` share: which files are read, and where the work runs."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from explorer.cli import options

if TYPE_CHECKING:
    from explorer.corpus.running import Runner
    from explorer.corpus.source import Corpus


def add_arguments(parser: ArgumentParser, *, gitignore: bool) -> None:
    """`gitignore` is whether the command follows .gitignore unless it is told otherwise."""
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
    where("--threads", type=options.positive, metavar="N", help="default: one a core; the result is the same")


def corpus(arguments: Namespace, **settings: Any) -> "Corpus":
    from explorer.corpus.source import Corpus

    return Corpus(
        tuple(arguments.files),
        arguments.column,
        charset=arguments.encoding,
        gitignore=arguments.gitignore,
        excludes=tuple(arguments.exclude),
        **settings,
    )


def runner(arguments: Namespace) -> "Runner[Any]":
    from explorer.corpus.cluster import chosen_runner

    return chosen_runner(arguments.cluster, arguments.threads)
