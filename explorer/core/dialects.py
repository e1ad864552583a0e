"""Regular expressions as Oniguruma or fancy-regex reads them, respelled for the `regex` module.

The three agree on most syntax and differ quietly on the rest. So nothing is passed through unread: what is
not known to mean the same is respelled, and what cannot be respelled is refused by name.
"""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NoReturn

from explorer.base.errors import ExplorerError


class Dialect(StrEnum):
    ONIGURUMA = "oniguruma"  # tokenizer.json 1.0
    FANCY = "fancy_regex"  # tiktoken, and tokenizer.json 2.0 where it says so


_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}"
_CONTROLS = {"a": "\a", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_SHORTHANDS = {"s": r"\p{White_Space}", "d": r"\p{Nd}", "h": "0-9A-Fa-f"}
_OTHER_CASES = {"k": "\u212a", "s": "\u017f"}
# Ignoring case, Oniguruma also finds these in "ß", "ﬆ" and so on.
_LIGATURES = ("ss", "st", "ff", "fi", "fl")
_CODE = re.compile(r"\\(?:[xu]\{([0-9A-Fa-f]{1,8})\}|x([0-9A-Fa-f]{2})|u([0-9A-Fa-f]{4})|U([0-9A-Fa-f]{8}))")
_PROPERTY = re.compile(r"\\([pP])(?:\{(\^?)([\w =-]+)\}|([A-Za-z]))")
_QUANTIFIER = re.compile(r"([?*+]|\{(?:\d+|\d+,\d*|,\d+)\})([?+]?)")
_GROUP = re.compile(r"\((?:\?(?:[:=!>]|<[=!]|P?<[A-Za-z_]\w*>)|(?![?*]))")
_FLAGS = re.compile(r"\(\?([a-zA-Z]*)(?:-([a-zA-Z]+))?([:)])")
_CASELESS_PROPERTY = re.compile(r"[NPSZC][a-z]?")
# POSIX names, on which the engines disagree; blocks, and sets that have lost members since Unicode 16.
_UNSTEADY_PROPERTY = re.compile(
    r"(?i)alnum|blank|cntrl|digit|graph|print|punct|word|xdigit|ext(ended)?pict\w*|(?!inherited|inscr)in\w+"
)
_DEEPEST = 50


def shown(source: str, longest: int | None = None) -> str:
    """A pattern for a person: on one line, between slashes, with its backslashes as they were typed."""
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in source)
    return f"/{line}/" if longest is None or len(line) <= longest else f"/{line[: longest - 1]}…/"


