"""Step by Step: the sentence that explains a step, the words of a small corpus, and a word to try."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from explorer.base.phrases import barred, counted
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.train.lesson_layout import LessonSection, Sheet
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import ChipCanvas, Link
from explorer.gui.widgets.images import Drawing, export_action
from explorer.gui.widgets.labels import label, named, scale_text
from explorer.gui.widgets.layouts import column, holding, reserve_scroll_bar, row, scrolling
from explorer.gui.widgets.message import empty_state
from explorer.gui.widgets.remember import remember
from explorer.training.comparison import Run
from explorer.training.history import Lesson, LessonRow
from explorer.training.run import SMALL_BYTES, SMALL_PIECES

_LONGEST_WORD = 100


class SheetView(ChipCanvas):
    """Shows a `Sheet` at the window's zoom."""

    def __init__(self, workspace: Workspace, name: str, margin: int) -> None:
        super().__init__(workspace, name)
        self._margin = margin
        self._fill: Callable[[Sheet], object] = lambda sheet: None
        self._sheets: dict[int, Sheet] = {}  # by width
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        workspace.preferences.follow_zoom(self._lay_out_again)

    def set_content(self, fill: Callable[[Sheet], object], description: str) -> None:
        self._fill, self._current = fill, 0
        self.setAccessibleDescription(description)
        self._lay_out_again()

    def sheet(self, width: int | None = None) -> Sheet:
        width = width or self.width()
        if width not in self._sheets:
            sheet = Sheet(max(width - 2 * self._margin, 80), self._workspace.preferences.zoom_factor)
            self._fill(sheet)
            self._sheets = dict([*self._sheets.items()][-2:]) | {width: sheet}
        return self._sheets[width]

    def heightForWidth(self, width: int) -> int:
        return round(self.sheet(width).height) + 2 * self._margin

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.translate(self._margin, self._margin)
            self.sheet().paint(painter, self._current if self.hasFocus() else None)

    def links(self) -> list[Link]:
        corner = QPointF(self._margin, self._margin)
        return [Link(chip.area.translated(corner), chip.tokenizer, chip.id) for chip in self.sheet().chips]

    def _lay_out_again(self, _zoom: float = 1) -> None:
        self._sheets = {}
        self.updateGeometry()
        self.update()


class LessonView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._step: tuple[Run, int] | None = None
        self.shown: Lesson | None = None
        self._sections: list[LessonSection] = []
        self._tried: LessonRow | None = None

        self.canvas = SheetView(workspace, "This step", theme.MARGIN)
        self._area = theme.set_role(scrolling(self.canvas, "This step"), "card")
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._area.viewport().setAutoFillBackground(False)
        self.canvas.setAutoFillBackground(False)
        reserve_scroll_bar(self._area)
        self.word = named(QLineEdit(placeholderText="lowest", maxLength=_LONGEST_WORD), "A word to split")
        remember(workspace.drafts, "train.word", self.word)
        self.split = SheetView(workspace, "The word, split", 0)
        self._caption = label("Try a word")
        self._body = holding(column((self._area, 1), row(self._caption, self.word, (self.split, 1))))
        self._too_large = empty_state(
            f"Each step can be shown for a text of up to {SMALL_PIECES} different words, with "
            f"{SMALL_BYTES:,} bytes in them. Learn from “A few words, for teaching” to see it."
        )
        column((self._body, 1), (self._too_large, 1), on=self).setContentsMargins(0, theme.GAP, 0, 0)

        self._refresher = workspace.watch(self, self._refresh, self.word.textChanged)
        self._refresher.task.failed.connect(lambda error: workspace.notify(str(error), "error"))
        export_action(self, workspace, "Training step", self.drawing, "This Step")
        workspace.preferences.follow_zoom(self._zoom)

    def show_step(self, run: Run, steps: int) -> None:
        small = run.small_corpus is not None
        self._body.setVisible(small)
        self._too_large.setVisible(not small)
        self._step = (run, steps) if small else None
        self._refresher.invalidate()

    def drawing(self) -> Drawing | None:
        """All of the step, with the word that was typed."""
        if self._step is None or self.shown is None:
            return None
        on_screen = self.canvas.sheet()
        sheet = Sheet(on_screen.width, on_screen.scale)
        _fill(self.shown, self._sections, sheet)
        if self._tried and self.word.text():
            sheet.add_sections([LessonSection(f"“{self.word.text()}”", self.shown.tokenizer, [self._tried])])

        def paint(painter: QPainter) -> None:
            painter.translate(theme.MARGIN, theme.MARGIN)
            sheet.paint(painter)

        return Drawing(QSize(round(sheet.width), round(sheet.height)) + QSize(2, 2) * theme.MARGIN, paint)

    def _refresh(self) -> None:
        if self._step is None:
            return
        (run, steps), word = self._step, self.word.text() or self.word.placeholderText()

        def work(_: object) -> tuple[Lesson, LessonRow]:
            assert run.small_corpus is not None
            lesson = run.history.lesson(run.small_corpus, steps)
            return lesson, lesson.split(word)

        after = counted(steps, run.history.step_name)
        self._refresher.run(work, lambda result: self._show(*result, after), patience=0.01)

    def _show(self, lesson: Lesson, tried: LessonRow, after: str) -> None:
        tokenizer = lesson.tokenizer
        sections = [
            LessonSection(f"Words after {after}", tokenizer, lesson.words),
            LessonSection(lesson.candidates_title, tokenizer, lesson.candidates),
            LessonSection(lesson.past_title, lesson.past_tokenizer or tokenizer, lesson.past),
        ]
        # An empty list keeps its place, so that the others do not move when it fills.
        self._sections = [each if each.rows else LessonSection("", tokenizer, ()) for each in sections]
        self.shown, self._tried = lesson, tried
        said = [lesson.explanation, lesson.detail]
        for section in self._sections:
            rows = (
                f"{each.figure} {barred(section.tokenizer, [id for id in each.ids if id >= 0])} {each.remark}"
                for each in section.rows
            )
            said += section.title, *map(str.strip, rows)
        self.canvas.set_content(partial(_fill, lesson, self._sections), "\n".join(filter(None, said)))
        self.split.set_content(lambda sheet: sheet.add_row(tokenizer, tried), barred(tokenizer, tried.ids))

    def _zoom(self, factor: float) -> None:
        for widget in self._caption, self.word:
            scale_text(widget, factor)
        self.word.setFixedWidth(round(150 * factor))


def _fill(lesson: Lesson, sections: list[LessonSection], sheet: Sheet) -> None:
    sheet.add_sentence(lesson.explanation, leading=True)
    sheet.add_sentence(lesson.detail or " ")  # its line stays, or the words would jump at each tie
    sheet.add_sections(sections)
