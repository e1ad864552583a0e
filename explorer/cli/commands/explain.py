"""Say why a text splits as it does, and where its tokens go.

examples:
  tokenizer-explorer explain -v gpt-4o --text 2048000
  tokenizer-explorer explain -v gpt2 --text strawberry --steps
  tokenizer-explorer explain -v gpt2 --text strawberry --merges 1000
  tokenizer-explorer explain -v gpt-4o prompt.json --json
"""

import shutil
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

from explorer.analysis.explain.algorithms import walk
from explorer.analysis.explain.boundaries import Explanation, explain
from explorer.analysis.explain.explainer import Walk
from explorer.analysis.explain.near_forms import near_forms
from explorer.analysis.explain.piece_index import PieceIndex
from explorer.analysis.explain.rewrites import Saving, savings
from explorer.analysis.explain.token_kinds import breakdown
from explorer.analysis.explain.what_ifs import spread
from explorer.base.phrases import barred, counted, percent, spell, visible
from explorer.cli import options
from explorer.cli.output import bold, print_json, print_table, printable, progress_bar, warn
from explorer.core.encoding import Encoding
from explorer.core.tokenizer import Tokenizer


def add_arguments(parser: ArgumentParser) -> None:
    options.add_text(parser)
    options.add_vocabulary(parser)
    parser.add_argument("--steps", action="store_true", help="also step through each piece")
    parser.add_argument(
        "--limit",
        type=options.positive,
        default=100,
        metavar="N",
        help="put only the first N boundaries into words (default: 100)",
    )
    options.add_special_tokens(parser)
    options.add_encoding(parser)
    options.add_json(parser)
    what_if = parser.add_argument_group("what-ifs")
    what_if.add_argument("--merges", type=options.integer, metavar="N", help="keep only the first N merges")
    what_if.add_argument(
        "--split", metavar="PATTERN", help="split by a known pattern, digits, whitespace, none, or a regex"
    )
    what_if.add_argument(
        "--sample",
        type=float,
        metavar="X",
        help="sample a segmentation: X is the dropout probability for BPE, or the smoothing for Unigram",
    )
    what_if.add_argument(
        "--seed", type=options.integer, default=0, metavar="N", help="for --sample (default: 0)"
    )


def run(arguments: Namespace) -> None:
    original = options.open_vocabulary(arguments.vocabulary, arguments.pattern)
    text = options.given_text(arguments)
    unsampled = original if arguments.merges is None else original.truncated(arguments.merges)
    if arguments.split is not None:
        unsampled = unsampled.with_pattern(arguments.split)
    tokenizer = unsampled if arguments.sample is None else unsampled.sampled(arguments.sample, arguments.seed)

    special = options.special_tokens(arguments)
    explanation = explain(tokenizer, text, **special)
    encoding = explanation.encoding
    for warning in encoding.warnings:
        warn(warning)
    rewrites = savings(text, partial(tokenizer.encode, **special))
    walks = []
    if arguments.steps:
        plain = encoding if tokenizer is unsampled else unsampled.encode(text, **special)
        walks = list(_walks(plain, arguments.limit))
    if arguments.json:
        print_json(_as_json(explanation, rewrites, walks if arguments.steps else None, arguments.limit))
        return

    print(bold(printable(f"{tokenizer.label}: {counted(len(encoding), 'token')}")))
    if tokenizer is not original:
        print(f"The original needs {len(original.encode(text, **special)):,}.")
    if tokenizer is not unsampled:
        with progress_bar("Sampling", " samples") as progress:
            lengths = spread(unsampled, text, arguments.sample, arguments.seed, progress=progress, **special)
        print(lengths.describe())
    if loss := encoding.loss.describe():
        print(f"The tokens do not give the text back: {loss}.")
    _print_boundaries(explanation, arguments.limit)
    for _, steps in walks:
        _print_walk(tokenizer, steps)
    if len(text.split()) == 1:
        _print_near_forms(tokenizer, text)
    _print_costs(encoding, rewrites)


def _walks(encoding: Encoding, limit: int) -> Iterator[tuple[int, Walk]]:
    """The steps of each word among the first tokens, with its offset."""
    pieces, token = PieceIndex(encoding), 0
    while token < min(len(encoding), limit + 1):
        steps = walk(pieces, token)
        yield int(encoding.starts[steps.tokens.start]), steps
        token = steps.tokens.stop


def _as_json(
    explanation: Explanation, rewrites: list[Saving], walks: list[tuple[int, Walk]] | None, limit: int
) -> dict[str, Any]:
    encoding = explanation.encoding
    content = {
        "vocabulary": encoding.tokenizer.label,
        "count": len(encoding),
        "ids": encoding.ids,
        "lossless": encoding.lossless,
        "boundaries": [
            {"offset": each.offset, "reason": each.reason, "why": each.describe() if index < limit else None}
            for index, each in enumerate(explanation.boundaries)
        ],
        "kinds": {kind.name.lower(): n for kind, n in breakdown(encoding.data, encoding).counts.items()},
        "rewrites": [
            {"name": saving.rewrite.name, "count": saving.after, "characters_lost": saving.newly_lost}
            for saving in rewrites
        ],
    }
    if walks is not None:
        content["pieces"] = [
            {
                "offset": offset,
                "steps": [
                    {
                        "ids": [symbol.id if symbol.id >= 0 else None for symbol in step.symbols],
                        "why": spell(encoding.tokenizer, step.words),
                    }
                    for step in steps.steps
                ],
            }
            for offset, steps in walks
        ]
    return content


def _print_prose(text: str) -> None:
    """Indented; and wrapped only on a terminal, so that a sentence can be found with grep."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    print(textwrap.fill(text, width, initial_indent=" " * 4, subsequent_indent=" " * 4))


def _print_boundaries(explanation: Explanation, limit: int) -> None:
    tokenizer, ids = explanation.encoding.tokenizer, explanation.encoding.ids[: limit + 1].tolist()
    rest = len(explanation.boundaries) - limit
    if ids:
        print(barred(tokenizer, ids) + ("|…" if rest > 0 else ""))
    for index, boundary in enumerate(explanation.boundaries[:limit]):
        pair = barred(tokenizer, ids[index : index + 2])
        print(f"\n{bold(pair)}  {boundary.reason}, at byte {boundary.offset:,}")
        _print_prose(boundary.describe())
    if rest > 0:
        print(f"\n… and {rest:,} more; --limit shows them.")


def _print_walk(tokenizer: Tokenizer, steps: Walk) -> None:
    print()
    for step in steps.steps:
        symbols = (tokenizer.token_text(tree.id) if tree.text is None else tree.text for tree in step.symbols)
        print(bold(" ".join(map(visible, symbols))))
        _print_prose(spell(tokenizer, step.words))
    if steps.note:
        _print_prose(steps.note)


def _print_near_forms(tokenizer: Tokenizer, word: str) -> None:
    rows = [
        (visible(form.text), len(form.ids), barred(tokenizer, form.ids) + " (loses text)" * form.lost)
        for form in near_forms(tokenizer, word)
    ]
    if rows:
        print()
        print_table(["Near form", "Tokens", "Split"], rows)


def _print_costs(encoding: Encoding, rewrites: list[Saving]) -> None:
    if counts := breakdown(encoding.data, encoding).counts:
        print()
        rows = [(kind.label, count, percent(count, len(encoding))) for kind, count in counts.items()]
        print_table(["Kind", "Tokens", "Share"], rows)
    if rewrites:
        print()
        print_table(
            ["Rewrite", "Tokens", "Effect"], [(s.rewrite.name, s.after, s.describe()) for s in rewrites]
        )
