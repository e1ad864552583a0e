"""What every model has, and what it declares about itself."""

from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from explorer.base.errors import ExplorerError
from explorer.core.pickling import PickledByFields
from explorer.core.stream import Stream
from explorer.core.vocabulary import BYTE_TOKENS, Merges, Vocabulary
from explorer.native import model as native
from explorer.native.boundary import Ints


@dataclass(frozen=True)
class Sampling:
    """Encode at random: `amount` is BPE's dropout probability, or the alpha that Unigram samples with."""

    amount: float
    seed: int = 0


@dataclass(frozen=True)
class SamplingParameter:
    """What `Sampling.amount` is called for a model, and its highest value."""

    name: str
    highest: int


@dataclass(frozen=True)
class Match:
    """Token `id` fits a piece's bytes from `start` to `end`."""

    start: int
    end: int
    id: int


@dataclass(frozen=True, eq=False)
class Model(PickledByFields):
    """What every model has. The defaults are those of a model without the feature."""

    vocabulary: Vocabulary
    _: KW_ONLY
    unknown: int | None = None
    byte_level: bool = False
    byte_fallback: bool = False
    whole_piece: bool = False  # BPE takes a piece that is a token as it is, without merging
    prefix: bytes = b""
    suffix: bytes = b""
    warm: bool = True  # set up the encoder's 6 MB cache now, and not for the first text
    _native: native.CompiledModel = field(init=False, repr=False)
    has_merges: ClassVar[bool] = False  # it is BPE, though perhaps before its first merge
    grows: ClassVar[bool] = False  # it gives ids to words as it meets them
    takes_best_path: ClassVar[bool] = False  # of all the ways to spell a piece, by the tokens' scores
    sampling_parameter: ClassVar[SamplingParameter | None] = None  # None if it cannot encode at random

    @property
    def algorithm(self) -> str:
        raise NotImplementedError

    @cached_property
    def merges(self) -> Merges:
        return Merges.of()

    @cached_property
    def ranks(self) -> Ints:
        """By id, the rank of the merge that makes the token, or -1 if none does."""
        return np.full(len(self.vocabulary), -1, np.int32)

    def truncated(self, count: int) -> "Model":
        """With only the first `count` merges. Ids stay, and the tokens of later merges are gone."""
        return self

    def symbol_count(self, data: bytes) -> int:
        """The length of some text in what the model starts from: bytes or characters."""
        return len(data if self.byte_level else data.decode(errors="replace"))

    @property
    def local(self) -> bool:
        """Whether a piece's tokens depend on nothing but the piece."""
        return True

    @property
    def pairwise(self) -> bool:
        """Whether a row of tokens is right if each two neighbours are, so that any token can start a text."""
        return False

    @property
    def current_vocabulary(self) -> Vocabulary:
        """`vocabulary`, unless that grows as text is encoded."""
        return self.vocabulary

    @cached_property
    def fallback_ids(self) -> Ints:
        """By byte, the token spelled like `<0xAB>`, or -1; all -1 without byte fallback."""
        ids = np.full(256, -1, np.int32)
        if self.byte_fallback:
            spelled = {
                self.vocabulary[id]: id for id in np.flatnonzero(self.vocabulary.lengths == 6).tolist()
            }
            ids[:] = [spelled.get(token.encode(), -1) for token in BYTE_TOKENS]
        return ids

    def encode(
        self, stream: Stream, scanner: int, *, threads: int | None = 1, sampling: Sampling | None = None
    ) -> tuple[Ints, Ints, Ints]:
        """Ids, and their starts and ends in `stream.data`. `scanner` cuts the pieces further."""
        amount, seed = (sampling.amount, sampling.seed) if sampling else (0.0, 0)
        pieces = stream.starts, stream.ends, stream.ids
        return self._native.encode(stream.data, pieces, scanner, threads=threads, sampling=amount, seed=seed)

    @property
    def compiled(self) -> native.CompiledModel | None:
        """The model in C, if that does all of `encode`."""
        return None if self.suffix else vars(self).get("_native")

    def skipped(self, stream: Stream) -> Ints | None:
        """Rows of start and end: text that the model passed over, perhaps within a token's span."""
        return None

    def matches(self, piece: bytes) -> list[Match]:
        """Every WordPiece or Unigram token that can stand at each place in the piece."""
        return [Match(*match) for match in self._native.matches(piece)]

    def _build(self, algorithm: int, **spec: Any) -> None:
        vocabulary = self.vocabulary
        if len(vocabulary) > native.MAX_TOKENS or spec.get("merge_count", 0) > native.MAX_MERGES:
            raise ExplorerError(
                f"The vocabulary is too large: the limits are {native.MAX_TOKENS:,} ids "
                f"and {native.MAX_MERGES:,} merges."
            )
        shared = {
            "blob": vocabulary.blob,
            "blob_size": len(vocabulary.blob),
            "offsets": vocabulary.offsets,
            "kinds": vocabulary.kinds,
            "token_count": len(vocabulary),
            "scores": vocabulary.scores,
            "byte_level": self.byte_level,
            "byte_fallback": self.fallback_ids if self.byte_fallback else None,
            "unknown": -1 if self.unknown is None else self.unknown,
            "prefix": self.prefix,
            "prefix_size": len(self.prefix),
            "suffix": self.suffix,
            "suffix_size": len(self.suffix),
        }
        compiled = native.CompiledModel(algorithm=algorithm, warm=self.warm, **(shared | spec))
        object.__setattr__(self, "_native", compiled)
