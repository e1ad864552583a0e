"""Steps that rewrite a text before it is split."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, cached_property
from typing import ClassVar

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core import characters
from explorer.core.expressions import Pattern, finder, is_local
from explorer.core.stream import Stream
from explorer.native import text
from explorer.native.text import CharacterMap

MARKER = "▁"
"""How SentencePiece, and those who follow it, spell a space."""


class Scheme(StrEnum):
    """Which pieces get a marker in front."""

    ALWAYS = "always"
    FIRST = "first"
    NEVER = "never"


@dataclass(frozen=True)
class UnicodeForm:
    form: str
    recent: bool = False
    local: ClassVar[bool] = True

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
def _folding(lower: bool, accents: str, recent: bool) -> CharacterMap:
    """Lower case, less the named set of accents."""
    rules = CharacterMap().replace(characters.mapping("lower", recent) if lower else {})
    return rules.delete(characters.runs(accents, recent) if accents else [])


@dataclass(frozen=True)
class Lowercase:
    """Each character by itself, so a final "Σ" becomes "σ" like any other."""

    recent: bool = False
    local: ClassVar[bool] = True

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, _folding(True, "", self.recent).apply(stream))

    def describe(self) -> str:
        return "Lower case"


@dataclass(frozen=True)
class StripAccents:
    """Deletes combining marks, Indic vowel signs among them. A composed "é" has none."""

    recent: bool = False
    local: ClassVar[bool] = True

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, _folding(False, "accents", self.recent).apply(stream))

    def describe(self) -> str:
        return "Strip accents"


@dataclass(frozen=True)
class Strip:
    left: bool = True
    right: bool = True
    local: ClassVar[bool] = True

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, text.strip(stream, self.left * text.LSTRIP | self.right * text.RSTRIP))

    def describe(self) -> str:
        sides = {(True, True): "both ends", (True, False): "the start", (False, True): "the end"}
        return f"Strip whitespace from {sides.get((self.left, self.right), 'neither end')}"


@dataclass(frozen=True)
class Replace:
    pattern: Pattern
    content: str

    @property
    def local(self) -> bool:
        return is_local(self.pattern)

    def apply(self, stream: Stream) -> Stream:
        marker = MARKER if MARKER in self.content else ""
        if self.pattern == " " and self.content == MARKER:
            return stream.rewritten(self, text.mark_spaces(stream, MARKER.encode(), prefixed=0), marker)
        matches = finder(self.pattern).find(stream)
        return stream.rewritten(self, text.replace_matches(stream, matches, self.content.encode()), marker)

    def describe(self) -> str:
        return f"Replace {self.pattern!r} by {self.content!r}"


@dataclass(frozen=True)
class Prepend:
    """Puts `prefix` before the text, and again after each added token."""

    prefix: str
    local: ClassVar[bool] = True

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
class Nmt:
    local: ClassVar[bool] = True

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, _nmt().apply(stream))

    def describe(self) -> str:
        return "Drop control characters, invisible ones to spaces"


def _listed(title: str, actions: dict[str, bool]) -> str:
    chosen = ", ".join(action for action, on in actions.items() if on)
    return f"{title}: {chosen or 'no change'}"


def _members(name: str, recent: bool) -> set[str]:
    return set(characters.members(characters.runs(name, recent)))


@cache
def _bert_map(step: "BertNormalizer", for_ordering: bool) -> CharacterMap:
    """All of BERT's stages as one map. `for_ordering` keeps the accents that marks are not moved across."""
    rules = characters.mapping("lower", step.recent) if step.lowercase else {}
    if step.strips:
        accents = _members("bert accents", step.recent)
        if for_ordering:
            accents &= _members("ordered marks", step.recent)
        rules = rules | dict.fromkeys(accents, "")
        folding, canonical = str.maketrans(rules), characters.mapping("canonical", step.recent)
        rules |= {c: parts.translate(folding) for c, parts in canonical.items()} | characters.syllable_parts()
    result = CharacterMap().replace(rules).pad(characters.IDEOGRAPHS if step.handle_chinese_chars else [])
    if step.clean_text:
        result.replace(dict.fromkeys(characters.WHITE_SPACE.replace(" ", ""), " "))
        result.delete(characters.runs("bert controls", step.recent))
    return result


@cache
def _beyond_bert_map(recent: bool) -> text.Table:
    """The rare characters that need NFD as well: marks that survive, and ideographs that decompose."""
    marks = _members("ordered marks", recent) - _members("bert accents", recent)
    padded, canonical = characters.table((characters.IDEOGRAPHS, 1)), characters.mapping("canonical", recent)
    rare = marks | {c for c, parts in canonical.items() if padded[ord(c)] or marks.intersection(parts)}
    return characters.table((characters.runs_of(rare), 1))


@dataclass(frozen=True)
class BertNormalizer:
    clean_text: bool = True
    handle_chinese_chars: bool = True
    strip_accents: bool | None = None
    """None follows `lowercase`."""
    lowercase: bool = True
    recent: bool = False
    local: ClassVar[bool] = True

    @property
    def strips(self) -> bool:
        return self.lowercase if self.strip_accents is None else self.strip_accents

    def apply(self, stream: Stream) -> Stream:
        plain = not self.strips or stream.data.isascii()
        if plain or len(text.find_runs(stream, _beyond_bert_map(self.recent), 1)) == 0:
            return stream.rewritten(self, _bert_map(self, for_ordering=False).apply(stream))
        stream = stream.rewritten(self, _bert_map(self, for_ordering=True).apply(stream))
        stream = stream.rewritten(self, characters.normal_form("NFD", self.recent).apply(stream))
        return stream.rewritten(self, _folding(False, "bert accents", self.recent).apply(stream))

    def describe(self) -> str:
        actions = {"drop control characters": self.clean_text, "space out Chinese": self.handle_chinese_chars}
        return _listed("BERT", actions | {"strip accents": self.strips, "lower case": self.lowercase})


