"""The command line. Only the chosen command's module is imported, so that the window opens fast."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from explorer import __version__
from explorer.base.errors import ExplorerError
from explorer.base.storage import disk_error
from explorer.cli.output import PROGRAM, complain

_USAGE, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141  # the last two are what a shell reports for those signals


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"{message}. See `{self.prog} --help`.")
        sys.exit(_USAGE)


def command_names() -> list[str]:
    return sorted(path.stem for path in (Path(__file__).parent / "commands").glob("[!_]*.py"))


def _command(name: str) -> ModuleType:
    return import_module(f"explorer.cli.commands.{name}")


def _parser(program: str, module: ModuleType) -> _Parser:
    description, heading, examples = (module.__doc__ or "").partition("examples:")
    # An abbreviated flag that works today would stop working when a later release adds a similar one.
    parser = _Parser(
        program,
        description=description,
        epilog=heading + examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    module.add_arguments(parser)
    return parser


def _run(words: list[str]) -> int:
    if words and words[0] in command_names():
        module = _command(words[0])
        return module.run(_parser(f"{PROGRAM} {words[0]}", module).parse_intermixed_args(words[1:])) or 0
    window = import_module("explorer.cli.window")
    parser = _parser(PROGRAM, window)
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    if {"-h", "--help"} & set(words):
        rows = (f"  {name:14}{(_command(name).__doc__ or '').splitlines()[0]}\n" for name in command_names())
        parser.epilog = f"commands (each has its own --help):\n{''.join(rows)}\n{parser.epilog}"
    if words and not words[0].startswith("-") and not os.path.lexists(words[0]):
        parser.error(f"{words[0]!r} is neither a file nor a command ({', '.join(command_names())})")
    window.run(parser.parse_intermixed_args(words))
    return 0


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the shell, or started by pythonw
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="backslashreplace"
        )  # the terminal's encoding may lack the text's script
    try:
        try:
            return _run(list(sys.argv[1:] if words is None else words))
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        complain("Interrupted.")
        return _INTERRUPTED
    except ExplorerError as error:
        complain(str(error))
        return 1
    except MemoryError:
        complain("Out of memory. Close other programs, or use a smaller text or vocabulary.")
        return 1
    except OSError as error:
        if error.filename is None:  # Python flushes once more on its way out, which would fail again
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        complain(str(disk_error("use", error.filename or "standard output", error)))
        return 1
