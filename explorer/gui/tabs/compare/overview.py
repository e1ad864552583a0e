"""The lower half of the A/B view: the list of differences and the plots, which cover the whole text."""

from functools import partial

from PySide6.QtWidgets import QWidget

from explorer.analysis.compare.verdict import verdict
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.progress import Progress
from explorer.core.live import LiveEncoding
from explorer.core.tokenizer import Tokenizer
from explorer.gui.state.workspace import EncodeOptions, Slot, Workspace
from explorer.gui.tabs.compare.plots import LengthBars, RunningCount, TextLength
from explorer.gui.tabs.compare.stretches import StretchList, can_compare, whole_text_delay
from explorer.gui.widgets.layouts import column, splitter
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.progress import TaskProgress
from explorer.gui.widgets.veil import Veil

_Extras = dict[Tokenizer, LiveEncoding]


class Overview(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        signals = workspace.encoding_changed, workspace.vocabulary_changed, workspace.extras_changed
        self._refresher = workspace.watch(self, self._refresh, workspace.text_changing, *signals)
        self._refresher.delay = partial(whole_text_delay, workspace)
        self._extras: _Extras = {}
        self.stretches = StretchList(workspace)
        self.bars = LengthBars(workspace)
        self.running = RunningCount(workspace)
        self.summary = Message()  # for the owner to place: a splitter makes no room for text that wraps
        self.summary.setObjectName("compareSummary")
        panes = splitter(
            workspace, "compare.overview", (self.stretches, 410), (self.bars, 470), (self.running, 360)
        )
        for index in range(panes.count()):
            panes.setStretchFactor(index, 1)
        column((panes, 1), TaskProgress(self._refresher.task, "Counting", cancellable=False), on=self)
        for part in (self.bars, self.running, self.summary):
            Veil(part, self._refresher)
        workspace.vocabulary_changed.connect(self._clear)
        workspace.options_changed.connect(self._clear)

    def _clear(self) -> None:
        if self.bars.series:
            self._plot([], [])

    def _refresh(self) -> None:
        workspace = self._workspace
        a, b = map(workspace.encoding, Slot)
        if not can_compare(workspace):
            self._plot([], [])
        elif a is None or b is None:
            self._refresher.wait()
        else:
            extras = [extra for extra in workspace.extras if extra not in (a.tokenizer, b.tokenizer)]
            work = partial(_measure, a, b, extras, self._extras, workspace.options)
            self._refresher.run(work, self._measured, self.summary.show_error)

    def _measured(self, result: tuple[list[TextLength], _Extras, list[str]]) -> None:
        series, self._extras, errors = result
        self._plot(series, errors)

    def _plot(self, series: list[TextLength], errors: list[str]) -> None:
        for plot in (self.bars, self.running):
            plot.show_series(series)
        counts = [each.count for each in series]
        sentences = [str(verdict(counts))] if len(counts) > len(Slot) else []
        doubtful = any(count.loss.lost or count.notes for count in counts)
        self.summary.show_text(" ".join(sentences + errors), "warning" if doubtful or errors else "info")


def _measure(
    a: LiveEncoding,
    b: LiveEncoding,
    extras: list[Tokenizer],
    earlier: _Extras,
    options: EncodeOptions,
    progress: Progress,
) -> tuple[list[TextLength], _Extras, list[str]]:
    """Also gives the extras' encodings, to be updated next time, and why any of them has none."""
    encodings, errors = {}, []
    for extra in extras:
        base = earlier.get(extra)
        try:
            if base is not None and EncodeOptions(base.parse_special, base.add_special) == options:
                encodings[extra] = base.updated(a.text, progress)
            else:
                encodings[extra] = LiveEncoding.of(extra, a.text, **vars(options), progress=progress)
        except Cancelled:
            raise
        except ExplorerError as error:
            errors.append(f"{extra.label} has no count. {error}")
    named = [(f"{slot.value}: {side.tokenizer.label}", side) for slot, side in zip(Slot, (a, b), strict=True)]
    series = []
    for name, encoding in named + [(extra.label, encoding) for extra, encoding in encodings.items()]:
        series.append(TextLength.of(name, encoding, progress))
    return series, encodings, errors