@cache
def _gguf_bert(lowercase: bool, strip_accents: bool) -> CharacterMap:
    known = characters.table((characters.runs("new in 16"), 1), (characters.runs("unassigned"), 1)) == 0
    lower = {c: new[0] for c, new in characters.mapping("lower").items() if lowercase and known[ord(c)]}
    deleted = [*characters.runs("gguf controls"), *characters.runs_of("\ufffd")]
    bases = {}
    if strip_accents:
        deleted += characters.runs("gguf accents")
        bases = {c: parts[0] for c, parts in characters.mapping("canonical").items()}
        bases |= characters.mapping("gguf bases")
        bases |= {c: parts[0] for c, parts in characters.syllable_parts().items()}
    gone = characters.table((deleted, 1))
    rules = lower | {c: "" if gone[ord(base)] else lower.get(base, base) for c, base in bases.items()}
    spacing = {c: " " for c in characters.WHITE_SPACE if gone[ord(c)]}
    return CharacterMap().delete(deleted).replace(rules | spacing)


@dataclass(frozen=True)
class GgufBertNormalizer:
    """llama.cpp's version. To strip accents it keeps each character's first part, even in Hangul."""

    lowercase: bool = True
    strip_accents: bool = True
    local: ClassVar[bool] = True

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, _gguf_bert(self.lowercase, self.strip_accents).apply(stream))

    def describe(self) -> str:
        actions = {
            "drop control characters": True,
            "strip accents": self.strip_accents,
            "lower case": self.lowercase,
        }
        return _listed("BERT as in llama.cpp", actions)


def _read_charsmap(blob: bytes) -> text.Charsmap:
    size = int.from_bytes(blob[:4], "little")
    pool = blob[4 + size :]
    if blob and (size % 4 or len(blob) < 4 + size or pool.decode(errors="ignore").encode() != pool):
        raise ExplorerError("The vocabulary's character map is damaged. Download or export the file again.")
    return text.Charsmap(np.frombuffer(blob[4 : 4 + size], "<u4").astype(np.uint32), pool)


@dataclass(frozen=True)
class _WithCharsmap:
    charsmap: bytes = field(default=b"", repr=False)
    local: ClassVar[bool] = True

    def __post_init__(self) -> None:
        _ = self._map  # a damaged map is refused when the file is opened, not at the first keystroke

    @cached_property
    def _map(self) -> text.Charsmap:
        return _read_charsmap(self.charsmap)


@dataclass(frozen=True)
class Precompiled(_WithCharsmap):
    """SentencePiece's character map as tokenizers applies it, which is not always as SentencePiece does."""

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, self._map.by_graphemes(stream, characters.grapheme_breaks()))

    def describe(self) -> str:
        return "SentencePiece's character map"


@dataclass(frozen=True)
class SentencePieceNormalizer(_WithCharsmap):
    user_defined: tuple[str, ...] = field(default=(), repr=False)
    """Symbols that the character map must leave alone."""
    add_dummy_prefix: bool = True
    remove_extra_whitespaces: bool = True
    escape_whitespaces: bool = True
    whitespace_as_suffix: bool = False
    llama_cpp: bool = False

    @cached_property
    def _spared(self) -> text.Literals | None:
        return text.Literals([symbol.encode() for symbol in self.user_defined]) if self.user_defined else None

    def apply(self, stream: Stream) -> Stream:
        result = self._map.as_sentencepiece(
            stream,
            self._spared,
            dummy=self.add_dummy_prefix,
            collapse=self.remove_extra_whitespaces,
            escape=self.escape_whitespaces,
            as_suffix=self.whitespace_as_suffix,
            llama_cpp=self.llama_cpp,
        )
        return stream.rewritten(self, result, MARKER if self.escape_whitespaces else "")

    def describe(self) -> str:
        actions = {
            "character map": bool(self.charsmap),
            "trim and collapse spaces": self.remove_extra_whitespaces,
            f"add a space at the {'end' if self.whitespace_as_suffix else 'start'}": self.add_dummy_prefix,
            f"space to {MARKER}": self.escape_whitespaces,
        }
        return _listed("SentencePiece", actions)


@dataclass(frozen=True)
class PrefixSpace:
    """Gives a space to each piece that does not start with one."""

    local: ClassVar[bool] = True

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, text.mark_spaces(stream, b" ", prefixed=len(stream.ids)))

    def unsplit(self) -> "MarkSpaces":
        return MarkSpaces(" ", Scheme.FIRST)

    def describe(self) -> str:
        return "Add a space at the start"


@dataclass(frozen=True)
class Marking:
    """What the Metaspace of format 1.0, a splitter, and that of 2.0, a normalizer, have in common."""

    replacement: str = MARKER
    prepend: Scheme = Scheme.ALWAYS
    local: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if len(self.replacement) != 1:
            raise ExplorerError(
                f"Metaspace's replacement must be one character, not {self.replacement!r}. Mend the file."
            )

    @property
    def anchored(self) -> bool:
        """Whether the start of the text is treated unlike the start of any other piece."""
        return self.prepend == Scheme.FIRST

    def unsplit(self) -> "MarkSpaces":
        """The step that does this one's rewriting after someone else's cuts, and adds no marker at them."""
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
        return stream.rewritten(self, result, self.replacement)

    def describe(self) -> str:
        if self == PrefixSpace().unsplit():
            return PrefixSpace().describe()
        return self._describe("Whitespace" if self.any_whitespace else "Space")
