"""What a corpus costs, at prices that the user gives. Fewer tokens are not cheaper at a higher price."""

from collections.abc import Sequence

from explorer.analysis.compare.corpus.tally import Totals
from explorer.base.phrases import percent

Prices = Sequence[float | None]
"""For a million tokens, in any one currency: one for each vocabulary, or None where it has none."""


def costs(totals: Sequence[Totals], prices: Prices) -> list[float | None]:
    pairs = zip(totals, prices or [None] * len(totals), strict=True)
    return [None if price is None else each.tokens * price / 1e6 for each, price in pairs]


def cheapest(totals: Sequence[Totals], prices: Prices) -> str:
    """A sentence, or "" where prices do not change the verdict on tokens. Lost text is no saving."""
    priced = [
        (cost, each.name)
        for each, cost in zip(totals, costs(totals, prices), strict=True)
        if cost is not None and not each.loss.lost
    ]
    if len(priced) < 2 or len(set(prices) - {None}) < 2:
        return ""
    (least, name), (second, rival) = sorted(priced)[:2]
    among = "" if len(priced) == len(totals) else " of those that have a price and keep the whole text"
    if least == second:
        return f"{name} and {rival} tie for the lowest cost{among}"
    return f"{name} is cheapest{among}: {percent(second - least, second)} less than {rival}"
