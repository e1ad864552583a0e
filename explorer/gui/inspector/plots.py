"""The plots of the What-if page. They load pyqtgraph, so the page imports them once it has data to draw."""

from collections.abc import Sequence
from math import log10

import numpy as np

from explorer.analysis.explain.what_ifs import CurvePoint
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.plot import Plot

_MOST_BARS = 25


class LengthCurve(Plot):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Length by vocabulary size", "Vocabulary size", "Tokens")
        self.label_whole_numbers()
        self.setLogMode(x=True)

    def show_points(self, vocabulary: str, points: Sequence[CurvePoint]) -> None:
        self._vocabulary, self._points = vocabulary, points
        self.redraw()

    def mark(self, size: int, tokens: int) -> None:
        self.ring.setData([log10(size)], [tokens])

    def draw(self) -> None:
        sizes = [point.vocabulary_size for point in self._points]
        lengths = [point.tokens for point in self._points]
        self.line(sizes, lengths, self.color_of(self._vocabulary))
        # pyqtgraph leaves out a tick's label that would reach past the end of its axis.
        self.setXRange(log10(sizes[0]), log10(sizes[-1]), padding=0.1)
        self.setYRange(0, max(*lengths, 1), padding=0.1)
        self.setAccessibleDescription(
            f"From {lengths[0]:,} tokens at size {sizes[0]:,} to {lengths[-1]:,} at size {sizes[-1]:,}"
        )


class SampleLengths(Plot):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Lengths of the samples", "Length in tokens", "Samples")
        self.label_whole_numbers()

    def show_lengths(self, vocabulary: str, lengths: Sequence[int]) -> None:
        self._vocabulary, self._lengths = vocabulary, np.array(lengths)
        self.redraw()

    def draw(self) -> None:
        least, width = self._lengths.min(), int(np.ptp(self._lengths)) // _MOST_BARS + 1
        counts = np.bincount((self._lengths - least) // width)
        centres = least + width * np.arange(len(counts)) + (width - 1) / 2
        self.bars(self.color_of(self._vocabulary), x=centres, height=counts, width=0.8 * width)
        self.setXRange(centres[0] - 2 * width, centres[-1] + 2 * width, padding=0)
        self.setYRange(0, int(counts.max()), padding=0.05)
