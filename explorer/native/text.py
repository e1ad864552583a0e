"""The C functions that find, rewrite and cut text. `te_text.h` states what each one does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from explorer.native.boundary import Ints
from explorer.native.compiled import check, create, ffi, lib, pointer
from explorer.native.scan import c_pieces

Table = NDArray[np.uint8]
"""One entry for each code point."""

CODE_POINTS: int = lib.TE_CODE_POINTS
CUT_BEFORE: int = lib.TE_CUT_BEFORE
CUT_AFTER: int = lib.TE_CUT_AFTER
DROP: int = lib.TE_DROP
APART: int = lib.TE_APART
LSTRIP: int = lib.TE_LSTRIP
RSTRIP: int = lib.TE_RSTRIP
SINGLE_WORD: int = lib.TE_SINGLE_WORD

_INTS, _MATCHES, _EDITS = map(ffi.typeof, ("int32_t[]", "te_match[]", "te_edit[]"))
_view = ffi.from_buffer
_SPARE = 256
"""Room beyond the estimate, so that a short text never needs a second try."""


class PiecedText(Protocol):
    """A text and its pieces, as `core.stream.Stream` holds them."""

    @property
    def data(self) -> bytes: ...
    @property
    def starts(self) -> Ints: ...
    @property
    def ends(self) -> Ints: ...
    @property
    def ids(self) -> Ints: ...


class Cuts(NamedTuple):
    starts: Ints
    ends: Ints
    ids: Ints


class Rewritten(NamedTuple):
    data: bytes
    cuts: Cuts
    edits: Ints
    """Rows of (old start, old end, new start, new end)."""


def _string(data: bytes) -> tuple[Any, int]:
    return pointer(data), len(data)


def _pieces(text: PiecedText) -> Any:
    return c_pieces(text.starts, text.ends, text.ids)


def _matches(rows: Ints) -> Any:
    return ffi.new("te_matches *", (_view(_MATCHES, rows), len(rows), len(rows)))


def _room(count: int) -> tuple[Ints, tuple[Any, Any, Any, int, int]]:
    """A block for starts, ends and ids, and the fields of a `te_cuts` on it. Unused pages are free."""
    block = np.empty((3, count), np.int32)
    first = _view(_INTS, block)
    return block, (first, first + count, first + 2 * count, count, 0)


def _find(text: PiecedText, function: Callable[..., int], *arguments: Any) -> Ints:
    room = len(text.data) // 16 + _SPARE
    while True:
        rows = np.empty((room, 4), np.int32)
        found = _matches(rows)
        status = function(*arguments, pointer(text.data), _pieces(text), found)
        room = found.count
        if status != lib.TE_FULL:
            check(status)
            return rows[:room]


def _cut(estimate: int, function: Callable[..., int], *arguments: Any) -> Cuts:
    room = estimate + _SPARE
    while True:
        block, fields = _room(room)
        cuts = ffi.new("te_cuts *", fields)
        status = function(*arguments, cuts)
        room = cuts.count
        if status != lib.TE_FULL:
            check(status)
            if 8 * room < estimate:
                block = block[:, :room].copy()  # a stream should not keep so much spare room alive
            return Cuts(block[0, :room], block[1, :room], block[2, :room])


def _rewrite(text: PiecedText, function: Callable[..., int], *arguments: Any) -> Rewritten | None:
    """None if nothing was edited."""
    block, fields = _room(len(text.ids))
    size, rows = 2 * len(text.data) + _SPARE, len(text.data) // 2 + _SPARE
    while True:
        data, edits = np.empty(size, np.uint8), np.empty((rows, 4), np.int32)
        out = ffi.new("te_rewritten *", (pointer(data), size, 0, _view(_EDITS, edits), rows, 0, fields))
        status = function(*arguments, _string(text.data), _pieces(text), out)
        size, rows, count = out.size, out.edit_count, out.pieces.count
        if status != lib.TE_FULL:
            check(status)
            if rows == 0:
                return None
            cuts = Cuts(block[0, :count], block[1, :count], block[2, :count])
            edits.resize((rows, 4), refcheck=False)  # the stream keeps the edits, but not the spare room
            return Rewritten(data[:size].tobytes(), cuts, edits)


class Literals:
    """A set of strings to look for."""

    def __init__(self, literals: Sequence[bytes]) -> None:
        offsets = np.cumsum([0, *map(len, literals)], dtype=np.int32)
        arguments = pointer(b"".join(literals)), pointer(offsets), len(literals)
        self.handle = create("te_literals", lib.te_literals_new, lib.te_literals_free, *arguments)

    def find(self, text: PiecedText) -> Ints:
        """Rows of (piece, start, end, which literal)."""
        return _find(text, lib.te_find_literals, self.handle)


def find_runs(text: PiecedText, table: Table, shortest: int) -> Ints:
    return _find(text, lib.te_find_runs, pointer(table), shortest)


def cut_by_class(text: PiecedText, table: Table) -> Cuts:
    estimate = len(text.data) // 2 + len(text.ids)
    return _cut(estimate, lib.te_cut_by_class, pointer(table), pointer(text.data), _pieces(text))


def cut_by_script(text: PiecedText, table: Table) -> Cuts:
    estimate = len(text.data) // 2 + len(text.ids)
    return _cut(estimate, lib.te_cut_by_script, pointer(table), pointer(text.data), _pieces(text))


def cut_at_matches(text: PiecedText, matches: Ints, match_class: int, other_class: int) -> Cuts:
    estimate = 2 * len(matches) + len(text.ids)
    return _cut(estimate, lib.te_cut_at_matches, _matches(matches), match_class, other_class, _pieces(text))


def cut_added(
    text: PiecedText, matches: Ints, ids: Ints, flags: NDArray[np.uint8], word: Table | None
) -> Cuts:
    arguments = (
        _matches(matches),
        pointer(ids),
        pointer(flags),
        pointer(word),
        pointer(text.data),
        _pieces(text),
    )
    return _cut(2 * len(matches) + len(text.ids), lib.te_cut_added, *arguments)


def replace_matches(text: PiecedText, matches: Ints, replacement: bytes) -> Rewritten | None:
    if len(matches) == 0:
        return None
    return _rewrite(text, lib.te_replace_matches, _matches(matches), _string(replacement))


def strip(text: PiecedText, sides: int) -> Rewritten | None:
    return _rewrite(text, lib.te_strip, sides)


def mark_spaces(
    text: PiecedText, marker: bytes, prefixed: int, any_whitespace: bool = False
) -> Rewritten | None:
    return _rewrite(text, lib.te_mark_spaces, _string(marker), any_whitespace, prefixed)


class CharacterMap:
    """What single characters become. Fill it, then use it; a later rule overrides an earlier."""

    def __init__(self) -> None:
        self._table = np.zeros(CODE_POINTS, np.uint32)
        self._pool = b"\0"

    def replace(self, rules: dict[str, str]) -> "CharacterMap":
        encoded = [text.encode() for text in rules.values()]
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
        offsets = np.cumsum(sizes) - sizes + len(self._pool)
        self._table[np.fromiter(map(ord, rules), np.int64, len(rules))] = offsets << 8 | (sizes + 1)
        self._pool += b"".join(encoded)
        return self

    def replace_run(self, run: slice, rows: NDArray[np.uint8], sizes: NDArray[np.int64]) -> "CharacterMap":
        """Each character of the run becomes the first bytes of its row."""
        self._table[run] = (len(self._pool) + rows.shape[1] * np.arange(len(rows))) << 8 | (sizes + 1)
        self._pool += rows.tobytes()
        return self

    def delete(self, runs: Sequence[slice]) -> "CharacterMap":
        for run in runs:
            self._table[run] = 1
        return self

    def pad(self, runs: Sequence[slice]) -> "CharacterMap":
        for run in runs:
            self._table[run] = lib.TE_PAD
        return self

    @cached_property
    def fields(self) -> tuple[Any, Any]:
        return pointer(self._table), pointer(self._pool)

    def apply(self, text: PiecedText) -> Rewritten | None:
        return _rewrite(text, lib.te_map_characters, ffi.new("te_character_map *", self.fields))


@dataclass(frozen=True, eq=False)
class NormalForm:
    """The tables of one normal form."""

    UNSTABLE = int(lib.TE_UNSTABLE)
    JOINS = int(lib.TE_JOINS)

    decompositions: CharacterMap
    properties: NDArray[np.uint32]
    compositions: NDArray[np.uint64]

    @cached_property
    def struct(self) -> Any:
        tables = self.decompositions.fields, pointer(self.properties), pointer(self.compositions)
        return ffi.new("te_form *", (*tables, len(self.compositions)))

    def apply(self, text: PiecedText) -> Rewritten | None:
        return _rewrite(text, lib.te_normalize, self.struct)


@dataclass(frozen=True, eq=False)
class Charsmap:
    """SentencePiece's character map."""

    units: NDArray[np.uint32]
    pool: bytes

    @cached_property
    def _struct(self) -> Any:
        return ffi.new("te_charsmap *", (pointer(self.units), len(self.units), _string(self.pool)))

    def as_sentencepiece(
        self, text: PiecedText, spared: Literals | None, *, dummy: bool, collapse: bool, escape: bool,
        as_suffix: bool, llama_cpp: bool,
    ) -> Rewritten | None:  # fmt: skip
        options = dummy * lib.TE_DUMMY_MARKER | collapse * lib.TE_COLLAPSE | escape * lib.TE_ESCAPE
        options |= as_suffix * lib.TE_AS_SUFFIX | llama_cpp * lib.TE_LLAMA_CPP
        symbols = spared.handle if spared else ffi.NULL
        return _rewrite(text, lib.te_sentencepiece_normalize, self._struct, symbols, options)

    def by_graphemes(self, text: PiecedText, breaks: Table) -> Rewritten | None:
        return _rewrite(text, lib.te_map_graphemes, self._struct, pointer(breaks))


