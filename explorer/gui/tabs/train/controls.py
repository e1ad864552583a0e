"""The row of buttons that start, pause, step and stop training, and the line that says how it stands."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from explorer.base.limits import describe_size
from explorer.base.phrases import counted
from explorer.gui.tabs.train.runner import Runner, RunState
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action, with_shortcut
from explorer.gui.widgets.fields import button, choice
from explorer.gui.widgets.labels import ElidedLabel, tooltip
from explorer.gui.widgets.layouts import row
from explorer.gui.widgets.progress import TaskProgress
from explorer.training.history import History, Sample

_PACES = {0: "Full speed", 200: "200 a second", 20: "20 a second", 1: "1 a second"}


class Controls(QWidget):
    def __init__(
        self,
        runner: Runner,
        *,
        start: Callable[[], object],
        pause: Callable[[], object],
        move: Callable[[int], object],
    ) -> None:
        super().__init__()
        self._runner = runner
        self._actions: dict[QPushButton, QAction] = {}
        self.start = theme.set_role(
            self._control("Extend", "Start Training", start, "Ctrl+Return"), "primary"
        )
        self.pause = self._control("Resume", "Pause or Resume Training", pause, "F7")
        self.stop = self._control("Stop", "Stop Training and Keep the Result", runner.stop, "Ctrl+.")
        self.back = self._control("Back", "Go One Step Back", lambda: move(-1), "F8")
        self.step = self._control("Step", "Train One Step", lambda: move(1), "F10")
        self.pace = choice("Steps a second", _PACES, characters=9)
        self.pace.currentIndexChanged.connect(lambda: setattr(runner, "pace", self.pace.currentData()))
        self.settings = QPushButton("Settings")  # for presentation mode, which hides the form
        self.settings.setCheckable(True)
        self.status = ElidedLabel(role="muted")
        comparing = TaskProgress(runner.comparing)
        reading = TaskProgress(runner.reading, "Reading the text")
        buttons = self.start, self.pause, self.stop, self.back, self.step
        layout = row(*buttons, self.pace, (self.status, 2), (reading, 1), (comparing, 1), on=self, gap=6)
        layout.insertSpacing(3, theme.GAP)
        layout.addWidget(self.settings)
        self.fix_widths()

    def fix_widths(self) -> None:
        """Two buttons change their titles, which must move no other."""
        for each, longest in (self.start, "Extend"), (self.pause, "Resume"):
            title = each.text()
            each.setText(longest)
            each.setFixedWidth(each.sizeHint().width() + 4)
            each.setText(title)

    def show_state(self, verb: str, history: History | None, steps: int, outdated: bool) -> None:
        """`history` is the run on show. It is `outdated` if the form now asks for another."""
        state = self._runner.state
        at_rest = state in (RunState.EMPTY, RunState.DONE)
        ahead = history is None or outdated or steps < len(history)
        enabled = {
            self.start: state not in (RunState.READING, RunState.RUNNING),
            self.pause: state in (RunState.RUNNING, RunState.PAUSED),
            self.stop: not at_rest,
            self.back: steps > 0 and (at_rest or state is RunState.PAUSED),
            self.step: state is RunState.PAUSED or (at_rest and ahead),
        }
        for each, on in enabled.items():
            self._actions[each].setEnabled(on)
        self.start.setText(verb)
        self.pause.setText("Resume" if state is RunState.PAUSED else "Pause")
        self.status.setText(self._describe(verb, history, outdated))
        self.status.setToolTip(tooltip(self.status.text()))

    def _describe(self, verb: str, history: History | None, outdated: bool) -> str:
        state = self._runner.state
        if state is RunState.READING:
            return "Reading the text…"
        if state is RunState.COMPARING:
            return f"Working on {self._runner.subject}…"
        if history is None:
            return ""
        if state is RunState.RUNNING:
            return f"Working: {len(history):,} of {counted(history.goal, history.step_name)}"
        if outdated:
            return f"The settings have changed: press {verb} or Step."
        ended = "Done" if history.finished else "Stopped"
        word = "Paused" if state is RunState.PAUSED else ended
        learned, held = (history.sizes[sample] for sample in (Sample.TRAINING, Sample.HELD_OUT))
        apart = f", {describe_size(held)} held out" if held else ""
        return f"{word}: {counted(len(history), history.step_name)} from {describe_size(learned)}{apart}"

    def _control(self, title: str, entry: str, run: Callable[[], object], keys: str) -> QPushButton:
        action = menu_action(self, "Tools", entry, run, keys)
        result = button(title, action.trigger, help=with_shortcut(action))
        action.enabledChanged.connect(result.setEnabled)
        self._actions[result] = action
        return result
