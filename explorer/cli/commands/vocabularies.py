"""List the vocabularies that can be named, or those that fit a search.

Any Hub id, file or folder can be named too. This command never uses the network.

examples:
  tokenizer-explorer vocabularies
  tokenizer-explorer vocabularies llama
"""

from argparse import ArgumentParser, Namespace

from explorer.base.errors import ExplorerError
from explorer.cli import options
from explorer.cli.output import print_json, print_table, warn
from explorer.library.choices import choices, remove, search


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="WORD", help="a model's name, or part of it")
    parser.add_argument(
        "--remove",
        metavar="VOCAB",
        help="delete one of your own vocabularies, or a download so that it is fetched anew",
    )
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    if arguments.remove:
        remove(arguments.remove)
        return
    available, problems = choices()
    for problem in problems:
        warn(problem)
    query = " ".join(arguments.words)
    found = search(available, query)
    if arguments.json:
        rows = [{"name": c.spec, "title": c.title, "about": c.detail, "status": c.status} for c in found]
        print_json({"vocabularies": rows})
    elif found:
        print_table(
            ("name", "title", "status", "about"), ((c.spec, c.title, c.status, c.detail) for c in found)
        )
    else:
        raise ExplorerError(
            f"No vocabulary fits {query!r}. Any Hub id (owner/name), file or folder can be named."
        )