def grapheme_value(name: str) -> int:
    """The entry of a break table for a property such as "spacing mark"."""
    return int(getattr(lib, "TE_GB_" + name.upper().replace(" ", "_")))


def join(blob: bytes, offsets: Ints, order: Ints) -> bytes:
    """The strings of `blob` that `order` numbers, one after the other."""
    size = ffi.new("size_t *")
    arguments = pointer(blob), pointer(offsets), len(offsets) - 1, pointer(order), len(order)
    check(lib.te_join(*arguments, ffi.NULL, size))
    joined = np.empty(size[0], np.uint8)
    check(lib.te_join(*arguments, pointer(joined), size))
    return joined.tobytes()


def map_spans(edit_lists: Sequence[Ints], starts: Ints, ends: Ints, exclusive: bool) -> tuple[Ints, Ints]:
    """Through each list of edits in turn. The results may be the arguments."""
    edit_lists = [edits for edits in edit_lists if lib.te_edits_move(_view(_EDITS, edits), len(edits))]
    if not edit_lists:
        return starts, ends
    count = len(starts)
    mapped = np.empty(count, np.int32), np.empty(count, np.int32)
    source, target = (pointer(starts), pointer(ends)), tuple(map(pointer, mapped))
    for edits in edit_lists:
        lib.te_map_spans(_view(_EDITS, edits), len(edits), exclusive, *source, count, *target)
        source = target[0], target[1]
    return mapped


