"""Split a text into tokens, and count them.

The text is taken exactly as it is: line ends are not translated, and a last newline counts.

examples:
  tokenizer-explorer encode -v gpt-4o prompt.txt
  tokenizer-explorer encode -v gpt2 --text 'Hello, world' --count
  printf 'Hello, world' | tokenizer-explorer encode -v gpt2 --json
"""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from explorer.analysis.id_lists import IdFormat, spell_tokens
from explorer.base.phrases import counted
from explorer.cli import options
from explorer.cli.output import bold, printable, token_painters, warn_about

if TYPE_CHECKING:
    from explorer.core.encoding import Encoding

_BATCH = 1 << 16  # tokens turned into Python objects at a time


def add_arguments(parser: ArgumentParser) -> None:
    options.add_text(parser)
    options.add_vocabulary(parser)
    options.add_encoding(parser)
    options.add_special_tokens(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the count, ids and byte spans as JSON")
    form.add_argument("--ids", action="store_true", help="print only the ids, parted by spaces")
    form.add_argument("--count", action="store_true", help="print only the number of tokens")
    form.add_argument(
        "--segment", action="store_true", help="print the text as subword-nmt does: low@@ est; needs codes"
    )


def run(arguments: Namespace) -> None:
    tokenizer = options.open_vocabulary(arguments.vocabulary, arguments.pattern)
    text = options.given_text(arguments)
    if arguments.segment:
        from explorer.formats.codes import segment

        sys.stdout.buffer.write(segment(tokenizer, text).encode())
        return
    encoding = tokenizer.encode(text, **options.special_tokens(arguments))
    if arguments.json:
        _print_json(encoding)
    elif arguments.ids:
        print(spell_tokens(tokenizer, encoding.ids, IdFormat.IDS))
    elif arguments.count:
        print(len(encoding))
    else:
        _print_tokens(encoding)
        _print_summary(encoding, len(text))
    sys.stdout.flush()
    warn_about(encoding)


def _batches(encoding: "Encoding") -> range:
    return range(0, len(encoding), _BATCH)


def _print_json(encoding: "Encoding") -> None:
    """In batches: as one Python object, the tokens of a large file would take a hundred times its size."""
    write = sys.stdout.write
    write(f'{{"count": {len(encoding)}, "ids": [')
    for first in _batches(encoding):
        write(", " * bool(first) + str(encoding.ids[first : first + _BATCH].tolist())[1:-1])
    write('], "spans": [')
    for first in _batches(encoding):
        starts, ends = (part[first : first + _BATCH].tolist() for part in (encoding.starts, encoding.ends))
        write(", " * bool(first) + ", ".join(map("[{}, {}]".format, starts, ends)))
    write("]}\n")


def _print_tokens(encoding: "Encoding") -> None:
    """A line for each token. Its text comes last, so that no row needs measuring: there may be millions."""
    if not len(encoding):
        return
    digits = max(len(str(encoding.ids.max())), len("id"))
    places = max(len(str(len(encoding.data))), len("start"))
    print(bold(f"{'id':>{digits}}  {'start':>{places}}  {'end':>{places}}  token"))
    shown: dict[int, list[str]] = {}  # each token, as each painter marks it
    painters = token_painters()
    for first in _batches(encoding):
        columns = (
            part[first : first + _BATCH].tolist() for part in (encoding.ids, encoding.starts, encoding.ends)
        )
        lines = []
        for index, (id, start, end) in enumerate(zip(*columns, strict=True), first):
            if id not in shown:
                text = printable(encoding.tokenizer.token_text(id))
                shown[id] = [paint(text) for paint in painters]
            token = shown[id][index % len(painters)]
            lines.append(f"{id:{digits}}  {start:{places}}  {end:{places}}  {token}\n")
        sys.stdout.write("".join(lines))
    print()


def _print_summary(encoding: "Encoding", characters: int) -> None:
    count, size = len(encoding), len(encoding.data)
    tokens = bold(counted(count, "token"))
    amounts = f"{counted(characters, 'character')}, {counted(size, 'byte')}"
    ratio = f", {size / count:.2f} bytes per token" if count else ""
    print(f"{tokens} in {printable(encoding.tokenizer.label)}: {amounts}{ratio}")
    if not encoding.lossless and (change := encoding.loss.describe()):
        print(f"Decoding does not give the text back: {change}.")
