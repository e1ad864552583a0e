"""`explorer.explain`: the boundaries between a text's tokens, each with its reason."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from explorer.analysis.explain.reasons import Reasons
from explorer.base.html_parts import table_html
from explorer.base.phrases import spell, visible
from explorer.base.report import Cell, Column, LazyRows, Table
from explorer.core.encoding import Encoding
from explorer.core.tokenizer import Tokenizer


@dataclass(frozen=True, slots=True)
class Boundary:
    """The place between two tokens.

    `offset` is where the second token starts, in bytes of the text's UTF-8. `reason` is one of:

    - "split": the pre-tokenizer cut here;
    - "special": an added token, or one of the model's start and end tokens, begins or ends here;
    - "no-merge": the two neighbours have no merge;
    - "model": the model chose it: WordPiece's longest match, Unigram's best path, or a sample's luck.
    """

    offset: int
    reason: str
    _reasons: Reasons = field(repr=False, compare=False)
    _index: int = field(repr=False, compare=False)

    def describe(self) -> str:
        """The reason in plain words. The wording may change from one release to the next."""
        return spell(self._reasons.tokenizer, self._reasons.account(self._index).words)


class _Boundaries(LazyRows[Boundary]):
    """Reads like a list, but makes each boundary when it is asked for: a text can have millions."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(self[:]) if len(self) <= 100 else f"<{len(self):,} boundaries>"


def _boundary(reasons: Reasons, index: int) -> Boundary:
    return Boundary(reasons.encoding.starts.item(index + 1), reasons.reason(index), reasons, index)


@dataclass(frozen=True, eq=False)
class Explanation:
    """`boundaries[i]` lies between tokens i and i + 1 of `encoding`."""

    encoding: Encoding
    boundaries: Sequence[Boundary]

    def _repr_html_(self) -> str:
        def row(index: int) -> list[Cell]:
            left, right = map(
                self.encoding.tokenizer.token_text, self.encoding.ids[index : index + 2].tolist()
            )
            boundary = self.boundaries[index]
            return [boundary.offset, visible(left), visible(right), boundary.describe()]

        columns = Column("Byte", ","), Column("Before"), Column("After"), Column("Why")
        table = Table("Boundaries", columns, LazyRows(len(self.boundaries), row))
        return self.encoding._repr_html_() + table_html(table)


def explain(
    tokenizer: Tokenizer, text: str, *, parse_special: bool = True, add_special: bool = False
) -> Explanation:
    """Encode a text, and give a reason for every boundary between its tokens.

    In o200k, "2048000" is 204|800|0: two boundaries, at offsets 3 and 6, whose reason is "split".
    """
    encoding = tokenizer.encode(text, parse_special=parse_special, add_special=add_special)
    return Explanation(
        encoding, _Boundaries(max(len(encoding) - 1, 0), partial(_boundary, Reasons(encoding)))
    )
