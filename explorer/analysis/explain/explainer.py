"""The questions that each algorithm answers about its tokens, and the answers for a baseline."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.explain.merge_trace import Rival
from explorer.analysis.explain.piece_index import PieceIndex, PiecePart
from explorer.analysis.explain.trees import Tree
from explorer.base.phrases import LinkedText
from explorer.core.models import Model
from explorer.core.tokenizer import Tokenizer
from explorer.native.boundary import Ints

M = TypeVar("M", bound=Model)

SPLIT, SPECIAL, NO_MERGE, MODEL = "split", "special", "no-merge", "model"
NO_CROSSING = " No merge may cross a cut."
REACH = 6  # tokens on each side of a boundary that its account looks at
WORD_BYTES = 64  # of a longer piece, only the tokens near the chosen one are stepped through
_LONGEST_WALK = 512  # bytes, where a piece cannot be taken in part


@dataclass(frozen=True)
class Account:
    """Why there is a boundary. `rival` and `uncut` repeat the claims in `words` as data that tests check.

    Boundaries with one `rule` are told together: the rule once, and the `detail` of each.
    """

    reason: str
    words: LinkedText
    rival: Rival | None = None
    uncut: tuple[int, ...] = ()  # what merges would make of the text round a cut, without the cut
    rule: str = ""  # the reason in words that hold for any such boundary
    detail: LinkedText = ()  # the end of `words`, which is particular to this one

    @classmethod
    def by_rule(cls, reason: str, rule: str, *detail: str | int | tuple[int, ...]) -> "Account":
        return cls(reason, (rule, *detail), rule=rule, detail=detail)


@dataclass(frozen=True)
class Candidate:
    """One thing that the model could do: join two symbols, take a token, or take a path."""

    parts: tuple[Tree, ...]
    figure: float  # what it is judged by: a rank, a length or a score
    chosen: bool = False
    place: int = 0  # the index of its first symbol in the step


@dataclass(frozen=True)
class WalkStep:
    symbols: tuple[Tree, ...]
    words: LinkedText
    candidates: tuple[Candidate, ...] = ()  # the best first
    newest: int | None = None  # the symbol that the step before made
    scores: tuple[float, ...] = ()  # of each symbol, for Unigram


@dataclass(frozen=True)
class Walk:
    """The steps from a piece to its tokens. The last step holds the tokens; for Unigram the first does."""

    tokens: range  # of the encoding
    steps: tuple[WalkStep, ...]
    note: str = ""
    joins_pairs: bool = False  # each step merges two symbols, so the steps build trees

    @classmethod
    def single(cls, pieces: PieceIndex, token: int, *words: str | int) -> "Walk":
        """One step that shows the token, with `words` to say why there are no more."""
        return cls(range(token, token + 1), (WalkStep((Tree(pieces.encoding.ids.item(token)),), words),))

    @classmethod
    def through(
        cls,
        pieces: PieceIndex,
        token: int,
        part: PiecePart | None,
        steps: Callable[[PiecePart], tuple[WalkStep, ...]],
        *,
        joins_pairs: bool = False,
    ) -> "Walk":
        """The `steps` of the part that holds a token, unless that part is too long."""
        if part is None or len(part.data) > _LONGEST_WALK:
            return cls.single(
                pieces, token, f"This piece is too long to step through: over {_LONGEST_WALK} bytes."
            )
        note = "" if part.whole else "Part of a longer piece; the rest of it has no effect on these tokens."
        return cls(part.tokens, steps(part), note, joins_pairs)


@dataclass(frozen=True)
class SamplingLabels:
    """What an algorithm calls its way of splitting at random, and the amount that controls it."""

    title: str
    action: str
    amount: str
    help: str
    least: float  # the amount runs from here to 1


class Explainer(Generic[M]):
    """Explains a model whose tokens are whole words or characters. Each other algorithm has a subclass.

    Boundary i lies between tokens i and i + 1.
    """

    candidates_heading: ClassVar[str] = ""
    figure_format: ClassVar[str] = ""  # for `Candidate.figure`
    learned = False  # the tokens come from training, so what-ifs apply
    sampling_labels: SamplingLabels | None = None

    def __init__(self, tokenizer: Tokenizer, model: M) -> None:
        self.tokenizer, self.model = tokenizer, model

    def reason(self, ids: Ints, index: int) -> str:
        """MODEL or NO_MERGE, for a boundary inside a piece."""
        return MODEL

    def account(self, pieces: PieceIndex, index: int) -> Account:
        """Why there is a boundary inside a piece."""
        return Account(MODEL, (f"{self.model.algorithm}: this baseline joins nothing.",))

    def account_of_cut(self, pieces: PieceIndex, index: int, cut: str) -> Account:
        """Why two adjacent pieces are apart: the sentence `cut`, and what the model would do without it."""
        return Account.by_rule(SPLIT, cut)

    def walk(self, pieces: PieceIndex, token: int) -> Walk:
        """How the piece that holds a token came to be split."""
        return Walk.single(pieces, token, f"{self.model.algorithm}: this baseline has no steps to take.")

    def origin(self, id: int) -> str:
        """Where a token of the normal kind comes from."""
        return "normal"

    def remark(self, id: int) -> str:
        """What is surprising about a token, if anything."""
        return "This vocabulary has no merges, so the token has no tree."

    def merge_uses(self, ids: Ints) -> NDArray[np.int64]:
        """By rank, how often each merge was applied to make these tokens."""
        return np.zeros(0, np.int64)


def as_text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")
