"""A drop-down for a view that shows one of the bar's vocabularies at a time."""

from PySide6.QtWidgets import QComboBox

from explorer.core.tokenizer import Tokenizer


class VocabularyChoice(QComboBox):
    def __init__(self) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(90)  # or a long name would widen the window
        self._offered: list[Tokenizer] = []

    @property
    def chosen(self) -> Tokenizer | None:
        return self._offered[self.currentIndex()] if self._offered else None

    def offer(self, tokenizers: list[Tokenizer], wanted: Tokenizer | None = None) -> Tokenizer | None:
        """List these, and return the chosen one. Unless another is `wanted`, a choice holds until it is
        no longer listed or the first in the list changes."""
        if wanted is None and tokenizers[:1] == self._offered[:1]:
            wanted = self.chosen
        if tokenizers != self._offered:
            self._offered = tokenizers
            self.clear()
            self.addItems([each.label for each in tokenizers])
        self.setCurrentIndex(tokenizers.index(wanted) if wanted in tokenizers else 0)
        return self.chosen
