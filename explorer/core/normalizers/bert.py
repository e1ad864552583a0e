"""BERT's normalizer, as tokenizers and as llama.cpp apply it."""

from dataclasses import dataclass
from functools import cache

from explorer.core import characters
from explorer.core.normalizers.simple import case_and_accents, listed_actions
from explorer.core.stream import Step, Stream
from explorer.native import text
from explorer.native.text import CharacterMap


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
        rules |= {c: parts.translate(folding) for c, parts in canonical.items()}
    result = CharacterMap().replace(rules).pad(characters.IDEOGRAPHS if step.handle_chinese_chars else [])
    if step.strips:
        characters.with_jamo(result)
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
class BertNormalizer(Step):
    clean_text: bool = True
    handle_chinese_chars: bool = True
    strip_accents: bool | None = None
    """None follows `lowercase`."""
    lowercase: bool = True
    recent: bool = False
    word_by_word = True

    @property
    def strips(self) -> bool:
        return self.lowercase if self.strip_accents is None else self.strip_accents

    def apply(self, stream: Stream) -> Stream:
        plain = not self.strips or stream.data.isascii()
        if plain or len(text.find_runs(stream, _beyond_bert_map(self.recent), 1)) == 0:
            return stream.rewritten(self, _bert_map(self, for_ordering=False).apply(stream))
        stream = stream.rewritten(self, _bert_map(self, for_ordering=True).apply(stream))
        stream = stream.rewritten(self, characters.normal_form("NFD", self.recent).apply(stream))
        return stream.rewritten(self, case_and_accents(False, "bert accents", self.recent).apply(stream))

    def describe(self) -> str:
        actions = {"drop control characters": self.clean_text, "space out Chinese": self.handle_chinese_chars}
        return listed_actions("BERT", actions | {"strip accents": self.strips, "lower case": self.lowercase})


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
    gone = characters.table((deleted, 1))
    rules = lower | {c: "" if gone[ord(base)] else lower.get(base, base) for c, base in bases.items()}
    spacing = {c: " " for c in characters.WHITE_SPACE if gone[ord(c)]}
    result = CharacterMap().delete(deleted).replace(rules | spacing)
    return characters.with_jamo(result, first_only=True) if strip_accents else result


@dataclass(frozen=True)
class GgufBertNormalizer(Step):
    """llama.cpp's version. To strip accents it keeps each character's first part, even in Hangul."""

    lowercase: bool = True
    strip_accents: bool = True
    word_by_word = True

    def apply(self, stream: Stream) -> Stream:
        return stream.rewritten(self, _gguf_bert(self.lowercase, self.strip_accents).apply(stream))

    def describe(self) -> str:
        actions = {
            "drop control characters": True,
            "strip accents": self.strip_accents,
            "lower case": self.lowercase,
        }
        return listed_actions("BERT as in llama.cpp", actions)
