"""A text field for a chat's parts, which keeps every character and can grow with its text."""

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit

_MOST_LINES = 12
# Qt would turn each of these into a line feed, so a box that is given one shows its symbol instead.
_SYMBOLS = {"\r": "␍", "\u2029": "⸿", "\ufdd0": "⸎", "\ufdd1": "⸏"}


class TextBox(QPlainTextEdit):
    """A text field that returns exactly the characters that were typed or pasted."""

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self._standing_in: dict[str, str] = {}
        self.set_text(text)

    def set_text(self, text: str) -> None:
        self._standing_in.clear()
        self.setPlainText(self._shown(text))

    def text(self) -> str:
        return self.document().toRawText().translate(str.maketrans({"\u2029": "\n", **self._standing_in}))

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(self._shown(source.text()))

    def _shown(self, text: str) -> str:
        for character, symbol in _SYMBOLS.items():
            if character in text:
                self._standing_in[symbol] = character
                text = text.replace(character, symbol)
        return text


class GrowingBox(TextBox):
    """As tall as its text, up to a dozen lines."""

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(name, text)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        lines = min(max(round(self.document().size().height()), 1), _MOST_LINES)
        line_height = self.fontMetrics().lineSpacing() + 3  # some scripts are taller than the font
        self.setFixedHeight(lines * line_height + 18)
