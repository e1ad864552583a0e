"""Errors, warnings and hints that appear in place."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import button, symbol_button
from explorer.gui.widgets.labels import Paragraph, label, literal
from explorer.gui.widgets.layouts import row

Action = tuple[str, Callable[[], object]]
"""A button's title, and what it does."""


class Message(QWidget):
    """A tinted line of plain text, hidden while it has nothing to say."""

    def __init__(self, *, closable: bool = False) -> None:
        super().__init__()
        self.level = "info"
        self._label = Paragraph()
        self._buttons: list[QPushButton] = []
        self._actions: list[Action] = []
        self._row = layout = row((self._label, 1), on=self, gap=-1)  # the style's own gap
        layout.setContentsMargins(10, *((2, 4, 2) if closable else (5, 6, 5)))
        if closable:
            layout.addWidget(symbol_button("×", "Dismiss the message", self.clear))
        self.hide()

    def text(self) -> str:
        return self._label.text()

    def show_text(self, text: str, level: str = "info", action: Action | None = None, *more: Action) -> None:
        """`level` is "info", "good", "warning" or "error". Each action gets a button."""
        self.level = level
        self._label.setText(text)
        self.setAccessibleName(text)
        self._actions = [action, *more] if action else []
        for at in range(len(self._buttons), len(self._actions)):
            self._buttons.append(button("", partial(self._act, at)))
            self._row.insertWidget(at + 1, self._buttons[at])
        for at, each in enumerate(self._buttons):
            each.setText(literal(self._actions[at][0]) if at < len(self._actions) else "")
            each.setVisible(at < len(self._actions))
        self.setVisible(bool(text))
        self.update()

    def show_error(self, error: object) -> None:
        self.show_text(str(error), "error")

    def clear(self) -> None:
        self.show_text("")

    def paintEvent(self, event: QPaintEvent) -> None:
        color = getattr(theme.colors(), "accent" if self.level == "info" else self.level)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.faded(color, 0.35))
            painter.setBrush(theme.faded(color, 0.09))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)

    def _act(self, at: int) -> None:
        _, run = self._actions[at]
        self.clear()
        run()


def empty_state(text: str) -> QLabel:
    """What an empty view shows: what to do next, centred."""
    result = label(text, "muted", wrap=True)
    result.setAlignment(Qt.AlignmentFlag.AlignCenter)
    result.setMargin(2 * theme.MARGIN)
    return result
