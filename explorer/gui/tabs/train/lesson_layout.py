"""Places a lesson's sentences and rows of tokens on a sheet of a given width, and paints the sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QApplication

from explorer.base.phrases import visible
from explorer.core.tokenizer import Tokenizer
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import paint_chip
from explorer.gui.widgets.tables import LEFT, RIGHT
from explorer.gui.widgets.token_colors import look_of
from explorer.training.history import LEADERS, LessonRow

_WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap
_SHARES = {1: (1.0,), 2: (0.5, 0.5), 3: (0.38, 0.34, 0.28)}


@dataclass(frozen=True)
class LessonSection:
    title: str
    tokenizer: Tokenizer
    rows: Sequence[LessonRow]


@dataclass(frozen=True)
class Chip:
    area: QRectF
    text: str
    tokenizer: Tokenizer
    id: int


@dataclass(frozen=True)
class PlacedWords:
    area: QRectF
    text: str
    font: QFont
    flags: int
    muted: bool


@dataclass
class Sheet:
    """Each `add_` method puts something under what is there. Everything wraps, so nothing is cut off."""

    width: float
    scale: float
    height: float = 0
    chips: list[Chip] = field(default_factory=list)
    words: list[PlacedWords] = field(default_factory=list)
    rings: list[QRectF] = field(default_factory=list)  # round what the next step changes

    def __post_init__(self) -> None:
        self._mono, self._plain = theme.mono_font(1.15 * self.scale), self._font(1)
        self._mono_metrics, self._metrics = QFontMetricsF(self._mono), QFontMetricsF(self._plain)
        self._gap = 6 * self.scale
        self._chip_height = self._mono_metrics.height() + 2 * self.scale
        self._line = self._chip_height + 1.2 * self._gap

    def add_sentence(self, text: str, *, leading: bool = False) -> None:
        font = self._font(1.25, bold=True) if leading else self._plain
        self.height = self._paragraph(text, font, 0, self.height, self.width, not leading) + self._gap / 2

    def add_row(self, tokenizer: Tokenizer, row: LessonRow) -> None:
        self.height = self._row(tokenizer, row, 0, self.height + self._gap / 2, self.width) - self._gap

    def add_sections(self, sections: Sequence[LessonSection]) -> None:
        """Side by side, as many as fit. They keep to fixed shares if they can, so a step moves none."""
        between, waiting = 4 * self._gap, list(sections)
        while waiting:
            needs = [self._needed_width(each) + between for each in waiting]
            count = max(1, sum(sum(needs[: at + 1]) <= self.width + between for at in range(len(needs))))
            shares = [share * (self.width + between) for share in _SHARES[count]]
            widths = [max(pair) for pair in zip(needs, shares, strict=False)]
            spare = [width - need for width, need in zip(widths, needs, strict=False)]
            over = sum(widths) - self.width - between
            left, top = 0.0, self.height + self._gap * bool(self.height)
            for section, width, room in zip(waiting, widths, spare, strict=False):
                width -= over * (room / sum(spare) if sum(spare) else 1 / count)
                self.height = max(self.height, self._section(section, left, top, width - between))
                left += width
            del waiting[:count]

    def paint(self, painter: QPainter, current: int | None = None) -> None:
        colors = theme.colors()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for words in self.words:
            painter.setFont(words.font)
            painter.setPen(colors.muted if words.muted else colors.text)
            painter.drawText(words.area, words.flags, words.text)
        painter.setPen(QPen(colors.accent, 1.5 * self.scale))
        painter.setBrush(theme.faded(colors.accent, 0.25))
        for ring in self.rings:
            painter.drawRoundedRect(ring, 4 * self.scale, 4 * self.scale)
        painter.setFont(self._mono)
        for at, chip in enumerate(self.chips):
            paint_chip(painter, chip.area, chip.text, look_of(chip.tokenizer, chip.id), current=at == current)

    def _font(self, size: float, *, bold: bool = False) -> QFont:
        font = QApplication.font()
        font.setPointSizeF(font.pointSizeF() * size * self.scale)
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        return font

    def _paragraph(self, text: str, font: QFont, left: float, top: float, width: float, muted: bool) -> float:
        """Returns its lower edge."""
        if not text:
            return top
        needed = QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), _WRAPPED, text)
        if needed.width() > width:  # one word is wider than the sheet
            flags = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWrapAnywhere
            needed = QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), flags, text)
        else:
            flags = _WRAPPED
        self.words.append(PlacedWords(QRectF(left, top, width, needed.height()), text, font, flags, muted))
        return top + needed.height()

    def _chip(self, tokenizer: Tokenizer, id: int) -> tuple[str, float]:
        """An id below 0 stands for text that has no token of its own."""
        text = visible(tokenizer.token_text(id)) if id >= 0 else "…"
        return text, self._mono_metrics.horizontalAdvance(text) + 8 * self.scale

    def _figure_width(self, section: LessonSection) -> float:
        widest = max((self._metrics.horizontalAdvance(row.figure) for row in section.rows), default=0)
        return widest and widest + 1.5 * self._gap

    def _row_width(self, section: LessonSection, row: LessonRow) -> float:
        chips = sum(self._chip(section.tokenizer, id)[1] + self._gap for id in row.ids)
        return chips + (self._metrics.horizontalAdvance(row.remark) + self._gap) * bool(row.remark)

    def _rows_width(self, section: LessonSection) -> float:
        rows = (self._row_width(section, row) for row in section.rows)
        return self._figure_width(section) + max(rows, default=0) + 1

    def _needed_width(self, section: LessonSection) -> float:
        """A very long word wraps rather than push the other sections down."""
        title = 1.1 * self._metrics.horizontalAdvance(section.title)
        return min(max(title, self._rows_width(section)), 0.6 * self.width)

    def _section(self, section: LessonSection, left: float, top: float, width: float) -> float:
        """A long list runs in several columns if there is room. Returns the lower edge."""
        top = self._paragraph(section.title, self._font(1, bold=True), left, top, width, True) + self._gap
        columns = int(width // (self._rows_width(section) + self._gap)) or 1
        each, figures = max(LEADERS, -(-len(section.rows) // columns)), self._figure_width(section)
        columns = max(1, -(-len(section.rows) // each))
        bottom = top
        for column in range(columns):
            x, y = left + column * width / columns, top
            for row in section.rows[column * each : (column + 1) * each]:
                area = QRectF(x, y, max(0, figures - 1.5 * self._gap) + 1, self._chip_height)
                self.words.append(PlacedWords(area, row.figure, self._plain, RIGHT, True))
                y = self._row(section.tokenizer, row, x + figures, y, width / columns - figures)
            bottom = max(bottom, y)
        return bottom

    def _row(self, tokenizer: Tokenizer, row: LessonRow, left: float, y: float, width: float) -> float:
        x, areas = left, []
        for id in row.ids:
            text, size = self._chip(tokenizer, id)
            if x > left and x + size > left + width:
                x, y = left, y + self._line
            areas.append(QRectF(x, y, min(size, width), self._chip_height))
            if id >= 0:
                self.chips.append(Chip(areas[-1], text, tokenizer, id))
            else:
                self.words.append(
                    PlacedWords(areas[-1], text, self._mono, Qt.AlignmentFlag.AlignCenter, True)
                )
            x += size + self._gap
        edge = 2.2 * self.scale
        for place in row.marked:
            for _, line in groupby(areas[place.start : place.stop], QRectF.top):
                first, *others = line
                self.rings.append(first.united([first, *others][-1]).adjusted(-edge, -edge, edge, edge))
        if x + self._gap + self._metrics.horizontalAdvance(row.remark) <= left + width:
            area = QRectF(x + self._gap / 2, y, left + width - x, self._chip_height)
            self.words.append(PlacedWords(area, row.remark, self._plain, LEFT, True))
        elif row.remark:
            return self._paragraph(row.remark, self._plain, left, y + self._line, width, True) + self._gap
        return y + self._line
