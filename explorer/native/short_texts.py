"""Encodes a short text with buffers that are made once: making them costs more than the encoding does."""

from explorer.native.compiled import check, ffi, lib
from explorer.native.model import CompiledModel
from explorer.native.text import Literals

MAX_BYTES = 1 << 14
_ROOM = 2 * MAX_BYTES + 1 + lib.TE_SLACK


class _Buffers:
    """The arguments of one call. They belong to one thread at a time."""

    def __init__(self) -> None:
        self.piece = ffi.new("int32_t[]", [0, 0, -1])  # start, end and id
        self.pieces = ffi.new("te_pieces *", (self.piece, self.piece + 1, self.piece + 2, 1))
        self.matches = ffi.new("te_matches *")  # with no room, so that any match gives TE_FULL
        ids, bounds = ffi.new("int32_t[]", _ROOM), ffi.new("int32_t[]", _ROOM + 1)
        self.tokens = ffi.new("te_tokens *", (ids, bounds + 1, _ROOM))
        self.ids, self.bounds = ffi.buffer(ids), ffi.buffer(bounds)


class ShortTextEncoder:
    """For a pipeline of added tokens, one scanner and a model. Safe to use from several threads."""

    def __init__(self, model: CompiledModel, pattern: int, added: Literals) -> None:
        self._model, self._added = model, added.handle
        self._options = ffi.new("te_options *", (pattern, 0.0, 0))
        self._idle: list[_Buffers] = []

    def encode(self, data: bytes) -> tuple[bytes, bytes] | None:
        """The ids, and the offsets before and after each, both as int32.

        None if the text is long, spells an added token, or has a character that the model drops.
        """
        if (size := len(data)) > MAX_BYTES:
            return None
        try:
            buffers = self._idle.pop()
        except IndexError:
            buffers = _Buffers()
        buffers.piece[1], pieces, tokens, result = size, buffers.pieces, buffers.tokens, None
        if not lib.te_find_literals(self._added, data, pieces, buffers.matches):
            encoder = self._model.borrow_encoder()
            if status := lib.te_encode(encoder, data, 0, size, pieces, self._options, tokens):
                check(status)
            self._model.return_encoder(encoder)
            if not tokens.gaps:
                used = 4 * tokens.count
                result = buffers.ids[:used], buffers.bounds[: used + 4]
        self._idle.append(buffers)
        return result
