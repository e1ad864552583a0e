"""Steps that cut a text into the pieces that the model sees one at a time."""

import re
import string
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property

from explorer.base.errors import ExplorerError
from explorer.core import characters
from explorer.core.characters import Runs, runs, runs_of
from explorer.core.expressions import Dialect, Pattern, Regex, finder, is_local
from explorer.core.normalizers import Marking, Scheme
from explorer.core.patterns import PATTERNS, Scan, digit_group_of, known_pattern
from explorer.core.stream import Step, Stream
from explorer.core.text import character_end
from explorer.native import text
from explorer.native.text import CUT_AFTER, CUT_BEFORE, DROP, Table


class Behavior(StrEnum):
    """What becomes of a delimiter. "a--b", cut at "-", gives the pieces shown."""

    ISOLATED = "Isolated"  # a - - b
    REMOVED = "Removed"  # a b
    MERGED_WITH_PREVIOUS = "MergedWithPrevious"  # a- - b
    MERGED_WITH_NEXT = "MergedWithNext"  # a - -b
    CONTIGUOUS = "Contiguous"  # a -- b


_ALONE = CUT_BEFORE | CUT_AFTER
_CLASSES = {
    Behavior.ISOLATED: _ALONE,
    Behavior.REMOVED: DROP,
    Behavior.MERGED_WITH_PREVIOUS: CUT_AFTER,
    Behavior.MERGED_WITH_NEXT: CUT_BEFORE,
    Behavior.CONTIGUOUS: 1,
}
# Inverted, two matches can be neighbours without a delimiter between them. Only Contiguous joins those.
_BETWEEN_DELIMITERS = dict.fromkeys(Behavior, text.APART) | {Behavior.CONTIGUOUS: 0}
_VERBS = {
    Behavior.ISOLATED: "Isolate",
    Behavior.REMOVED: "Split at and drop",
    Behavior.MERGED_WITH_PREVIOUS: "Split after",
    Behavior.MERGED_WITH_NEXT: "Split before",
    Behavior.CONTIGUOUS: "Isolate runs of",
}
_NO_WHITESPACE = runs_of(characters.WHITE_SPACE), DROP


class _ByClass(Step):
    """A splitter that needs only the class of each character."""

    cuts = True

    def classes(self) -> list[tuple[Runs, int]]:
        raise NotImplementedError

    def apply(self, stream: Stream) -> Stream:
        return stream.cut(*text.cut_by_class(stream, _table(self)))


@cache
def _table(splitter: _ByClass) -> Table:
    return characters.table(*splitter.classes())


@dataclass(frozen=True)
class WhitespaceSplit(_ByClass):
    word_by_word = True

    def classes(self) -> list[tuple[Runs, int]]:
        return [_NO_WHITESPACE]

    def describe(self) -> str:
        return "Split at and drop whitespace"


@dataclass(frozen=True)
class WhitespaceRuns(_ByClass):
    def classes(self) -> list[tuple[Runs, int]]:
        return [(runs_of(characters.WHITE_SPACE), 1)]

    def describe(self) -> str:
        return "Isolate runs of whitespace"


@dataclass(frozen=True)
class Whitespace(_ByClass):
    r"""Keeps the matches of `\w+|[^\w\s]+`."""

    recent: bool = False
    word_by_word = True

    def classes(self) -> list[tuple[Runs, int]]:
        return [(runs("word", self.recent), 1), _NO_WHITESPACE]

    def describe(self) -> str:
        return "Words and runs of punctuation, without whitespace"


@dataclass(frozen=True)
class BertSplit(_ByClass):
    recent: bool = False
    word_by_word = True

    def classes(self) -> list[tuple[Runs, int]]:
        return [(runs("bert punctuation", self.recent), _ALONE), _NO_WHITESPACE]

    def describe(self) -> str:
        return "Words and single punctuation marks, without whitespace"


@dataclass(frozen=True)
class GgufBertSplit(_ByClass):
    word_by_word = True

    def classes(self) -> list[tuple[Runs, int]]:
        alone = [*runs("gguf punctuation"), *runs_of(string.punctuation), *characters.IDEOGRAPHS]
        return [(alone, _ALONE), _NO_WHITESPACE]

    def describe(self) -> str:
        return "Words, single punctuation marks and single ideographs, without whitespace"


@dataclass(frozen=True)
class Punctuation(_ByClass):
    behavior: Behavior = Behavior.ISOLATED
    recent: bool = False

    def classes(self) -> list[tuple[Runs, int]]:
        # tokenizers 1.0.0 has the newer table for these two behaviours only.
        recent = self.recent and self.behavior in (Behavior.ISOLATED, Behavior.REMOVED)
        return [(runs("punctuation", recent), _CLASSES[self.behavior])]

    def describe(self) -> str:
        return f"{_VERBS[self.behavior]} punctuation"


@dataclass(frozen=True)
class Digits(_ByClass):
    individual: bool = False
    recent: bool = False

    @property
    def digit_group(self) -> int:
        return int(self.individual)

    def classes(self) -> list[tuple[Runs, int]]:
        return [(runs("digits", self.recent), _ALONE if self.individual else 1)]

    def describe(self) -> str:
        return "Isolate each digit" if self.individual else "Isolate runs of digits"


@dataclass(frozen=True)
class SubwordNmtSplit(_ByClass):
    """subword-nmt reads lines, and splits them at U+0020 only."""

    def classes(self) -> list[tuple[Runs, int]]:
        return [(runs_of(" \r\n"), DROP)]

    def describe(self) -> str:
        return "Split at and drop spaces and line breaks"


