"""A count against a context size, in words."""

from explorer.base.phrases import counted, percent

DEFAULT_CONTEXT = 128_000


def context_name(limit: int) -> str:
    """
    >>> [context_name(limit) for limit in (128_000, 8_000, 1_000_000, 4096)]
    ['a 128k context', 'an 8k context', 'a 1M context', 'a 4,096-token context']
    """
    units = ((1_000_000, "M"), (1_000, "k"))
    size = next((f"{limit // unit:,}{name}" for unit, name in units if not limit % unit), f"{limit:,}-token")
    lead = f"{limit:,}".partition(",")[0]
    return f"{'an' if lead.startswith('8') or lead in ('11', '18') else 'a'} {size} context"


def budget_verdict(tokens: int, limit: int = DEFAULT_CONTEXT) -> str:
    """
    >>> budget_verdict(1_382_400), budget_verdict(55_000)
    ('10.8 times a 128k context', 'Fits: 43% of a 128k context')
    >>> budget_verdict(128_012)
    '12 tokens over a 128k context'
    """
    if tokens <= limit:
        return f"Fits: {percent(tokens, limit)} of {context_name(limit)}"
    if tokens < 1.1 * limit:  # "1.0 times" would read as if it fitted
        return f"{counted(tokens - limit, 'token')} over {context_name(limit)}"
    return f"{tokens / limit:,.1f} times {context_name(limit)}"
