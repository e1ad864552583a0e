"""Training a small corpus, step by step: its words, the leading pairs, and why one of them is next."""

from PySide6.QtWidgets import QFormLayout, QLabel, QScrollArea, QWidget

from explorer.base.phrases import counted, visible
from explorer.core.tokenizer import Tokenizer
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import TokenRow
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, holding, row
from explorer.gui.widgets.message import Message, empty_state
from explorer.gui.widgets.tables import RIGHT
from explorer.native.train import PieceCounts
from explorer.training.history import History
from explorer.training.lesson import Lesson, Pair, lesson_at
from explorer.training.run import SMALL_BYTES, SMALL_PIECES

_LEADERS = 12
_TIES_NAMED = 4


class CountedRows(QWidget):
    """Rows of tokens under a heading, each with its count and perhaps a remark."""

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

    def show_rows(self, tokenizer: Tokenizer, rows: list[tuple[int, tuple[int, ...], str]]) -> None:
        """Widgets are used again, so that stepping neither flickers nor loses the scroll position."""
        while len(self.rows) < len(rows):
            count, tokens, remark = label(role="muted"), TokenRow(self._workspace), label(role="muted")
            self.rows.append((count, tokens, remark))
            self._form.addRow(count, row((tokens, 1), remark))
        for (count, tokens, remark), (times, ids, text) in zip(self.rows, rows, strict=False):
            count.setText(f"{times:,} ×")
            tokens.set_tokens(tokenizer, [id for id in ids if id >= 0])
            remark.setText(text)
        for index in range(len(self.rows)):
            self._form.setRowVisible(index, index < len(rows))


class LessonView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._task = workspace.worker.task(self)
        self.explanation = Message()
        self._task.failed.connect(self.explanation.show_error)
        self.words = CountedRows(workspace, "Words")
        self.pairs = CountedRows(workspace, "Leading pairs")
        self._body = holding(column((row((self.words, 3), (self.pairs, 2)), 1), self.explanation))
        self._too_large = empty_state(
            f"Each step can be shown for a text of up to {SMALL_PIECES} different words, with "
            f"{SMALL_BYTES:,} bytes in them. Learn from “low, lower, newest, widest” to see it."
        )
        column((self._body, 1), (self._too_large, 1), on=self).setContentsMargins(0, theme.GAP, 0, 0)

    def show_step(self, history: History, pieces: PieceCounts | None, merges: int) -> None:
        self._body.setVisible(pieces is not None)
        self._too_large.setVisible(pieces is None)
        if pieces is not None:
            self._task.start(
                lambda _: lesson_at(history, pieces, merges),
                lambda lesson: self._show(lesson, history, merges),
                patience=0.01,
            )

    def _show(self, lesson: Lesson, history: History, merges: int) -> None:
        self.words.heading.setText(f"Words after {counted(merges, 'merge')}")
        self.words.show_rows(lesson.tokenizer, [(word.count, word.ids, "") for word in lesson.words])
        remarks = ["next", *["tied"] * (len(lesson.tied) - 1), *[""] * _LEADERS]
        leaders = zip(lesson.pairs[:_LEADERS], remarks, strict=False)
        self.pairs.show_rows(
            lesson.tokenizer, [(pair.count, (pair.left, pair.right), text) for pair, text in leaders]
        )
        self.explanation.show_text(explanation(lesson, history))


def explanation(lesson: Lesson, history: History) -> str:
    """Why the next merge is the next."""

    def named(pair: Pair) -> str:
        text = " + ".join(visible(lesson.tokenizer.token_text(id)) for id in (pair.left, pair.right))
        return (
            f"“{text}”"
            if history.seed.ties_by_spelling or not lesson.tied
            else f"“{text}” (ids {pair.left}, {pair.right})"
        )

    if not lesson.pairs:
        return "No pair is left that may be merged, so training ends here."
    best, tied = lesson.pairs[0], lesson.tied
    if not tied:
        times = counted(best.count, "time")
        return f"{named(best)} occurs {times}, more than any other pair, so it is merged next."
    names = [
        *map(named, tied[:_TIES_NAMED]),
        *([f"{len(tied) - _TIES_NAMED:,} more"] * (len(tied) > _TIES_NAMED)),
    ]
    rule = (
        "the pair that comes last by code point, left half first, as in subword-nmt"
        if history.seed.ties_by_spelling
        else "the smallest ids, left half first, as in Hugging Face's trainer"
    )
    return (
        f"A tie: {', '.join(names[:-1])} and {names[-1]} each occur {counted(best.count, 'time')}. "
        f"It goes to {rule}, so {named(best)} is merged next."
    )
