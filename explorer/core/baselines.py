"""The baseline tokenizers, which need no file: one token a byte, a character or a word."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock

import numpy as np

from explorer.core.decoders import SpaceJoin
from explorer.core.models import BPE, Model, Sampling
from explorer.core.splitters import WhitespaceSplit
from explorer.core.stream import Stream
from explorer.core.tokenizer import Source, Tokenizer
from explorer.core.vocabulary import Kind, Merges, Vocabulary
from explorer.native import scan
from explorer.native.boundary import Ints, ints

BASELINE = Source("baseline")


class Bytes(BPE):
    """BPE before its first merge. A byte's id is its value."""

    @property
    def algorithm(self) -> str:
        return "One token a byte"


class Characters(Model):
    """A character's id is its code point."""

    @property
    def algorithm(self) -> str:
        return "One token a character"

    @property
    def pairwise(self) -> bool:
        return True

    def encode(
        self, stream: Stream, scanner: int, *, threads: int | None = 1, sampling: Sampling | None = None
    ) -> tuple[Ints, Ints, Ints]:
        ids = np.frombuffer(stream.data.decode().encode("utf-32-le"), np.int32)
        bounds = np.zeros(len(ids) + 1, np.int32)
        np.cumsum(self.vocabulary.lengths[ids], out=bounds[1:])
        return ids, bounds[:-1], bounds[1:]


@dataclass(frozen=True, eq=False)
class WholeWords(Model):
    """A piece is a token. There is no end to words, so each is numbered when it is first met."""

    _ids: dict[bytes, int] = field(default_factory=dict, init=False, repr=False)
    _lock: Lock = field(default_factory=Lock, init=False, repr=False)
    grows = True

    def __post_init__(self) -> None:
        self._ids.update(self.vocabulary.ids)

    def __reduce__(self) -> tuple[type, tuple[Vocabulary]]:
        return WholeWords, (self.current_vocabulary,)

    @property
    def algorithm(self) -> str:
        return "One token a word"

    @property
    def current_vocabulary(self) -> Vocabulary:
        with self._lock:
            if len(self.vocabulary) < len(self._ids):
                words = list(self._ids)[len(self.vocabulary) :]
                new = {id: (word, Kind.NORMAL) for id, word in enumerate(words, len(self.vocabulary))}
                object.__setattr__(self, "vocabulary", self.vocabulary.with_tokens(new))
            return self.vocabulary

    def encode(
        self, stream: Stream, scanner: int, *, threads: int | None = 1, sampling: Sampling | None = None
    ) -> tuple[Ints, Ints, Ints]:
        data, known = stream.data, self._ids
        starts, ends, _ = scan.split(scanner, data, stream.starts, stream.ends, stream.ids)
        spans = zip(starts.data, ends.data, strict=True)
        with self._lock:
            return ints([known.setdefault(data[start:end], len(known)) for start, end in spans]), starts, ends


def _bytes() -> Tokenizer:
    model = Bytes(Vocabulary.of([bytes([byte]) for byte in range(256)]), Merges.of())
    return Tokenizer("bytes", model, source=BASELINE)


def _characters() -> Tokenizer:
    codes = np.arange(0x110000, dtype=np.int32)
    exists = (codes < 0xD800) | (codes > 0xDFFF)
    lengths = np.searchsorted([0, 0x80, 0x800, 0x10000], codes, "right") * exists
    blob = codes[exists].tobytes().decode("utf-32-le").encode()
    vocabulary = Vocabulary(blob, ints(np.concatenate([[0], np.cumsum(lengths)])), exists.astype(np.uint8))
    return Tokenizer("characters", Characters(vocabulary), source=BASELINE)


def _whitespace() -> Tokenizer:
    return Tokenizer(
        "whitespace",
        WholeWords(Vocabulary.of([])),
        splitters=(WhitespaceSplit(),),
        decoders=(SpaceJoin(),),
        source=BASELINE,
        notes=("Words are numbered as they are first met, so the ids mean nothing anywhere else.",),
    )


BASELINES: dict[str, Callable[[], Tokenizer]] = {
    "bytes": _bytes,
    "characters": _characters,
    "whitespace": _whitespace,
}
