"""How long work reports, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called as `progress(done, total)`, with a total of 0 when it is unknown.

To cancel the work, the callback raises `Cancelled`.
"""


def silent(done: int, total: int) -> None:
    """The `Progress` of a caller who is not watching."""
