"""Decoders: the steps that turn tokens back into text, undoing a vocabulary's markers."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from explorer.core.expressions import Pattern, replaced
from explorer.core.normalizers import SentencePieceNormalizer
from explorer.core.stream import Stream
from explorer.core.vocabulary import Kind, Vocabulary
from explorer.native.boundary import Ints, ints
from explorer.native.text import join

_BYTE_TOKEN = re.compile(rb"<0x[0-9A-Fa-f]{2}>")
_WORDPIECE_CLEANUP = [
    (b" .", b"."), (b" ?", b"?"), (b" !", b"!"), (b" ,", b","), (b" ' ", b"'"), (b" n't", b"n't"),
    (b" 'm", b"'m"), (b" do not", b" don't"), (b" 's", b"'s"), (b" 've", b"'ve"), (b" 're", b"'re"),
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class Spellings:
    """A sequence of tokens, stored so that a decoder works once on each distinct one."""

    distinct: list[bytes]
    order: Ints
    """Token i is `distinct[order[i]]`. There is at least one."""
    special: NDArray[np.bool_]

    def map(self, change: Callable[[bytes], bytes]) -> "Spellings":
        return replace(self, distinct=list(map(change, self.distinct)))

    def map_at(self, where: slice | NDArray[np.bool_], change: Callable[[bytes], bytes]) -> "Spellings":
        """Change only the tokens of a slice, or those under a mask."""
        chosen, inverse = _numbered(self.order[where])
        order = self.order.copy()
        order[where] = len(self.distinct) + inverse
        return replace(self, distinct=self.distinct + [change(self.distinct[i]) for i in chosen], order=order)

    def joined(self, separator: bytes = b"") -> bytes:
        table = Vocabulary.of([token + separator for token in self.distinct])
        return join(table.blob, table.offsets, self.order).removesuffix(separator)

    def fused(self, separator: bytes = b"") -> "Spellings":
        return Spellings([self.joined(separator)], ints([0]), np.zeros(1, np.bool_))


def _numbered(values: Ints) -> tuple[list[int], Ints]:
    """The distinct values, and the place of each value among them. No sort: that is slow on millions."""
    places = np.zeros(values.max(initial=0) + 1, np.int32)
    places[values] = 1
    distinct = np.flatnonzero(places) if len(values) > 1000 else np.unique(values)
    places[distinct] = np.arange(len(distinct))
    return distinct.tolist(), places[values]


class Decoder:
    """A frozen dataclass, equal to another when it does the same."""

    def apply(self, tokens: Spellings) -> Spellings:
        raise NotImplementedError

    def describe(self) -> str:
        """A few words for a person."""
        raise NotImplementedError

    @property
    def spaces_texts(self) -> bool:
        """Whether the ids of two texts, decoded together, give the texts with a space between them."""
        return False


def decode(decoders: tuple[Decoder, ...], vocabulary: Vocabulary, ids: Ints) -> bytes:
    """The text of these ids, which the vocabulary must have. Without decoders, their bytes joined."""
    if len(ids) == 0 or not decoders:
        return join(vocabulary.blob, vocabulary.offsets, ints(ids))
    distinct, order = _numbered(ids)
    tokens = Spellings([vocabulary[id] for id in distinct], order, vocabulary.kinds[ids] == Kind.SPECIAL)
    for decoder in decoders:
        tokens = decoder.apply(tokens)
    return tokens.joined()


@dataclass(frozen=True)
class MetaspaceDecoder(Decoder):
    replacement: str = "▁"
    strip_prefix: bool = True

    @property
    def spaces_texts(self) -> bool:
        return self.strip_prefix

    def apply(self, tokens: Spellings) -> Spellings:
        marker = self.replacement.encode()
        if self.strip_prefix:
            # tokenizers deletes every marker of the first token, and so loses the spaces of "▁▁▁".
            tokens = tokens.map_at(slice(1), lambda token: token.removeprefix(marker))
        return tokens.map(lambda token: token.replace(marker, b" "))

    def describe(self) -> str:
        return f"{self.replacement} to space"


@dataclass(frozen=True)
class SentencePieceDecoder(Decoder):
    """Markers become spaces and byte pieces bytes.

    The text on each side of a special token got a marker of its own, so each side loses one again.
    """

    strip_prefix: bool = True
    strip_suffix: bool = False

    @property
    def spaces_texts(self) -> bool:
        return self.strip_prefix or self.strip_suffix

    def apply(self, tokens: Spellings) -> Spellings:
        marker = "▁".encode()
        if self.strip_prefix:
            first = np.concatenate([[True], tokens.special[:-1]])
            tokens = tokens.map_at(first, lambda token: token.removeprefix(marker))
        if self.strip_suffix:
            last = np.concatenate([tokens.special[1:], [True]])
            tokens = tokens.map_at(last, lambda token: token.removesuffix(marker))
        return ByteFallback().apply(tokens.map(lambda token: token.replace(marker, b" ")))

    def describe(self) -> str:
        return "▁ to space, byte pieces to bytes"


@dataclass(frozen=True)
class Denormalizer(Decoder):
    """SentencePiece's rules for the decoded text, which may undo those of its normalizer."""

    rules: SentencePieceNormalizer

    def apply(self, tokens: Spellings) -> Spellings:
        whole = tokens.fused().map(lambda text: text.decode(errors="replace").encode())
        return whole.map(lambda text: self.rules.apply(Stream.of(text)).data)

    def describe(self) -> str:
        return "SentencePiece's denormalization rules"