@dataclass
class Translation:
    """Reads `source` once, from left to right. `result` is for `regex.V1`."""

    source: str
    dialect: Dialect
    result: str = ""
    edges: set[int] = field(default_factory=set)
    """Where the pattern's literal characters and ranges begin and end."""
    sets: list[str] = field(default_factory=list)
    """Everything in the pattern that matches one character."""
    _at: int = 0

    def __post_init__(self) -> None:
        self.result = self._alternatives(frozenset(), depth=0)
        if self._at < len(self.source):
            self._fail("a ) that closes nothing", r"Remove it, or write \)")

    @property
    def shortest_run(self) -> int | None:
        """For a pattern that is one set: 0 if it stands alone, n if it repeats n or more times. Else None."""
        if len(self.sets) != 1 or not self.result.startswith(self.sets[0]):
            return None
        repetition = self.result.removeprefix(self.sets[0])
        at_least = re.fullmatch(r"\{([1-9]\d*),\}", repetition)
        return int(at_least[1]) if at_least else {"": 0, "+": 1}.get(repetition)

    @property
    def _onig(self) -> bool:
        return self.dialect == Dialect.ONIGURUMA

    def _refuse(self, what: str) -> NoReturn:
        self._fail(f"{what}, which cannot be matched exactly", "Spell the pattern without it")

    def _fail(self, what: str, remedy: str) -> NoReturn:
        raise ExplorerError(f"The pattern {shown(self.source, 60)} has {what}. {remedy}.")

    def _take(self, expected: re.Pattern[str]) -> re.Match[str] | None:
        if found := expected.match(self.source, self._at):
            self._at = found.end()
        return found

    def _skip(self, expected: str) -> bool:
        found = self.source.startswith(expected, self._at)
        self._at += len(expected) * found
        return found

    def _alternatives(self, flags: frozenset[str], depth: int) -> str:
        """Up to the next unmatched ")"."""
        if depth > _DEEPEST:
            self._refuse("groups nested too deeply")
        parts: list[str] = []
        while self._at < len(self.source) and self.source[self._at] != ")":
            if self._skip("|"):
                parts.append("|")
            elif (setting := _FLAGS.match(self.source, self._at)) and setting[3] == ")":
                self._at, flags = setting.end(), self._with(flags, setting)
                if self._onig:  # there, "a(?i)b|c" means "a(?i:b|c)"
                    parts.append(f"(?:{self._alternatives(flags, depth + 1)})")
            else:
                parts.append(self._repeated(self._atom(flags, depth)))
        return "".join(parts)

    def _with(self, flags: frozenset[str], setting: re.Match[str]) -> frozenset[str]:
        meanings = (
            {"i": "caseless", "m": "dotall"} if self._onig else {"i": "caseless", "m": "lines", "s": "dotall"}
        )
        on, off = setting[1], setting[2] or ""
        if unknown := [letter for letter in on + off if letter not in meanings]:
            self._refuse(f"the flag (?{unknown[0]})")
        return (flags | {meanings[letter] for letter in on}) - {meanings[letter] for letter in off}

    def _repeated(self, atom: str) -> str:
        repeats = 0
        while found := self._take(_QUANTIFIER):
            count, mode = found.groups()
            if repeats and not self._onig:
                self._refuse("a repetition of a repetition")
            if repeats:
                atom = f"(?:{atom})"
            # After braces, Oniguruma's "+" is another repetition, and so is the "?" of "{n}?".
            again = self._onig and count[0] == "{" and (mode == "+" or (mode == "?" and "," not in count))
            if count[0] == "{" and max(map(int, re.findall(r"\d+", count))) > 1000:
                self._refuse("a repetition count above 1,000")
            atom = f"(?:{atom}{count}){mode}" if again else atom + count + mode
            repeats += 1
        return atom

    def _atom(self, flags: frozenset[str], depth: int) -> str:
        opening = self._take(_GROUP)
        if opening or (setting := self._take(_FLAGS)):
            inner = self._alternatives(
                flags if opening or not setting else self._with(flags, setting), depth + 1
            )
            if not self._skip(")"):
                self._fail("a ( that is never closed", r"Close it, or write \(")
            return f"{opening[0] if opening and not opening[0][-2:-1].isalnum() else '(?:'}{inner})"
        if anchor := self._anchor(flags):
            return anchor
        self.sets.append(self._one_character(flags, depth))
        return self.sets[-1]

    def _one_character(self, flags: frozenset[str], depth: int) -> str:
        if self._skip("["):
            return self._set(flags, depth)
        if self._skip("."):
            return "(?s:.)" if "dotall" in flags else r"[^\n]"
        if named := self._named_set(flags, inside=False):
            return named
        if (sign := self.source[self._at]) in "?*+":
            self._fail(f"a {sign} with nothing to repeat", f"Remove it, or write \\{sign}")
        if sign == "(":
            self._refuse(f"the construct {self.source[self._at : self._at + 3]}")
        if self._onig and "caseless" in flags and self.source[self._at : self._at + 2].lower() in _LIGATURES:
            self._refuse("letters that ignore case and could match a ligature")
        character = self._character()
        spelled = self._range(character, character, flags)
        return f"[{spelled}]"

    def _anchor(self, flags: frozenset[str]) -> str:
        lines = self._onig or "lines" in flags
        word = f"[{self._word(inside=False)}]"
        anchors = {
            "^": (r"(?:\A|(?<=\n)(?!\Z))" if self._onig else r"(?<![^\n])") if lines else r"\A",
            "$": r"(?![^\n])" if lines else r"\Z",
            r"\A": r"\A",
            r"\z": r"\Z",
            r"\b": f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))",
            r"\B": f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))",
        }
        if self._onig:
            anchors[r"\Z"] = r"(?=\n?\Z)"
        elif self.source.startswith(r"\b{", self._at):
            self._refuse(r"the construct \b{")
        return next((f"(?:{meaning})" for spelling, meaning in anchors.items() if self._skip(spelling)), "")

    def _word(self, inside: bool) -> str:
        if not self._onig:
            return _WORD + r"\p{Join_Control}"
        # Outside brackets, Oniguruma uses an older table for Latin-1, where "²" and "½" are word characters.
        return _WORD if inside else _WORD + r"\xb2\xb3\xb9\xbc-\xbe"

    def _named_set(self, flags: frozenset[str], inside: bool) -> str:
        """A property or a shorthand such as `\\s`, if one comes next."""
        if found := self._take(_PROPERTY):
            name = found[3] or found[4]
            if (self._onig and found[4]) or _UNSTEADY_PROPERTY.fullmatch(re.sub("[ _-]", "", name)):
                self._refuse(f"the property {found[0]}")
            if "caseless" in flags and not _CASELESS_PROPERTY.fullmatch(name):
                self._refuse(f"{found[0]} while ignoring case")
            return rf"\{'P' if (found[1] == 'P') != bool(found[2]) else 'p'}{{{name}}}"
        for letter, members in (_SHORTHANDS | {"w": self._word(inside)}).items():
            if self._skip("\\" + letter):
                return f"[{members}]"
            if self._skip("\\" + letter.upper()):
                return f"[^{members}]"
        return ""

    def _character(self) -> str:
        if found := self._take(_CODE):
            code = int(next(filter(None, found.groups())), 16)
            foreign = self._onig and (found[4] or found[0].startswith(r"\u{") or (found[2] and code > 0x7F))
            if foreign or code > 0x10FFFF or 0xD800 <= code < 0xE000:
                self._refuse(f"the escape {found[0]}")
            return chr(code)
        escaped = self._skip("\\")
        if self._at == len(self.source):
            self._fail("an unfinished end", "Complete the last escape or range")
        character = self.source[self._at]
        if escaped and character in _CONTROLS:
            character = _CONTROLS[character]
        elif (
            escaped
            and character.isascii()
            and (character.isalnum() or (character in "<>" and not self._onig))
        ):
            self._refuse(f"the escape \\{character}")
        self._at += 1
        return character

    def _range(self, first: str, last: str, flags: frozenset[str]) -> str:
        """The inside of a set. Case is spelled out, since `regex` alone would match "i" with "İ"."""
        if first > last:
            self._fail("a range that runs backwards", "Put its lower end first")
        self.edges |= {ord(first), ord(last) + 1}
        spelled = rf"\U{ord(first):08x}" + (rf"-\U{ord(last):08x}" if first != last else "")
        if "caseless" not in flags:
            return spelled
        covered = [chr(code) for code in range(ord(first), ord(last) + 1)]
        if any(c.lower() != c.upper() and not c.isascii() for c in covered):
            self._refuse("a letter outside ASCII that ignores case")
        letters = [c for c in covered if c.isascii() and c.isalpha()]
        return spelled + "".join(c.swapcase() + _OTHER_CASES.get(c.lower(), "") for c in letters)

    def _set(self, flags: frozenset[str], depth: int) -> str:
        """After its "["."""
        if depth > _DEEPEST:
            self._refuse("sets nested too deeply")
        negation, members = "^" * self._skip("^"), ""
        while not (members and self._skip("]")):
            ahead = self.source[self._at : self._at + 2]
            if not ahead:
                self._fail("a [ that is never closed", r"Close it, or write \[")
            if ahead == "[:" or (ahead in ("--", "~~") and not self._onig):
                self._refuse(f"the set syntax {ahead}")
            if self._skip("&&"):
                members += "&&"
            elif self._skip("["):
                members += self._set(flags, depth + 1)
            elif named := self._named_set(flags, inside=True):
                members += named
            else:
                first = last = self._character()
                if not self.source.startswith(("-]", "-[", "-&&"), self._at) and self._skip("-"):
                    last = self._character()
                members += self._range(first, last, flags)
        return f"[{negation}{members}]"
