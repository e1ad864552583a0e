"""What a corpus costs at the user's prices, and who wins. Fewer tokens are not cheaper at a higher price."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal

from explorer.analysis.compare.corpus.measure import CorpusResult, Group
from explorer.analysis.compare.corpus.tally import Totals
from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted, percent

Prices = Sequence[float | None]
"""For a million tokens, in any one currency: one for each vocabulary, or None where it has none."""

MAX_PRICE = 1e12


def price_for_each(given: Prices, vocabularies: int) -> Prices:
    """One price stands for all."""
    for price in given:
        if price is not None and not 0 <= price < MAX_PRICE:
            raise ExplorerError(f"{price!r} is not a price. Write it like 2.50.")
    if given and len(given) not in (1, vocabularies):
        raise ExplorerError(
            f"There are {len(given)} prices. Give one price, or one for each vocabulary ({vocabularies})."
        )
    return list(given) * (vocabularies // len(given)) if given else []


def costs(tokens: Sequence[int], prices: Prices) -> list[float | None]:
    pairs = zip(tokens, prices or [None] * len(tokens), strict=True)
    return [None if price is None else count * price / 1e6 for count, price in pairs]


def per_thousand(tokens: Sequence[int], prices: Prices, documents: int) -> list[float | None]:
    """The cost of 1,000 documents of the average length."""
    return [None if cost is None else 1000 * cost / documents for cost in costs(tokens, prices)]


def money_format(amounts: Iterable[float | None]) -> str:
    """Two decimals, or as many as give the least amount three digits.

    >>> [format(amount, money_format([amount])) for amount in (1234.567, 0.5, 0.0012345)]
    ['1,234.57', '0.500', '0.00123']
    """
    least = min(filter(None, amounts), default=1)
    return f",.{min(max(2, 2 - math.floor(math.log10(least))), 9)}f"


def _ranked(tokens: Sequence[int], lost: Sequence[int], prices: Prices) -> list[tuple[Decimal, int]]:
    """The cost and index of each rival, cheapest first; none unless their prices differ.

    Lost text is no saving. Decimals make 3 tokens at 0.1 tie with 1 at 0.3.
    """
    priced = [
        (Decimal(str(price)) * tokens[at], at)
        for at, price in enumerate(prices)
        if price is not None and not lost[at]
    ]
    return sorted(priced) if len(priced) > 1 and len(set(prices) - {None}) > 1 else []


def decided_by_cost(tokens: Sequence[int], lost: Sequence[int], prices: Prices) -> bool:
    return bool(_ranked(tokens, lost, prices))


def winners(result: CorpusResult, prices: Prices = (), group: Group | None = None) -> tuple[int, ...]:
    """The indices of the cheapest vocabularies if prices differ, or else of those with the fewest tokens.

    One that lost text, in this group if one is given, never wins.
    """
    tokens = group.tokens if group else [each.tokens for each in result.totals]
    lost = group.lost if group else [each.loss.lost for each in result.totals]
    intact = sorted((Decimal(count), at) for at, count in enumerate(tokens) if not lost[at] and any(tokens))
    ranked = _ranked(tokens, lost, prices) or intact
    return tuple(at for value, at in ranked if value == ranked[0][0])


def cheapest(totals: Sequence[Totals], prices: Prices) -> str:
    """A sentence, or "" where prices do not change the verdict on tokens."""
    ranked = _ranked([each.tokens for each in totals], [each.loss.lost for each in totals], prices)
    if not ranked:
        return ""
    (least, name), (second, rival) = ((cost, totals[at].name) for cost, at in ranked[:2])
    among = "" if len(ranked) == len(totals) else " of those that have a price and keep the whole text"
    if least == second:
        return f"{name} and {rival} tie for the lowest cost{among}"
    return f"{name} is cheapest{among}: {percent(float(second - least), float(second))} less than {rival}"


def group_verdict(result: CorpusResult, prices: Prices = ()) -> str:
    """Such as "A wins in 20 of 24 groups, B in 3"; empty with fewer than two groups or vocabularies."""
    if len(result.groups) < 2 or len(result.totals) < 2:
        return ""
    found = [winners(result, prices, group) for group in result.groups]
    wins = sorted(((found.count((at,)), each.name) for at, each in enumerate(result.totals)), reverse=True)
    (most, name), *rest = wins
    if not most:
        return "No group has a single winner"
    others = "".join(f", {other} in {count:,}" for count, other in rest if count)
    return f"{name} wins in {most:,} of {counted(len(found), 'group')}{others}"
