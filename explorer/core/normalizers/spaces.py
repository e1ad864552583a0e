"""Steps that write a marker for each space, or put one before the text."""

from dataclasses import dataclass, replace
from enum import StrEnum

from explorer.base.errors import ExplorerError
from explorer.core.stream import Step, Stream
from explorer.native import text

MARKER = "▁"
"""How SentencePiece, and those who follow it, spell a space."""


class Scheme(StrEnum):
    """Which pieces get a marker in front."""

    ALWAYS = "always"
    FIRST = "first"
    NEVER = "never"


@dataclass(frozen=True)
class PrefixSpace(Step):
    """Gives a space to each piece that does not start with one."""

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, text.mark_spaces(stream, b" ", prefixed=len(stream.ids)))

    def unsplit(self) -> "MarkSpaces":
        return MarkSpaces(" ", Scheme.FIRST)

    def describe(self) -> str:
        return "Add a space at the start"


@dataclass(frozen=True)
class Marking(Step):
    """What the Metaspace of format 1.0, a splitter, and that of 2.0, a normalizer, have in common."""

    replacement: str = MARKER
    prepend: Scheme = Scheme.ALWAYS

    def __post_init__(self) -> None:
        if len(self.replacement) != 1:
            raise ExplorerError(
                f"Metaspace's replacement must be one character, not {self.replacement!r}. Mend the file."
            )

    @property
    def marker(self) -> str:
        return self.replacement

    @property
    def anchored(self) -> bool:
        return self.prepend == Scheme.FIRST

    def unanchored(self) -> Step:
        return replace(self, prepend=Scheme.ALWAYS) if self.anchored else self

    def unsplit(self) -> "MarkSpaces":
        return MarkSpaces(self.replacement, Scheme.NEVER if self.prepend == Scheme.NEVER else Scheme.FIRST)

    def _describe(self, what: str) -> str:
        prefix = {Scheme.ALWAYS: ", one in front of each piece", Scheme.FIRST: ", one in front of the text"}
        return f"{what} to {self.replacement}{prefix.get(self.prepend, '')}"


@dataclass(frozen=True)
class MarkSpaces(Marking):
    """The Metaspace piece normalizer of tokenizer.json 2.0."""

    any_whitespace: bool = False
    """Mark each run of whitespace between words once, and drop those at the ends."""

    def apply(self, stream: Stream) -> Stream:
        prefixed = {Scheme.ALWAYS: len(stream.ids), Scheme.FIRST: 1, Scheme.NEVER: 0}[self.prepend]
        result = text.mark_spaces(stream, self.replacement.encode(), prefixed, self.any_whitespace)
        return stream.rewritten(self, result)

    def describe(self) -> str:
        if self == PrefixSpace().unsplit():
            return PrefixSpace().describe()
        return self._describe("Whitespace" if self.any_whitespace else "Space")
