"""The Train tab's layout, its controls, and the chosen size that its views share."""

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QHeaderView,
    QPushButton,
    QScrollArea,
    QSlider,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from explorer.base.errors import ExplorerError
from explorer.base.limits import describe_size
from explorer.base.phrases import counted
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.train.form import FILES, TrainingForm
from explorer.gui.tabs.train.lesson import LessonView
from explorer.gui.tabs.train.runner import Runner, RunState
from explorer.gui.tabs.train.save_result import SaveBar
from explorer.gui.tabs.train.sizes import SizeView
from explorer.gui.tabs.train.step_table import StepsModel
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import choice, choose, number
from explorer.gui.widgets.labels import ElidedLabel, label, named, tooltip
from explorer.gui.widgets.layouts import column, holding, row, splitter
from explorer.gui.widgets.message import Message, empty_state
from explorer.gui.widgets.progress import TaskProgress
from explorer.gui.widgets.tables import TableView
from explorer.training.history import Sample

_PACES = {0: "Full speed", 200: "200 a second", 20: "20 a second", 1: "1 a second"}
_EMPTY = (
    "Choose a text on the left and press Train. Merges appear here as they are learned, "
    "beside curves that show what each size is worth."
)


class TrainTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.runner = Runner(workspace, self)
        self._choice: int | None = None  # a number of steps; None follows the run
        self._reported = False
        self.message = Message(closable=True)
        self.form = TrainingForm(workspace)
        self.form.submitted.connect(self.start)
        settings = QScrollArea(widgetResizable=True)
        settings.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        settings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        settings.setWidget(self.form)
        settings.setMinimumWidth(self.fontMetrics().averageCharWidth() * 40)

        controls = self._build_controls()
        self._pages = QStackedWidget()
        self._pages.addWidget(self._build_welcome())
        self._pages.addWidget(self._build_results(workspace))
        # The message takes its room from the foot of the results, so that it moves no control.
        right = holding(column(controls, (self._pages, 1), self.message, self._footer))
        self._footer.hide()
        column(
            splitter(workspace, "train.panes", (settings, 350), (right, 900)), on=self, margin=theme.MARGIN
        )

        self.runner.began.connect(self._begin)
        self.runner.failed.connect(self.message.show_error)
        self.runner.changed.connect(self._show_state)
        self._refresher = workspace.watch(
            self, self._show_results, self.runner.changed, self.views.currentChanged
        )
        self._show_state()

    def _build_controls(self) -> QWidget:
        def control(title: str, action: QAction) -> QPushButton:
            button = QPushButton(title)
            keys = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
            button.setToolTip(tooltip(f"{action.text()} ({keys})"))
            button.clicked.connect(action.trigger)
            action.enabledChanged.connect(button.setEnabled)
            return button

        self._start = menu_action(self, "Tools", "Start Training", self.start, "Ctrl+Return")
        self._pause = menu_action(self, "Tools", "Pause or Resume Training", self.toggle_pause, "F7")
        self._step = menu_action(self, "Tools", "Train One Step", self.step, "F10")
        self._stop = menu_action(
            self, "Tools", "Stop Training and Keep the Result", self.runner.stop, "Ctrl+."
        )
        menu_action(self, "Tools", "Train on low / lower / newest / widest", self.teach)
        menu_action(self, "File", "Add Files to Train On…", lambda: self._ask_input(folder=False))
        menu_action(self, "File", "Add a Folder to Train On…", lambda: self._ask_input(folder=True))
        self.train_button = theme.set_role(control("Train", self._start), "primary")
        self.pause_button = control("Resume", self._pause)
        self.pause_button.setMinimumWidth(self.pause_button.sizeHint().width())
        self.step_button, self.stop_button = control("Step", self._step), control("Stop", self._stop)
        self.pace = choice("Steps a second", _PACES, characters=11)
        self.pace.currentIndexChanged.connect(lambda: setattr(self.runner, "pace", self.pace.currentData()))
        self.status = ElidedLabel(role="muted")
        reading = TaskProgress(self.runner.reading, cancellable=False)
        reading.bar.setAccessibleName("Reading the text")
        comparing = TaskProgress(self.runner.comparing, "Comparing")
        buttons = self.train_button, self.pause_button, self.step_button, self.stop_button
        return holding(row(*buttons, self.pace, (self.status, 2), (reading, 1), (comparing, 1)))

    def _build_welcome(self) -> QWidget:
        self.example_button = QPushButton("Step Through low / lower / newest / widest")
        self.example_button.clicked.connect(self.teach)
        return holding(column(None, empty_state(_EMPTY), row(None, self.example_button, None), None))

    def _build_results(self, workspace: Workspace) -> QWidget:
        self.model = StepsModel(self)
        self.table = TableView("Training steps", self.model)
        self.table.selectionModel().currentRowChanged.connect(self._take_row)
        self.table.activated.connect(self._open_row)

        self.sizes, self.lesson = SizeView(workspace), LessonView(workspace)
        self.sizes.chosen.connect(self.choose_steps)
        self.views = named(QTabWidget(), "Views of the training")
        self.views.addTab(self.sizes, "Choose a Size")
        self.views.addTab(self.lesson, "Step by Step")

        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Number of steps to keep")
        self.slider.valueChanged.connect(self.choose_steps)
        self.size_box = number("Vocabulary size to keep", 0, 0, 0)
        self.size_box.setKeyboardTracking(False)
        self.size_box.setMinimumWidth(self.fontMetrics().horizontalAdvance("2,000,000") + 34)
        self.size_box.valueChanged.connect(self._take_size)
        self.saving = SaveBar(workspace, self.message)
        panes = splitter(workspace, "train.results", (self.table, 360), (self.views, 590))
        panes.setStretchFactor(0, 1)
        self._footer = holding(row(label("Size"), (self.slider, 2), self.size_box, (self.saving, 4)))
        return panes

    @property
    def steps(self) -> int:
        """How many of the run's steps the chosen vocabulary has."""
        learned = 0 if self.runner.history is None else len(self.runner.history)
        return learned if self._choice is None else min(self._choice, learned)

    def start(self, *, paused: bool = False, steps: int = 0) -> None:
        self.message.clear()
        try:
            self.runner.start(self.form.job(), paused=paused, steps=steps)
        except ExplorerError as error:
            self.message.show_error(error)

    def teach(self) -> None:
        self.form.use_example()
        self.start(paused=True)
        self.step_button.setFocus()

    def toggle_pause(self) -> None:
        self._choice = None
        (self.runner.pause if self.runner.state is RunState.RUNNING else self.runner.resume)()

    def step(self) -> None:
        """One step further: through those already taken, then a new one. With no run yet, start one."""
        history = self.runner.history
        if history is None:
            self.start(paused=True, steps=1)
        elif self.steps < len(history):
            self.choose_steps(self.steps + 1)
        else:
            self.runner.step()

    def choose_steps(self, steps: int) -> None:
        history = self.runner.history
        self._choice = None if history is None or steps >= len(history) else steps
        self._show_state()
        self._refresher.invalidate()

    def _ask_input(self, folder: bool) -> None:
        choose(self.form.source, FILES)
        (self.form.files.ask_folder if folder else self.form.files.ask_files)()

    def _take_size(self, size: int) -> None:
        if self.runner.history is not None:
            self.choose_steps(self.runner.history.steps_to(size))

    def _take_row(self, index: QModelIndex) -> None:
        if index.isValid() and index.row() + 1 != self.steps:
            self.choose_steps(index.row() + 1)

    def _open_row(self, index: QModelIndex) -> None:
        history = self.runner.history
        if history is not None and (id := history.token_made(index.row())) is not None:
            self._take_row(index)
            self.saving.show_token(id)

    def _begin(self) -> None:
        history = self.runner.history
        assert history is not None
        self._choice, self._reported = None, False
        self.model.begin(history)
        for section, each in enumerate(self.model.columns):
            most = history.lengths[0, Sample.TRAINING] // 10 if section else history.goal
            mode = QHeaderView.ResizeMode.Interactive if each.number else QHeaderView.ResizeMode.Stretch
            self.table.horizontalHeader().setSectionResizeMode(section, mode)
            if each.number:
                width = self.fontMetrics().horizontalAdvance(f"{max(most, 1000):,}")
                self.table.setColumnWidth(section, width + 2 * theme.MARGIN)
        self._pages.setCurrentIndex(1)
        self._footer.show()
        self.views.setCurrentWidget(self.sizes if self.runner.small_corpus is None else self.lesson)
        self.message.show_text(" ".join(history.notes), "warning")

    def _show_state(self) -> None:
        state, history = self.runner.state, self.runner.history
        going = state in (RunState.RUNNING, RunState.PAUSED)
        behind = history is not None and self.steps < len(history)
        self._start.setEnabled(state not in (RunState.READING, RunState.RUNNING))
        self._pause.setEnabled(going)
        self._step.setEnabled(
            state in (RunState.EMPTY, RunState.PAUSED) or (state is RunState.DONE and behind)
        )
        self._stop.setEnabled(going or state is RunState.READING)
        self.pause_button.setText("Resume" if state is RunState.PAUSED else "Pause")
        if history is None or state is RunState.READING:
            self.status.setText("Reading the text…" if state is RunState.READING else "")
            return
        self.saving.set_result(history, self.steps)
        ended = "Done" if history.finished else "Stopped"
        word = {RunState.RUNNING: "Training", RunState.PAUSED: "Paused"}.get(state, ended)
        learned, held = (
            describe_size(history.sizes[sample]) for sample in (Sample.TRAINING, Sample.HELD_OUT)
        )
        held = f", {held} held out" if history.sizes[Sample.HELD_OUT] else ""
        self.status.setText(f"{word}: {counted(len(history), history.step_name)} from {learned}{held}")
        if history.shortfall and not self._reported:
            self._reported = True
            self.message.show_text(
                " ".join([history.shortfall, *history.notes]), "warning" if history.notes else "info"
            )

    def _show_results(self) -> None:
        history, steps = self.runner.history, self.steps
        if history is None:
            return
        self.model.grow(history)
        if self.table.currentIndex().row() != steps - 1:
            self.table.setCurrentIndex(self.model.index(steps - 1, 0))
        with QSignalBlocker(self.slider), QSignalBlocker(self.size_box):
            self.slider.setRange(0, len(history))
            self.slider.setPageStep(max(1, len(history) // 20))
            self.slider.setValue(steps)
            self.size_box.setRange(*sorted((history.size(0), history.size(len(history)))))
            self.size_box.setValue(history.size(steps))
        if self.views.currentWidget() is self.lesson:
            self.lesson.show_step(history, self.runner.small_corpus, steps)
        else:
            self.sizes.show_runs(history, self.runner.other, steps, self.runner.other_problem)
