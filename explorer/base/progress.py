"""The callback through which slow work reports its progress and is cancelled."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called as `progress(done, total)`, with a total of 0 when it is unknown.

To cancel the work, the callback raises `Cancelled`.
"""


def silent(done: int, total: int) -> None:
    """A `Progress` that shows nothing and never cancels."""
