"""The BPE model, and the trace of its merges."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from explorer.base.errors import ExplorerError
from explorer.core.models.base import Model, Sampling, SamplingParameter
from explorer.core.stream import Stream
from explorer.core.vocabulary import Kind, Merges
from explorer.native import model as native
from explorer.native.boundary import Ints, ints
from explorer.native.scan import NO_SCANNER


@dataclass(frozen=True)
class MergeStep:
    """One merge. `left` and `right` are the places of each half's first base symbol."""

    left: int
    right: int
    rank: int
    result: int


@dataclass(frozen=True)
class MergeTrace:
    """A piece's base symbols, with their ends in the piece, and the merges that follow.

    If whole-piece lookup finds the token `looked_up`, the steps are what merges alone would have done.
    """

    ids: list[int]
    ends: list[int]
    steps: list[MergeStep]
    looked_up: int | None


@dataclass(frozen=True, eq=False)
class BPE(Model):
    """Byte-pair encoding: merge the neighbours of lowest rank, the leftmost on a tie, until none can.

    Without `listed` merges, any two neighbours that spell a token merge: by its score if the vocabulary has
    scores (SentencePiece), else by its id (tiktoken). `merges` are then recovered: one a token reached.
    """

    listed: Merges | None = None
    _: KW_ONLY
    byte_level: bool = True
    fuse_unknown: bool = False
    suffix_apart: bool = False
    all_occurrences: bool = False
    has_merges = True
    sampling_parameter = SamplingParameter("dropout", 1)

    def __post_init__(self) -> None:
        if self.byte_fallback and (self.prefix or self.suffix):
            raise ExplorerError(
                "BPE with both byte fallback and a subword prefix or suffix is not supported."
            )
        listed, scores = self.listed, self.vocabulary.scores
        if listed is not None:
            result = listed.result
        elif scores is None:
            result = np.arange(len(self.vocabulary), dtype=np.int32)
        else:
            result = ints(np.argsort(-scores, kind="stable"))
        self._build(
            native.BPE,
            left=None if listed is None else listed.left,
            right=None if listed is None else listed.right,
            result=result,
            merge_count=len(result),
            sentencepiece=scores is not None,
            whole_piece=self.whole_piece,
            fuse_unknown=self.fuse_unknown,
            suffix_apart=self.suffix_apart,
            all_occurrences=self.all_occurrences,
        )
        if listed is None and not self.byte_level:
            self._refuse_missing_characters()

    def _refuse_missing_characters(self) -> None:
        """SentencePiece can merge a character that is no token itself. We merge only tokens."""
        kinds, tokens = self.vocabulary.kinds, self.vocabulary.tokens
        for id in np.flatnonzero((kinds == Kind.NORMAL) & (self.ranks < 0)).tolist():
            spelling = tokens[id].decode(errors="replace")
            missing = [char for char in spelling if char.encode() not in self.vocabulary.ids]
            if missing and len(spelling) == 2:
                raise ExplorerError(
                    f"Token {id} ({spelling!r}) is made of {missing[0]!r}, which is not a token. "
                    "BPE by score over missing characters is not supported; open the model's tokenizer.json."
                )

    @property
    def algorithm(self) -> str:
        if self.vocabulary.scores is not None:
            return "SentencePiece BPE"
        return "Byte-level BPE" if self.byte_level else "Character-level BPE"

    @property
    def pairwise(self) -> bool:
        return not (self.prefix or self.suffix or self.whole_piece or self.all_occurrences)

    @cached_property
    def merges(self) -> Merges:
        return Merges(*self._native.merges()[:3]) if self.listed is None else self.listed

    @cached_property
    def ranks(self) -> Ints:
        """A token's last merge is always the same. With a prefix or suffix, the first one listed counts."""
        ranks = self._native.merges()[3]
        if self.prefix or self.suffix:
            made, first = np.unique(self.merges.result, return_index=True)
            ranks[made] = first
        return ranks

    def encode(
        self, stream: Stream, scanner: int, *, threads: int | None = 1, sampling: Sampling | None = None
    ) -> tuple[Ints, Ints, Ints]:
        ids, starts, ends = super().encode(stream, scanner, threads=threads, sampling=sampling)
        if not self.suffix_apart:
            return ids, starts, ends
        # A suffix that merged with nothing is no unit to subword-nmt. The token before it ends the word.
        bare = (starts == ends) & (ids == self.vocabulary.ids.get(self.suffix))
        last = np.flatnonzero(bare[1:])
        last = last[ids[last] < len(self.vocabulary)]
        ids[last] = self._with_suffix[ids[last]]
        return ids[~bare], starts[~bare], ends[~bare]

    @cached_property
    def _with_suffix(self) -> Ints:
        known = self.vocabulary.ids
        return ints([known.get(token + self.suffix, id) for id, token in enumerate(self.vocabulary.tokens)])

    def rank_of(self, left: int, right: int) -> int | None:
        rank = self._native.rank_of(left, right)
        return None if rank < 0 else rank

    def trace(self, piece: bytes) -> MergeTrace:
        symbols, steps, looked_up = self._native.trace(piece)
        rows = zip(*steps.tolist(), self.merges.result[steps[2]].tolist(), strict=True)
        ids, ends = symbols.tolist()
        return MergeTrace(ids, ends, [MergeStep(*row) for row in rows], None if looked_up < 0 else looked_up)

    def uses(self, ids: Ints) -> NDArray[np.int64]:
        """By rank, how often each merge was applied to make these tokens."""
        uses = np.zeros(len(self.merges), np.int64)
        counts = np.bincount(ids[ids < len(self.ranks)])
        while len(tokens := np.flatnonzero((counts > 0) & (self.ranks[: len(counts)] >= 0))):
            ranks, times = self.ranks[tokens], counts[tokens]
            uses[ranks] += times
            halves = np.concatenate([self.merges.left[ranks], self.merges.right[ranks]])
            counts = np.bincount(halves, np.tile(times, 2)).astype(np.int64)
        return uses

    @cached_property
    def drops_text(self) -> bool:
        """Whether some character has no token, and nothing to stand in for it."""
        if self.unknown is not None or self.fallback_ids.min() >= 0:
            return False
        return self._missing_bytes != b""

    @cached_property
    def _missing_bytes(self) -> bytes | None:
        """Those of UTF-8 that have no token; None unless each byte is looked up as it is."""
        if not self.byte_level or self.prefix or self.suffix:
            return None
        return bytes({*range(0xC0), *range(0xC2, 0xF5)}.intersection(self.vocabulary.missing_bytes))

    def skipped(self, stream: Stream) -> Ints | None:
        if not self.drops_text:
            return None
        if self._missing_bytes and not any(byte in stream.data for byte in self._missing_bytes):
            return None  # SmolLM2 lacks only control characters, and most text is spared a second encoding
        # With every merge dropped, only base symbols are left, and what has none shows between them.
        _, starts, ends = self.encode(stream, NO_SCANNER, sampling=Sampling(1.0))
        pieces = np.searchsorted(stream.ends, starts, "right")
        inside = (starts[1:] > ends[:-1]) & (pieces[1:] == pieces[:-1])
        return ints(np.column_stack([ends[:-1][inside], starts[1:][inside]]))

    def truncated(self, count: int) -> "BPE":
        if count >= len(self.merges):
            return self
        kept, vocabulary = self.merges[:count], self.vocabulary
        later = np.zeros(len(vocabulary), bool)
        later[self.merges.result] = True
        if self.whole_piece:  # lookup would still find the tokens that no merge makes
            unmade = np.flatnonzero((vocabulary.kinds == Kind.NORMAL) & ~later & (vocabulary.lengths > 1))
            stays = {self.unknown, *self.fallback_ids.tolist()}
            for id in unmade[unmade > kept.result.max(initial=-1)].tolist():
                is_character = not self.byte_level and len(vocabulary[id].decode(errors="replace")) == 1
                later[id] = not is_character and id not in stays
        later[kept.result] = False
        kinds = np.where(later, Kind.ABSENT, vocabulary.kinds).astype(np.uint8)
        # Some vocabularies use a token before the merge that makes it. It stays, but nothing reaches it.
        halves = np.concatenate([kept.left, kept.right])
        kinds[halves[later[halves]]] = Kind.UNUSED
        return replace(self, vocabulary=vocabulary.with_kinds(kinds), listed=kept)
