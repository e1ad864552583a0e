"""What a new token may hold when a vocabulary is extended: the base's habits, and the chosen scripts.

A base's split does not always enforce its habits. Llama 2's leaves a text in one piece, yet none of its
tokens crosses a word or holds two digits. So pieces are cut further before they are learned from. They are
still measured whole, which keeps every count exact.
"""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core.expressions import Regex
from explorer.core.normalizers import MARKER
from explorer.core.splitters import Behavior, Digits, Split, WhitespaceSplit
from explorer.core.stream import Step, Stream
from explorer.core.tokenizer import Tokenizer
from explorer.core.vocabulary import Kind
from explorer.native import text
from explorer.native.boundary import ints
from explorer.native.train import PieceCounts
from explorer.training.pieces import pieces_of, stream_of
from explorer.training.sentencepiece_rules import BetweenScripts, script_table

COMMON_SCRIPTS = (
    "Arabic", "Armenian", "Bengali", "Cyrillic", "Devanagari", "Ethiopic", "Georgian", "Greek", "Gujarati",
    "Gurmukhi", "Han", "Hangul", "Hebrew", "Hiragana", "Kannada", "Katakana", "Khmer", "Lao", "Latin",
    "Malayalam", "Myanmar", "Oriya", "Sinhala", "Tamil", "Telugu", "Thai", "Tibetan",
)  # fmt: skip
"""For menus and messages. Any other of Unicode's script names will do as well."""

_EXCEPTIONS = 0.01  # the share of a base's tokens that may break a rule which is still its habit
_LARGE = 5_000  # tokens; a smaller vocabulary may lack numbers by chance
_NUMBER = re.compile(rb"(?: |##|\xe2\x96\x81)?[0-9]{2,}(?:</w>)?")
_RESERVED = re.compile(rb"<.*>|\[.*\]|(?:\s|\xe2\x96\x81)+")  # such as <unused12>, and runs of spaces


@cache
def _scripts_beside_markers() -> text.Table:
    table = script_table().copy()
    table[ord(MARKER)] = 0
    return table


def habits_of(base: Tokenizer, *, across_words: bool = False) -> list[Step]:
    """The cuts that the base's tokens do not cross, though its split may not make them."""
    vocabulary = base.vocabulary
    tokens = [vocabulary.tokens[id] for id in np.flatnonzero(vocabulary.kinds == Kind.NORMAL).tolist()]
    shows_habit = base.marks_spaces or len(tokens) >= _LARGE
    single_digits = base.digit_group == 1 or (shows_habit and not any(map(_NUMBER.fullmatch, tokens)))
    habits: list[Step] = [Digits(individual=True)] if single_digits else []
    if base.model.byte_level or not base.marks_spaces:
        return habits
    words = stream_of(pieces_of({token: 1 for token in tokens if not _RESERVED.fullmatch(token)}))

    def obeyed(*steps: Step) -> list[Step]:
        def broken(step: Step) -> int:
            cut = step.apply(words)
            return len(words.ids) - int(_whole(cut, words).sum())

        return [step for step in steps if broken(step) <= _EXCEPTIONS * len(words.ids)]

    if not across_words:
        habits += obeyed(*(Split(MARKER, side) for side in _MARKER_SIDES))[:1]
    return [*habits, *obeyed(WhitespaceSplit(), BetweenScripts(_scripts_beside_markers))]


_MARKER_SIDES = Behavior.MERGED_WITH_NEXT, Behavior.MERGED_WITH_PREVIOUS  # it starts a word, or else ends one


def only_scripts(scripts: tuple[str, ...]) -> list[Step]:
    """The step that keeps runs of these scripts, each word with its space; none if no script is named."""
    for name in scripts:
        if not _is_script(name):
            raise ExplorerError(
                f"There is no script named {name!r}. Give Unicode's name of a script, not of a language: "
                f"{', '.join(COMMON_SCRIPTS)} or another."
            )
    letters = "".join(rf"\p{{scx={name}}}" for name in scripts)
    run = rf"(?:[ {MARKER}]?[{letters}]\p{{Inherited}}*)+"
    return [Split(Regex(run), Behavior.REMOVED, invert=True)] if scripts else []


def _is_script(name: object) -> bool:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_ ]+", name):
        return False
    try:
        Regex(rf"\p{{scx={name}}}")
    except ExplorerError:
        return False
    return True


def learned_within(pieces: PieceCounts, steps: list[Step], *, whole_only: bool) -> PieceCounts:
    """The same pieces to measure, but only the parts that these steps leave to learn from.

    `whole_only` is for a model that marks the start or end of a word: a part would be taken for a word.
    """
    if not steps:
        return pieces
    stream = stream_of(pieces)
    parts = stream.through(steps)
    owners, whole = pieces.ends.searchsorted(parts.starts, "right"), _whole(parts, stream)
    weights = np.zeros_like(pieces.counts)
    weights[owners[whole]] = pieces.learned[owners[whole]]
    measured = replace(pieces, weights=weights)
    if whole_only or whole.all():
        return measured
    starts, sizes = parts.starts[~whole], (parts.ends - parts.starts)[~whole]
    ends = ints(np.cumsum(sizes))
    places = np.arange(ends[-1], dtype=np.int32) + np.repeat(starts - (ends - sizes), sizes)
    data = np.frombuffer(pieces.data, np.uint8)[places].tobytes()
    weights = pieces.learned[owners[~whole]]
    return PieceCounts.joined([measured, PieceCounts(data, ends, np.zeros_like(weights), weights)])


def _whole(parts: Stream, pieces: Stream) -> np.ndarray:
    """Which of the parts are all of the piece that they came from."""
    owners = pieces.ends.searchsorted(parts.starts, "right")
    return np.asarray((parts.starts == pieces.starts[owners]) & (parts.ends == pieces.ends[owners]))
