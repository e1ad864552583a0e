"""A text field for a chat's parts, which keeps every character and can grow with its text."""

from itertools import count

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit

_MOST_LINES = 12
# Qt would turn each of these into a line feed, so a box that is given one shows its symbol instead.
_SYMBOLS = {"\r": "␍", "\u2029": "⸿", "\ufdd0": "⸎", "\ufdd1": "⸏"}


class TextBox(QPlainTextEdit):
    """A text field that returns exactly the characters that were typed or pasted."""

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self._stand_ins: dict[str, str] = {}  # the symbol that is shown for a character
        self.set_text(text)

    def set_text(self, text: str) -> None:
        self._stand_ins.clear()
        self.setPlainText(self._shown(text, beside=""))

    def text(self) -> str:
        characters = {symbol: character for character, symbol in self._stand_ins.items()}
        return self.document().toRawText().translate(str.maketrans({"\u2029": "\n", **characters}))

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(self._shown(source.text(), beside=self.toPlainText()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.InsertLineSeparator):  # Qt would insert U+2028
            self.insertPlainText("\n")
        else:
            super().keyPressEvent(event)

    def _shown(self, text: str, beside: str) -> str:
        """A symbol must occur nowhere else in the box. One that is in use and then pasted needs its own."""
        taken = {*text, *beside, *self._stand_ins.values()}
        for character in {*_SYMBOLS, *self._stand_ins.values()}.intersection(text) - self._stand_ins.keys():
            symbols = map(chr, count(ord(_SYMBOLS.get(character, character))))
            self._stand_ins[character] = next(symbol for symbol in symbols if symbol not in taken)
            taken.add(self._stand_ins[character])
        return text.translate(str.maketrans(self._stand_ins))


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
