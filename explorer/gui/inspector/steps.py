"""The Steps page: the word at the caret on its way from symbols to tokens."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QSlider, QToolButton

from explorer.analysis.explain.algorithms import explainer_for
from explorer.analysis.explain.caret_context import Focus
from explorer.analysis.explain.explainer import Walk, WalkStep
from explorer.core.tokenizer import Tokenizer
from explorer.gui.inspector.caret_page import CaretPage
from explorer.gui.inspector.page_widgets import Prose, Stack, TokenLine, card, scrolling_page
from explorer.gui.inspector.step_canvas import StepCanvas
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.actions import menu_action, with_shortcut
from explorer.gui.widgets.fields import button, symbol_button
from explorer.gui.widgets.images import Drawing, drawing_of, export_action, stacked
from explorer.gui.widgets.labels import Paragraph, label, named, scale_text
from explorer.gui.widgets.layouts import column, holding, row
from explorer.gui.widgets.merge_tree import MergeTree

_STEP_MS = 1100
_LISTED = 6
_HINT = "Type or paste some text, and put the caret in a word to watch it become tokens."


def _study(focus: Focus) -> tuple[Tokenizer, Walk]:
    return focus.encoding.tokenizer, focus.walk()


class StepsPage(CaretPage[tuple[Tokenizer, Walk]]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _study, _HINT)
        self._shown: tuple[Tokenizer, Walk] | None = None
        self._timer = QTimer(self, interval=_STEP_MS)
        self._timer.timeout.connect(self._tick)

        self.play_button = button("Pause", self._play_or_pause)
        self.play_button.setFixedWidth(self.play_button.sizeHint().width())
        self.back_button = self._stepper("‹", "Previous Step", -1, "Ctrl+,")
        self.next_button = self._stepper("›", "Next Step", 1, "Ctrl+.")
        menu_action(self, "Tools", "Play or Pause the Steps", self._play_or_pause, "Ctrl+Alt+P")
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Step")
        self.slider.setMaximum(0)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._show_step)
        self.slider.actionTriggered.connect(self._pause)
        self._position = label(role="muted")
        self._position.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._position.setMinimumWidth(self.fontMetrics().horizontalAdvance("00 of 00"))
        controls = row(
            self.play_button, self.back_button, self.next_button, (self.slider, 1), self._position, gap=6
        )

        self.canvas = StepCanvas(workspace)
        self.caption = Prose(workspace)
        self._note = Paragraph("muted")
        self.tree = MergeTree(fit_height=True)
        self.tree.activated.connect(self._open)
        self._tree = holding(column(label("The tree so far", "heading"), self.tree, gap=4))
        self._heading = label(role="heading")
        self.candidates = Stack(lambda: TokenLine(workspace, 24, "✓ 000,000"), gap=3)
        self._more = Paragraph("muted")
        self._candidates = holding(column(self._heading, card(column(self.candidates, self._more)), gap=4))

        parts = controls, self.canvas, self.caption, self._note, self._tree, self._candidates, None
        column(scrolling_page(column(*parts), "Steps"), on=self.body)
        self._pause()
        workspace.preferences.follow_zoom(self._zoom)
        export_action(self, workspace, "Step", self.drawing, "This Step")
        export_action(self._tree, workspace, "Merge tree", self.tree.drawing, "Merge Tree")

    def drawing(self) -> Drawing | None:
        """The symbols at this step, over the sentence that explains it."""
        return None if self.body.isHidden() else stacked(self.canvas.drawing(), drawing_of(self.caption))

    def _zoom(self, factor: float) -> None:
        for part in (self.canvas, self.tree):
            part.set_scale(factor)
        for words in (self.caption, self.candidates):
            scale_text(words, factor)
        self.caption.setMinimumHeight(round(2.5 * factor * self.fontMetrics().height()))

    def _stepper(self, text: str, name: str, by: int, shortcut: str) -> QToolButton:
        def step() -> None:
            self._pause()
            self.slider.setValue(self.slider.value() + by)

        arrow = symbol_button(text, name, step, role="")
        arrow.setToolTip(with_shortcut(menu_action(self, "Tools", name, step, shortcut)))
        arrow.setMinimumWidth(28)
        return arrow

    def _play_or_pause(self) -> None:
        if self._timer.isActive():
            self._pause()
        elif self.slider.maximum():
            self.play_button.setText("Pause")
            self._timer.start()
            if self.slider.value() == self.slider.maximum():
                self.slider.setValue(0)
            else:
                self._tick()

    def _pause(self) -> None:
        self._timer.stop()
        self.play_button.setText("Play")

    def _tick(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum() or not self.isVisible():
            self._pause()

    def _open(self, id: int) -> None:
        if self._shown:
            self._workspace.show_token(self._shown[0], id)

    def show_answer(self, answer: tuple[Tokenizer, Walk]) -> None:
        tokenizer, walk = answer
        if self._shown and self._shown[0] is tokenizer and self._shown[1].steps == walk.steps:
            return  # the caret moved within the word: stay at this step
        self._shown = answer
        self._pause()
        self._note.setText(walk.note)
        self._tree.setVisible(walk.joins_pairs)
        self._heading.setText(explainer_for(tokenizer).candidates_heading)
        for control in (self.play_button, self.slider, self.back_button, self.next_button):
            control.setEnabled(len(walk.steps) > 1)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(walk.steps) - 1)
            self.slider.setValue(0)
        self._show_step(0)

    def _show_step(self, index: int) -> None:
        if self._shown is None:
            return
        tokenizer, walk = self._shown
        step = walk.steps[index]
        self._position.setText(f"{index + 1} of {len(walk.steps)}")
        self.canvas.show_step(tokenizer, walk, index)
        self.caption.say(tokenizer, step.words)
        if walk.joins_pairs:
            self.tree.set_forest(tokenizer, step.symbols, () if step.newest is None else (step.newest,))
        self._show_candidates(tokenizer, step, explainer_for(tokenizer).figure_format)

    def _show_candidates(self, tokenizer: Tokenizer, step: WalkStep, form: str) -> None:
        listed, rest = step.candidates[:_LISTED], len(step.candidates) - _LISTED
        self._candidates.setVisible(bool(listed))
        for line, candidate in zip(self.candidates.resize_to(len(listed)), listed, strict=True):
            ids = [part.id if part.id >= 0 else tokenizer.model.unknown for part in candidate.parts]
            figure = "✓ " * candidate.chosen + format(candidate.figure, form).replace("-", "−")
            role = "good" if candidate.chosen else "muted"
            line.show_tokens(tokenizer, [id for id in ids if id is not None], figure, role)
        self._more.setText(f"and {rest:,} more" if rest > 0 else "")
