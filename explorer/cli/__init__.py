"""The command line. Only the chosen command's module is imported, so that the window opens fast."""

import argparse
import atexit
import errno
import gc
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from explorer import __version__
from explorer.base.errors import ExplorerError
from explorer.base.storage import disk_error
from explorer.cli import commands
from explorer.cli.output import PROGRAM, complain

_USAGE, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141  # the last two are what a shell reports for those signals


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"{message}. See `{self.prog} --help`.")
        sys.exit(_USAGE)


def command_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))


def _command(name: str) -> ModuleType:
    return import_module(f"explorer.cli.commands.{name}")


def _summary(name: str) -> str:
    return (_command(name).__doc__ or "").splitlines()[0]


def _add_arguments(module: ModuleType, parser: argparse.ArgumentParser) -> None:
    """A command whose first argument is a vocabulary takes it after `-v` too, as the others do."""
    module.add_arguments(parser)
    with suppress(argparse.ArgumentError):  # it has a -v of its own
        about = "the same as naming VOCAB first"
        parser.add_argument("-v", "--vocabulary", dest="first", action="append", metavar="VOCAB", help=about)
        parser.set_defaults(first=[])


def _parsed(parser: _Parser, words: list[str]) -> argparse.Namespace:
    if parser.get_default("first") is not None:
        flag = _Parser(parser.prog, add_help=False, allow_abbrev=False)
        flag.add_argument("-v", "--vocabulary", action="append", default=[])
        named, others = flag.parse_known_args(words)
        words = [*named.vocabulary, *others]
    return parser.parse_intermixed_args(words)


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
    _add_arguments(module, parser)
    return parser


def _run(words: list[str]) -> int:
    if words and words[0] in command_names():
        module = _command(words[0])
        return module.run(_parsed(_parser(f"{PROGRAM} {words[0]}", module), words[1:])) or 0
    window = import_module("explorer.cli.window")
    parser = _parser(PROGRAM, window)
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    parser.add_argument("--completion", choices=("bash", "zsh"), help="print this shell's completion script")
    if {"-h", "--help"} & set(words):
        rows = (f"  {name:14}{_summary(name)}\n" for name in command_names())
        parser.epilog = f"commands (each has its own --help):\n{''.join(rows)}\n{parser.epilog}"
    if words and not words[0].startswith("-") and not os.path.lexists(words[0]):
        parser.error(f"{words[0]!r} is neither a file nor a command ({', '.join(command_names())})")
    arguments = parser.parse_intermixed_args(words)
    if arguments.completion:
        from explorer.cli.completion import completion_script

        listed = [(name, _summary(name), partial(_add_arguments, _command(name))) for name in command_names()]
        print(completion_script(arguments.completion, listed))
    else:
        window.run(arguments)
    return 0


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    if words is None:  # the process is ours
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a thread for each core
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own holds 30 to 50 MB more
        gc.set_threshold(100_000)  # collecting during imports and at exit is a seventh of a short run
        atexit.register(gc.freeze)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the shell, or started by pythonw
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            # The terminal's encoding may lack the text's script.
            stream.reconfigure(errors="backslashreplace")
            # Windows gives a pipe the old code page, and would double the \r of a text's own \r\n.
            if sys.platform == "win32" and not stream.isatty():
                stream.reconfigure(newline="\n")
                if "PYTHONIOENCODING" not in os.environ:
                    stream.reconfigure(encoding="utf-8", errors="backslashreplace")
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
        on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
        if isinstance(error, BrokenPipeError) or on_windows:
            return _PIPE_CLOSED
        complain(str(disk_error("use", error.filename or "standard output", error)))
        return 1
