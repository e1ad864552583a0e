"""Added tokens: spellings that are cut out of the text before the model sees it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.core.characters import membership
from explorer.core.pickling import PickledByFields
from explorer.core.stream import Step, Stream
from explorer.native import text
from explorer.native.boundary import ints


@dataclass(frozen=True)
class AddedToken:
    id: int
    content: str
    special: bool = True
    normalized: bool = False
    """Look for it in the normalized text, with its own spelling normalized too."""
    lstrip: bool = False
    """Swallow the whitespace before it. The token's span stays its spelling; the whitespace is a gap."""
    rstrip: bool = False
    single_word: bool = False
    """Ignore it where it touches a word character."""

    def spelling(self, normalizers: tuple[Step, ...]) -> bytes:
        """What it matches, and so what it decodes as: with Llama 2's normalizers, "▁<mask>"."""
        return Stream.of(self.content.encode()).through(normalizers if self.normalized else ()).data


class _Finder:
    """Cuts one group of tokens out, leftmost and then longest first."""

    def __init__(self, tokens: list[AddedToken], spellings: list[bytes], recent: bool) -> None:
        self._literals = text.Literals(spellings)
        self._all_ids = ints([token.id for token in tokens])
        self._ordinary_ids = ints([-1 if token.special else token.id for token in tokens])
        self._all_special = all(token.special for token in tokens)
        flags = [
            t.lstrip * text.LSTRIP | t.rstrip * text.RSTRIP | t.single_word * text.SINGLE_WORD for t in tokens
        ]
        self._flags = np.array(flags, np.uint8)
        self._word = membership("single word", recent) if any(t.single_word for t in tokens) else None

    def cut(self, stream: Stream, parse_special: bool) -> Stream:
        if self._all_special and not parse_special:
            return stream
        matches = self._literals.find(stream)
        if len(matches) == 0:
            return stream
        ids = self._all_ids if parse_special else self._ordinary_ids
        return stream.cut(*text.cut_added(stream, matches, ids, self._flags, self._word))


@dataclass(frozen=True)
class AddedTokens(PickledByFields):
    """Without `parse_special`, the special ones stay text; the others are cut out all the same."""

    tokens: tuple[AddedToken, ...] = ()
    recent: bool = False
    """For `single_word`, know the word characters that tokenizers 1.0.0 knows."""

    def cut_raw(self, stream: Stream, parse_special: bool) -> Stream:
        """Cut out the tokens that are looked for before normalization."""
        return self._raw.cut(stream, parse_special) if self._raw else stream

    def cut_normalized(self, stream: Stream, parse_special: bool, normalizers: tuple[Step, ...]) -> Stream:
        """Cut the other tokens out of a stream that `normalizers` have been applied to."""
        if not self._normalized_tokens:
            return stream
        if normalizers not in self._normalized_finders:
            spellings = [token.spelling(normalizers) for token in self._normalized_tokens]
            self._normalized_finders[normalizers] = _Finder(self._normalized_tokens, spellings, self.recent)
        return self._normalized_finders[normalizers].cut(stream, parse_special)

    @cached_property
    def spellings(self) -> text.Literals:
        """Finds the content of any of them, whatever its flags."""
        return text.Literals([token.content.encode() for token in self.tokens])

    @cached_property
    def _by_priority(self) -> list[AddedToken]:
        """Of tokens that are spelled alike, tokenizers takes a special one first."""
        return sorted(self.tokens, key=lambda token: not token.special)

    @cached_property
    def _raw(self) -> _Finder | None:
        tokens = [token for token in self._by_priority if not token.normalized]
        return _Finder(tokens, [token.content.encode() for token in tokens], self.recent) if tokens else None

    @cached_property
    def _normalized_tokens(self) -> list[AddedToken]:
        return [token for token in self._by_priority if token.normalized]

    @cached_property
    def _normalized_finders(self) -> dict[tuple[Step, ...], _Finder]:
        return {}
