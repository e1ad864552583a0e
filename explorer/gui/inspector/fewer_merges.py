"""What if training had stopped sooner: a slider over the merges, and the text's length at each size."""

from collections.abc import Callable
from math import log

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from explorer.analysis.explain.what_ifs import CurvePoint, length_curve
from explorer.base.progress import Progress
from explorer.core.live import LiveEncoding
from explorer.gui.inspector.encoding_refresher import EncodingRefresher
from explorer.gui.inspector.page_widgets import LazyPlot
from explorer.gui.inspector.variant import Changes, Variant
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets.fields import number
from explorer.gui.widgets.labels import label, named
from explorer.gui.widgets.layouts import column, row
from explorer.gui.widgets.progress import TaskProgress

_NOTCHES = 200
_KNEE = 256  # the slider is logarithmic beyond this, like the plot: the early merges matter most


class FewerMerges(QWidget):
    def __init__(self, workspace: Workspace, variant: Variant) -> None:
        super().__init__()
        self._workspace, self._variant = workspace, variant
        self.points: list[CurvePoint] = []
        self._drawn: object = None  # what `points` are of
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Merges kept")
        self.slider.setMaximum(_NOTCHES)
        self.slider.valueChanged.connect(self._slid)
        self.count = number("Number of merges", 0, 0, 0)
        self.count.setKeyboardTracking(False)
        self.count.valueChanged.connect(self._counted)
        self._total = label(role="muted")
        self._curve = LazyPlot(workspace, "LengthCurve", 170)
        self.refresher = EncodingRefresher(
            workspace, self._curve, self._ask, self._show_curve, whole_text=True
        )
        column(
            row(label("Fewer merges", "heading"), None, self.count, self._total, gap=6),
            self.slider,
            self._curve,
            TaskProgress(self.refresher.task, "Measuring"),
            on=self,
            gap=6,
        )
        workspace.watch(self, self._mark, workspace.encoding_changed)
        variant.restarted.connect(self._reset)
        self._reset()

    def _reset(self) -> None:
        total = len(self._variant.original.merges) if self._variant.original else 0
        self._total.setText(f"of {total:,}")
        with QSignalBlocker(self.count), QSignalBlocker(self.slider):
            self.count.setMaximum(total)
            self.count.setValue(total)
            self.slider.setValue(_NOTCHES)

    def _slid(self, notch: int) -> None:
        with QSignalBlocker(self.count):
            self.count.setValue(
                round(_KNEE * (1 + self.count.maximum() / _KNEE) ** (notch / _NOTCHES)) - _KNEE
            )
        self._keep(self.count.value())

    def _counted(self, count: int) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(_NOTCHES * log(1 + count / _KNEE, 1 + self.count.maximum() / _KNEE)))
        self._keep(count)

    def _keep(self, count: int) -> None:
        self._variant.change(merges=count if count < self.count.maximum() else None)

    def _subject(self) -> object:
        """All that the curve depends on. The number of merges is not part of it."""
        variant, workspace = self._variant, self._workspace
        return variant.original, variant.applied.pattern, workspace.text, workspace.options

    def _ask(self, encoding: LiveEncoding) -> Callable[[Progress], tuple[object, list[CurvePoint]]] | None:
        original, subject = self._variant.original, self._subject()
        changes = Changes(pattern=self._variant.applied.pattern)
        if original is None or subject == self._drawn:
            return None
        options = vars(self._workspace.options)
        return lambda progress: (
            subject,
            length_curve(changes.applied_to(original), encoding.text.read(), progress=progress, **options),
        )

    def _show_curve(self, result: tuple[object, list[CurvePoint]]) -> None:
        self._drawn, self.points = result
        if self.points and (original := self._variant.original):
            self._curve.plot.show_points(original.label, self.points)
            self._mark()

    def _mark(self) -> None:
        """Put the ring at the editor's current count, so that it moves with the slider."""
        encoding = self._workspace.encoding(Slot.A)
        if self.points and encoding is not None and self._subject() == self._drawn:
            self._curve.plot.mark(encoding.tokenizer.vocabulary.size, len(encoding))
