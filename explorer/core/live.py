"""The tokens of a text that is being edited, at a cost per edit that does not grow with the text.

After an edit, a window round it is encoded again and joined to the old tokens on both sides. Until both
joins hold, the window widens, at worst to the whole text.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from explorer.base.progress import Progress, silent
from explorer.core.changes import count_loss
from explorer.core.encoding import TEMPLATE_MARKS, Encoding, framed, template_warnings
from explorer.core.marks import Loss
from explorer.core.packed import PackedWindow
from explorer.core.rope import Rope, Sizes
from explorer.core.stream import Stream
from explorer.core.streaming import StreamEncoder
from explorer.core.text import Text, whole_characters
from explorer.core.tokenizer import Tokenizer
from explorer.core.windows import AGREEING, UNSURE, Tokens, Window
from explorer.native.boundary import Ints, ints

__all__ = ["LiveEncoding", "Tokens"]

BLOCK_TOKENS = 1024
PART_BYTES = 1 << 18  # a long text is encoded this much at a time
_WIDEST_SPLICE = 8 * PART_BYTES  # after a larger edit all is encoded again, which takes less memory
_BYTES, _TOKENS = range(2)
_EXCERPT_MARGINS = (256, 1 << 14, 1 << 18)  # bytes on each side, tried in turn
_unpacked = lru_cache(maxsize=16)(PackedWindow.unpacked)  # each frame asks for the same few blocks many times


@dataclass(frozen=True, eq=False)
class LiveEncoding:
    """Immutable, so a view can paint from one while a worker makes the next."""

    tokenizer: Tokenizer
    text: Text
    parse_special: bool
    add_special: bool
    loss: Loss
    _blocks: Rope[PackedWindow]  # they tile the text

    @classmethod
    def of(
        cls,
        tokenizer: Tokenizer,
        text: Text,
        *,
        parse_special: bool = True,
        add_special: bool = False,
        progress: Progress = silent,
    ) -> "LiveEncoding":
        blocks, loss, done = [], Loss(), 0
        progress(0, text.size)
        for encoding, window in _windows(tokenizer, text, parse_special):
            blocks += _blocks(window)
            loss += count_loss(encoding.data, window.changes)
            done += window.end - window.start
            progress(done, text.size)
        return cls(tokenizer, text, parse_special, add_special, loss, Rope.of(blocks, 2))

    def updated(self, text: Text, progress: Progress = silent) -> "LiveEncoding":
        """The encoding of a later text, however many edits later."""
        if text is self.text:
            return self
        if self.tokenizer.local:
            start, old_end, new_end = text.difference(self.text)
            # An edit can make or break an added token that starts this far away.
            guard = 16 + self.tokenizer.longest_added
            while start - guard > 0 or old_end + guard < self.text.size:
                if max(old_end, new_end) - start + guard > _WIDEST_SPLICE:
                    break
                if spliced := self._spliced(text, start - guard, old_end + guard, new_end - old_end):
                    return spliced
                progress(0, 0)
                guard *= 4
        return self.of(
            self.tokenizer,
            text,
            parse_special=self.parse_special,
            add_special=self.add_special,
            progress=progress,
        )

    def _spliced(self, text: Text, low: int, high: int, growth: int) -> "LiveEncoding | None":
        """With new tokens for at least the old bytes `low` to `high`; None if the edit reaches further."""
        margin, size, needed = 128 + (high - low) // 4, self.text.size, UNSURE + AGREEING + 1
        first, last, old = self._gather(_BYTES, low - margin, high + margin)
        anchors = old.anchors(self.tokenizer, self.text.read(old.start, old.end))
        before = anchors[: anchors.searchsorted(low)][-needed:].tolist()
        after = anchors[anchors.searchsorted(high) :][:needed].tolist()
        from_start, to_end = len(before) < needed, len(after) < needed
        if (from_start and old.start > 0) or (to_end and old.end < size):
            return None
        start, end = 0 if from_start else before[0], size if to_end else after[-1]
        new = Window.of(self._encode(text.read(start, end + growth)), start)

        head, middle, tail = [], new, []
        left, right = 0 if from_start else before[UNSURE], size if to_end else after[0]
        if not from_start:
            if not old.agrees(new, left, before[-1]):
                return None
            head, middle = [old.cut(None, left)], middle.cut(left, None)
        if not to_end:
            tail = [old.cut(right, None).moved(growth)]
            if not tail[0].agrees(new, right + growth, after[AGREEING] + growth):
                return None
            middle = middle.cut(None, right + growth)
        loss = self.loss + _loss(text, middle) - _loss(self.text, old.cut(left, right))
        blocks = self._blocks.replaced(first, last, _blocks(Window.joined([*head, middle, *tail])))
        return replace(self, text=text, loss=loss, _blocks=blocks)

    def _encode(self, data: bytes) -> Encoding:
        return self.tokenizer.encode_stream(Stream.of(data), parse_special=self.parse_special)

    def excerpt(self, first: int, last: int) -> tuple[Encoding, int, int] | None:
        """A full `Encoding`, with its pieces, of a part of the text that gives the tokens `first` to `last`.

        With it come the offset of its first byte and the index of its first token. None if no part will do.
        """
        wanted, size = self.tokens(first, last), self.text.size
        low, high = int(wanted.starts[0]), int(wanted.ends[-1]) + 1
        # A sample's luck depends on all that comes before it.
        for margin in () if self.tokenizer.sampling else _EXCERPT_MARGINS:
            old = self._gather(_BYTES, low - margin, high + margin)[2]
            start = self._edge(old, low - margin, low - margin // 2) if low > margin else 0
            end = self._edge(old, high + margin // 2, high + margin) if high + margin < size else size
            encoding = self._encode(self.text.read(start, end))
            new = Window.of(encoding, start)
            if old.agrees(new, low, high):
                shift = old.cut(low, high).first - new.cut(low, high).first
                return encoding.with_template() if self.add_special else encoding, start, shift
        return None

    def _edge(self, old: Window, low: int, high: int) -> int:
        """Where in a range to cut an excerpt: at an anchor, else at a token, else at a character."""
        near = old.cut(low, high)
        anchors = near.anchors(self.tokenizer, self.text.read(low, high))
        offset = int([*anchors[:1], *near.starts[:1], low][0])
        return whole_characters(self.text, offset, offset)[0]

    def _gather(self, measure: int, low: int, high: int) -> tuple[int, int, Window]:
        """The blocks that hold `low` to `high`: the first's index, the one past the last, and all as one."""
        parts: list[Window] = []
        first = 0
        for block, before in self._blocks.walk(measure, low):
            if not parts:
                first = before[-1]
            elif before[measure] > high:
                break
            parts.append(_unpacked(block, before[_BYTES], before[_TOKENS]))
        return first, first + len(parts), Window.joined(parts)

    @property
    def _template(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        template = self.tokenizer.template
        return (template.before, template.after) if self.add_special else ((), ())

    def __len__(self) -> int:
        before, after = self._template
        return len(before) + self._blocks.totals[_TOKENS] + len(after)

    def _around(self, measure: int, low: int, high: int) -> Tokens:
        """Some tokens, which include the given range, with the template's where they reach an end."""
        _, last, part = self._gather(measure, low, high)
        before, after = self._template
        if not before and not after:
            return part
        head = before if part.start == 0 == part.first else ()
        tail = after if last == self._blocks.totals[-1] else ()
        marks = np.pad(part.marks, (len(head), len(tail)), constant_values=TEMPLATE_MARKS)
        return Tokens(part.first + len(before) - len(head), *framed(part, head, tail, self.text.size), marks)

    def tokens(self, first: int, last: int) -> Tokens:
        """By index, from `first` up to `last`."""
        if not self._blocks.totals[_TOKENS]:
            near = self._around(_BYTES, 0, self.text.size)
        else:
            near = self._around(_TOKENS, first - len(self._template[0]), last)
        return near.sliced(max(0, first - near.first), max(0, last - near.first))

    def whole(self) -> Tokens:
        """Every token, copied: for workers."""
        return self._around(_BYTES, -1, self.text.size)

    def ids(self) -> Ints:
        """Every id, in far less memory than `whole` takes."""
        before, after = self._template
        blocks = (block.ids for block, _ in self._blocks.entries())
        return np.concatenate([ints(before), *blocks, ints(after)], dtype=np.int32)

    def overlapping(self, start: int, end: int) -> Tokens:
        """The tokens with a byte in the range, and those with an empty span in it or at its edges."""
        near = self._around(_BYTES, start - 1, end)
        empty = near.starts == near.ends
        first = int(np.count_nonzero(near.ends + empty <= start))
        return near.sliced(first, max(first, int(np.count_nonzero(near.starts - empty < end))))

    def index_at(self, offset: int) -> int:
        """How many tokens end at or before the offset."""
        near = self._around(_BYTES, offset - 1, offset)
        return near.first + int(near.ends.searchsorted(offset, "right"))

    def changes(self, start: int, end: int) -> Ints:
        """As `Encoding.changes`, clipped to the range. A long change may come as several rows."""
        return self._gather(_BYTES, start, end)[2].cut(start, end).changes

    @property
    def warnings(self) -> tuple[str, ...]:
        before, after = self._template
        if not self.add_special:
            return ()
        return template_warnings(self.tokenizer, self.tokens(0, len(before) + len(after) + 1).ids)


def _windows(tokenizer: Tokenizer, text: Text, parse_special: bool) -> Iterator[tuple[Encoding, Window]]:
    """Encodings of parts of the text, each with the window of it that counts. The windows tile the text."""
    if text.size <= PART_BYTES or not tokenizer.local:
        encoding = tokenizer.encode_stream(Stream.of(text.read()), parse_special=parse_special)
        yield encoding, Window.of(encoding)
        return
    encoder = StreamEncoder(tokenizer, parse_special)
    for part in text.parts(PART_BYTES):
        yield from encoder.feed(part, last=False)
    yield from encoder.feed(b"", last=True)


def _blocks(window: Window) -> list[tuple[PackedWindow, Sizes]]:
    """Never none, and cut where tokens start."""
    count = round(len(window) / BLOCK_TOKENS)
    cuts = window.starts[[len(window) * i // count for i in range(1, count)]].tolist()
    edges = [None, *sorted({cut for cut in cuts if window.start < cut < window.end}), None]
    parts = (window.cut(start, end) for start, end in pairwise(edges))
    return [(PackedWindow.of(part), (part.end - part.start, len(part))) for part in parts]


def _loss(text: Text, window: Window) -> Loss:
    if not len(window.changes):
        return Loss()
    return count_loss(text.read(window.start, window.end), window.moved(-window.start).changes)
