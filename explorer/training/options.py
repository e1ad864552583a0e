"""What to train."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from explorer.base.errors import ExplorerError

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

BYTE_LEVEL, SUBWORD_NMT = STYLES = ("byte-level", "subword-nmt")
DEFAULT_SIZE = 32_000
DEFAULT_PATTERN = "gpt2"
MAX_SIZE = 2_000_000
"""The most tokens that a vocabulary file may hold."""


@dataclass(frozen=True)
class Options:
    """The arguments of `explorer.train` that decide the result. Impossible ones raise `ExplorerError`."""

    vocab_size: int = DEFAULT_SIZE
    merges: int | None = None  # if given, it is the goal instead of `vocab_size`
    pattern: str = DEFAULT_PATTERN
    style: str = BYTE_LEVEL
    min_frequency: int | None = None
    max_token_length: int | None = None
    special_tokens: tuple[str, ...] = ()
    extend: "Tokenizer | None" = None

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise ExplorerError(f"There is no style named {self.style!r}. Choose {' or '.join(STYLES)}.")
        if self.extend is not None and (self.style, self.pattern) != (BYTE_LEVEL, DEFAULT_PATTERN):
            raise ExplorerError(
                "An extended vocabulary keeps its own style and split pattern. Leave both out."
            )
        if self.style == SUBWORD_NMT and self.pattern != DEFAULT_PATTERN:
            raise ExplorerError("The subword-nmt style always splits at spaces. Leave the pattern out.")
        if self.style == SUBWORD_NMT and self.special_tokens:
            raise ExplorerError("The subword-nmt style has no special tokens. Leave them out.")
        check_number("The vocabulary size", self.vocab_size, 1, MAX_SIZE)
        check_number("The number of merges", self.merges, 0, MAX_SIZE)
        check_number("The least frequency", self.min_frequency, 0, 10**15)
        check_number("The length of the longest token", self.max_token_length, 1, 10**9)
        for index, token in enumerate(self.special_tokens):
            if (
                not isinstance(token, str)
                or len(token) < 2
                or token.encode(errors="ignore").decode() != token
            ):
                raise ExplorerError(f"{token!r} cannot be a special token: give two characters or more.")
            if token in self.special_tokens[:index]:
                raise ExplorerError(f"The special token {token!r} is named twice. Name each once.")

    @property
    def min_count(self) -> int:
        """The least frequency, which by default is that of the tool whose style this is."""
        if self.min_frequency is None:
            return 2 if self.style == SUBWORD_NMT else 1
        return max(1, self.min_frequency)

    def merges_from(self, size: int, made_of: str) -> int:
        """How many merges to learn, starting from `size` tokens, which `made_of` describes."""
        if self.merges is None and self.vocab_size < size:
            raise ExplorerError(
                f"A size of {self.vocab_size:,} is impossible: {made_of} {size:,} tokens before any new "
                "merge. Choose a larger size, or a number of merges."
            )
        wanted = self.vocab_size - size if self.merges is None else self.merges
        check_number("The vocabulary size", size + wanted, 1, MAX_SIZE)
        return wanted


def check_number(name: str, value: object, least: int, most: int) -> None:
    """Refuse anything but None and a whole number in range."""
    whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if value is not None and not (whole and least <= value <= most):  # type: ignore[operator]
        raise ExplorerError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}.")
