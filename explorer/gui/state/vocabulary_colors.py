"""Which colour each vocabulary has. `theme.vocabulary_color` turns its number into a light or dark colour."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

_MOST_STORED = 200


class VocabularyColors:
    """A vocabulary keeps its colour, and those that `compared()` returns differ while colours last."""

    def __init__(self, compared: "Callable[[], list[Tokenizer]]") -> None:
        self._compared = compared
        self.numbers: dict[str, int] = {}  # by the vocabulary's label

    def to_store(self) -> dict[str, int]:
        """The colours of the vocabularies in use, and of the others that were seen last."""
        labels = [*list(self.numbers)[-_MOST_STORED:], *(each.label for each in self._compared())]
        return {label: self.numbers[label] for label in labels if label in self.numbers}

    def number(self, label: str, available: int) -> int:
        """The vocabulary's colour, from 0 to `available` - 1."""
        numbers, compared = self.numbers, self._compared()
        in_use = list(dict.fromkeys(tokenizer.label for tokenizer in compared))
        variants = {tokenizer.label for tokenizer in compared if tokenizer.variant}
        for place, name in enumerate(dict.fromkeys([*in_use, label])):
            taken = [numbers.get(other) for other in in_use if other != name]
            # Two that were given one colour at different times may later be compared: the later one changes.
            shared = name in in_use and numbers.get(name, -1) in taken[:place]
            if name not in numbers or (shared and len(in_use) <= available):
                # Dragging a slider makes many variants in turn, and they should all get the same colour.
                given = [] if name in variants else list(numbers.values())
                numbers[name] = min(range(available), key=lambda i: (taken.count(i), given.count(i)))
        return numbers[label] % available
