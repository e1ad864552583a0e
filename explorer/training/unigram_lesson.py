"""Explains Unigram's rounds on a small corpus: what the last one pruned and cost, and what goes next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer.base.phrases import counted, quoted
from explorer.core.tokenizer import Tokenizer
from explorer.native.train import PieceCounts
from explorer.training.history import LEADERS, Lesson, LessonRow, times
from explorer.training.pieces import encode_pieces, learned_words, pieces_of


@dataclass(frozen=True, eq=False)
class Standing:
    """The vocabulary between two rounds."""

    tokenizer: Tokenizer
    spellings: Sequence[str]
    tokens: NDArray[np.void]  # rows of `native.train_unigram.TOKEN`, as the spellings
    length: int  # of the training text, in tokens
    log_likelihood: float

    def cheapest_first(self) -> list[int]:
        """The places of the tokens that may be pruned, in the order in which they are."""
        order = np.argsort(-self.tokens["loss"], kind="stable")[::-1]
        return [place for place in order.tolist() if np.isfinite(self.tokens["loss"][place])]

    def id(self, place: int) -> int:
        return self.tokenizer.vocabulary.ids[self.spellings[place].encode()]

    def row(self, place: int, going: bool = False) -> LessonRow:
        remark = f"used {self.tokens['count'][place]:,.1f} ×" + ", next" * going
        return LessonRow(f"{self.tokens['loss'][place]:,.2f}", (self.id(place),), remark, (range(1),) * going)


def unigram_lesson(
    pieces: PieceCounts, steps: int, before: Standing | None, now: Standing, going: int
) -> Lesson:
    """After `steps` rounds. The next one prunes `going` tokens."""
    weights, order = learned_words(pieces), now.cheapest_first()
    doomed = set(map(now.id, order[:going]))
    ids, ends = encode_pieces(now.tokenizer.model, pieces_of(weights))
    words = []
    for split, weight in zip(np.split(ids, ends[:-1]), weights.values(), strict=True):
        marked = tuple(range(at, at + 1) for at, id in enumerate(split.tolist()) if id in doomed)
        words.append(LessonRow(f"{times(weight, pieces.unit)} ×", tuple(split.tolist()), "", marked))

    # Of a long list, the part where pruning stops is shown.
    first = max(0, min(going - LEADERS * 2 // 3, len(order) - LEADERS))
    candidates = [
        now.row(place, rank < going) for rank, place in enumerate(order[first : first + LEADERS], first)
    ]
    detail = "Nothing more needs to go, so training ends here."
    if going:
        which = counted(going, "token") if going > 1 else "token"
        detail = f"Next to go: the {which} whose loss would lengthen the text least."
        detail += f" The {first:,} cheapest are not listed." if first else ""
    elif before is None and len(order) > 1:
        smaller = now.tokenizer.vocabulary.size - len(order) + -(-len(order) // 4)
        detail += f" To see rounds of pruning, ask for {smaller:,} tokens."

    explanation = "Unigram starts from every character and many repeated strings."
    pruned: list[int] = []
    if before:
        kept = set(now.spellings)
        pruned = [place for place in before.cheapest_first() if before.spellings[place] not in kept]
        what = quoted(before.spellings[pruned[0]]) if len(pruned) == 1 else counted(len(pruned), "token")
        cost = f"went from {before.length:,} tokens to {now.length:,}"
        if before.length == now.length:
            cost = f"still has {counted(now.length, 'token')}"
        explanation = f"Round {steps:,} pruned {what}. The text {cost}."
        detail = f"Log likelihood {now.log_likelihood - before.log_likelihood:+,.2f}. {detail}"
    return Lesson(
        now.tokenizer,
        words,
        "Tokens saved by each",
        candidates,
        explanation,
        detail,
        past_title=f"Pruned in round {steps:,}" + (": the most useful" if len(pruned) > LEADERS else ""),
        past=[before.row(place) for place in pruned[-LEADERS:]] if before else [],
        past_tokenizer=before.tokenizer if before else None,
    )
