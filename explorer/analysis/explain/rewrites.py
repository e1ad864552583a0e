"""Other ways to write the same text, and what each is measured to save."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import regex

from explorer.analysis.explain.json_spans import STRING, json_spans
from explorer.base.phrases import counted, percent
from explorer.base.progress import Progress, silent
from explorer.core.encoding import Encoding
from explorer.core.marks import Change

_STRING_OR_SPACE = re.compile(rf"({STRING})|[ \t\r\n]+")
_ESCAPE = re.compile(r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|u....|.)")
_ODD_SPACE = regex.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_TRAILING_SPACE = regex.compile(r"(?<![ \t])[ \t]++(?=\r?\n|\Z)")
_BLANK_LINES = regex.compile(r"(\n\r?\n)(?:\r?\n)++")


def _within_json(
    text: str, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str], progress: Progress
) -> str:
    """Edit JSON as text. It is never parsed and printed, so numbers, key order and repeated keys stay."""
    parts, done = [], 0
    for start, end in json_spans(text, progress):
        for match in pattern.finditer(text, start, end):
            parts.append(text[done : match.start()] + replace(match))
            progress(done := match.end(), len(text))
    return "".join([*parts, text[done:]])


def compact_json(text: str, progress: Progress = silent) -> str:
    """`{"a": [1.0, 2]}` becomes `{"a":[1.0,2]}`."""
    return _within_json(text, _STRING_OR_SPACE, lambda match: match[1] or "", progress)


@lru_cache(4096)
def _unescaped(escape: str) -> str:
    character: str = json.loads(f'"{escape}"')
    needs_escape = character in '"\\' or unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
    return escape if needs_escape else character


def unescape_json(text: str, progress: Progress = silent) -> str:
    r"""`["\u0939\n"]` becomes `["ह\n"]`."""
    return _within_json(text, _ESCAPE, lambda match: _unescaped(match[0]), progress) if "\\" in text else text


def trim_lines(text: str, progress: Progress = silent) -> str:
    """Remove trailing spaces and repeated blank lines. Other spaces stay, as they can carry meaning."""
    trimmed: str = _BLANK_LINES.sub(r"\1", _TRAILING_SPACE.sub("", text))
    return trimmed


@dataclass(frozen=True)
class Rewrite:
    name: str
    summary: str
    apply: Callable[[str, Progress], str]


REWRITES = (
    Rewrite("Compact JSON", "Removes whitespace outside strings.", compact_json),
    Rewrite("Unescaped JSON", "Writes \\u escapes as their characters.", unescape_json),
    Rewrite("Trimmed lines", "Removes trailing spaces and repeated blank lines.", trim_lines),
    Rewrite("LF for CRLF", "Ends each line with one character.", lambda text, _: text.replace("\r\n", "\n")),
    Rewrite(
        "Plain spaces",
        "Replaces no-break, thin and wide spaces.",
        lambda text, _: _ODD_SPACE.sub(" ", text),
    ),
    Rewrite(
        "NFC",
        "Unicode's form C: joins letters to accents.",
        lambda text, _: "\n".join(unicodedata.normalize("NFC", line) for line in text.split("\n")),
    ),
)


@dataclass(frozen=True)
class Saving:
    """A text's length in tokens before and after a rewrite."""

    rewrite: Rewrite
    text: str
    before: int
    after: int
    newly_lost: int  # characters that the vocabulary loses only after the rewrite: fewer tokens, but no gain

    def describe(self) -> str:
        """Such as "saves 12 tokens (30%)"."""
        if self.newly_lost:
            return f"gives {counted(self.after, 'token')}, but loses {counted(self.newly_lost, 'character')}"
        change = abs(self.before - self.after)
        if not change:
            return "saves nothing"
        share = f" ({percent(change, self.before)})" if self.before else ""
        return f"{'saves' if self.after < self.before else 'adds'} {counted(change, 'token')}{share}"


def _lost(encoding: Encoding) -> Counter[str]:
    """How often each character is lost. A total would hide a rewrite that trades one loss for another."""
    rows = encoding.changes[encoding.changes[:, 2] != Change.NORMALIZED].tolist()
    return Counter(c for start, end, _ in rows for c in encoding.data[start:end].decode(errors="ignore"))


def savings(text: str, encode: Callable[[str], Encoding], progress: Progress = silent) -> list[Saving]:
    """Each rewrite that changes the text, measured by encoding its result; the shortest first."""
    found = []
    original = None
    for done, rewrite in enumerate(REWRITES):
        progress(done, len(REWRITES))
        rewritten = rewrite.apply(text, lambda *_, done=done: progress(done, len(REWRITES)))
        if rewritten != text:
            if original is None:
                original = encode(text)
            encoding = encode(rewritten)
            newly_lost = (_lost(encoding) - _lost(original)).total()
            found.append(Saving(rewrite, rewritten, len(original), len(encoding), newly_lost))
    return sorted(found, key=lambda saving: (saving.newly_lost > 0, saving.after))
