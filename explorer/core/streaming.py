"""A text of any length, read a block at a time, with the result that it would get whole.

`StreamEncoder` gives its tokens, by joining windows. `independent_parts` is for work that needs only pieces
and is shared among threads, where no part can wait for the one before it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from explorer.base.errors import ExplorerError
from explorer.base.limits import MB, TEXT_BYTES, describe_size
from explorer.core.encoding import Encoding
from explorer.core.patterns import Scan
from explorer.core.text import character_start
from explorer.core.tokenizer import Tokenizer
from explorer.core.windows import AGREEING, UNSURE, Window
from explorer.native.boundary import Ints
from explorer.native.scan import safe_cut

OVERLAP = 1 << 13
MAX_WINDOW = 200 * MB
_CONTEXT = 256  # bytes on each side of a cut, besides the longest added token
_TRIES = 6  # of each kind of cut in a block; a pipeline that allows none must not make reading slow
_SPACE_BETWEEN_WORDS = re.compile(rb"(?<=\S)(?: |\r?\n)(?=\S)")


class StreamEncoder:
    """Feed it a text in order, in whole characters. It gives back the tokens that are settled.

    `keep(data, offsets)` returns those of the offsets at which the caller can have `data` cut.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        parse_special: bool = True,
        keep: Callable[[bytes, Ints], Ints] = lambda _, offsets: offsets,
    ) -> None:
        self._tokenizer, self._parse_special, self._keep = tokenizer, parse_special, keep
        self._encoding: Encoding | None = None
        self._begin = 0  # the encoding's text before this offset has been given out
        self._waiting = bytearray()
        self._overlap = OVERLAP
        self._wanted = 2 * OVERLAP  # the bytes to wait for

    def feed(self, data: bytes, *, last: bool) -> Iterator[tuple[Encoding, Window]]:
        """Each encoding with its settled part, whose offsets are the encoding's. The parts tile the text."""
        self._waiting += data
        if len(self._waiting) + (len(self._encoding.data) if self._encoding is not None else 0) > MAX_WINDOW:
            raise ExplorerError(
                f"{self._tokenizer.label} cannot take this document in parts, and it is over the limit of "
                f"{describe_size(MAX_WINDOW)} for one. Split it, or count each line as a document."
            )
        if last or (self._tokenizer.local and len(self._waiting) >= self._wanted):
            yield from self._advance(bytes(self._waiting))
            self._waiting.clear()
        if last and self._encoding is not None:
            yield self._encoding, Window.of(self._encoding).cut(self._begin, None)

    def _encode(self, data: bytes) -> Encoding:
        return self._tokenizer.encode(data, parse_special=self._parse_special)

    def _advance(self, data: bytes) -> Iterator[tuple[Encoding, Window]]:
        old = self._encoding
        if old is None:
            self._encoding = self._encode(data)
        elif data:
            shift = character_start(old.data, len(old.data) - self._overlap)
            new = self._encode(old.data[shift:] + data)
            if (seam := self._seam(old, new, shift)) is None:
                self._encoding = self._encode(old.data + data)
                self._wanted = len(self._encoding.data)  # doubling keeps the whole linear
                self._overlap = min(2 * self._overlap, self._wanted // 2)
            else:
                yield old, Window.of(old).cut(self._begin, shift + seam)
                self._encoding, self._begin = new, seam
                # A text whose pieces are long keeps a wider overlap, or every join would fail first.
                self._overlap = min(self._overlap, 4 * OVERLAP)
                self._wanted = OVERLAP + self._overlap

    def _seam(self, old: Encoding, new: Encoding, shift: int) -> int | None:
        """Where to pass to `new`, which starts at `shift` in `old`: an offset of `new`, mid-overlap."""
        # An added token that an edge cuts in two changes the tokens this far in.
        low = self._overlap // 4 + self._tokenizer.longest_added
        high = max(low, self._overlap - low)
        middle = Window.of(new).cut(low, high)
        anchors = middle.anchors(self._tokenizer, new.data[low:high])[UNSURE:-AGREEING]
        seams = self._keep(old.data[shift:], anchors)
        if len(seams) and Window.of(old).cut(shift, None).moved(-shift).agrees(middle, low, high):
            return int(seams[len(seams) // 2])
        return None


def independent_parts(
    name: str, blocks: Iterable[bytes], pipeline: Tokenizer
) -> Iterator[tuple[int, bytes, int]]:
    """Parts of a text that `pipeline` cuts into just the pieces of the whole.

    Each comes after its offset, and before the distance from there to the next.
    """
    cuttable = pipeline.splits and all(step.local for step in pipeline.steps)
    context = _CONTEXT + pipeline.longest_added
    pending: list[bytes] = []
    start = position = 0
    for block in blocks:
        if cut := _find_cut(block, pipeline, context) if cuttable and pending else None:
            yield start, b"".join([*pending, block[: cut[0]]]), position + cut[1] - start
            pending, start = [block[cut[1] :]], position + cut[1]
        else:
            pending.append(block)
        position += len(block)
        if position - start > TEXT_BYTES:
            raise ExplorerError(
                f"{name} has over {describe_size(TEXT_BYTES)} that this split gives no place to cut. "
                "Divide it into smaller files, or choose a known pattern."
            )
    if pending:
        yield start, b"".join(pending), position - start


def _find_cut(block: bytes, pipeline: Tokenizer, context: int) -> tuple[int, int] | None:
    """Where one part ends and the next begins. Each candidate is put to the test, since added tokens and
    normalizers have a say too."""

    def pieces(data: bytes) -> list[bytes]:
        stream = pipeline.prepare(data)
        return [stream.data[a:b] for a, b in zip(stream.starts.tolist(), stream.ends.tolist(), strict=True)]

    adds_space = pieces(b"a") * 2 == pieces(b"a a")
    for end, start in _candidates(block, context, len(block) - context, adds_space):
        before, after = (
            _whole_characters(block[end - context : end]),
            _whole_characters(block[start : start + context]),
        )
        if pieces(before) + pieces(after) == pieces(before + block[end:start] + after):
            return end, start
    return None


def _candidates(block: bytes, first: int, last: int, adds_space: bool) -> Iterator[tuple[int, int]]:
    if adds_space and (at := block.find(b" ", first, last)) >= 0:
        yield at, at + 1  # the likeliest, and trying each costs time
    at = first
    for _ in range(_TRIES):
        if at >= last or (at := safe_cut(Scan("gpt2").scanner, block, at, last)) == last:
            break
        yield at, at
    for space in islice(_SPACE_BETWEEN_WORDS.finditer(block, first, max(first, last)), _TRIES):
        yield space.start(), space.start()
        yield space.end(), space.end()
        if space[0] == b" ":  # a normalizer that puts a space before every text gives this one back
            yield space.start(), space.end()


def _whole_characters(data: bytes) -> bytes:
    return data.decode(errors="ignore").encode()
