"""The split patterns that have a scanner in C."""

import re
from dataclasses import dataclass

from explorer.core.stream import Step, Stream
from explorer.native import scan

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_CAPITAL, _SMALL = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CASED = (f"{_LEAD}{_CAPITAL}*{_SMALL}+", f"{_LEAD}{_CAPITAL}+{_SMALL}*")
_CASED_BUT_HAN = [word.replace(r"\p{M}]", r"\p{M}&&[^\p{Han}]]") for word in _CASED]
_SYMBOLS = r" ?[^\s\p{L}\p{N}]+"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"

PATTERNS = {
    "gpt2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
    "r50k": r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s",
    "cl100k": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    "o200k": "|".join(
        [*(f"{word}{_CONTRACTION}?" for word in _CASED), r"\p{N}{1,3}", _SYMBOLS + r"[\r\n/]*", _SPACES]
    ),
    "llama3": "|".join([_CONTRACTION, _LEAD + r"\p{L}+", r"\p{N}{1,3}", _SYMBOLS + r"[\r\n]*", _SPACES]),
    "qwen2": "|".join([_CONTRACTION, _LEAD + r"\p{L}+", r"\p{N}", _SYMBOLS + r"[\r\n]*", _SPACES]),
    "qwen35": "|".join(
        [_CONTRACTION, _LEAD + r"[\p{L}\p{M}]+", r"\p{N}", r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*", _SPACES]
    ),
    "tekken": "|".join([*_CASED, r"\p{N}", _SYMBOLS + r"[\r\n/]*", _SPACES]),
    "kimi": "|".join([r"[\p{Han}]+", *(f"{word}{_CONTRACTION}?" for word in _CASED_BUT_HAN), r"\p{N}{1,3}"])
    + rf"|{_SYMBOLS}[\r\n]*|{_SPACES}",
    "seed": "|".join([_CONTRACTION, _LEAD + r"\p{L}+", r"\p{N}{1}", r" ?[^\s\p{L}\p{N}\r\n]+", _SPACES]),
    "ling": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]++[\r\n]*"
    r"|\s*[\r\n]|\s+(?!\S)|\s+",
    "ds1": r"\p{N}{1,3}",
    "ds2": "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
    "ds3": r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+"""
    r"| ?[\p{P}\p{S}]+[\r\n]*|" + _SPACES,
}
"""By name, as their owners spell them. r50k cuts just as gpt2 does, and ling as qwen2 does."""

_SCANNERS = {"r50k": "GPT2", "ling": "QWEN2", "ds1": "DIGIT_TRIPLES", "ds2": "HAN_KANA", "ds3": "DEEPSEEK"}
_TITLES = {
    "gpt2": "the GPT-2 pattern",
    "r50k": "the GPT-2 pattern",
    "llama3": "the Llama 3 pattern",
    "qwen2": "the Qwen2 pattern",
    "qwen35": "the Qwen3.5 pattern",
    "tekken": "the Tekken pattern",
    "kimi": "the Kimi pattern",
    "seed": "the Seed pattern",
    "ling": "the Ling pattern",
    "ds1": "digits in threes",
    "ds2": "runs of Han and kana",
    "ds3": "the DeepSeek pattern",
}
_DIGIT_GROUP = re.compile(r"(?:^|\|)(?:\\p\{N\}|\\d|\[0-9\])(?:\{1(?:,(\d+))?\}\+?)?(?:\||$)")
_BY_REGEX = {regex: name for name, regex in PATTERNS.items()}


@dataclass(frozen=True)
class Scan(Step):
    """Cut by one of `PATTERNS`. Text that it does not match is a piece too."""

    name: str
    cuts = looks_ahead = True

    @property
    def digit_group(self) -> int:
        return digit_group_of(self.regex)

    @property
    def regex(self) -> str:
        return PATTERNS[self.name]

    @property
    def matches_everything(self) -> bool:
        """Whether no text lies between the matches. Each of DeepSeek's three patterns leaves some."""
        return self.name not in ("ds1", "ds2", "ds3")

    @property
    def scanner(self) -> int:
        return scan.scanner(_SCANNERS.get(self.name, self.name.upper()))

    def apply(self, stream: Stream) -> Stream:
        return stream.cut(*scan.split(self.scanner, stream.data, stream.starts, stream.ends, stream.ids))

    def describe(self) -> str:
        return f"Split by {_TITLES.get(self.name, f'the {self.name} pattern')}"


def digit_group_of(regex: str) -> int:
    r"""3 for a pattern with the alternative `\p{N}{1,3}`, 1 for `\p{N}` alone, 0 for one with neither."""
    found = _DIGIT_GROUP.search(regex)
    return int(found[1] or 1) if found else 0


def known_pattern(regex: str) -> Scan | None:
    """The scanner for a pattern, whether its line ends are escapes or the characters themselves.

    cl100k's spelling means something else to Oniguruma, so a caller in that dialect must not take it.
    """
    name = _BY_REGEX.get(regex.replace("\r", r"\r").replace("\n", r"\n"))
    return Scan(name) if name else None
