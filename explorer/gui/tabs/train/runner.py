"""Drives a training run from the window: reads the text, then trains, with pause, step and stop."""

import time
from dataclasses import dataclass, replace
from enum import Enum, auto

from PySide6.QtCore import QObject, QTimer, Signal

from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.core.text import Text
from explorer.core.tokenizer import Tokenizer
from explorer.corpus.documents import Corpus
from explorer.gui.state.workspace import Workspace
from explorer.native.train import PieceCounts
from explorer.training.history import History
from explorer.training.options import DEFAULT_PATTERN, DEFAULT_STYLE, TrainingOptions
from explorer.training.run import HeldOut, Training

_TICKS_A_SECOND = 20
_LONGEST_TICK = 0.25  # seconds; a longer gap was a pause


class RunState(Enum):
    EMPTY = auto()
    READING = auto()
    RUNNING = auto()
    PAUSED = auto()
    DONE = auto()


@dataclass(frozen=True)
class TrainingJob:
    """What the form asks for. `text` is the editor's, if that is the corpus."""

    corpus: Corpus
    text: Text | None
    options: TrainingOptions
    held_out: HeldOut
    base: Tokenizer | None  # to compare with, or to extend

    def begin(self, options: TrainingOptions, progress: Progress) -> Training:
        corpus = self.corpus if self.text is None else Corpus(texts=(self.text.read(),))
        return Training(corpus, options, held_out=self.held_out, progress=progress)

    def other_way(self, merges: int) -> TrainingOptions:
        """For the run to compare with: a new vocabulary if this one extends, else the base extended."""
        extend = self.base if self.options.extend is None else None
        return replace(
            self.options, merges=merges, extend=extend, style=DEFAULT_STYLE, pattern=DEFAULT_PATTERN
        )


class Runner(QObject):
    """An earlier result stays until the next run has read its corpus, so a failed start loses nothing."""

    changed = Signal()
    began = Signal()
    failed = Signal(object)  # ExplorerError

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.state = RunState.EMPTY
        self.job: TrainingJob | None = None
        self.history: History | None = None
        self.small_corpus: PieceCounts | None = None
        self.other: History | None = None  # see `TrainingJob.other_way`
        self.other_problem = ""
        self.pace = 0  # steps a second; 0 is as fast as possible
        self.reading, self._advancing, self.comparing = (workspace.worker.task(self) for _ in range(3))
        self.reading.cancelled.connect(self._rest)
        self._training: Training | None = None
        self._steps = 0  # asked for and not yet begun
        self._paced_at = 0.0
        self._tick = QTimer(self, singleShot=True)
        self._tick.timeout.connect(self._advance)

    def start(self, job: TrainingJob, *, paused: bool = False, steps: int = 0) -> None:
        def begun(training: Training) -> None:
            self.comparing.cancel()
            self.job, self.history, self._training = job, training.history, training
            self.small_corpus, self.other, self.other_problem = training.small_corpus, None, ""
            self.state, self._steps = RunState.PAUSED if paused else RunState.RUNNING, steps
            self.began.emit()
            self._learned(training.history)

        self._halt()
        self._set(RunState.READING)
        self.reading.start(lambda progress: job.begin(job.options, progress), begun, self._fail)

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
        if self.state is RunState.READING:
            self.reading.cancel()
        elif self._training:
            self._rest()
            self._compare()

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
        self.history = history
        if history.finished:
            self.stop()
            return
        self.changed.emit()
        paced = self.pace and self.state is RunState.RUNNING
        self._tick.start(1000 // min(self.pace, _TICKS_A_SECOND) if paced else 0)

    def _compare(self) -> None:
        job, history = self.job, self.history
        if job is None or job.base is None or history is None or not len(history):
            return

        def done(other: History | None, problem: str = "") -> None:
            self.other, self.other_problem = other, problem
            self.changed.emit()

        self.comparing.start(
            lambda progress: job.begin(job.other_way(len(history)), progress).finish(progress),
            done,
            lambda error: done(None, str(error)),
        )

    def _fail(self, error: ExplorerError) -> None:
        self._rest()
        self.failed.emit(error)

    def _halt(self) -> None:
        self._advancing.cancel()
        self._tick.stop()
        self._training = None

    def _rest(self) -> None:
        self._halt()
        self._set(RunState.EMPTY if self.history is None else RunState.DONE)

    def _set(self, state: RunState) -> None:
        self.state = state
        self.changed.emit()
