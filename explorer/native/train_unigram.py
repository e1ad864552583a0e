"""The C Unigram trainer. It belongs to one thread at a time; calls release the GIL."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from explorer.native.boundary import Ints
from explorer.native.compiled import check, create, ffi, lib, pointer
from explorer.native.train import PieceCounts, c_batch

LONGEST: int = lib.TE_UNIGRAM_LONGEST

TOKEN = np.dtype([("score", np.float32), ("count", np.float32), ("loss", np.float32), ("length", np.int32)])
"""One token as the trainer reports it: `te_unigram_token`."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """The trainer's state between two rounds."""

    tokens: NDArray[np.void]  # rows of `TOKEN`
    lengths: list[int]  # of each text in tokens, without its negative symbols
    log_likelihood: float


class NativeUnigramTrainer:
    """`te_train.h` says what the settings mean, and in which order to call."""

    def __init__(self, groups: Ints, *, max_length: int, min_count: int, unit: int, seed_size: int) -> None:
        settings = [pointer(groups), len(groups), max_length, min_count, unit, seed_size]
        new, free = lib.te_unigram_trainer_new, lib.te_unigram_trainer_free
        self._handle = create("te_unigram_trainer", new, free, ffi.new("te_unigram_settings *", settings))

    def add(self, text: int, symbols: Ints, ends: Ints, pieces: PieceCounts) -> None:
        """Add `pieces`, spelled as `symbols`. Only text 0 is learned from."""
        check(lib.te_unigram_trainer_add(self._handle, c_batch(text, symbols, ends, pieces)))

    def fix(self, symbols: Ints, ends: Ints, scores: ArrayLike) -> None:
        """Add tokens that always stay, and keep these scores."""
        floats = ffi.from_buffer("float[]", np.ascontiguousarray(scores, np.float32))
        check(lib.te_unigram_trainer_fix(self._handle, pointer(symbols), pointer(ends), floats, len(ends)))

    def work(self, budget: int) -> bool:
        """Work through about that many symbols, and say whether the estimate is ready."""
        ready = ffi.new("bool *")
        check(lib.te_unigram_trainer_work(self._handle, budget, ready))
        return bool(ready[0])

    def _totals(self) -> Any:
        totals = ffi.new("te_unigram_totals *")
        check(lib.te_unigram_trainer_totals(self._handle, totals))
        return totals

    def estimate(self) -> Estimate:
        totals = self._totals()
        tokens = np.empty(totals.token_count, TOKEN)
        check(lib.te_unigram_trainer_read(self._handle, ffi.from_buffer("te_unigram_token[]", tokens)))
        return Estimate(tokens, list(totals.lengths), totals.log_likelihood)

    def spellings(self) -> tuple[Ints, Ints]:
        """The symbols of all the tokens, and where in them each token ends."""
        ends = np.cumsum(self.estimate().tokens["length"], dtype=np.int32)
        symbols = np.empty(ends[-1], np.int32)
        check(lib.te_unigram_trainer_spell(self._handle, pointer(symbols)))
        return symbols, ends

    def prune(self, size: int) -> NDArray[np.bool_]:
        """Keep that many tokens, and say of each whether it stays."""
        stays = np.empty(self._totals().token_count, np.uint8)
        check(lib.te_unigram_trainer_prune(self._handle, size, pointer(stays)))
        return stays.view(np.bool_)
