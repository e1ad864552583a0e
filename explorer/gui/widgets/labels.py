"""Labels and tooltips in which a user's text stays text. Qt would otherwise guess that "<b>" is markup."""

from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from explorer.gui.widgets import theme

PENDING = "…"
"""What a count shows until it is known."""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A plain-text label. `role` is "title", "heading", "muted", "figure", "good", "warning" or "error"."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    return theme.set_role(result, role) if role else result


def named(widget: theme.W, name: str) -> theme.W:
    """Give a widget the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def scale_text(widget: QWidget, scale: float) -> None:
    """Draw the text of a stock widget, and of its children, at `scale` times its usual size.

    By a style sheet, because a change of theme undoes `setFont`.
    """
    widget.setStyleSheet("")
    if scale != 1:
        widget.ensurePolished()
        widget.setStyleSheet(f"font-size: {widget.font().pointSizeF() * scale:.2f}pt")


def tooltip(text: str) -> str:
    """`text` in the form that a tooltip shows literally, with its spaces and line breaks."""
    wrapping = "pre" if max(map(len, text.split("\n"))) < 70 else "pre-wrap"
    return f'<p style="white-space:{wrapping}">{escape(text)}</p>' if text else ""


def literal(text: str) -> str:
    """`text` for a button, tab or menu entry, where a lone "&" would vanish."""
    return text.replace("&", "&&")


def isolated(text: str) -> str:
    r"""`text` in its own direction, so that an Arabic token has its space on the right and moves nothing
    beside it. One with an escape stays left to right, or "\n" would come apart."""
    if text.isascii():
        return text
    return ("\u2066" if "\\" in text else "\u2068") + text + "\u2069"


class Paragraph(QLabel):
    """Plain text that wraps and can be selected. It takes no room while it is empty."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        theme.set_role(self, role).hide()

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setVisible(bool(text))


class ElidedLabel(QLabel):
    """One line of plain text that ends in "…" rather than widen the window."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        theme.set_role(self, role)

    def say(self, text: str, role: str = "muted", hint: str = "") -> None:
        """`hint` is the tooltip, as plain text."""
        self.setText(text)
        self.setToolTip(tooltip(hint))
        theme.set_role(self, role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)
