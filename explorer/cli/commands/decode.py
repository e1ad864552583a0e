"""Turn ids back into text.

Ids may be parted by spaces or commas, or be a list within JSON or a log line. Labels of -100 are skipped.
A pipe or a file gets the exact bytes, with no newline added.

examples:
  tokenizer-explorer decode -v gpt2 15496 11 995
  tokenizer-explorer encode -v gpt2 prompt.txt --ids | tokenizer-explorer decode -v gpt2
"""

import sys
from argparse import ArgumentParser, Namespace

from explorer.analysis.id_lists import find_ids
from explorer.base.textfile import STANDARD_INPUT
from explorer.cli import options
from explorer.cli.output import printable, warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="the ids (default: -, standard input)")
    options.add_vocabulary(parser)


def run(arguments: Namespace) -> None:
    tokenizer = options.open_vocabulary(arguments.vocabulary, arguments.pattern)
    piped = arguments.ids in ([], [STANDARD_INPUT])
    given = options.read_input(STANDARD_INPUT, None) if piped else " ".join(arguments.ids)
    ids, notes = find_ids(given)
    data = tokenizer.decode_bytes(ids)
    for note in notes:
        warn(note)
    if sys.stdout.isatty():
        print(*map(printable, data.decode(errors="backslashreplace").split("\n")), sep="\n")
    else:
        sys.stdout.buffer.write(data)
    if data.decode(errors="ignore").encode() != data:
        warn("Some of these ids hold only part of a character, so the text is not valid UTF-8.")
