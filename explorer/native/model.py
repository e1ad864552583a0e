"""A model in C, and the encoders that run it."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from explorer.native.boundary import Ints, ints
from explorer.native.compiled import check, create, ffi, lib, pointer
from explorer.native.scan import c_pieces, safe_cut
from explorer.native.threads import MAX_THREADS, in_order, thread_count

BPE: int = lib.TE_BPE
WORDPIECE: int = lib.TE_WORDPIECE
UNIGRAM: int = lib.TE_UNIGRAM
MAX_TOKENS: int = lib.TE_MAX_TOKENS
MAX_MERGES: int = lib.TE_MAX_MERGES

PieceArrays = tuple[Ints, Ints, Ints]


class CompiledModel:
    """Immutable, and safe to use from several threads: each call borrows an encoder of its own."""

    def __init__(self, *, warm: bool = True, **spec: Any) -> None:
        """Takes the fields of `te_model_spec`, with arrays and bytes in place of pointers."""
        fields = {
            name: pointer(value) if value is None or isinstance(value, bytes | np.ndarray) else value
            for name, value in spec.items()
        }
        c_spec = ffi.new("te_model_spec *", fields)
        self._handle = create("te_model", lib.te_model_new, lib.te_model_free, c_spec)
        self._token_count = c_spec.token_count
        self._tokens_per_byte = 2 if c_spec.suffix_apart else 1
        self._idle = [self._new_encoder()] if warm else []

    def _new_encoder(self) -> Any:
        return create("te_encoder", lib.te_encoder_new, lib.te_encoder_free, self._handle)

    def borrow_encoder(self) -> Any:
        try:
            return self._idle.pop()
        except IndexError:
            return self._new_encoder()

    def return_encoder(self, encoder: Any) -> None:
        if len(self._idle) < MAX_THREADS:
            self._idle.append(encoder)

    def encode(
        self,
        data: bytes,
        pieces: PieceArrays,
        pattern: int,
        *,
        threads: int | None = 1,
        sampling: float = 0.0,
        seed: int = 0,
    ) -> tuple[Ints, Ints, Ints]:
        """Ids, starts and ends. `pattern` cuts the pieces further, without their ever being stored."""
        cuts = _cuts(data, pieces, pattern, thread_count(threads, len(data)))
        parts = [(start, end, _within(pieces, start, end, len(data))) for start, end in pairwise(cuts)]
        room = [self._room(end - start, part) for start, end, part in parts]
        places = [0, *accumulate(room)]
        ids, bounds = np.empty(places[-1], np.int32), np.empty(places[-1] + 1, np.int32)
        options = ffi.new("te_options *", (pattern, sampling, seed % 2**64))

        def run(i: int) -> tuple[int, int]:
            return self._run(data, *parts[i], options, ids[places[i] :], bounds[places[i] :])

        counts, gaps = zip(*in_order(run, range(len(parts)), len(parts)), strict=True)
        for place, count, end in zip(places[1:], counts[1:], accumulate(counts), strict=False):
            ids[end : end + count] = ids[place : place + count]
            bounds[end + 1 : end + count + 1] = bounds[place + 1 : place + count + 1]
        ids.resize(sum(counts), refcheck=False)
        bounds.resize(sum(counts) + 1, refcheck=False)
        return _with_spans(ids, bounds, sum(gaps))

    def encode_into(
        self, data: bytes, pieces: PieceArrays, pattern: int, spare: tuple[Ints, Ints]
    ) -> tuple[Ints, Ints, Ints]:
        """As `encode` on one thread, writing ids and bounds into `spare` if that is large enough.

        The results are views of far larger arrays, so copy what is to be kept.
        """
        room = self._room(len(data), pieces)
        if len(spare[0]) < room:
            spare = np.empty(room, np.int32), np.empty(room + 1, np.int32)
        ids, bounds = spare
        count, gaps = self._run(data, 0, len(data), pieces, ffi.new("te_options *", (pattern,)), ids, bounds)
        return _with_spans(ids[:count], bounds[: count + 1], gaps)

    def _room(self, size: int, pieces: PieceArrays) -> int:
        """For the worst case. It is only address space: pages that are never written are never used."""
        return self._tokens_per_byte * size + len(pieces[0]) + int(lib.TE_SLACK)

    def _run(
        self, data: bytes, start: int, end: int, pieces: PieceArrays, options: Any, ids: Ints, bounds: Ints
    ) -> tuple[int, int]:
        """Writes the ids, and their ends from `bounds[1]` on. Returns how many, and how many are gaps."""
        out = ffi.new("te_tokens *", (pointer(ids), pointer(bounds) + 1, len(ids)))
        encoder = self.borrow_encoder()
        check(lib.te_encode(encoder, pointer(data), start, end, c_pieces(*pieces), options, out))
        self.return_encoder(encoder)
        return out.count, out.gaps

    def merges(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Left, right and result by rank; then, by id, the rank of the merge that completes the token."""
        left, right, result = np.empty((3, lib.te_merge_count(self._handle)), np.int32)
        ranks = np.empty(self._token_count, np.int32)
        lib.te_merges(self._handle, *map(pointer, (left, right, result, ranks)))
        return left, right, result, ranks

    def rank_of(self, left: int, right: int) -> int:
        return int(lib.te_merge_rank(self._handle, left, right))

    def trace(self, piece: bytes) -> tuple[Ints, Ints, int]:
        """The base symbols as rows of ids and ends, the steps as rows of left, right and rank, the lookup."""
        rows = np.empty((5, len(piece) + 1), np.int32)
        trace = ffi.new("te_trace *")
        trace.ids, trace.ends, trace.left, trace.right, trace.ranks = map(pointer, rows)
        encoder = self.borrow_encoder()
        check(lib.te_trace_piece(encoder, pointer(piece), len(piece), trace))
        self.return_encoder(encoder)
        return rows[:2, : trace.symbol_count], rows[2:, : trace.step_count], trace.looked_up

    def matches(self, piece: bytes) -> Iterator[tuple[int, int, int]]:
        """Start, end and id of every token that fits anywhere in the piece."""
        ids, ends = ffi.new("int32_t[]", len(piece)), ffi.new("int32_t[]", len(piece))
        for start in range(len(piece)):
            for i in range(lib.te_tokens_at(self._handle, pointer(piece), start, len(piece), ids, ends)):
                yield start, ends[i], ids[i]


