"""GPT-2's printable symbol for each byte, and splitting a text that is spelled in those symbols."""

from dataclasses import dataclass

import numpy as np

from explorer.core.stream import Step, Stream
from explorer.native.boundary import ints

_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_STAND_INS = {byte: 256 + i for i, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))}
ALPHABET = "".join(chr(_STAND_INS.get(byte, byte)) for byte in range(256))
"""The character by which GPT-2's files spell each byte: a space is "Ġ"."""

_SIZES = np.array([len(symbol.encode()) for symbol in ALPHABET], np.uint8)


def in_alphabet(data: bytes) -> str:
    """b" low" gives "Ġlow"."""
    return data.decode("latin-1").translate(ALPHABET)


@dataclass(frozen=True)
class OnByteSymbols(Step):
    """A splitter that comes after ByteLevel in a tokenizer.json, and so sees each byte as its symbol.

    To it a space is the letter "Ġ", and "в" is "Ð²", which ends in a digit. It can thus cut inside a
    character, and no ordinary step may follow it. `splitter` must not rewrite.
    """

    splitter: Step
    cuts = looks_ahead = True

    @property
    def local(self) -> bool:
        return self.splitter.local

    @property
    def digit_group(self) -> int:
        return self.splitter.digit_group

    @property
    def recent(self) -> bool:
        return self.splitter.recent

    def apply(self, stream: Stream) -> Stream:
        sizes = _SIZES[np.frombuffer(stream.data, np.uint8)]
        places = np.zeros(len(sizes) + 1, np.int32)  # of each byte's symbol
        np.cumsum(sizes, out=places[1:])
        symbols = in_alphabet(stream.data).encode()
        cut = self.splitter.apply(Stream(symbols, places[stream.starts], places[stream.ends], stream.ids))
        return stream.cut(ints(places.searchsorted(cut.starts)), ints(places.searchsorted(cut.ends)), cut.ids)

    def describe(self) -> str:
        return f"{self.splitter.describe()}, reading each byte as its symbol"