@dataclass(frozen=True)
class WordPieceDecoder(Decoder):
    spaces_texts = True
    prefix: str = "##"
    cleanup: bool = True
    """Take out the space before punctuation and English contractions."""

    def apply(self, tokens: Spellings) -> Spellings:
        prefix = self.prefix.encode()
        tokens = tokens.map_at(
            slice(1, None), lambda t: t[len(prefix) :] if t.startswith(prefix) else b" " + t
        )
        return tokens.map(_cleaned) if self.cleanup else tokens

    def describe(self) -> str:
        return f"Join at {self.prefix}, else put a space"


def _cleaned(token: bytes) -> bytes:
    for old, new in () if token.lstrip(b" ").isalnum() else _WORDPIECE_CLEANUP:
        token = token.replace(old, new)
    return token


@dataclass(frozen=True)
class SuffixDecoder(Decoder):
    suffix: str = "</w>"
    spaces_texts = True

    def apply(self, tokens: Spellings) -> Spellings:
        if not (suffix := self.suffix.encode()):
            return tokens
        tokens = tokens.map_at(slice(-1, None), lambda token: token.replace(suffix, b""))
        return tokens.map(lambda token: token.replace(suffix, b" "))

    def describe(self) -> str:
        return f"{self.suffix} to space"


@dataclass(frozen=True)
class ReplaceDecoder(Decoder):
    pattern: Pattern
    content: str

    def apply(self, tokens: Spellings) -> Spellings:
        return tokens.map(lambda token: replaced(self.pattern, self.content, token))

    def describe(self) -> str:
        return f"Replace {self.pattern!r} by {self.content!r}"


@dataclass(frozen=True)
class ByteFallback(Decoder):
    def apply(self, tokens: Spellings) -> Spellings:
        return tokens.map(
            lambda token: bytes([int(token[3:5], 16)]) if _BYTE_TOKEN.fullmatch(token) else token
        )

    def describe(self) -> str:
        return "Byte tokens to bytes"


@dataclass(frozen=True)
class Fuse(Decoder):
    def apply(self, tokens: Spellings) -> Spellings:
        return tokens.fused()

    def describe(self) -> str:
        return "Join"


@dataclass(frozen=True)
class SpaceJoin(Decoder):
    spaces_texts = True

    def apply(self, tokens: Spellings) -> Spellings:
        return tokens.fused(b" ")

    def describe(self) -> str:
        return "Join with spaces"


@dataclass(frozen=True)
class StripDecoder(Decoder):
    """Takes `content` off each token: at most `start` times at its start and `stop` times at its end."""

    content: str = " "
    start: int = 0
    stop: int = 0

    @property
    def spaces_texts(self) -> bool:
        return self.content == " " and self.start + self.stop > 0

    def apply(self, tokens: Spellings) -> Spellings:
        content = self.content.encode()

        def stripped(token: bytes) -> bytes:
            for _ in range(min(self.start, len(token))):
                token = token.removeprefix(content)
            for _ in range(min(self.stop, len(token))):
                token = token.removesuffix(content)
            return token

        return tokens.map(stripped)

    def describe(self) -> str:
        return f"Strip {self.content!r}"