def token_fates(size: int, starts: Ints, ends: Ints, unknown: NDArray[np.bool_]) -> NDArray[np.uint8]:
    fates = np.empty(size, np.uint8)
    tokens = pointer(starts), pointer(ends), pointer(unknown.view(np.uint8)), len(starts)
    lib.te_token_fates(*tokens, pointer(fates), size)
    return fates


def earlier_fates(
    fates: NDArray[np.uint8], edits: Ints, before: bytes, after: bytes, marker: bytes, fold: NormalForm
) -> NDArray[np.uint8]:
    earlier = np.empty(len(before), np.uint8)
    texts = _string(marker), _string(before), _string(after)
    check(
        lib.te_earlier_fates(
            _view(_EDITS, edits), len(edits), fold.struct, *texts, pointer(fates), pointer(earlier)
        )
    )
    return earlier


def fate_runs(data: bytes, fates: NDArray[np.uint8]) -> Cuts:
    return _cut(len(data) // 2, lib.te_fate_runs, _string(data), pointer(fates))


def count_characters(data: bytes, rows: Ints) -> list[int]:
    """By fate, the number of characters in these rows of (start, end, fate)."""
    counts = ffi.new("size_t[]", lib.TE_FATE_COUNT)
    check(lib.te_count_fates(_string(data), pointer(rows), len(rows), counts))
    return list(counts)