def _with_spans(ids: Ints, bounds: Ints, gaps: int) -> tuple[Ints, Ints, Ints]:
    bounds[0] = 0
    if not gaps:
        return ids, bounds[:-1], bounds[1:]
    kept = np.empty((3, len(ids) - gaps + 1), np.int32)
    lib.te_drop_gaps(pointer(ids), pointer(bounds), len(ids), *map(pointer, kept))
    return kept[0, :-1], kept[1, :-1], kept[2, :-1]


def _cuts(data: bytes, pieces: PieceArrays, pattern: int, parts: int) -> list[int]:
    """Offsets that share the text out about evenly, and change no piece."""
    _, ends, ids = pieces
    cuts = {0, len(data)}
    for target in (len(data) * part // parts for part in range(1, parts)):
        if (i := int(ends.searchsorted(target, "right"))) < len(ends):
            start, end = max(target, int(pieces[0][i])), int(ends[i])
            cuts.add(end if ids[i] >= 0 else safe_cut(pattern, data, start, end))
    return sorted(cuts) if data else [0, 0]


def _within(pieces: PieceArrays, start: int, end: int, size: int) -> PieceArrays:
    """The pieces clipped to a part of the text. An empty one at a cut goes to the part before it."""
    starts, ends, ids = pieces
    if end - start == size:
        return pieces
    first = ends.searchsorted(start, "right") if start else 0
    last = max(starts.searchsorted(end), ends.searchsorted(end, "right"))
    return ints(starts[first:last].clip(start)), ints(ends[first:last].clip(None, end)), ids[first:last]
