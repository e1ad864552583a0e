"""Explanations for the neighbourhood of a caret, at a cost that does not grow with the text."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import regex

from explorer.analysis.caret import tokens_meant
from explorer.analysis.explain.algorithms import walk
from explorer.analysis.explain.explainer import NO_CROSSING, Account, Walk
from explorer.analysis.explain.piece_index import PieceIndex
from explorer.analysis.explain.reasons import Reasons
from explorer.base.phrases import LinkedText
from explorer.core.encoding import Encoding
from explorer.core.live import LiveEncoding
from explorer.core.marks import Mark
from explorer.core.text import character_start

MOST_TOKENS = 24  # that are explained at once
_CHECKED = 96  # tokens on each side of the caret: more than any account or walk looks at
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’]\p{L}+)?|\p{N}+")


@dataclass(frozen=True)
class Explained:
    """A boundary, at a byte offset of the whole text."""

    offset: int
    left: int
    right: int
    account: Account


@dataclass(frozen=True)
class Remark:
    """What is said of some boundaries: those within each of these rows of tokens."""

    rows: tuple[tuple[int, ...], ...]
    words: LinkedText


@dataclass(frozen=True)
class BoundaryGroup:
    """The boundaries that have one rule. The first remark states it, and the others add their details."""

    reason: str
    remarks: tuple[Remark, ...]
    inside: bool  # some lie between the tokens in focus, rather than at an end of them


@dataclass(frozen=True, eq=False)
class Focus:
    """The selected tokens or, with no selection, those of the word at the caret."""

    encoding: Encoding  # of an excerpt
    origin: int  # the excerpt's offset in the text
    tokens: range
    current: int  # the token at the caret
    selected: str = ""
    cut_short: bool = False  # more tokens are selected than are explained

    @property
    def ids(self) -> list[int]:
        return [int(self.encoding.ids[token]) for token in self.tokens]

    @property
    def span(self) -> tuple[int, int]:
        start, end = self.encoding.starts[self.tokens[0]], self.encoding.ends[self.tokens[-1]]
        return self.origin + int(start), self.origin + int(end)

    def word(self) -> str:
        """The selection, or else the word that the token at the caret is part of."""
        if self.selected:
            return self.selected
        start, end = (offset - self.origin for offset in self.span)
        text = self.encoding.data[start:end].decode(errors="ignore")
        at = len(self.encoding.data[start : self.encoding.starts[self.current]].decode(errors="ignore"))
        words = list(_WORD.finditer(text))
        return str(next((word[0] for word in words if word.end() > at), words[-1][0] if words else ""))

    def boundaries(self) -> list[Explained]:
        """The boundaries between the tokens, and the one at each end."""
        reasons, ids, starts = Reasons(self.encoding), self.encoding.ids, self.encoding.starts
        return [
            Explained(self.origin + starts.item(i + 1), ids.item(i), ids.item(i + 1), reasons.account(i))
            for i in range(max(0, self.tokens.start - 1), min(len(ids) - 1, self.tokens.stop))
        ]

    def groups(self) -> list[BoundaryGroup]:
        """`boundaries`, with each reason told once: those inside first, then those met only at the ends."""
        boundaries = list(enumerate(self.boundaries()))
        first = 1 if self.tokens.start else 0
        inside = range(first, first + len(self.tokens) - 1)
        by_rule: dict[object, list[tuple[int, Explained]]] = {}
        for place, each in sorted(boundaries, key=lambda numbered: numbered[0] not in inside):
            by_rule.setdefault(each.account.rule or each.account.words, []).append((place, each))
        groups, said = [], False
        for alike in by_rule.values():
            place, account = alike[0][0], alike[0][1].account
            remarks = _remarks(sorted(alike))
            if all(each.account == account for _, each in alike):
                words = tuple(part for part in account.words if not (said and part == NO_CROSSING))
                remarks = (Remark(remarks[0].rows, words),)
                said |= NO_CROSSING in words
            groups.append(BoundaryGroup(account.reason, remarks, place in inside))
        return groups

    def walk(self) -> Walk:
        tokenizer = self.encoding.tokenizer
        if tokenizer.sampling is None:
            return walk(PieceIndex(self.encoding), self.current)
        at = int(self.encoding.starts[self.current])
        origin = character_start(self.encoding.data, max(0, at - 4096))
        excerpt = self.encoding.data[origin : character_start(self.encoding.data, at + 4096)]
        plain = replace(tokenizer, sampling=None).encode(excerpt)
        token = min(len(plain) - 1, int(np.searchsorted(plain.ends, at - origin, "right")))
        if token < 0 or self.encoding.marks[self.current] & int(Mark.ADDED | Mark.TEMPLATE):
            return walk(PieceIndex(self.encoding), self.current)
        return replace(walk(PieceIndex(plain), token), note="These are the steps without sampling.")


class CaretContext:
    """Finds what to explain at a caret. It encodes an excerpt again, as live tokens keep no pieces."""

    def __init__(self, live: LiveEncoding) -> None:
        self.live = live

    def focus(self, start: int, end: int, picked: range | None = None) -> Focus | None:
        """The focus of a caret or selection in bytes, or of tokens picked by index. None with no tokens."""
        if not len(self.live):
            return None
        meant = picked or tokens_meant(self.live, start, end)
        current = min(meant.start, len(self.live) - 1)
        excerpt = self.live.excerpt(max(0, current - _CHECKED), current + _CHECKED)
        encoding, origin, shift = excerpt or (self._whole, 0, 0)
        current -= shift
        if start == end and not picked:
            return Focus(encoding, origin, _word_around(encoding, current), current)
        stop = meant.stop - shift
        tokens = range(current, min(max(stop, current + 1), current + MOST_TOKENS, len(encoding)))
        selected = self.live.text.read(start, min(end, start + 1024)).decode(errors="ignore")
        with_text = (token for token in tokens if encoding.starts[token] < encoding.ends[token])
        return Focus(encoding, origin, tokens, next(with_text, current), selected, stop > tokens.stop)

    @cached_property
    def _whole(self) -> Encoding:
        live = self.live
        return live.tokenizer.encode(
            live.text.read(), parse_special=live.parse_special, add_special=live.add_special
        )


def _remarks(alike: list[tuple[int, Explained]]) -> tuple[Remark, ...]:
    """The rule, over all these numbered boundaries; then each detail, over those that have it."""
    rule = alike[0][1].account.rule
    details = dict.fromkeys(each.account.detail for _, each in alike)
    if len(details) == 1:
        return (Remark(_rows(alike), (rule, *alike[0][1].account.detail)),)
    particular = (
        Remark(_rows([(place, each) for place, each in alike if each.account.detail == detail]), detail)
        for detail in filter(None, details)
    )
    return (Remark(_rows(alike), (rule,)), *particular)


def _rows(boundaries: list[tuple[int, Explained]]) -> tuple[tuple[int, ...], ...]:
    """The tokens at these numbered boundaries. Neighbouring boundaries share a row."""
    rows: list[tuple[int, ...]] = []
    previous = None
    for place, each in boundaries:
        rows.append((*rows.pop(), each.right) if previous == place - 1 else (each.left, each.right))
        previous = place
    return tuple(dict.fromkeys(rows))


def _word_around(encoding: Encoding, token: int) -> range:
    """The tokens on both sides of one, as far as whitespace or an added token."""

    def parted(right: int) -> bool:
        end, start = encoding.ends.item(right - 1), encoding.starts.item(right)
        if (encoding.marks[right - 1] | encoding.marks[right]) & int(Mark.ADDED | Mark.TEMPLATE):
            return True
        if encoding.data[encoding.starts.item(right - 1) : end] in (b"", b" ") and end == start:
            return False  # a lone space or word marker belongs to what follows
        return any(bytes([byte]).isspace() for byte in encoding.data[max(0, end - 1) : start + 1])

    first, last = token, token + 1
    for most_before in (MOST_TOKENS // 2, MOST_TOKENS):  # the second turn takes the room that is left
        while first > max(0, token - most_before, last - MOST_TOKENS) and not parted(first):
            first -= 1
        while last < min(len(encoding), first + MOST_TOKENS) and not parted(last):
            last += 1
    return range(first, last)
