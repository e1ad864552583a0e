"""The tokens of one text."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from explorer.base.phrases import counted
from explorer.core.changes import count_loss, find_changes
from explorer.core.marks import Loss, Mark
from explorer.core.notes import add_special_notes
from explorer.core.pickling import PickledByFields
from explorer.core.stream import Step, Stream
from explorer.core.vocabulary import Kind
from explorer.native.boundary import Ints, ints
from explorer.native.scan import NO_SCANNER

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer
    from explorer.core.windows import Tokens

_INT32 = np.dtype(np.int32)
TEMPLATE_MARKS = Mark.TEMPLATE | Mark.INSERTED | Mark.PIECE_START


@dataclass(frozen=True, eq=False, repr=False)
class Encoding(PickledByFields):
    """Token i has the id `ids[i]`, and stands for the bytes `starts[i]` to `ends[i]` of the text's UTF-8.

    Spans are in order and never overlap. An inserted token has an empty span, and dropped text is a gap.
    Everything beyond ids and spans is worked out when it is first asked for.
    """

    ids: Ints
    starts: Ints
    ends: Ints
    data: bytes
    tokenizer: "Tokenizer"
    stream_spans: tuple[Ints, Ints]  # in `stream.data`, of the tokens that are not the template's
    _unscanned: Stream
    _scan: Step | None
    replaced_surrogates: int = 0
    add_special: bool = False

    def __post_init__(self) -> None:
        for array in (self.ids, self.starts, self.ends):
            array.flags.writeable = False  # starts and ends may be two views of one array

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Encoding: {len(self):,} tokens of {self.tokenizer.label!r} for {len(self.data):,} bytes>"

    def _repr_html_(self) -> str:
        from explorer.base.html_parts import tokens_html

        return tokens_html(self.token_cells(), len(self), self.summary())

    def summary(self) -> list[str]:
        """The count, then whatever should be known before trusting it."""
        lines = [f"{counted(len(self), 'token')} in {self.tokenizer.label}"]
        if self.loss.lost:
            lines.append(f"Decoding does not give the text back: {self.loss.describe()}.")
        return [*lines, *self.tokenizer.count_notes, *self.warnings]

    def token_cells(self) -> list[tuple[str, str]]:
        """The text and the tooltip of each token that a notebook draws."""
        from explorer.base.html_parts import SHOWN_TOKENS

        rows = zip(self.ids[:SHOWN_TOKENS].tolist(), self.starts, self.ends, strict=False)
        return [
            (self.tokenizer.token_text(id), f"id {id}, bytes {start} to {end}") for id, start, end in rows
        ]

    @property
    def tokens(self) -> list[str]:
        """Each token's text, as `Tokenizer.token_text` gives it."""
        ids = self.ids.tolist()
        texts = {id: self.tokenizer.token_text(id) for id in set(ids)}
        return [texts[id] for id in ids]

    def with_template(self) -> "Encoding":
        """With the model's start and end tokens."""
        ids, starts, ends = self._framed(len(self.data))
        return replace(self, ids=ids, starts=starts, ends=ends, add_special=True)

    def _framed(self, size: int) -> tuple[Ints, Ints, Ints]:
        before, after = self.tokenizer.template.before, self.tokenizer.template.after
        if not before and not after:
            return self.ids, self.starts, self.ends
        return framed(self, before, after, size)

    @property
    def _own(self) -> slice:
        """The tokens that are not the template's."""
        first = len(self.tokenizer.template.before) if self.add_special else 0
        return slice(first, first + len(self.stream_spans[0]))

    @cached_property
    def lossless(self) -> bool:
        """Whether decoding gives the text back. The tokens that `add_special` added do not count."""
        return not self.replaced_surrogates and self.tokenizer.decode_bytes(self.ids[self._own]) == self.data

    @cached_property
    def stream(self) -> Stream:
        """The pieces that the model got."""
        return self._scan.apply(self._unscanned) if self._scan else self._unscanned

    @cached_property
    def marks(self) -> NDArray[np.uint8]:
        """The `Mark`s of each token."""
        marks = np.full(len(self), TEMPLATE_MARKS, np.uint8)
        own, stream, (starts, ends) = marks[self._own], self.stream, self.stream_spans
        by_kind = np.zeros(len(Kind), np.uint8)
        by_kind[[Kind.UNKNOWN, Kind.BYTE, Kind.ADDED]] = Mark.UNKNOWN, Mark.FALLBACK, Mark.ADDED
        own[:] = by_kind[self.tokenizer.vocabulary.kinds[self.ids[self._own]]]
        own[stream.inserted(starts, ends) | (starts == ends)] |= np.uint8(Mark.INSERTED)
        # A piece's first token is the first to end after its start; the model may have dropped them all.
        firsts = np.searchsorted(ends, stream.starts, "right")
        exists = firsts < len(own)
        own[firsts[exists]] |= np.uint8(Mark.PIECE_START)
        own[firsts[exists & (stream.ids >= 0)]] = Mark.ADDED | Mark.PIECE_START
        return marks

    @cached_property
    def changes(self) -> Ints:
        """Rows of start, end and `Change`, in order: the stretches that the tokens do not give back."""
        model, stream = self.tokenizer.model, self._unscanned
        unknown = np.zeros(len(self.stream_spans[0]), bool)
        if model.unknown is not None and model.unknown in self.ids:
            unknown = self.marks[self._own] & np.uint8(Mark.UNKNOWN) != 0
        return find_changes(self.data, stream, *self.stream_spans, unknown, model.skipped(stream))

    @cached_property
    def loss(self) -> Loss:
        return count_loss(self.data, self.changes)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What a person should know before trusting this count."""
        warnings = template_warnings(self.tokenizer, self.ids) if self.add_special else ()
        if count := self.replaced_surrogates:
            were = "surrogate was" if count == 1 else "surrogates were"
            warnings += (f"{count:,} lone {were} replaced by U+FFFD, as UTF-8 cannot hold one.",)
        return warnings


class _LazyEncoding(Encoding):
    """Holds only some of the fields at first, as most callers want no more. `_rest` makes the others."""

    def _rest(self, name: str) -> dict[str, object]:
        raise NotImplementedError

    def __getattr__(self, name: str) -> object:
        if name not in ("starts", "ends", "data", "stream_spans", "_unscanned", "_scan"):
            raise AttributeError(f"'Encoding' object has no attribute {name!r}")
        vars(self).update(self._rest(name))
        return vars(self)[name]


class ShortEncoding(_LazyEncoding):
    """A short text that no step rewrote. Only its ids are unpacked at once."""

    _packed: bytes

    @classmethod
    def of(cls, tokenizer: "Tokenizer", data: bytes, packed: bytes) -> Encoding:
        """`packed` holds n ids and then n + 1 offsets, as int32."""
        encoding = object.__new__(cls)
        fields = encoding.__dict__
        fields["ids"], fields["_packed"] = np.frombuffer(packed, _INT32, len(packed) >> 3), packed
        fields["data"], fields["tokenizer"] = data, tokenizer
        return encoding

    def _rest(self, name: str) -> dict[str, object]:
        bounds = np.frombuffer(self._packed, _INT32)[len(self.ids) :]
        starts, ends, scan = bounds[:-1], bounds[1:], next(iter(self.tokenizer.splitters), None)
        stream = {"stream_spans": (starts, ends), "_unscanned": Stream.of(self.data), "_scan": scan}
        return {"starts": starts, "ends": ends, **stream}


class LongEncoding(_LazyEncoding):
    """A text that was encoded in blocks. It has its ids and spans; its UTF-8 and pieces were not kept."""

    _text: str
    _parse_special: bool

    @classmethod
    def of(cls, tokenizer: "Tokenizer", text: str, parse_special: bool, *tokens: Ints) -> Encoding:
        encoding = object.__new__(cls)
        vars(encoding).update(zip(("ids", "starts", "ends"), tokens, strict=True))
        vars(encoding).update(tokenizer=tokenizer, _text=text, _parse_special=parse_special)
        encoding.__post_init__()
        return encoding

    def _rest(self, name: str) -> dict[str, object]:
        if name == "data":
            return {"data": self._text.encode()}
        tokenizer, template = self.tokenizer, self.tokenizer.template
        stream, scanner = tokenizer.for_model(Stream.of(self.data), self._parse_special)
        if stream.layers:  # spans in the rewritten text were not kept
            spans = tokenizer.model.encode(stream, scanner)[1:]
        else:
            before, after = (len(template.before), len(template.after)) if self.add_special else (0, 0)
            own = slice(before, len(self) - after)
            spans = self.starts[own], self.ends[own]
        scan = None if scanner == NO_SCANNER else tokenizer.splitters[-1]
        return {"stream_spans": spans, "_unscanned": stream, "_scan": scan}

    def with_template(self) -> Encoding:
        if "_text" not in vars(self):  # it was copied or unpickled, and has every field
            return super().with_template()
        size = len(self._text if self._text.isascii() else self.data)
        encoding = self.of(self.tokenizer, self._text, self._parse_special, *self._framed(size))
        vars(encoding)["add_special"] = True
        return encoding


def framed(
    tokens: "Encoding | Tokens", before: tuple[int, ...], after: tuple[int, ...], size: int
) -> tuple[Ints, Ints, Ints]:
    """Ids, starts and ends with a template's tokens, which have empty spans at the two ends of the text."""
    first, last = ints([0] * len(before)), ints([size] * len(after))
    return (
        np.concatenate([ints(before), tokens.ids, ints(after)]),
        np.concatenate([first, tokens.starts, last]),
        np.concatenate([first, tokens.ends, last]),
    )


def template_warnings(tokenizer: "Tokenizer", first_ids: Ints) -> tuple[str, ...]:
    """What is in doubt about the start and end tokens of a text that was given them."""
    return (*add_special_notes(tokenizer.notes), *_doubled_start(tokenizer, first_ids))


def _doubled_start(tokenizer: "Tokenizer", ids: Ints) -> tuple[str, ...]:
    """A warning, if ids that begin with the template's start tokens go on with the first of them again."""
    before = tokenizer.template.before
    if not before or len(ids) <= len(before) + len(tokenizer.template.after) or ids[len(before)] != before[0]:
        return ()
    return (
        f"The start token {tokenizer.token_text(before[0])} is doubled: "
        "the text begins with it, and the model adds its own.",
    )
