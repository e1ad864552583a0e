"""Drives a training run from the window: reads the text, then trains, with pause, step and stop."""

import time
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.train.job import TrainingJob
from explorer.training.comparison import Run, RunComparison
from explorer.training.history import History
from explorer.training.run import Training

_TICKS_A_SECOND = 20
_LONGEST_TICK = 0.25  # seconds; a longer gap was a pause


class RunState(Enum):
    EMPTY = auto()
    READING = auto()
    RUNNING = auto()
    PAUSED = auto()
    COMPARING = auto()  # the first run has ended, and the rest of the job is under way
    DONE = auto()


class Runner(QObject):
    """An earlier result stays until the next run has read its corpus, so a failed start loses nothing."""

    changed = Signal()
    began = Signal()
    failed = Signal(object)  # ExplorerError

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.state = RunState.EMPTY
        self.job: TrainingJob | None = None
        self.result: RunComparison | None = None
        self.subject = ""  # what is being trained or measured while the state is COMPARING
        self.pace = 0  # steps a second; 0 is as fast as possible
        self.reading, self._advancing, self.comparing = (workspace.worker.task(self) for _ in range(3))
        self.reading.cancelled.connect(self._rest)
        self.comparing.cancelled.connect(self._rest)
        self._training: Training | None = None
        self._steps = 0  # asked for and not yet begun
        self._paced_at = 0.0
        self._tick = QTimer(self, singleShot=True)
        self._tick.timeout.connect(self._advance)

    def start(self, job: TrainingJob, *, paused: bool = False, steps: int = 0) -> None:
        title = next(iter(job.kinds))

        def begun(training: Training) -> None:
            self.job, self._training = job, training
            self.result = RunComparison((Run(title, training.history, training.small_corpus),))
            self.state, self._steps = RunState.PAUSED if paused else RunState.RUNNING, steps
            self.began.emit()
            self._learned(training.history)

        self.comparing.cancel()
        self._halt()
        self._set(RunState.READING)
        self.reading.start(lambda progress: job.begin(title, progress), begun, self._fail)

    def pause(self) -> None:
        if self.state is RunState.RUNNING:
            self._set(RunState.PAUSED)

    def resume(self) -> None:
        if self.state is RunState.PAUSED:
            self._set(RunState.RUNNING)
            self._advance()

    def step(self) -> None:
        if self.state is RunState.PAUSED:
            self._steps += 1
            self._advance()

    def stop(self) -> None:
        """End the run, and keep what it has learned."""
        self.reading.cancel()
        self.comparing.cancel()
        if self._training:
            self._compare([])

    def _advance(self) -> None:
        training = self._training
        if training is None or self._advancing.busy:
            return
        if self.state is RunState.RUNNING and not self.pace:
            self._advancing.start(
                lambda _: training.advance_for(1 / _TICKS_A_SECOND), self._learned, self._fail
            )
            return
        if self.state is RunState.RUNNING:
            # By the clock, since drawing takes time between the ticks.
            before, self._paced_at = self._paced_at, time.monotonic()
            count = max(1, int(self.pace * min(self._paced_at - before, _LONGEST_TICK)))
        elif self._steps:
            count, self._steps = self._steps, 0
        else:
            return
        self._advancing.start(lambda _: training.advance(count), self._learned, self._fail)

    def _learned(self, history: History) -> None:
        assert self.job and self.result
        self.result = RunComparison((replace(self.result.runs[0], history=history),))
        if history.finished:
            self._compare(list(self.job.kinds)[1:])
            return
        self.changed.emit()
        paced = self.pace and self.state is RunState.RUNNING
        self._tick.start(1000 // min(self.pace, _TICKS_A_SECOND) if paced else 0)

    def _compare(self, titles: list[str]) -> None:
        """Trains these kinds in turn, and then measures the existing vocabulary."""
        job, result = self.job, self.result
        assert job and result

        def work(progress: Progress) -> dict[str, Any]:
            if not titles:
                return {"existing": job.measure_existing(result.runs[0].history, progress)}
            training = job.begin(titles[0], progress)
            return {"runs": (*result.runs, Run(titles[0], training.finish(progress), training.small_corpus))}

        def done(changes: dict[str, Any]) -> None:
            self.result = replace(result, **changes)
            if titles:
                self._compare(titles[1:])
            else:
                self._rest()

        def failed(error: ExplorerError) -> None:
            done({"problems": (*result.problems, f"{self.subject} is left out. {error}")})

        self._halt()
        if titles or (job.existing and not result.base):
            self.subject = titles[0] if titles else job.existing.label  # type: ignore[union-attr]
            self.comparing.setObjectName(self.subject)
            self._set(RunState.COMPARING)
            self.comparing.start(work, done, failed)
        else:
            self._rest()

    def _fail(self, error: ExplorerError) -> None:
        self._rest()
        self.failed.emit(error)

    def _halt(self) -> None:
        self._advancing.cancel()
        self._tick.stop()
        self._training = None

    def _rest(self) -> None:
        self._halt()
        self._set(RunState.EMPTY if self.result is None else RunState.DONE)

    def _set(self, state: RunState) -> None:
        self.state = state
        self.changed.emit()
