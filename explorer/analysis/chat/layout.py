"""A chat written out as the text that a model receives, before it is tokenized."""

from collections.abc import Sequence
from dataclasses import dataclass, field

# Who a stretch of text belongs to, if not to a message, which is given by its index.
TEMPLATE, TOOLS, DOCUMENTS = -1, -2, -3
ORDINARY = -1  # the id of a piece that is yet to be tokenized
UNPUBLISHED = -2  # the id of a piece that is one of OpenAI's framing tokens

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


@dataclass
class LayoutWriter:
    """Builds the layout of a format that is written in Python. No text that it is given becomes special."""

    owner: int = TEMPLATE
    training: bool = False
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
        self._data += text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
        span = start, len(self._data)
        self._owners.append((*span, self.owner if owner is None else owner))
        if self.training:
            self._trained.append(span)
        return span

    def layout(self, notes: list[str], variables: Sequence[Variable] = ()) -> Layout:
        data = bytes(self._data)
        return Layout(data, self._trained, {}, notes, self._owners, self._pieces, variables=variables)
