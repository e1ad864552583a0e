"""The symbols of one step, drawn large, with each candidate pair's rank on a bracket."""

from PySide6.QtCore import QEasingCurve, QPointF, QRectF, QSize, Qt, QVariantAnimation
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPainterPath, QPaintEvent, QPen

from explorer.analysis.explain.explainer import Candidate, Walk, WalkStep
from explorer.analysis.explain.trees import Tree
from explorer.base.phrases import visible
from explorer.core.tokenizer import Tokenizer
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import ChipCanvas, Link, paint_chip
from explorer.gui.widgets.images import Drawing
from explorer.gui.widgets.token_colors import look_of

_GAP = 8
_EDGE = 10
_BRACKET = 6
_SLIDE_MS = 220


class StepCanvas(ChipCanvas):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Symbols at this step")
        self._tokenizer: Tokenizer | None = None
        self._walk: Walk | None = None
        self._index = 0
        self._texts: dict[tuple[int, str | None], str] = {}
        self._from: list[QRectF] = []
        self._slide = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_SLIDE_MS)
        self._slide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._slide.valueChanged.connect(self._repaint)
        self._slide.finished.connect(self._repaint)
        self._large, self._small = theme.mono_font(1.2), QFont(self.font())
        theme.set_role(self, "card")

    def set_scale(self, scale: float) -> None:
        """Scale the fonts. They are kept here because a style sheet resets the widget's own font."""
        self._large = theme.mono_font(1.2 * scale)
        self._small.setPointSizeF(0.7 * self._large.pointSizeF())
        self.updateGeometry()
        self.update()

    def show_step(self, tokenizer: Tokenizer, walk: Walk, index: int) -> None:
        """Show a step. Going forward by one merge animates its two halves closing up."""
        self._slide.stop()
        if walk is not self._walk:
            self._tokenizer, self._walk, self._texts = tokenizer, walk, {}
            self.updateGeometry()
        elif index == self._index + 1 and walk.joins_pairs and (at := walk.steps[index].newest) is not None:
            old = self._areas(walk.steps[self._index], self.width())
            joined = old[at].united(old[at + 1]) if old[at].top() == old[at + 1].top() else old[at]
            self._from = [*old[:at], joined, *old[at + 2 :]]
            self._slide.start()
        self._index = index
        self.setAccessibleDescription(" ".join(map(self._text, walk.steps[index].symbols)))
        self.update()

    def heightForWidth(self, width: int) -> int:
        """The height of the tallest step, so that nothing below jumps while the steps play."""
        steps = self._walk.steps[:8] if self._walk else ()
        bottom = max((self._areas(step, width)[-1].bottom() for step in steps), default=0)
        return int(bottom + self._label_height() + _EDGE / 2)

    def sizeHint(self) -> QSize:
        return QSize(300, int(QFontMetricsF(self._large).height() + 2 * self._label_height() + 2 * _EDGE))

    def drawing(self) -> Drawing:
        self._slide.stop()
        return Drawing(QSize(self.width(), self.heightForWidth(self.width())), self._paint_step)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            self._paint_step(painter)

    def _paint_step(self, painter: QPainter) -> None:
        if self._walk is None:
            return
        step, colors = self._walk.steps[self._index], theme.colors()
        areas = self._areas(step, self.width())
        share = self._slide.currentValue() if self._slide.state() == QVariantAnimation.State.Running else 1.0
        pairs = step.candidates if self._walk.joins_pairs else ()
        winning = [at for pair in pairs if pair.chosen for at in (pair.place, pair.place + 1)]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._large)
        for at, (symbol, area) in enumerate(zip(step.symbols, areas, strict=True)):
            area = _between(self._from[at], area, share) if share < 1 else area
            if symbol.text is None and self._tokenizer:
                look = look_of(self._tokenizer, symbol.id)
                paint_chip(painter, area, self._text(symbol), look, current=at in winning and share == 1)
            else:
                painter.setPen(QPen(colors.faint, 1, Qt.PenStyle.DashLine))
                painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
                painter.setPen(colors.muted)
                shown = painter.fontMetrics().elidedText(
                    self._text(symbol), Qt.TextElideMode.ElideRight, int(area.width())
                )
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, shown)
        painter.setOpacity(share**4)
        for pair in reversed(pairs):
            self._paint_pair(painter, pair, *areas[pair.place : pair.place + 2])
        painter.setPen(colors.muted)
        painter.setFont(self._small)
        for score, area in zip(step.scores, areas, strict=False):
            self._paint_figure(
                painter, f"{score:.1f}".replace("-", "−"), area.center().x(), area.bottom() + 3
            )

    def links(self) -> list[Link]:
        if self._walk is None or self._tokenizer is None:
            return []
        step = self._walk.steps[self._index]
        chips = zip(step.symbols, self._areas(step, self.width()), strict=True)
        return [Link(area, self._tokenizer, symbol.id) for symbol, area in chips if symbol.id >= 0]

    def _repaint(self, *_: object) -> None:
        self.update()

    def _paint_pair(self, painter: QPainter, pair: Candidate, left: QRectF, right: QRectF) -> None:
        """Neighbouring pairs share a symbol, so their brackets go above and below by turns."""
        colors, above = theme.colors(), pair.place % 2 == 0
        start = left.center().x()
        end = right.center().x() if right.top() == left.top() else left.right() + _GAP
        near = left.top() - 2 if above else left.bottom() + 2
        far = near + (2 - _BRACKET if above else _BRACKET - 2)
        bracket = QPainterPath(QPointF(start, near))
        bracket.lineTo(start, far)
        bracket.lineTo(end, far)
        if right.top() == left.top():
            bracket.lineTo(end, near)
        painter.strokePath(bracket, QPen(colors.accent, 2) if pair.chosen else QPen(colors.faint, 1))
        font = QFont(self._small)
        font.setBold(pair.chosen)
        painter.setFont(font)
        painter.setPen(colors.accent if pair.chosen else colors.muted)
        centre = (start + end) / 2 if right.top() == left.top() else end - _GAP / 2
        top = far - QFontMetricsF(font).height() if above else far
        self._paint_figure(painter, f"{pair.figure:,.0f}", centre, top)

    def _paint_figure(self, painter: QPainter, text: str, centre: float, top: float) -> None:
        metrics = QFontMetricsF(painter.font())
        width = metrics.horizontalAdvance(text)
        left = min(max(centre - width / 2, 3), self.width() - width - 3)
        painter.drawText(QPointF(left, top + metrics.ascent()), text)

    def _label_height(self) -> float:
        return QFontMetricsF(self._small).height() + _BRACKET

    def _text(self, symbol: Tree) -> str:
        key = symbol.id, symbol.text
        if key not in self._texts and self._tokenizer:
            self._texts[key] = visible(symbol.text or self._tokenizer.token_text(symbol.id))
        return self._texts[key]

    def _areas(self, step: WalkStep, width: int) -> list[QRectF]:
        """The chips, in centred lines."""
        # The rank of a pair that a line's end parts is written beyond the last chip.
        margins = max(2 * _EDGE, round(QFontMetricsF(self._small).horizontalAdvance("000,000")))
        metrics, room = QFontMetricsF(self._large), width - margins
        least = QFontMetricsF(self._small).horizontalAdvance("−00.0") - _GAP / 2 if step.scores else 0
        lines: list[list[int]] = [[]]
        for symbol in step.symbols:
            size = min(round(max(metrics.horizontalAdvance(self._text(symbol)) + 10, least)), room)
            if lines[-1] and sum(lines[-1]) + _GAP * len(lines[-1]) + size > room:
                lines.append([])
            lines[-1].append(size)
        areas, height, label = [], round(metrics.height()) + 6, round(self._label_height())
        for number, line in enumerate(lines):
            x: float = round((width - sum(line) - _GAP * (len(line) - 1)) / 2)
            for size in line:
                areas.append(QRectF(x, _EDGE // 2 + label + number * (height + 2 * label), size, height))
                x += size + _GAP
        return areas


def _between(start: QRectF, end: QRectF, share: float) -> QRectF:
    corner = start.topLeft() + (end.topLeft() - start.topLeft()) * share
    return QRectF(corner, start.size() + (end.size() - start.size()) * share)
