"""A chat written out as the text that a model receives, before it is tokenized."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from explorer.core.text import utf8

# Who a stretch of text belongs to, if not to a message, which is given by its index.
TEMPLATE, TOOLS, DOCUMENTS = -1, -2, -3
ORDINARY = -1  # the id of a piece that is yet to be tokenized
UNPUBLISHED = -2  # the id of a piece that is one of OpenAI's framing tokens

REPLACED_SURROGATES = "Lone surrogates were replaced by U+FFFD, as UTF-8 cannot hold one."

Span = Sequence[int]  # start and end, and sometimes a third number


@dataclass(frozen=True)
class Variable:
    """A setting that a template reads. `choices` are the values that the template mentions for it."""

    name: str
    is_switch: bool = False
    choices: Sequence[str] = ()
    default: str = ""


@dataclass(slots=True)
class Layout:
    """Spans are offsets into `data`, in order."""

    data: bytes
    trained: Sequence[Span]
    failed: dict[str, str]  # for each failed check, what is wrong
    notes: list[str]
    owners: Sequence[Span] = ()  # start, end, owner; a later span overrides an earlier one
    pieces: Sequence[Span] | None = None  # start, end, id; None to find the special tokens by their spelling
    marked: bool = False  # whether the template itself says what is trained on
    variables: Sequence[Variable] = ()
    template_name: str = ""  # which of the vocabulary's templates was used
    built_in: bool = False  # one of OpenAI's formats, in which no text is read as a special token
    estimate: bool = False


@dataclass
class LayoutWriter:
    """Builds the layout of a format that is written in Python. No text that it is given becomes special."""

    owner: int = TEMPLATE
    training: bool = False
    _replaced: int = 0
    _data: bytearray = field(default_factory=bytearray)
    _pieces: list[Span] = field(default_factory=list)
    _owners: list[Span] = field(default_factory=list)
    _trained: list[Span] = field(default_factory=list)

    def text(self, text: str, owner: int | None = None, *, joined: bool = False) -> None:
        """Add text. If `joined`, it is tokenized together with the text before it."""
        if text:
            start, end = self._add(text, owner)
            if joined and self._pieces[-1][2] == ORDINARY:
                start = self._pieces.pop()[0]
            self._pieces.append((start, end, ORDINARY))

    def token(self, spelling: str, id: int = UNPUBLISHED) -> None:
        self._pieces.append((*self._add(spelling, None), id))

    def tokens(self, *spellings: str) -> None:
        for spelling in spellings:
            self.token(spelling)

    def _add(self, text: str, owner: int | None) -> tuple[int, int]:
        start = len(self._data)
        data, replaced = utf8(text)
        self._data += data
        self._replaced += replaced
        span = start, len(self._data)
        self._owners.append((*span, self.owner if owner is None else owner))
        if self.training:
            self._trained.append(span)
        return span

    def layout(
        self, notes: list[str], variables: Sequence[Variable] = (), *, estimate: bool = False
    ) -> Layout:
        return Layout(
            bytes(self._data),
            self._trained,
            {},
            [*notes, REPLACED_SURROGATES] if self._replaced else notes,
            self._owners,
            self._pieces,
            variables=variables,
            built_in=True,
            estimate=estimate,
        )
