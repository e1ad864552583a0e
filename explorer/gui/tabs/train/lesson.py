"""Training a small corpus, step by step: its words, the candidates for the next step, and why one wins."""

from PySide6.QtWidgets import QFormLayout, QLabel, QScrollArea, QWidget

from explorer.base.phrases import counted
from explorer.core.tokenizer import Tokenizer
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import TokenRow
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, holding, row
from explorer.gui.widgets.message import Message, empty_state
from explorer.gui.widgets.tables import RIGHT
from explorer.native.train import PieceCounts
from explorer.training.history import History, Lesson, LessonRow
from explorer.training.run import SMALL_BYTES, SMALL_PIECES


class LessonRows(QWidget):
    """Rows of tokens under a heading, each with its count or score, and perhaps a remark."""

    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__()
        self._workspace = workspace
        self.heading = label(title, "heading")
        self._form = QFormLayout()
        self._form.setContentsMargins(theme.GAP, theme.GAP, theme.GAP, theme.GAP)
        self._form.setLabelAlignment(RIGHT)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.rows: list[tuple[QLabel, TokenRow, QLabel]] = []
        area = theme.set_role(QScrollArea(widgetResizable=True), "card")
        area.setAccessibleName(title)
        area.setWidget(content := holding(self._form))
        content.setAutoFillBackground(False)
        area.viewport().setAutoFillBackground(False)
        column(self.heading, (area, 1), on=self, gap=4)

    def show_rows(self, title: str, tokenizer: Tokenizer, rows: list[LessonRow]) -> None:
        """Widgets are used again, so that stepping neither flickers nor loses the scroll position."""
        self.heading.setText(title)
        while len(self.rows) < len(rows):
            count, tokens, remark = label(role="muted"), TokenRow(self._workspace), label(role="muted")
            self.rows.append((count, tokens, remark))
            self._form.addRow(count, row((tokens, 1), remark))
        for (count, tokens, remark), each in zip(self.rows, rows, strict=False):
            count.setText(each.figure)
            tokens.set_tokens(tokenizer, [id for id in each.ids if id >= 0])
            remark.setText(each.remark)
        for index in range(len(self.rows)):
            self._form.setRowVisible(index, index < len(rows))


class LessonView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._step: tuple[History, PieceCounts, int] | None = None
        self._refresher = workspace.watch(self, self._refresh)
        self.explanation = Message()
        self._refresher.task.failed.connect(self.explanation.show_error)
        self.words = LessonRows(workspace, "Words")
        self.candidates = LessonRows(workspace, "Candidates for the next step")
        self._body = holding(column((row((self.words, 3), (self.candidates, 2)), 1), self.explanation))
        self._too_large = empty_state(
            f"Each step can be shown for a text of up to {SMALL_PIECES} different words, with "
            f"{SMALL_BYTES:,} bytes in them. Learn from “low, lower, newest, widest” to see it."
        )
        column((self._body, 1), (self._too_large, 1), on=self).setContentsMargins(0, theme.GAP, 0, 0)

    def show_step(self, history: History, pieces: PieceCounts | None, steps: int) -> None:
        self._body.setVisible(pieces is not None)
        self._too_large.setVisible(pieces is None)
        self._step = None if pieces is None else (history, pieces, steps)
        self._refresher.invalidate()

    def _refresh(self) -> None:
        if self._step:
            history, pieces, steps = self._step
            self._refresher.run(
                lambda _: history.lesson(pieces, steps),
                lambda lesson: self._show(lesson, counted(steps, history.step_name)),
                patience=0.01,
            )

    def _show(self, lesson: Lesson, after: str) -> None:
        self.words.show_rows(f"Words after {after}", lesson.tokenizer, lesson.words)
        self.candidates.show_rows(lesson.candidates_title, lesson.tokenizer, lesson.candidates)
        self.explanation.show_text(f"{lesson.explanation} {lesson.detail}")
