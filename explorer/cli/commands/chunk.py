"""Cut a text into chunks that each fit a number of tokens.

A chunk ends at the best break in reach: a paragraph, a line, a sentence or a word. Each is printed as a line
of JSON with its text, its start and end in characters, and its number of tokens.

examples:
  tokenizer-explorer chunk -v gpt-4o book.txt --size 512
  tokenizer-explorer chunk -v bert book.txt --size 512 --overlap 64 --add-special
"""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from explorer.cli import options
from explorer.cli.output import warn_about


def add_arguments(parser: ArgumentParser) -> None:
    options.add_text(parser)
    options.add_vocabulary(parser)
    add = parser.add_argument
    add("--size", type=options.positive, required=True, metavar="N", help="the most tokens in a chunk")
    add("--overlap", type=options.whole, default=0, metavar="N", help="about how many tokens to repeat")
    options.add_encoding(parser)
    options.add_special_tokens(parser)


def run(arguments: Namespace) -> None:
    tokenizer = options.open_vocabulary(arguments.vocabulary, arguments.pattern)
    text = options.given_text(arguments)
    special = options.special_tokens(arguments)
    for chunk in tokenizer.chunks(text, arguments.size, arguments.overlap, **special):
        print(json.dumps(asdict(chunk)))
    warn_about(tokenizer.encode(text, **special))
