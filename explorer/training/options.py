"""The options of a training run, and their limits."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

DEFAULT_STYLE = "byte-level"
DEFAULT_SIZE = 32_000
DEFAULT_PATTERN = "gpt2"
MAX_SIZE = 2_000_000
"""The most tokens that a vocabulary file may hold."""


@dataclass(frozen=True)
class TrainingOptions:
    """The arguments of `explorer.train` that decide the result. Impossible ones raise `ExplorerError`.

    Which of them apply, and what stands for one that is left out, is for the style to say.
    """

    vocab_size: int = DEFAULT_SIZE
    merges: int | None = None  # if given, it is the goal instead of `vocab_size`
    pattern: str = DEFAULT_PATTERN
    style: str = DEFAULT_STYLE
    min_frequency: int | None = None
    max_token_length: int | None = None
    special_tokens: tuple[str, ...] = ()
    extend: "Tokenizer | None" = None
    scripts: tuple[str, ...] = ()  # Unicode's names of those that new tokens of an extension may hold
    prune: "Tokenizer | None" = None
    smallest_size: int | None = None  # Unigram's rounds go on past `vocab_size` to this, for a longer curve

    @property
    def base(self) -> "Tokenizer | None":
        return self.extend or self.prune

    @property
    def new_split(self) -> bool:
        """Whether an extension splits text otherwise than its base."""
        return self.extend is not None and self.pattern != DEFAULT_PATTERN

    def __post_init__(self) -> None:
        check_number("The vocabulary size", self.vocab_size, 1, MAX_SIZE)
        check_number("The number of merges", self.merges, 0, MAX_SIZE)
        check_number("The minimum frequency", self.min_frequency, 0, 10**15)
        check_number("The length of the longest token", self.max_token_length, 1, 10**9)
        check_number("The smallest size", self.smallest_size, 1, MAX_SIZE)
        if self.extend and self.prune:
            raise ExplorerError("One run cannot both extend and prune. Do one, and then the other.")
        for index, token in enumerate(self.special_tokens):
            if (
                not isinstance(token, str)
                or len(token) < 2
                or token.encode(errors="ignore").decode() != token
            ):
                raise ExplorerError(f"{token!r} cannot be a special token: give two characters or more.")
            if token in self.special_tokens[:index]:
                raise ExplorerError(f"The special token {token!r} is named twice. Name each once.")


def check_number(name: str, value: object, least: int, most: int) -> None:
    """Refuse anything but None and a whole number in range."""
    whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if value is not None and not (whole and least <= value <= most):  # type: ignore[operator]
        raise ExplorerError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
