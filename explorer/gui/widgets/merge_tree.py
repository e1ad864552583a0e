"""A forest of merge trees, root above and base symbols below. Every node is a link to its token."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea

from explorer.base.phrases import visible
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import paint_chip, point_at, token_facts
from explorer.gui.widgets.images import Drawing
from explorer.gui.widgets.token_colors import look_of

if TYPE_CHECKING:
    from explorer.analysis.explain.trees import Tree
    from explorer.core.tokenizer import Tokenizer

_PADDING = 4  # inside a chip
_WIDEST_CHIP = 260
_SIBLING_GAP = 4
_TREE_GAP = 10
_MARGIN = 10


@dataclass(eq=False)
class PlacedToken:
    """A tree's token, and where it is drawn."""

    tree: "Tree"
    text: str
    children: list["PlacedToken"]
    level: int  # 0 for a leaf
    breadth: float  # of everything under it
    area: QRectF
    parent: "PlacedToken | None" = field(default=None, repr=False)

    def walk(self) -> Iterator["PlacedToken"]:
        yield self
        for child in self.children:
            yield from child.walk()


class MergeTree(QAbstractScrollArea):
    """Trees wrap like words. Arrows move between nodes; a click or Enter emits `activated` with the id.

    With `fit_height` the widget is as tall as its drawing, for a panel that scrolls as a whole.
    """

    activated = Signal(int)

    def __init__(self, *, fit_height: bool = False) -> None:
        super().__init__()
        self.nodes: list[PlacedToken] = []
        self.current: PlacedToken | None = None
        self._roots: list[PlacedToken] = []
        self._emphasised: list[PlacedToken] = []
        self._tokenizer: Tokenizer | None = None
        self._fit_height = fit_height
        self._extent = QSize()
        self._scale = 0.0
        self.set_scale(1)
        self.setAccessibleName("Merge tree")
        self.viewport().setMouseTracking(True)
        theme.set_role(self, "card")
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setSingleStep(self._chip_height)
        if fit_height:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def set_scale(self, scale: float) -> None:
        """Draw at this many times the size of the interface's font."""
        if scale == self._scale:
            return
        self._scale = scale
        self._chip_font = theme.mono_font(scale)
        self._rank_font = QFont(self.font())
        self._rank_font.setPointSizeF(self._chip_font.pointSizeF() * 0.8)
        self._chip_height = ceil(QFontMetricsF(self._chip_font).height()) + 4
        self._rank_height = ceil(QFontMetricsF(self._rank_font).height())
        self._step = self._chip_height + self._rank_height + 7
        if self._roots:
            emphasised = [self._roots.index(root) for root in self._emphasised]
            self.set_forest(self._tokenizer, [root.tree for root in self._roots], emphasised)

    def set_forest(
        self, tokenizer: "Tokenizer | None", trees: Sequence["Tree"] = (), emphasised: Collection[int] = ()
    ) -> None:
        """Draw these trees, in the text's order. `emphasised` are indices of those whose root stands out."""
        self._tokenizer = tokenizer
        self._roots = [self._measure(tokenizer, tree) for tree in trees] if tokenizer else []
        self._emphasised = [root for index, root in enumerate(self._roots) if index in emphasised]
        self.nodes = [node for root in self._roots for node in root.walk()]
        self.setAccessibleDescription(" ".join(root.text for root in self._roots))
        self._arrange()
        self.current = next(iter(self._emphasised or self._roots), None)
        if self.current:
            self._reveal(self.current)

    def area_of(self, node: PlacedToken) -> QRectF:
        """Where a node is in the viewport."""
        return node.area.translated(-self._scrolled())

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 2 * self._step)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def drawing(self) -> Drawing | None:
        """All of the trees, in view or not."""
        return Drawing(self._extent, self._paint_nodes) if self.nodes else None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.translate(-self._scrolled())
            self._paint_nodes(painter)
            if self.current and self.hasFocus():
                painter.setPen(QPen(theme.colors().text, 1, Qt.PenStyle.DotLine))
                painter.drawRect(self.current.area.adjusted(-2, -2, 1, 1))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        node = self._node_at(event.position())
        point_at(self.viewport(), self._facts(node) if node else [])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (node := self._node_at(event.position())):
            self._open(node)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has drawn another tree; the second must not follow a link in that one."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        node, key = self.current, event.key()
        if node is None or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            event.ignore()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._open(node)
        elif key == Qt.Key.Key_Up:
            self._move(node.parent or node)
        elif key == Qt.Key.Key_Down:
            self._move(node.children[0] if node.children else node)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._move(self._beside(node, 1 if key == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)

    def _measure(self, tokenizer: "Tokenizer", tree: "Tree") -> PlacedToken:
        children = [self._measure(tokenizer, child) for child in tree.children]
        spelling = tokenizer.token_text(tree.id) if tree.text is None else tree.text
        text = visible(spelling[:_WIDEST_CHIP]) + (" ⋯" if tree.folded else "")
        width = ceil(QFontMetricsF(self._chip_font).horizontalAdvance(text)) + 2 * _PADDING
        width = min(width, round(_WIDEST_CHIP * max(1, self._scale)))
        rank_width = QFontMetricsF(self._rank_font).horizontalAdvance(_rank_text(tree)) + 2 * _PADDING
        under = sum(child.breadth + _SIBLING_GAP for child in children) - _SIBLING_GAP
        level = 1 + max((child.level for child in children), default=-1)
        area = QRectF(0, 0, width, self._chip_height)
        node = PlacedToken(tree, text, children, level, max(width, under, ceil(rank_width)), area)
        for child in children:
            child.parent = node
        return node

    def _arrange(self) -> None:
        room = self.viewport().size()
        lines: list[list[PlacedToken]] = []
        for root in self._roots:
            if not lines or _breadth([*lines[-1], root], _TREE_GAP) > room.width() - 2 * _MARGIN:
                lines.append([])
            lines[-1].append(root)
        width = max((_breadth(line, _TREE_GAP) + 2 * _MARGIN for line in lines), default=0)
        top = _MARGIN
        for line in lines:
            floor = top + self._step * max(root.level for root in line)
            self._place(line, max(room.width(), width) / 2, floor, _TREE_GAP)
            top = floor + self._chip_height + _MARGIN
        self._extent = QSize(max(room.width(), ceil(width)), top)
        for bar, needed, available in (
            (self.horizontalScrollBar(), ceil(width), room.width()),
            (self.verticalScrollBar(), 0 if self._fit_height else top, room.height()),
        ):
            bar.setRange(0, max(0, needed - available))
            bar.setPageStep(available)
        if self._fit_height:
            bar_height = self.horizontalScrollBar().sizeHint().height() if width > room.width() else 0
            self.setFixedHeight(top + bar_height + 2 * self.frameWidth())
        self.viewport().update()

    def _place(self, nodes: list[PlacedToken], middle: float, floor: int, gap: int) -> None:
        left = middle - _breadth(nodes, gap) / 2
        for node in nodes:
            x, width = left + node.breadth / 2, node.area.width()
            self._place(node.children, x, floor, _SIBLING_GAP)
            if node.children:
                x = (node.children[0].area.center().x() + node.children[-1].area.center().x()) / 2
            x = min(max(x - width / 2, left), left + node.breadth - width)
            node.area.moveTo(round(x), floor - self._step * node.level)
            left += node.breadth + gap

    def _paint_nodes(self, painter: QPainter) -> None:
        painter.setFont(self._rank_font)
        for node in self.nodes:
            if node.children:
                self._paint_fork(painter, node)
        painter.setFont(self._chip_font)
        for node in self.nodes:
            look = look_of(self._tokenizer, node.tree.id) if self._tokenizer else 0
            paint_chip(painter, node.area, node.text, look, current=node in self._emphasised)

    def _paint_fork(self, painter: QPainter, node: PlacedToken) -> None:
        colors, new = theme.colors(), node in self._emphasised
        x, bar = round(node.area.center().x()), round(node.area.bottom()) + self._rank_height + 2
        painter.setPen(QPen(colors.accent if new else colors.faint, max(1, int(self._scale))))
        for child in node.children:
            foot = round(child.area.center().x())
            painter.drawLine(x, bar, foot, bar)
            painter.drawLine(foot, bar, foot, round(child.area.top()))
        if node.tree.rank < 0:
            painter.drawLine(x, round(node.area.bottom()), x, bar)
        painter.setPen(colors.accent if new else colors.muted)
        caption = QRectF(x - 100, node.area.bottom() + 1, 200, self._rank_height)
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, _rank_text(node.tree))

    def _beside(self, node: PlacedToken, step: int) -> PlacedToken:
        """The next subtree to the right (1) or to the left (-1), climbing as far as it takes."""
        at: PlacedToken | None = node
        while at:
            siblings = at.parent.children if at.parent else self._roots
            if 0 <= (index := siblings.index(at) + step) < len(siblings):
                return siblings[index]
            at = at.parent
        return node

    def _move(self, node: PlacedToken) -> None:
        self.current = node
        self.setAccessibleDescription(", ".join(self._facts(node)))
        self._reveal(node)
        self.viewport().update()

    def _reveal(self, node: PlacedToken) -> None:
        room, area = self.viewport().size(), node.area.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN).toRect()
        if not self.viewport().rect().contains(self.area_of(node).toRect()):
            self.horizontalScrollBar().setValue(area.center().x() - room.width() // 2)
        bar = self.verticalScrollBar()
        bar.setValue(min(area.top(), max(bar.value(), area.bottom() - room.height())))

    def _open(self, node: PlacedToken) -> None:
        self._move(node)
        if node.tree.id >= 0:
            self.activated.emit(node.tree.id)

    def _facts(self, node: PlacedToken) -> list[str]:
        if self._tokenizer is None or node.tree.id < 0:
            return [node.text, "not in the vocabulary"]
        return token_facts(self._tokenizer, node.tree.id) + ["open it to see its parts"] * node.tree.folded

    def _node_at(self, point: QPointF) -> PlacedToken | None:
        return next((node for node in self.nodes if self.area_of(node).contains(point)), None)

    def _scrolled(self) -> QPointF:
        return QPointF(self.horizontalScrollBar().value(), self.verticalScrollBar().value())


def _breadth(nodes: list[PlacedToken], gap: int) -> float:
    return sum(node.breadth + gap for node in nodes) - gap


def _rank_text(tree: "Tree") -> str:
    return f"{tree.rank:,}" if tree.children and tree.rank >= 0 else ""
