"""Says which vocabulary needs fewer tokens. One that lost text never wins."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from explorer.base.phrases import counted
from explorer.core.marks import Loss


@dataclass(frozen=True)
class Count:
    """What one vocabulary made of the text."""

    name: str
    tokens: int
    loss: Loss = field(default_factory=Loss)
    notes: tuple[str, ...] = ()  # the vocabulary's `count_notes`


@dataclass(frozen=True)
class Verdict:
    """`winners` are the indices of the lowest counts among those that lost no content: several in a tie."""

    winners: tuple[int, ...]
    headline: str
    caveats: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join(f"{sentence}." for sentence in (self.headline, *self.caveats))


def verdict(counts: Sequence[Count]) -> Verdict:
    """Counts of 100 for A and 69 for B give "B needs 31% fewer tokens"."""
    caveats = tuple(count.loss.caveat(count.name) for count in counts if count.loss.describe())
    caveats += tuple(f"{count.name}: {note.removesuffix('.')}" for count in counts for note in count.notes)
    if not any(count.tokens or count.loss.lost for count in counts):
        return Verdict((), "Nothing to compare", caveats)
    intact = [index for index, count in enumerate(counts) if not count.loss.lost]
    if not intact:
        who = {1: counts[0].name + " loses", 2: "both lose"}.get(len(counts), "all of them lose")
        return Verdict((), f"No winner: {who} part of the text", caveats)
    fewest = min(counts[index].tokens for index in intact)
    winners = tuple(index for index in intact if counts[index].tokens == fewest)
    return Verdict(winners, _headline(counts, winners), caveats)


def saving(fewer: int, more: int) -> str:
    """Such as "31% fewer tokens". Rounding never makes it 0% or 100%."""
    percent = 100 * (more - fewer) / more
    if 0.1 <= percent <= 99.9:
        return f"{percent:.{0 if 1 <= percent <= 99 else 1}f}% fewer tokens"
    return counted(more - fewer, "fewer token")


def _headline(counts: Sequence[Count], winners: tuple[int, ...]) -> str:
    best = counts[winners[0]]
    if len(counts) == 1:
        return f"{best.name} needs {counted(best.tokens, 'token')}"
    if len(winners) == len(counts):
        return f"{'Both' if len(counts) == 2 else 'All'} need the same number of tokens"
    others = [count for index, count in enumerate(counts) if index not in winners]
    # A lossy count at or below the best is no rival, but the sentence must not pass over it.
    undercut = any(count.tokens <= best.tokens for count in others)
    among = " of those that keep the whole text" if undercut else ""
    if len(winners) > 1:
        *rest, last = (counts[index].name for index in winners)
        return f"{', '.join(rest)} and {last} tie for the fewest tokens{among}"
    rivals = [count for count in others if not count.loss.lost] or ([] if undercut else others)
    if not rivals:
        return f"Only {best.name} keeps the whole text"
    second = min(rivals, key=lambda count: count.tokens)
    if len(counts) == 2:
        return f"{best.name} needs {saving(best.tokens, second.tokens)}"
    return f"{best.name} is shortest{among}: {saving(best.tokens, second.tokens)} than {second.name}"
