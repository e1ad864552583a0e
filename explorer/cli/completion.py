"""The scripts that make bash and zsh complete commands, flags, vocabulary names and files."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterable

import shtab

from explorer.cli.output import PROGRAM
from explorer.library.catalogue import Provider, entries

_FUNCTION = "_tokenizer_explorer_vocabularies"
_OFFER_NAMES_AND_FILES = {
    "bash": '{function}() {{ compgen -W "{names}" -- "$1"; compgen -f -- "$1"; }}',
    "zsh": "{function}() {{ compadd {names}; _files }}",
}


def completion_script(
    shell: str, commands: Iterable[tuple[str, str, Callable[[ArgumentParser], object]]]
) -> str:
    """Each of `commands` is its name, its summary, and the function that adds its arguments."""
    parser = ArgumentParser(PROGRAM)
    subparsers = parser.add_subparsers()
    for name, summary, add_arguments in commands:
        command = subparsers.add_parser(name, help=summary)
        add_arguments(command)
        for action in command._actions:
            if action.metavar == "VOCAB":
                action.complete = {shell: _FUNCTION}  # type: ignore[attr-defined]
            elif action.nargs != 0 and not action.choices and _names_a_file(action.metavar):
                action.complete = shtab.FILE  # type: ignore[attr-defined]
    names = " ".join(entry.name for entry in entries() if entry.provider != Provider.PRIVATE)
    preamble = _OFFER_NAMES_AND_FILES[shell].format(function=_FUNCTION, names=names)
    return str(shtab.complete(parser, shell, preamble=preamble))


def _names_a_file(metavar: object) -> bool:
    return any(word in str(metavar) for word in ("FILE", "PATH", "FOLDER", "OUT"))
