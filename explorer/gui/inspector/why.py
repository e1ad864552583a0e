"""The Why page: a reason for each boundary at the caret, and the word's near forms."""

from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, islice

from PySide6.QtCore import QLineF, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QWidget

from explorer.analysis.explain.caret_context import BoundaryGroup, Focus
from explorer.analysis.explain.explainer import MODEL, NO_MERGE, SPECIAL, SPLIT
from explorer.analysis.explain.near_forms import NearForm, ignores_case, logit_bias, near_forms
from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted
from explorer.core.tokenizer import Tokenizer
from explorer.gui.inspector.caret_page import CaretPage
from explorer.gui.inspector.page_widgets import Prose, Stack, TokenLine, card, scrolling_page
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.chips import TokenRow
from explorer.gui.widgets.fields import menu_button
from explorer.gui.widgets.labels import label, scale_text
from explorer.gui.widgets.layouts import column, holding, row

_HINT = "Type or paste some text, and put the caret in a word to see why it splits."
_BATCH = 4
_ROW_GAP = 26
_FORM_CHIPS = 4  # more would leave the reasons no room
_BIASES = {"Ban": -100, "Discourage": -5, "Favour": 5}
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
    groups = focus.groups()
    inside, ends = ([group for group in groups if group.inside is wanted] for wanted in (True, False))
    return _WhyContent(tokenizer, focus.ids, title, inside, ends, near_forms(tokenizer, focus.word()))


class _Neighbours(TokenRow):
    """Rows of chips with a line between each two: solid for a cut, dotted for the model's choice."""

    gap = 10
    reason = SPLIT
    _sizes: tuple[int, ...] = ()

    def set_rows(self, tokenizer: Tokenizer, rows: tuple[tuple[int, ...], ...]) -> None:
        self._sizes = tuple(map(len, rows))
        self.set_tokens(tokenizer, chain(*rows))

    def areas(self, width: int | None = None) -> list[QRectF]:
        """A row that does not fit beside the one before it starts a line."""
        width, chips = width or self.width(), iter(super().areas(width))
        placed: list[QRectF] = []
        for size in self._sizes:
            row_chips = list(islice(chips, size))
            needed = sum(chip.width() + self.gap for chip in row_chips) - self.gap
            for index, chip in enumerate(row_chips):
                if placed:
                    left = placed[-1].right() + (self.gap if index else _ROW_GAP)
                    fits = left + (chip.width() if index else needed) <= width
                    chip.moveTo(*((left, placed[-1].top()) if fits else (0, placed[-1].bottom() + 3)))
                placed.append(chip)
        return placed

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colors, row_ends = theme.colors(), set(accumulate(self._sizes))
        color = {SPLIT: colors.text, SPECIAL: colors.special}.get(self.reason, colors.accent)
        style = Qt.PenStyle.SolidLine if self.reason in (SPLIT, SPECIAL) else Qt.PenStyle.DotLine
        with QPainter(self) as painter:
            painter.setPen(QPen(color, 2, style, Qt.PenCapStyle.FlatCap))
            for count, left in enumerate(self.areas(), 1):
                if count not in row_ends:
                    painter.drawLine(QLineF(left.topRight(), left.bottomRight()).translated(self.gap / 2, 0))


class _RemarkView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.tokens, self.prose = _Neighbours(workspace), Prose(workspace)
        column(self.tokens, self.prose, on=self, gap=4)


class BoundaryCard(QFrame):
    """One reason, and every boundary at the caret that has it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        theme.set_role(self, "card")
        self.title = label(role="muted")
        self.remarks = Stack(lambda: _RemarkView(workspace))
        column(self.title, self.remarks, on=self, margin=theme.GAP, gap=5)

    def show_group(self, tokenizer: Tokenizer, group: BoundaryGroup, most: int) -> None:
        """Show the first `most` of its remarks."""
        self.title.setText(_TITLES[group.reason])
        remarks = group.remarks[:most]
        for view, remark in zip(self.remarks.resize_to(len(remarks)), remarks, strict=True):
            view.tokens.reason = group.reason
            view.tokens.set_rows(tokenizer, remark.rows)
            view.prose.say(tokenizer, remark.words)


class _FormPair(QWidget):
    """One way to write the word: bare, and after a space."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.lines = TokenLine(workspace, _FORM_CHIPS, "0"), TokenLine(workspace, _FORM_CHIPS, "0")
        row(*((line, 1) for line in self.lines), on=self, gap=2 * theme.GAP)


