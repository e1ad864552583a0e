"""The reason for each boundary of an encoding: a one-word label, and on request an account in prose."""

from functools import cached_property

from explorer.analysis.explain.algorithms import explainer_for
from explorer.analysis.explain.cut_descriptions import describe_cut
from explorer.analysis.explain.explainer import SPECIAL, SPLIT, Account
from explorer.analysis.explain.piece_index import PieceIndex
from explorer.base.phrases import LinkedText
from explorer.core.encoding import Encoding
from explorer.core.marks import Mark
from explorer.core.text import is_continuation
from explorer.core.vocabulary import Kind

_GLANCE = 48  # bytes on each side of a cut
_ADDED, _PIECE_START = int(Mark.ADDED | Mark.TEMPLATE), int(Mark.PIECE_START)


class Reasons:
    """Explains the boundaries that all algorithms share, and asks the `Explainer` for the rest.

    Boundary i lies between tokens i and i + 1.
    """

    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding
        self.tokenizer = encoding.tokenizer
        self._explainer = explainer_for(self.tokenizer)

    @cached_property
    def pieces(self) -> PieceIndex:
        return PieceIndex(self.encoding)

    @cached_property
    def _marks(self) -> bytes:
        return self.encoding.marks.tobytes()

    def reason(self, index: int) -> str:
        left, right = self._marks[index : index + 2]
        if (left | right) & _ADDED:
            return SPECIAL
        if right & _PIECE_START:
            return SPLIT
        return self._explainer.reason(self.encoding.ids, index)

    def account(self, index: int) -> Account:
        reason = self.reason(index)
        if reason == SPECIAL:
            return Account(reason, self._special(index))
        if reason == SPLIT:
            return self._split(index)
        if stand_in := self._stand_in(index):
            return Account(reason, stand_in)
        return self._explainer.account(self.pieces, index)

    def _special(self, index: int) -> LinkedText:
        token = index + 1 if self._marks[index + 1] & _ADDED else index
        id = self.encoding.ids.item(token)
        if self._marks[token] & Mark.TEMPLATE:
            return (id, " is not in the text: it is one of the model's own start and end tokens.")
        kind = "a special" if self.tokenizer.vocabulary.kinds[id] == Kind.SPECIAL else "an added"
        return (id, f" is {kind} token. It is matched whole, and never joins its neighbours.")

    def _stand_in(self, index: int) -> LinkedText:
        left, right = self._marks[index : index + 2]
        if (left | right) & Mark.UNKNOWN:
            id = self.encoding.ids.item(index if left & Mark.UNKNOWN else index + 1)
            return (id, " stands for text that the vocabulary cannot spell.")
        if (left | right) & Mark.FALLBACK:
            return ("The vocabulary has no token for this character, so it is spelled byte by byte.",)
        return ()

    def _split(self, index: int) -> Account:
        (start, cut), (resume, end) = self.pieces.piece_span(index), self.pieces.piece_span(index + 1)
        data = self.pieces.stream.data
        left, dropped, right = (
            data[low:high].decode(errors="ignore")
            for low, high in (
                (max(start, cut - _GLANCE), cut),
                (cut, min(resume, cut + _GLANCE)),
                (resume, min(end, resume + _GLANCE)),
            )
        )
        words = describe_cut(self.tokenizer, left, dropped, right) if left and right else "A piece ends here."
        if is_continuation(data[resume]):
            words = "The pre-tokenizer cuts inside a character: one of its steps reads bytes as symbols."
        if dropped:
            return Account.by_rule(SPLIT, words)
        return self._explainer.account_of_cut(self.pieces, index, words)