@dataclass(frozen=True)
class _Before(_ByClass):
    character: str

    def classes(self) -> list[tuple[Runs, int]]:
        return [(runs_of(self.character), CUT_BEFORE)]


@dataclass(frozen=True)
class Split(Step):
    """Cuts at the matches of a pattern or, inverted, at what lies between them."""

    pattern: Pattern
    behavior: Behavior = Behavior.ISOLATED
    invert: bool = False
    cuts = True

    @property
    def digit_group(self) -> int:
        return digit_group_of(self.pattern.source) if isinstance(self.pattern, Regex) else 0

    @property
    def looks_ahead(self) -> bool:
        return isinstance(self.pattern, Regex) or len(self.pattern) != 1

    @property
    def local(self) -> bool:
        # An edit moves every later group of its run, but these are pieces, so windows are seen to disagree.
        in_groups = isinstance(self.pattern, Regex) and self.pattern.group_size > 0
        return is_local(self.pattern) or (in_groups and self.behavior == Behavior.ISOLATED)

    def apply(self, stream: Stream) -> Stream:
        delimiter, content = _CLASSES[self.behavior], _BETWEEN_DELIMITERS[self.behavior]
        matches = finder(self.pattern).find(stream)
        classes = (content, delimiter) if self.invert else (delimiter, content)
        return stream.cut(*text.cut_at_matches(stream, matches, *classes))

    def describe(self) -> str:
        if self.invert and self.behavior == Behavior.REMOVED:
            return f"Keep only the matches of {self.pattern!r}"
        return f"{_VERBS[self.behavior]} {'all but ' if self.invert else ''}{self.pattern!r}"


@dataclass(frozen=True)
class FixedLength(Step):
    length: int = 5
    cuts = looks_ahead = True
    local = False

    def __post_init__(self) -> None:
        if self.length < 1:
            raise ExplorerError(f"FixedLength cannot cut pieces of {self.length} characters. Mend the file.")

    @cached_property
    def _split(self) -> Split:
        return Split(Regex(f"(?s).{{1,{self.length}}}", Dialect.FANCY))

    def apply(self, stream: Stream) -> Stream:
        return self._split.apply(stream)

    def describe(self) -> str:
        return f"Split every {self.length:,} characters"


@dataclass(frozen=True)
class Metaspace(Marking):
    """Spells each space as `replacement`, may put one in front, and may start a piece at each."""

    split: bool = True
    rewrites = True

    @property
    def cuts(self) -> bool:
        return self.split

    def apply(self, stream: Stream) -> Stream:
        prefixed = len(stream.ids) if self.prepend == Scheme.ALWAYS else 0
        if self.anchored:
            prefixed = int(stream.starts.searchsorted(_head(stream)))
        result = text.mark_spaces(stream, self.replacement.encode(), prefixed)
        stream = stream.rewritten(self, result)
        return _Before(self.replacement).apply(stream) if self.split else stream

    def describe(self) -> str:
        return self._describe("Space") + ", split before each" * self.split


def _head(stream: Stream) -> int:
    """How many bytes of the stream tokenizers would say came from offset 0 of the user's text."""
    head = 1
    for layer in stream.layers:
        head, shift = character_end(layer.before, head), 0
        # Only the first few edits can touch the head: each but an insertion consumes a byte of it.
        for old_start, old_end, new_start, new_end in layer.edits[: 2 * head + 2].tolist():
            if old_start >= head:
                break
            if old_end <= head:
                shift = new_end - old_end
            else:
                shift = new_start + (new_start < new_end and not layer.step.aligns_to_last) - head
        head = max(head + shift, int(head > 0 and layer.step.forgets_first_deletion))
        if head == 0:
            break
    return head


def split_on(pattern: Pattern, behavior: Behavior = Behavior.ISOLATED, invert: bool = False) -> Step:
    """`Split`, or a scanner in C where one does the same."""
    if isinstance(pattern, Regex) and pattern.portable and (scan := known_pattern(pattern.source)):
        keeps_matches = invert and behavior == Behavior.REMOVED
        if behavior == Behavior.ISOLATED or (keeps_matches and scan.matches_everything):
            return scan
    return Split(pattern, behavior, invert)


PATTERN_CHOICES = {
    "gpt2": "GPT-2",
    "cl100k": "GPT-4 (cl100k)",
    "o200k": "GPT-4o, Llama 4 (o200k)",
    "llama3": "Llama 3",
    "qwen2": "Qwen 2, Qwen 3",
    "qwen35": "Qwen 3.5",
    "tekken": "Mistral (tekken)",
    "deepseek": "DeepSeek V3",
    "digits": "Single digits, then GPT-2",
    "whitespace": "Words and runs of whitespace",
    "none": "No splitting",
}


def splitters_for(pattern: str) -> tuple[Step, ...]:
    """The steps for a name in `PATTERN_CHOICES` or `PATTERNS`, or for a regex as tiktoken would apply it."""
    if pattern in PATTERNS:
        return (Scan(pattern),)
    if pattern == "deepseek":
        return Scan("ds1"), Scan("ds2"), Scan("ds3")
    if pattern == "digits":
        return Digits(individual=True), Scan("gpt2")
    if pattern == "whitespace":
        return (WhitespaceRuns(),)
    if pattern == "none":
        return ()
    if re.fullmatch(r"[\w -]*(\.\d+)?", pattern):
        # As a regex this would match only itself, and every other character would be dropped.
        raise ExplorerError(
            f"There is no split pattern {pattern!r}. Use a regex, or one of: {', '.join(PATTERN_CHOICES)}."
        )
    return (split_on(Regex(pattern, Dialect.FANCY), Behavior.REMOVED, invert=True),)
