"""Encodes a short text in one call, with a buffer that is made once: both cost more than the encoding."""

from explorer.native.compiled import ffi, lib
from explorer.native.model import CompiledModel
from explorer.native.text import Literals

MAX_BYTES = 1 << 14
_encode = lib.te_encode_short


class ShortTextEncoder:
    """For a pipeline of added tokens, one scanner and a model. Safe to use from several threads."""

    def __init__(self, model: CompiledModel, pattern: int, added: Literals) -> None:
        self._model, self._pattern, self._added = model, pattern, added.handle
        self._idle: list[tuple[object, bytes]] = []  # an array, and a view whose slices are copies of it

    def encode(self, data: bytes) -> bytes | None:
        """As int32, n ids and then the n + 1 offsets before and after them.

        None if the text is long, spells an added token, or has a character that the model drops.
        """
        if (size := len(data)) > MAX_BYTES:
            return None
        try:
            buffer = self._idle.pop()
        except IndexError:
            array = ffi.new("int32_t[]", 2 * (MAX_BYTES + lib.TE_SLACK + 1) + 1)
            buffer = array, ffi.buffer(array)
        encoder = self._model.borrow_encoder()
        count = _encode(encoder, self._added, self._pattern, data, size, buffer[0])
        self._model.return_encoder(encoder)
        packed = None if count < 0 else buffer[1][: 8 * count + 4]
        self._idle.append(buffer)
        return packed
