"""The what-if that splits the text at random: BPE dropout, or sampling for Unigram."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from explorer.analysis.explain.algorithms import explainer_for
from explorer.analysis.explain.what_ifs import Spread, covering, excerpt, spread
from explorer.base.limits import describe_size
from explorer.base.progress import Progress
from explorer.core.live import LiveEncoding
from explorer.gui.inspector.encoding_refresher import EncodingRefresher
from explorer.gui.inspector.page_widgets import LazyPlot, Stack, TokenLine
from explorer.gui.inspector.variant import Variant
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.fields import number
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, holding, row
from explorer.gui.widgets.progress import TaskProgress

SAMPLED_BYTES = 50_000  # of a longer text, the spread is that of its start
_SHOWN = 5
_USUAL_AMOUNT = 0.1


class SamplingPanel(QWidget):
    began = Signal()  # the first samples are there

    def __init__(self, workspace: Workspace, variant: Variant) -> None:
        super().__init__()
        self._workspace, self._variant = workspace, variant
        self.spread: Spread | None = None
        self._heading = label(role="heading")
        self.switch = QCheckBox()
        self.switch.toggled.connect(self._apply)
        self.amount = QDoubleSpinBox(singleStep=0.05, value=_USUAL_AMOUNT)
        self.seed = number("Seed", 0, 10**9, 0)
        for box in (self.amount, self.seed):
            box.setAlignment(Qt.AlignmentFlag.AlignRight)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._adjusted)
        self.summary = label(wrap=True)
        self._caption = label(role="muted", wrap=True)
        self.samples = Stack(lambda: TokenLine(workspace, 30, "00,000"), gap=4)
        self._histogram = LazyPlot(workspace, "SampleLengths", 130)
        self._results = holding(column(self.summary, self._histogram, self._caption, self.samples, gap=6))
        self.refresher = EncodingRefresher(
            workspace, self._results, self._ask, self._show_spread, whole_text=True
        )
        column(
            self._heading,
            row(self.switch, self.amount, None, label("Seed"), self.seed, gap=6),
            self._results,
            TaskProgress(self.refresher.task, "Sampling"),
            on=self,
            gap=6,
        )
        workspace.watch(self._results, self._show_samples, workspace.selection_changed)
        variant.restarted.connect(self._reset)
        self._reset()

    def _reset(self) -> None:
        original = self._variant.original
        with QSignalBlocker(self.switch), QSignalBlocker(self.amount):
            self.switch.setChecked(False)
            if original and (labels := explainer_for(original).sampling_labels):
                self._heading.setText(labels.title)
                self.switch.setText(labels.amount)
                self.switch.setAccessibleName(labels.action)
                self.amount.setAccessibleName(labels.amount)
                self.amount.setToolTip(labels.help)
                self.amount.setRange(labels.least, 1)
        self._forget()

    def _forget(self) -> None:
        self.spread = None
        self._results.hide()

    def _adjusted(self) -> None:
        self.switch.setChecked(True)
        self._apply()

    def _apply(self) -> None:
        on = self.switch.isChecked()
        if on:
            self._results.show()
        else:
            self._forget()
        self._variant.change(sampling=(round(self.amount.value(), 2), self.seed.value()) if on else None)

    def _ask(self, encoding: LiveEncoding) -> Callable[[Progress], Spread] | None:
        sampling, options = self._variant.applied.sampling, vars(self._workspace.options)
        if sampling is None:
            return None

        def work(progress: Progress) -> Spread:
            text = encoding.text.read(0, min(SAMPLED_BYTES, encoding.text.size)).decode(errors="ignore")
            return spread(unsampled, text, *sampling, progress=progress, **options)

        unsampled = replace(encoding.tokenizer, sampling=None)
        return work

    def _show_spread(self, result: Spread) -> None:
        first, self.spread = self.spread is None, result
        cut_short = self._workspace.text.size > SAMPLED_BYTES
        part = f" Of the first {describe_size(SAMPLED_BYTES)}." if cut_short else ""
        self.summary.setText(result.describe() + part)
        if original := self._variant.original:
            self._histogram.plot.show_lengths(original.label, result.lengths)
        self._show_samples()
        if first:
            self.began.emit()

    def _show_samples(self) -> None:
        """The first few samples, where they cover the caret."""
        if self.spread is None:
            return
        samples, selection = self.spread.samples[:_SHOWN], self._workspace.selection
        at_caret = selection.start <= len(samples[0].data)
        start, end = excerpt(samples[0].data, selection.start if at_caret else 0)
        where = "at the caret" if at_caret else "at the start"
        seed = self.spread.seed
        self._caption.setText(
            f"Seeds {seed:,} to {seed + _SHOWN - 1:,}: each one's length, and its tokens {where}"
        )
        for line, sample in zip(self.samples.resize_to(len(samples)), samples, strict=True):
            line.show_tokens(samples[0].tokenizer, covering(sample, start, end), f"{len(sample):,}")
