"""The Train tab's layout, and the run and the number of its steps that its views share."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from explorer.base.errors import ExplorerError
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.train.controls import Controls
from explorer.gui.tabs.train.form import NEW, TrainingForm
from explorer.gui.tabs.train.job import TrainingJob
from explorer.gui.tabs.train.lesson import LessonView
from explorer.gui.tabs.train.result import ResultView
from explorer.gui.tabs.train.runner import Runner, RunState
from explorer.gui.tabs.train.save_result import SaveBar
from explorer.gui.tabs.train.size_bar import SizeBar
from explorer.gui.tabs.train.source import FILES
from explorer.gui.tabs.train.step_table import StepsTable
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import action, menu_action
from explorer.gui.widgets.fields import button, choose
from explorer.gui.widgets.labels import named, scale_text
from explorer.gui.widgets.layouts import column, holding, row, scrolling, splitter
from explorer.gui.widgets.message import Message, empty_state
from explorer.training.comparison import Run

_EMPTY = (
    "Choose what to do and a text on the left, then press the blue button.\n"
    "A curve will show what each size is worth, and you can keep any point on it."
)
_PRESENTED_SCALE = 1.3  # of the controls; the lesson itself follows the zoom


class TrainTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._preferences = workspace.preferences
        self.runner = Runner(workspace, self)
        self._place = 0  # of the run on show, among the result's
        self._amount: int | None = None  # see `Run.amounts`; None follows the run
        self._steps: int | None = None  # if one was chosen, since two steps can have one amount
        self._asked: TrainingJob | str = ""  # what the form asks for, or why that is impossible
        self._reported: list[str] = []
        self.message = Message(closable=True)
        self.form = TrainingForm(workspace)
        self._settings = scrolling(self.form, "Training settings")
        self._settings.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._settings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._settings.setMinimumWidth(self.fontMetrics().averageCharWidth() * 44)
        self.controls = Controls(self.runner, start=self.start, pause=self.toggle_pause, move=self.take_step)
        self.example_button = button("Teach with low, lower, newest, widest", self.teach)
        self._pages = QStackedWidget()
        self._pages.addWidget(
            holding(column(None, empty_state(_EMPTY), row(None, self.example_button, None), None))
        )
        self._pages.addWidget(self._build_views(workspace))
        self.sizes, self.saving = SizeBar(), SaveBar(workspace, self.message)
        self._footer = holding(row((self.sizes, 1), self.saving, gap=2 * theme.GAP))
        # The message takes its room from the foot of the results, so that it moves no control.
        right = holding(column(self.controls, (self._pages, 1), self.message, self._footer))
        panes = splitter(workspace, "train.panes", (self._settings, 340), (right, 910))
        column(panes, on=self, margin=theme.MARGIN)

        menu_action(self, "Tools", "Teach with low, lower, newest, widest", self.teach)
        menu_action(self, "File", "Add Files to Train On…", lambda: self._ask_input(folder=False))
        menu_action(self, "File", "Add a Folder to Train On…", lambda: self._ask_input(folder=True))
        self.form.submitted.connect(lambda: self.start(paused=self.views.currentWidget() is self.lesson))
        self.form.changed.connect(self._read_form)
        self.sizes.chosen.connect(self.choose_amount)
        self.result.plot.chosen.connect(self.sizes.choose)
        self.controls.settings.toggled.connect(self._settings.setVisible)
        self.runner.began.connect(self._begin)
        self.runner.failed.connect(self.message.show_error)
        self.runner.changed.connect(self._show_state)
        self._refresher = workspace.watch(
            self, self._show_views, self.runner.changed, self.views.currentChanged
        )
        self._refresher.always_on_show = True
        self._presenting: bool | None = None
        workspace.preferences.follow_zoom(self._present)
        self._read_form()

    def _build_views(self, workspace: Workspace) -> QWidget:
        self.result, self.table, self.lesson = ResultView(workspace), StepsTable(), LessonView(workspace)
        self.result.run_chosen.connect(self.choose_run)
        self.table.selectionModel().currentRowChanged.connect(self._take_row)
        self.table.activated.connect(self._open_row)
        for keys, control in ("PgDown", self.controls.step), ("PgUp", self.controls.back):  # a slide remote's
            self.lesson.addAction(action(self.lesson, control.text(), control.click, keys))
        self._table_page = holding(column(self.table))
        self._table_page.setContentsMargins(0, theme.GAP, 0, 0)
        self.views = named(QTabWidget(), "Views of the training")
        for view, title in (
            (self.result, "Result"),
            (self._table_page, "Merges"),
            (self.lesson, "Step by Step"),
        ):
            self.views.addTab(view, title)
        return self.views

    @property
    def run(self) -> Run | None:
        """The one on show."""
        return self.runner.result.runs[self._place] if self.runner.result else None

    @property
    def steps(self) -> int:
        """How many of that run's steps the chosen vocabulary has."""
        return self._all_steps()[self._place] if self.run else 0

    @property
    def outdated(self) -> bool:
        """Whether the form asks for something else than the last run."""
        return self._asked != self.runner.job

    def start(self, *, paused: bool = False, steps: int = 0) -> None:
        self._read_form()
        self.message.clear()
        if isinstance(self._asked, str):
            self.message.show_error(self._asked)
        else:
            self.runner.start(self._asked, paused=paused, steps=steps)

    def teach(self) -> None:
        self.form.use_example()
        self.start(paused=True)

    def toggle_pause(self) -> None:
        self._amount = self._steps = None
        (self.runner.pause if self.runner.state is RunState.RUNNING else self.runner.resume)()

    def take_step(self, by: int = 1) -> None:
        """One step back, or one further. That is a new run's first if the settings have changed."""
        run = self.run
        if run is None or (by > 0 and self.outdated):
            self.start(paused=True, steps=1)
        elif self.steps + by <= len(run.history):
            self.choose_steps(max(0, self.steps + by))
        else:
            self._amount = self._steps = None
            self.runner.step()

    def choose_steps(self, steps: int) -> None:
        if run := self.run:
            self.choose_amount(int(run.amounts[steps]), steps)

    def choose_amount(self, amount: int, steps: int | None = None) -> None:
        self._amount, self._steps = amount, steps
        self._show_state()
        self._refresher.invalidate()

    def choose_run(self, place: int) -> None:
        if self.runner.result and 0 <= place < len(self.runner.result.runs):
            self._place, self._steps = place, None
            self._show_state()
            self._refresher.invalidate()

    def _read_form(self) -> None:
        before = self._asked
        try:
            self._asked = self.form.job()
        except ExplorerError as error:
            self._asked = str(error)
        if self._asked != before and self.message.level == "error":
            self.message.clear()
        self._show_state()

    def _all_steps(self) -> tuple[int, ...]:
        result = self.runner.result
        assert result is not None
        if self._amount is None and len(result.runs) == 1:
            return (len(result.runs[0].history),)
        amount = result.stops[-1] if self._amount is None else self._amount
        steps = [run.steps_to(amount) for run in result.runs]
        if self._steps is not None:
            steps[self._place] = self._steps
        return tuple(steps)

    def _ask_input(self, folder: bool) -> None:
        text = self.form.text
        choose(text.source, FILES)
        (text.files.ask_folder if folder else text.files.ask_files)()

    def _take_row(self, index: QModelIndex) -> None:
        if index.isValid() and index.row() + 1 != self.steps:
            self.choose_steps(index.row() + 1)

    def _open_row(self, index: QModelIndex) -> None:
        if self.run and (id := self.run.history.token_made(index.row())) is not None:
            self._take_row(index)
            self.saving.show_token(id)

    def _begin(self) -> None:
        self._place, self._amount, self._steps, self._reported = 0, None, None, []
        assert self.run and self.runner.job
        self._pages.setCurrentIndex(1)
        if self.run.small_corpus is None or len(self.runner.job.kinds) > 1:
            stepping = self.runner.state is RunState.PAUSED
            self.views.setCurrentWidget(self._table_page if stepping else self.result)
        else:
            self.views.setCurrentWidget(self.lesson)
        self._show_state()
        if self.runner.state is RunState.PAUSED:
            self.controls.step.setFocus()

    def _show_state(self) -> None:
        result, run = self.runner.result, self.run
        verb = "Train" if self.form.question == NEW else self.form.question.title()
        self.controls.show_state(verb, run.history if run else None, self.steps, self.outdated)
        self._footer.setVisible(run is not None and not (self._presenting and self._teaching))
        if result is None or run is None or self.runner.state is RunState.READING:
            return
        self.saving.set_result(result, self._all_steps(), self._place)
        notes = list(dict.fromkeys(note for each in result.runs for note in each.history.notes))
        # A lesson says for itself why training ends.
        ran_out = [] if self._teaching else [each for each in result.runs if each.history.shortfall]
        short = [f"{each.title}: " * (len(result.runs) > 1) + each.history.shortfall for each in ran_out]
        if (said := [*short, *notes]) and said != self._reported:
            self._reported = said
            self.message.show_text(" ".join(said), "warning" if notes else "info")

    @property
    def _teaching(self) -> bool:
        return self.views.currentWidget() is self.lesson

    def _show_views(self) -> None:
        result, run, steps = self.runner.result, self.run, self.steps
        self._show_state()
        if result is None or run is None:
            return
        self.views.setTabText(1, f"{run.history.step_name.capitalize()}s")
        self.views.setTabVisible(2, run.history.options.prune is None)
        extends = all(each.history.options.extend for each in result.runs)
        self.sizes.show_stops(result.stops, int(run.amounts[steps]), "new tokens" if extends else "tokens")
        if self._teaching:
            self.lesson.show_step(run, steps)
        elif self.views.currentWidget() is self.result:
            self.result.show_result(result, self._all_steps(), self._place)
        else:
            self.table.show_run(run.history)
            if self.table.currentIndex().row() != steps - 1:
                self.table.show_step(steps - 1)

    def _present(self, _factor: float) -> None:
        if (presenting := self._preferences.presenting) == self._presenting:
            return
        self._presenting = presenting
        self.controls.settings.setVisible(presenting)
        self.controls.settings.setChecked(presenting and self.run is None)
        self._settings.setVisible(not presenting or self.run is None)
        for widget in self.controls, self.message, self.result.headline, self.result.details:
            scale_text(widget, _PRESENTED_SCALE if presenting else 1)
        self.controls.fix_widths()
        self._show_state()
