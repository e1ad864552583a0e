"""What a corpus costs at the user's prices, and who wins. Fewer tokens are not cheaper at a higher price."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import zip_longest

from explorer.analysis.compare.corpus.measure import CorpusResult, Group
from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted, percent

Prices = Sequence[float | None]
"""For a million tokens, in any one currency: one for each vocabulary, or None where it has none."""

MAX_PRICE = 1e12


def price_for_each(given: Prices, vocabularies: int) -> Prices:
    """Check the prices, and repeat a single one for every vocabulary."""
    for price in given:
        if price is not None and not 0 <= price < MAX_PRICE:
            raise ExplorerError(f"{price!r} is not a price. Write it like 2.50.")
    if given and len(given) not in (1, vocabularies):
        raise ExplorerError(
            f"There are {len(given)} prices. Give one price, or one for each vocabulary ({vocabularies})."
        )
    return list(given) * (vocabularies // len(given)) if given else []


def costs(group: Group, prices: Prices) -> list[float | None]:
    pairs = zip_longest(group.tokens, prices)
    return [None if price is None else count * price / 1e6 for count, price in pairs]


def per_thousand(group: Group, prices: Prices) -> list[float | None]:
    """The cost of 1,000 documents of the average length."""
    return [None if cost is None else 1000 * cost / group.documents for cost in costs(group, prices)]


def money_format(amounts: Iterable[float | None]) -> str:
    """Two decimals, or as many as give the least amount three digits.

    >>> [format(amount, money_format([amount])) for amount in (1234.567, 0.5, 0.0012345)]
    ['1,234.57', '0.500', '0.00123']
    """
    least = min(filter(None, amounts), default=1)
    return f",.{min(max(2, 2 - math.floor(math.log10(least))), 9)}f"


def _ranked(group: Group, prices: Prices) -> list[tuple[Decimal, int]]:
    """The cost and index of each vocabulary that has a price and loses no text, cheapest first.

    Decimals make 3 tokens at 0.1 tie with 1 at 0.3.
    """
    rivals = (at for at, price in enumerate(prices) if price is not None and not group.lost[at])
    return sorted((Decimal(str(prices[at])) * group.tokens[at], at) for at in rivals if any(group.tokens))


def decided_by_cost(group: Group, prices: Prices) -> bool:
    return len(_ranked(group, prices)) > 1 and len(set(prices) - {None}) > 1


def winners(group: Group, prices: Prices = ()) -> list[int]:
    """The indices of the cheapest vocabularies if prices differ, or else of those with the fewest tokens."""
    ranked = _ranked(group, prices if decided_by_cost(group, prices) else [1] * len(group.tokens))
    return [at for cost, at in ranked if cost == ranked[0][0]]


def cheapest(group: Group, prices: Prices) -> list[int]:
    """The winners that have a price."""
    return [at for at in winners(group, prices) if prices and prices[at] is not None]


def cost_verdict(result: CorpusResult, prices: Prices) -> str:
    """A sentence, or "" where prices do not change the verdict on tokens."""
    if not decided_by_cost(result.whole, prices):
        return ""
    ranked, totals = _ranked(result.whole, prices), result.totals
    (least, name), (second, rival) = ((cost, totals[at].name) for cost, at in ranked[:2])
    among = "" if len(ranked) == len(totals) else " of those that have a price and keep the whole text"
    if least == second:
        return f"{name} and {rival} tie for the lowest cost{among}"
    return f"{name} is cheapest{among}: {percent(float(second - least), float(second))} less than {rival}"


def group_verdict(result: CorpusResult, prices: Prices = ()) -> str:
    """Such as "A wins in 20 of 24 groups, B in 3"; empty with fewer than two groups or vocabularies."""
    if len(result.groups) < 2 or len(result.totals) < 2:
        return ""
    found = [winners(group, prices) for group in result.groups]
    wins = sorted(((found.count([at]), each.name) for at, each in enumerate(result.totals)), reverse=True)
    (most, name), *rest = wins
    if not most:
        return "No group has a single winner"
    others = "".join(f", {other} in {count:,}" for count, other in rest if count)
    return f"{name} wins in {most:,} of {counted(len(found), 'group')}{others}"
