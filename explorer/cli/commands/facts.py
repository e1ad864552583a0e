"""Show a vocabulary's algorithm, size, pipeline, special tokens and source.

examples:
  tokenizer-explorer facts gpt-4o
  tokenizer-explorer facts ./model.gguf --json
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from explorer.cli import options
from explorer.cli.output import bold, print_json, print_table, printable

_LISTED = 20


def add_arguments(parser: ArgumentParser) -> None:
    options.add_sole_vocabulary(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> None:
    from explorer.analysis.vocabulary.facts import describe, facts, role_words

    tokenizer = options.open_vocabulary(arguments.vocabulary, arguments.pattern)
    found = facts(tokenizer)
    if arguments.json:
        print_json(asdict(found))
        return
    print(bold(printable(found.name)))
    print_table((), [*describe(tokenizer, found), *(("Note", note) for note in found.notes)])
    if found.special_tokens:
        print()
        rows = ((str(token.id), token.text, role_words(token)) for token in found.special_tokens[:_LISTED])
        print_table(("id", "token", "role"), rows)
    if len(found.special_tokens) > _LISTED:
        print(f"and {len(found.special_tokens) - _LISTED:,} more, which --json lists")
