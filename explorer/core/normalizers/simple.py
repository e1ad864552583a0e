"""Normalizers that do one thing: Unicode forms, case, accents, trimming and replacing."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core import characters
from explorer.core.expressions import Pattern, finder, is_local
from explorer.core.normalizers.spaces import MARKER
from explorer.core.stream import Step, Stream
from explorer.native import text
from explorer.native.text import CharacterMap


@dataclass(frozen=True)
class UnicodeForm(Step):
    form: str
    recent: bool = False

    def __post_init__(self) -> None:
        if self.form not in ("NFC", "NFD", "NFKC", "NFKD"):
            raise ExplorerError(f"{self.form!r} is not a Unicode normal form. Use NFC, NFD, NFKC or NFKD.")

    def apply(self, stream: Stream) -> Stream:
        if stream.data.isascii():
            return stream
        return stream.rewritten(self, characters.normal_form(self.form, self.recent).apply(stream))

    def describe(self) -> str:
        return f"Unicode {self.form}"


@cache
def case_and_accents(lower: bool, accents: str, recent: bool) -> CharacterMap:
    """Lower case, less the named set of accents."""
    rules = CharacterMap().replace(characters.mapping("lower", recent) if lower else {})
    return rules.delete(characters.runs(accents, recent) if accents else [])


@dataclass(frozen=True)
class Lowercase(Step):
    """Each character by itself, so a final "Σ" becomes "σ" like any other."""

    recent: bool = False

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, case_and_accents(True, "", self.recent).apply(stream))

    def describe(self) -> str:
        return "Lower case"


@dataclass(frozen=True)
class StripAccents(Step):
    """Deletes combining marks, Indic vowel signs among them. A composed "é" has none."""

    recent: bool = False

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, case_and_accents(False, "accents", self.recent).apply(stream))

    def describe(self) -> str:
        return "Strip accents"


@dataclass(frozen=True)
class Strip(Step):
    left: bool = True
    right: bool = True

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, text.strip(stream, self.left * text.LSTRIP | self.right * text.RSTRIP))

    def describe(self) -> str:
        sides = {(True, True): "both ends", (True, False): "the start", (False, True): "the end"}
        return f"Strip whitespace from {sides.get((self.left, self.right), 'neither end')}"


@dataclass(frozen=True)
class Replace(Step):
    pattern: Pattern
    content: str
    aligns_to_last = True

    @property
    def local(self) -> bool:
        return is_local(self.pattern)

    @property
    def marker(self) -> str:
        return MARKER if MARKER in self.content else ""

    def apply(self, stream: Stream) -> Stream:
        if self.pattern == " " and self.content == MARKER:
            return stream.rewritten(self, text.mark_spaces(stream, MARKER.encode(), prefixed=0))
        matches = finder(self.pattern).find(stream)
        return stream.rewritten(self, text.replace_matches(stream, matches, self.content.encode()))

    def describe(self) -> str:
        return f"Replace {self.pattern!r} by {self.content!r}"


@dataclass(frozen=True)
class Prepend(Step):
    """Puts `prefix` before the text, and again after each added token."""

    prefix: str

    @property
    def marker(self) -> str:
        return MARKER if MARKER in self.prefix else ""

    def apply(self, stream: Stream) -> Stream:
        places = np.empty((len(stream.ids), 4), np.int32)
        places[:, 0], places[:, 1:] = np.arange(len(places)), stream.starts[:, None]
        return stream.rewritten(self, text.replace_matches(stream, places, self.prefix.encode()))

    def describe(self) -> str:
        return f"Prepend {self.prefix!r}"


@cache
def _nmt() -> CharacterMap:
    controls = [*range(0x01, 0x09), 0x0B, *range(0x0E, 0x20), 0x7F, 0x8F, 0x9F]
    spaces = "\t\n\f\r\u1680\u200b\u200c\u200d\u200e\u200f\u2028\u2029\u2581\ufeff\ufffd"
    return CharacterMap().replace(dict.fromkeys(map(chr, controls), "") | dict.fromkeys(spaces, " "))


@dataclass(frozen=True)
class Nmt(Step):
    """The clean-up of SentencePiece's `nmt_` rules."""

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, _nmt().apply(stream))

    def describe(self) -> str:
        return "Drop control characters, invisible ones to spaces"


def listed_actions(title: str, actions: dict[str, bool]) -> str:
    chosen = ", ".join(action for action, on in actions.items() if on)
    return f"{title}: {chosen or 'no change'}"
