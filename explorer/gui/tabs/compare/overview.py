"""What concerns the whole text: the stretches and the plots. They follow typing; they never hold it up."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from explorer.analysis.compare.verdict import verdict
from explorer.base.errors import Cancelled, ExplorerError
from explorer.base.progress import Progress
from explorer.core.live import LiveEncoding
from explorer.core.tokenizer import Tokenizer
from explorer.gui.state.workspace import EncodeOptions, Slot, Workspace
from explorer.gui.tabs.compare.plots import LengthBars, RunningCount, Series
from explorer.gui.tabs.compare.stretches import StretchList
from explorer.gui.widgets.layouts import column, splitter
from explorer.gui.widgets.message import Message
from explorer.gui.widgets.progress import TaskProgress

# Whole-text work waits for a pause in typing: the longer the text and so the work, the longer the pause.
_PAUSE_MS = 150
_BYTES_PER_PAUSE_MS = 12_000
_FADE_MS = 400  # after which results of an earlier text are faded
_Extras = dict[Tokenizer, LiveEncoding]


class Overview(QWidget):
    def __init__(self, workspace: Workspace, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._task = workspace.worker.task(self)
        self._extras: _Extras = {}
        self._setting: object = None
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
        column((panes, 1), TaskProgress(self._task, "Counting", cancellable=False), on=self)

        self._pause = QTimer(self, singleShot=True)
        self._fade = QTimer(self, singleShot=True, interval=_FADE_MS)
        self._fade.timeout.connect(self._fade_stale)
        self._plotted = workspace.text
        workspace.text_changed.connect(self._typed)
        signals = workspace.encoding_changed, workspace.extras_changed, self._pause.timeout
        workspace.watch(self, self._refresh, *signals, always_on_show=True)
        self._task.failed.connect(self.summary.show_error)

    def hideEvent(self, event: object) -> None:
        self._stop()

    def _stop(self) -> None:
        self._task.cancel()
        self.stretches.stop()

    def _typed(self) -> None:
        self._stop()
        self._pause.start(_PAUSE_MS + min(1000, self._workspace.text.size // _BYTES_PER_PAUSE_MS))
        if not self._fade.isActive():
            self._fade.start()

    def _fade_stale(self) -> None:
        self.stretches.setEnabled(self.stretches.current or not self.stretches.model.rows)
        for plot in (self.bars, self.running):
            plot.getPlotItem().setOpacity(1 if self._plotted is self._workspace.text else 0.35)

    def _refresh(self) -> None:
        workspace = self._workspace
        setting = *map(workspace.tokenizer, Slot), workspace.options
        if setting != self._setting or not workspace.text.size:
            self._setting = setting
            self._stop()
            self.stretches.say(
                "" if workspace.text.size else "The words on which A and B differ will be listed here."
            )
            self._plot([], [])
        a, b = map(workspace.encoding, Slot)
        if a is None or b is None or self._pause.isActive() or not workspace.text.size:
            return
        self.stretches.compare(a, b)
        extras = [extra for extra in workspace.extras if extra not in (a.tokenizer, b.tokenizer)]
        earlier, options = self._extras, workspace.options
        self._task.start(lambda progress: _measure(a, b, extras, earlier, options, progress), self._measured)

    def _measured(self, result: tuple[list[Series], _Extras, list[str]]) -> None:
        series, self._extras, errors = result
        self._plot(series, errors)

    def _plot(self, series: list[Series], errors: list[str]) -> None:
        self._plotted = self._workspace.text
        for plot in (self.bars, self.running):
            plot.show_series(series)
            plot.getPlotItem().setOpacity(1)
        counts = [each.count for each in series]
        sentences = [str(verdict(counts))] if len(counts) > len(Slot) else []
        lossy = any(count.loss.lost for count in counts)
        self.summary.show_text(" ".join(sentences + errors), "warning" if lossy or errors else "info")


def _measure(
    a: LiveEncoding,
    b: LiveEncoding,
    extras: list[Tokenizer],
    earlier: _Extras,
    options: EncodeOptions,
    progress: Progress,
) -> tuple[list[Series], _Extras, list[str]]:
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
        progress(0, 0)
        series.append(Series.of(name, encoding))
    return series, encodings, errors
