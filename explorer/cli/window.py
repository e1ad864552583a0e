"""See how language models split text into tokens, and why. Without a command, this opens the window.

examples:
  tokenizer-explorer                                   the window, as you left it
  tokenizer-explorer prompt.txt -v gpt-4o -v gpt2      a file, under vocabularies A and B
  tokenizer-explorer encode -v gpt-4o prompt.txt       its tokens and their count
"""

import os
import sys
from argparse import ArgumentParser, Namespace

from explorer.base.errors import ExplorerError
from explorer.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a text file to open")
    options.add_vocabulary(parser, many=True, required=False)
    options.add_encoding(parser)


def run(arguments: Namespace) -> None:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):  # Qt would abort
        raise ExplorerError("There is no display for the window. The commands need none: see --help.")
    try:
        from explorer.gui import run as run_window
    except ImportError as error:
        raise ExplorerError(
            f"Qt cannot start: {error}. Install that library with your system's packages."
        ) from None
    status = run_window(
        arguments.vocabularies, arguments.file, encoding=arguments.encoding, pattern=arguments.pattern
    )
    if status:
        sys.exit(status)
