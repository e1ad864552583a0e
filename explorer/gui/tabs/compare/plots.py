"""The length of the text under each vocabulary: in total, and as it builds up along the text."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt

from explorer.analysis.compare.alignment import running_count
from explorer.analysis.compare.verdict import Count
from explorer.base.progress import Progress
from explorer.core.live import LiveEncoding
from explorer.core.text import whole_characters
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.plot import Plot
from explorer.native.boundary import Ints, ints

_NAME_WIDTH = 190
_SHORTEST_AXIS = 12  # a shorter one would get ticks at half a token


@dataclass(frozen=True, eq=False)
class TextLength:
    """One vocabulary's part in both plots. `label` gives its colour; `count.name` is what it is called."""

    label: str
    count: Count
    offsets: Ints
    characters: Ints  # before each offset
    tokens: Ints

    @classmethod
    def of(cls, name: str, encoding: LiveEncoding, progress: Progress) -> "TextLength":
        offsets, tokens = running_count(encoding.text.size, encoding.index_at, progress)
        characters = ints([encoding.text.chars_before(offset) for offset in offsets.tolist()])
        count = Count(name, len(encoding), encoding.loss, encoding.tokenizer.count_notes)
        return cls(encoding.tokenizer.label, count, offsets, characters, tokens)


class _LengthPlot(Plot):
    def __init__(self, workspace: Workspace, name: str, x: str, y: str) -> None:
        super().__init__(workspace, name, x, y)
        self.series: list[TextLength] = []

    def show_series(self, series: list[TextLength]) -> None:
        self.series = series
        self.setAccessibleDescription("; ".join(f"{each.count.name}: {_figure(each)}" for each in series))
        self.redraw()


class LengthBars(_LengthPlot):
    """A vocabulary that lost content gets a hatched bar, and says so beside its count."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Sequence length", "Sequence length (tokens)", "")
        self.setObjectName("lengthBars")
        self.getPlotItem().invertY(True)
        self.getPlotItem().showGrid(x=False, y=False)
        self.getPlotItem().getAxis("left").setStyle(hideOverlappingLabels=False, tickAlpha=0)
        self.getPlotItem().getViewBox().sigResized.connect(self._fit)

    def draw(self) -> None:
        names = []
        for place, each in enumerate(self.series):
            color, count = self.color_of(each.label), each.count
            self.bars(color, hatched=bool(count.loss.lost), x0=0, y=[place], height=0.6, width=[count.tokens])
            ink = theme.colors().warning if count.loss.lost else theme.colors().text
            self.write(_figure(each), count.tokens, place, ink, anchor=(0, 0.5))
            names.append(self.fontMetrics().elidedText(count.name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH))
        axis = self.getPlotItem().getAxis("left")
        axis.setTicks([list(enumerate(names))])
        axis.setWidth(max(map(self.fontMetrics().horizontalAdvance, names), default=0) + 12)
        # Room for each name; but the window must still fit a small screen.
        self.setMinimumHeight(min(300, 80 + self.fontMetrics().height() * max(3, len(names))))
        spare = max(0, 4 - len(self.series)) / 2  # two bars are not made fat to fill the height
        self.setYRange(-0.5 - spare, len(self.series) - 0.5 + spare, padding=0)
        self._fit()

    def _fit(self) -> None:
        """Leave room after each bar for its figure."""
        width, ends = max(1.0, self.getPlotItem().getViewBox().width()), [float(_SHORTEST_AXIS)]
        for each in self.series:
            taken = (self.fontMetrics().horizontalAdvance(_figure(each)) + 12) / width
            ends.append(each.count.tokens / max(0.25, 1 - taken))
        self.setXRange(-0.02 * max(ends), max(ends), padding=0)


class RunningCount(_LengthPlot):
    """A click goes to that place in the text. The bars beside it are its legend."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Running token count", "Place in the text (characters)", "Tokens so far")
        self.setObjectName("runningCount")
        self.setToolTip("Click to go to that place in the text")
        self.clicked.connect(self._jump)

    def draw(self) -> None:
        most = max([_SHORTEST_AXIS, *(each.count.tokens for each in self.series)])
        for each in reversed(self.series):
            style = Qt.PenStyle.DashLine if each.count.loss.lost else Qt.PenStyle.SolidLine
            # One point a character: the last, where it was cut across tokens.
            last = np.append(np.diff(each.characters) > 0, True)
            self.line(each.characters[last], each.tokens[last], self.color_of(each.label), style=style)
        characters = max([_SHORTEST_AXIS, *(int(each.characters[-1]) for each in self.series)])
        self.setRange(xRange=(0, characters), yRange=(-0.06 * most, 1.06 * most), padding=0.02)

    def _jump(self, x: float, _y: float) -> None:
        text = self._workspace.text
        if self.series and self.series[0].offsets[-1] == text.size:
            offset = int(self.series[0].offsets[np.argmin(np.abs(self.series[0].characters - x))])
            _, offset = whole_characters(text, offset, offset)
            self._workspace.show_stretch(offset, offset)


def _figure(series: TextLength) -> str:
    return f"{series.count.tokens:,}{', loses text' if series.count.loss.lost else ''}"