class WhyPage(CaretPage[_WhyContent]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _study, _HINT)
        self._laid_out = 0  # remarks
        self._answer: _WhyContent | None = None
        self._later = QTimer(self, singleShot=True, interval=20)
        self.title = label(role="heading")
        self.tokens = TokenRow(workspace)
        self.cards = Stack(lambda: BoundaryCard(workspace), gap=6)
        self.end_cards = Stack(lambda: BoundaryCard(workspace), gap=6)
        self._ends = holding(column(label("At the edges", "heading"), self.end_cards, gap=4))
        self._ends.setContentsMargins(0, 4, 0, 0)
        self._later.timeout.connect(self._add_cards)
        self.forms = Stack(lambda: _FormPair(workspace), gap=4)
        headings = row(
            (label("Near forms", "heading"), 1), (label("After a space", "muted"), 1), gap=2 * theme.GAP
        )
        self.caseless = label("Upper and lower case give the same tokens.", "muted", wrap=True)
        self.bias_button = menu_button("Copy as logit_bias", self._bias_menu())
        self.bias_button.setToolTip("A JSON object with the id of each form that is one token")
        self._forms = card(
            column(headings, self.forms, row((self.caseless, 1), None, self.bias_button), gap=4)
        )
        self._forms.setToolTip(
            "Each form is encoded by itself. The figure is its number of tokens; “lost” if it loses text."
        )
        self._list = scrolling_page(
            column(self.title, self.tokens, self.cards, self._ends, None, gap=6), "Boundaries"
        )
        column((self._list, 1), self._forms, on=self.body)
        workspace.preferences.follow_zoom(self._zoom)

    def _zoom(self, factor: float) -> None:
        scale_text(self._list.widget() or self, factor)

    def _bias_menu(self) -> QMenu:
        menu = QMenu(self)
        for verb, bias in _BIASES.items():
            title = f"{verb} the Word ({bias:+})".replace("-", "−")
            menu.addAction(title, partial(self.copy_bias, bias))
        menu_action(
            self, "Edit", "Copy a logit_bias That Bans the Word", partial(self.copy_bias, _BIASES["Ban"])
        )
        return menu

    def copy_bias(self, bias: int) -> None:
        answer, notify = self._answer, self._workspace.notify
        if not (answer and answer.forms and self.refresher.current) or self.body.isHidden():
            notify("Nothing was copied: put the caret in a word, and wait for its forms.", "warning")
            return
        try:
            text, note = logit_bias(answer.tokenizer, answer.forms, bias)
        except ExplorerError as error:
            notify(f"Nothing was copied. {error}", "warning")
            return
        QApplication.clipboard().setText(text)
        notify(f"Copied a logit_bias with {note}")

    def _add_cards(self) -> None:
        """A few remarks more at each call, as laying out text is slow enough to hold up a keystroke."""
        if (answer := self._answer) is None:
            return
        done, self._laid_out = self._laid_out, self._laid_out + _BATCH
        before = 0
        for stack, groups in ((self.cards, answer.inside), (self.end_cards, answer.ends)):
            firsts = list(accumulate((len(group.remarks) for group in groups), initial=before))
            before = firsts.pop()
            cards = stack.resize_to(sum(first < self._laid_out for first in firsts))
            for each, group, first in zip(cards, groups, firsts, strict=False):
                if first + len(group.remarks) > done:
                    each.show_group(answer.tokenizer, group, self._laid_out - first)
        self.cards.setVisible(bool(self.cards.shown))
        self._ends.setVisible(bool(self.end_cards.shown))
        if before > self._laid_out:
            self._later.start()

    def show_answer(self, answer: _WhyContent) -> None:
        if answer == self._answer:
            return
        self._answer = answer
        self._later.stop()
        tokenizer = answer.tokenizer
        self.title.setText(answer.title)
        self._list.verticalScrollBar().setValue(0)
        self.tokens.set_tokens(tokenizer, answer.ids)
        self._laid_out = 0
        self._add_cards()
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
            figure = f"{len(form.ids)} (lost)" if form.lost else str(len(form.ids))
            line.show_tokens(tokenizer, form.ids, figure, role)
