"""Draws tokens as small rounded labels (chips). Each is a link to its row in the Merges tab."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from explorer.base.phrases import counted, visible
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import isolated, tooltip
from explorer.gui.widgets.token_colors import fill_and_edge, look_of

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer
    from explorer.gui.state.workspace import Workspace

_PADDING = 4
_SPACING = 3
_UNMERGED = {"base": "a base token", "no merge": "made by no merge"}


def token_facts(tokenizer: "Tokenizer", id: int) -> list[str]:
    """A token's text, id, bytes and rank, each as a short phrase."""
    data = tokenizer.token_bytes(id)
    shown = data[:16].hex(" ").upper() + (" …" if len(data) > 16 else "")
    facts = [visible(tokenizer.token_text(id)[:80]), f"id {id}", f"{counted(len(data), 'byte')}: {shown}"]
    ranks = tokenizer.model.ranks
    if len(tokenizer.merges) and id < len(ranks):
        from explorer.analysis.explain.algorithms import kind_of  # here, as it loads numpy

        if ranks[id] >= 0:
            facts.append(f"merge rank {ranks[id]:,}")
        elif origin := _UNMERGED.get(kind_of(tokenizer, id)):
            facts.append(origin)
    return facts


def paint_chip(painter: QPainter, area: QRectF, text: str, look: int, *, current: bool = False) -> None:
    """Draw one chip in the painter's font; for delegates and diagrams too. `look` comes from `look_of`."""
    colors = theme.colors()
    fill, edge = fill_and_edge(look, colors)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colors.accent, 1.5) if current else QPen(edge))
    painter.setBrush(fill)
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
    painter.setPen(colors.text)
    shown = QFontMetricsF(painter.font()).elidedText(text, Qt.TextElideMode.ElideRight, area.width() - 2)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, isolated(shown))
    painter.restore()


def point_at(widget: QWidget, facts: list[str]) -> None:
    """Set the tooltip and the cursor for the chip under the pointer. Without `facts`, there is none."""
    widget.setToolTip(tooltip("\n".join(facts)))
    widget.setCursor(Qt.CursorShape.PointingHandCursor if facts else Qt.CursorShape.ArrowCursor)


class Link(NamedTuple):
    area: QRectF
    tokenizer: "Tokenizer"
    id: int


class ChipCanvas(QFrame):
    """The base of widgets that paint wrapping chips. A subclass implements `links` and `heightForWidth`.

    A chip has a tooltip. A click, or the arrow keys and Enter, opens it in the Merges tab.
    """

    def __init__(self, workspace: "Workspace", name: str) -> None:
        super().__init__()
        self._workspace = workspace
        self._current = 0  # the link that the keys are on
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def links(self) -> Sequence[Link]:
        raise NotImplementedError

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        link = self._link_at(event.position())
        point_at(self, token_facts(link.tokenizer, link.id) if link else [])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (link := self._link_at(event.position())):
            self._workspace.show_token(link.tokenizer, link.id)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        links = self.links()
        if links and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._current = (self._current + (1 if event.key() == Qt.Key.Key_Right else -1)) % len(links)
            self.update()
        elif links and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._workspace.show_token(links[self._current].tokenizer, links[self._current].id)
        else:
            super().keyPressEvent(event)

    def _link_at(self, point: QPointF) -> Link | None:
        return next((link for link in self.links() if link.area.contains(point)), None)


class TokenRow(ChipCanvas):
    """Chips that wrap like words."""

    gap = _SPACING  # between neighbours on a line

    def __init__(self, workspace: "Workspace", *, limit: int = 200) -> None:
        super().__init__(workspace, "Tokens")
        self._limit = limit
        self._tokenizer: Tokenizer | None = None
        self.ids: list[int] = []
        self._texts: list[str] = []
        self._widths: list[int] = []
        self.setFont(theme.mono_font())
        self._measure()

    def set_tokens(self, tokenizer: "Tokenizer | None", ids: Iterable[int] = ()) -> None:
        """Show these tokens; past the limit, say how many more there are."""
        every = list(ids) if tokenizer else []
        self._tokenizer, self.ids, self._current = tokenizer, list(map(int, every[: self._limit])), 0
        self._texts = [visible(tokenizer.token_text(id)) for id in self.ids] if tokenizer else []
        if len(every) > self._limit:
            self._texts.append(f"and {len(every) - self._limit:,} more")
        self._measure()
        self.setAccessibleDescription(" ".join(self._texts))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self.ids else Qt.FocusPolicy.NoFocus)
        self.updateGeometry()
        self.update()

    def areas(self, width: int | None = None) -> list[QRectF]:
        """Where each chip lies."""
        width = width or self.width()
        areas, x, y, height = [], 0, 0, self._chip_height
        for size in self._widths:
            size = min(size, width)
            if x and x + size > width:
                x, y = 0, y + height + _SPACING
            areas.append(QRectF(x, y, size, height))
            x += size + self.gap
        return areas

    def links(self) -> list[Link]:
        tokenizer = self._tokenizer
        return [
            Link(area, tokenizer, id) for area, id in zip(self.areas(), self.ids, strict=False) if tokenizer
        ]

    def heightForWidth(self, width: int) -> int:
        return int(max((area.bottom() for area in self.areas(width)), default=self._chip_height))

    def sizeHint(self) -> QSize:
        return QSize(int(max((area.right() for area in self.areas(400)), default=0)), self._chip_height)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self._chip_height)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(theme.colors().muted)
            for index, (area, text) in enumerate(zip(self.areas(), self._texts, strict=True)):
                if self._tokenizer and index < len(self.ids):
                    current = self.hasFocus() and index == self._current
                    paint_chip(
                        painter, area, text, look_of(self._tokenizer, self.ids[index]), current=current
                    )
                else:
                    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._measure()

    def _measure(self) -> None:
        metrics = QFontMetricsF(self.font())
        self._widths = [round(metrics.horizontalAdvance(text)) + 2 * _PADDING for text in self._texts]
        self._chip_height = self.fontMetrics().height() + 4
