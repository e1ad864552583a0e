"""The Why page: a reason for each boundary at the caret, and the word's near forms."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QWidget

from explorer.analysis.explain.caret_context import BoundaryGroup, Focus
from explorer.analysis.explain.explainer import MODEL, NO_MERGE, SPECIAL, SPLIT
from explorer.analysis.explain.near_forms import NearForm, ignores_case, near_forms
from explorer.base.phrases import counted
from explorer.core.tokenizer import Tokenizer
from explorer.gui.inspector.page_widgets import Prose, Stack, TokenLine, card, scrolling
from explorer.gui.inspector.refreshers import CaretRefresher
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import TokenRow
from explorer.gui.widgets.labels import label, scale_text
from explorer.gui.widgets.layouts import column, holding, row
from explorer.gui.widgets.message import empty_state

_BATCH = 4
_TITLES = {SPLIT: "Pre-tokenizer cut", SPECIAL: "Added token", NO_MERGE: "No merge", MODEL: "Model's choice"}


@dataclass(frozen=True)
class _WhyContent:
    tokenizer: Tokenizer
    ids: list[int]
    title: str
    inside: list[BoundaryGroup]
    ends: list[BoundaryGroup]
    forms: list[NearForm]


def _study(focus: Focus) -> _WhyContent:
    tokenizer, count = focus.encoding.tokenizer, counted(len(focus.tokens), "token")
    title = f"{count} at the caret" if not focus.selected else f"{count} selected"
    title = f"The first {count} selected" if focus.cut_short else title
    runs = focus.groups()
    inside, ends = ([run for run in runs if run.inside is wanted] for wanted in (True, False))
    return _WhyContent(tokenizer, focus.ids, title, inside, ends, near_forms(tokenizer, focus.word()))


class _Neighbours(TokenRow):
    """Chips with a line between each two: solid for a cut, dotted where only the model keeps them apart."""

    gap = 10
    reason = SPLIT

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colors = theme.colors()
        color = {SPLIT: colors.text, SPECIAL: colors.special}.get(self.reason, colors.accent)
        style = Qt.PenStyle.SolidLine if self.reason in (SPLIT, SPECIAL) else Qt.PenStyle.DotLine
        with QPainter(self) as painter:
            painter.setPen(QPen(color, 2, style, Qt.PenCapStyle.FlatCap))
            for left in self.areas()[:-1]:
                painter.drawLine(QLineF(left.topRight(), left.bottomRight()).translated(self.gap / 2, 0))


class BoundaryCard(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        theme.set_role(self, "card")
        self.tokens = _Neighbours(workspace)
        self.title = label(role="muted")
        self.title.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.title.setContentsMargins(0, 2, 0, 0)
        self.prose = Prose(workspace)
        column(row((self.tokens, 1), self.title), self.prose, on=self, margin=theme.GAP, gap=5)

    def show_run(self, tokenizer: Tokenizer, run: BoundaryGroup) -> None:
        self.tokens.reason = run.account.reason
        self.tokens.set_tokens(tokenizer, run.ids)
        self.title.setText(_TITLES[run.account.reason])
        self.prose.say(tokenizer, run.account.words)


class _FormPair(QWidget):
    """One way to write the word: bare, and after a space."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.lines = TokenLine(workspace, 8, "0"), TokenLine(workspace, 8, "0")
        row(*((line, 1) for line in self.lines), on=self, gap=2 * theme.GAP)


class WhyPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._answer: _WhyContent | None = None
        self._later = QTimer(self, singleShot=True, interval=20)
        self.title = label(role="heading")
        self.tokens = TokenRow(workspace)
        self.cards = Stack(lambda: BoundaryCard(workspace), gap=6)
        self.end_cards = Stack(lambda: BoundaryCard(workspace), gap=6)
        self._ends = holding(column(label("At the edges", "heading"), self.end_cards, gap=4))
        self._ends.setContentsMargins(0, 4, 0, 0)
        self._later.timeout.connect(lambda: self._add_cards(len(self.cards.shown)))
        self.forms = Stack(lambda: _FormPair(workspace), gap=4)
        headings = row(
            (label("Near forms", "heading"), 1), (label("After a space", "muted"), 1), gap=2 * theme.GAP
        )
        self.caseless = label("Upper and lower case give the same tokens.", "muted", wrap=True)
        self._forms = card(column(headings, self.forms, self.caseless, gap=4))
        self._forms.setToolTip("Each form is encoded by itself. The figure is its number of tokens.")
        self._list = scrolling(
            column(self.title, self.tokens, self.cards, self._ends, None, gap=6), "Boundaries"
        )
        self._body = holding(column((self._list, 1), self._forms))
        self._empty = empty_state(
            "Type or paste some text, and put the caret in a word to see why it splits."
        )
        self.refresher = CaretRefresher(workspace, self, _study, self._show)
        column(self.refresher.message, (self._body, 1), (self._empty, 1), on=self, gap=0)
        self._body.hide()
        self._empty.setVisible(not workspace.text.size)
        workspace.preferences.follow_zoom(self._zoom)

    def _zoom(self, factor: float) -> None:
        scale_text(self._list.widget() or self, factor)

    def _add_cards(self, done: int) -> None:
        """A few at a time, as laying out text is slow enough to hold up a keystroke."""
        if self._answer is None:
            return
        runs = self._answer.inside[: done + _BATCH]
        complete = len(runs) == len(self._answer.inside)
        ends = self._answer.ends if complete else []
        cards = self.cards.resize_to(len(runs))[done:] + self.end_cards.resize_to(len(ends))
        for each, run in zip(cards, runs[done:] + ends, strict=True):
            each.show_run(self._answer.tokenizer, run)
        self.cards.setVisible(bool(runs))
        self._ends.setVisible(bool(ends))
        if not complete:
            self._later.start()

    def _show(self, answer: _WhyContent | None) -> None:
        if answer is not None and answer == self._answer:
            return
        self._answer = answer
        self._later.stop()
        self._body.setVisible(answer is not None)
        self._empty.setVisible(answer is None)
        if answer is None:
            return
        tokenizer = answer.tokenizer
        self.title.setText(answer.title)
        self._list.verticalScrollBar().setValue(0)
        self.tokens.set_tokens(tokenizer, answer.ids)
        self._add_cards(0)
        self._show_forms(tokenizer, answer.forms)

    def _show_forms(self, tokenizer: Tokenizer, forms: list[NearForm]) -> None:
        caseless = ignores_case(forms)
        forms = forms[:2] if caseless else forms
        self.caseless.setVisible(caseless)
        self._forms.setVisible(bool(forms))
        lengths = {len(form.ids) for form in forms if not form.lost}
        fewest = min(lengths) if len(lengths) > 1 else None
        lines = [line for pair in self.forms.resize_to(len(forms) // 2) for line in pair.lines]
        for line, form in zip(lines, forms, strict=True):
            role = "warning" if form.lost else "good" if len(form.ids) == fewest else "muted"
            figure = f"{len(form.ids)}, lossy" if form.lost else str(len(form.ids))
            line.show_tokens(tokenizer, form.ids, figure, role)
