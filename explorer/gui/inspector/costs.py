"""The page that says where the text's tokens go, and which rewrites would save some."""

from collections.abc import Callable
from functools import partial
from heapq import nlargest
from typing import cast

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QWidget

from explorer.analysis.explain.rewrites import Saving, savings
from explorer.analysis.explain.sections import Share, by_heading, by_json_key
from explorer.analysis.explain.token_kinds import breakdown
from explorer.base.limits import MB, describe_size
from explorer.base.phrases import counted, percent, visible
from explorer.base.progress import Progress
from explorer.core.live import LiveEncoding
from explorer.core.text import Text
from explorer.gui.inspector.encoding_refresher import EncodingRefresher
from explorer.gui.inspector.page_widgets import Stack, scrolling_page
from explorer.gui.state.versions import Pin
from explorer.gui.state.workspace import Spans, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import button, choice
from explorer.gui.widgets.labels import PENDING, Paragraph, isolated, label, tooltip
from explorer.gui.widgets.layouts import column, holding, row
from explorer.gui.widgets.progress import TaskProgress
from explorer.gui.widgets.remember import remember
from explorer.gui.widgets.tables import RIGHT

_MOST_BARS = 40
_INDENT = 12
_REWRITTEN_BYTES = 20 * MB  # each rewrite keeps a copy of the text, and holds up the window while it is made
_NONE_APPLIES = (
    "None applies: the text has no spaced or escaped JSON, spare or unusual white space, CRLF or "
    "loose accents."
)
_NONE_FOUND = {
    "By kind": "Type or paste some text to see where its tokens go.",
    "By heading": "The text has no Markdown headings, such as “## Rules”.",
    "By JSON key": "The text holds no valid JSON object.",
}


class ShareBar(QAbstractButton):
    """A part's name, count and share, over a bar of that share. Pressed, the part is highlighted."""

    share: Share

    def __init__(self) -> None:
        super().__init__(checkable=True)
        self._name, self._total = "", 1
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_share(self, share: Share, total: int) -> None:
        self.share, self._total = share, total
        self._name = " ".join(map(visible, share.name[:200].split(" "))) or "“”"
        self.setAccessibleName(
            f"{self._name}: {counted(share.tokens, 'token')}, {percent(share.tokens, total)}"
        )
        self.setToolTip(tooltip("\n".join(filter(None, [self._name, share.summary, "Click to highlight."]))))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, self.fontMetrics().height() + 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, area = theme.colors(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        line = area.adjusted(6 + _INDENT * self.share.depth, 2, -6, -8)
        track = QRectF(line.left(), line.bottom() + 1, line.width(), 3)
        tokens, metrics = self.share.tokens, self.fontMetrics()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colors.accent if self.hasFocus() else Qt.GlobalColor.transparent)
            painter.setBrush(
                colors.selection if self.isChecked() else colors.hover if self.underMouse() else colors.window
            )
            painter.drawRoundedRect(area, 5, 5)
            painter.fillRect(track, colors.border)
            track.setWidth(min(track.width(), max(2.0, (area.width() - 12) * tokens / self._total)))
            painter.fillRect(track, colors.accent)
            painter.setPen(colors.text)
            share_width = metrics.horizontalAdvance("   100%")
            room = int(line.width()) - share_width - metrics.horizontalAdvance(f"  {tokens:,}")
            name = metrics.elidedText(self._name, Qt.TextElideMode.ElideRight, room)
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, isolated(name))
            painter.drawText(line.adjusted(0, 0, -share_width, 0), RIGHT, f"{tokens:,}")
            painter.setPen(colors.muted)
            painter.drawText(line, RIGHT, percent(tokens, self._total))


class RewriteCard(QFrame):
    saving: Saving

    def __init__(self, apply: Callable[[Saving], None]) -> None:
        super().__init__()
        theme.set_role(self, "card")
        self._name, self.effect, self._summary = label(), label(wrap=True), label(role="muted", wrap=True)
        self._action = menu_action(self, "Edit", "", lambda: apply(self.saving))
        self.button = button("Apply", self._action.trigger)
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the caret in the editor
        words = column(row(self._name, (self.effect, 1)), self._summary, gap=2)
        row((words, 1), self.button, on=self, margin=theme.GAP)

    def show_saving(self, saving: Saving) -> None:
        self.saving = saving
        self._name.setText(saving.rewrite.name)
        self._summary.setText(saving.rewrite.summary)
        self.effect.setText(saving.describe())
        theme.set_role(
            self.effect, "good" if saving.after < saving.before and not saving.newly_lost else "warning"
        )
        self.button.setAccessibleName(f"Apply {saving.rewrite.name}, which {saving.describe()}")
        self._action.setText(f"Rewrite: {saving.rewrite.name}")


class CostsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._highlights: Spans | None = None
        self._measured: Text | None = None

        self.title = label(f"{PENDING} tokens", "heading")
        self.grouping = choice("Group the tokens", {name: name for name in _NONE_FOUND}, characters=10)
        remember(workspace.preferences, "inspector.grouping", self.grouping)
        self.bars = Stack(self._make_bar, gap=0)
        self.note = Paragraph("muted")
        kinds = holding(column(row(self.title, None, self.grouping), self.bars, self.note, gap=4))
        self.cards = Stack(lambda: RewriteCard(self._apply), gap=6)
        self._no_rewrites = Paragraph("muted")
        rewrites = holding(column(label("Rewrites", "heading"), self._no_rewrites, self.cards, gap=4))

        self.kinds = EncodingRefresher(
            workspace,
            kinds,
            self._ask_shares,
            self._show_shares,
            self.grouping.currentIndexChanged,
            whole_text=True,
        )
        self.rewrites = EncodingRefresher(
            workspace, rewrites, self._ask_rewrites, self._show_rewrites, whole_text=True
        )
        progress = (
            TaskProgress(self.kinds.task, "Sorting tokens"),
            TaskProgress(self.rewrites.task, "Trying rewrites"),
        )
        parts = kinds, progress[0], rewrites, progress[1], None
        column(scrolling_page(column(*parts, gap=theme.MARGIN), "Where the tokens go"), on=self)
        workspace.highlights_changed.connect(self._follow_highlights)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._highlight(None)

    def _make_bar(self) -> ShareBar:
        bar = ShareBar()
        bar.clicked.connect(lambda on: self._highlight(bar.share if on else None))
        return bar

    def _ask_shares(self, encoding: LiveEncoding) -> Callable[[Progress], tuple[int, list[Share], int]]:
        by_part = {"By heading": by_heading, "By JSON key": by_json_key}.get(self.grouping.currentText())

        def work(progress: Progress) -> tuple[int, list[Share], int]:
            data, tokens = encoding.text.read(), encoding.whole()
            if by_part is None:
                shares = breakdown(data, tokens, progress).shares()
            else:
                shares = by_part(data, tokens.ends, progress) if len(encoding) else []
            dearest = set(nlargest(_MOST_BARS, shares, key=lambda share: share.tokens))
            return len(encoding), [share for share in shares if share in dearest], len(shares) - len(dearest)

        return work

    def _show_shares(self, result: tuple[int, list[Share], int]) -> None:
        total, shares, left_out = result
        self._highlight(None)
        self.title.setText(counted(total, "token"))
        for bar, share in zip(self.bars.resize_to(len(shares)), shares, strict=True):
            bar.show_share(share, total)
        more = f"and {left_out:,} more, none with more tokens than these" if left_out else ""
        self.note.setText(more if shares else _NONE_FOUND[self.grouping.currentText()])

    def _highlight(self, share: Share | None) -> None:
        """Pick out a share's places in the editor, and scroll to the next of them."""
        ours = self._highlights is not None
        self._highlights = None
        if share is not None and self.kinds.current:
            starts, ends = share.starts, share.ends
            self._highlights = cast(Spans, (starts, ends))
            self._workspace.highlight(self._highlights)
            ahead = int(starts.searchsorted(self._workspace.selection.start)) % len(starts)
            self._workspace.stretch_requested.emit(int(starts[ahead]), int(ends[ahead]))
        elif ours:
            self._workspace.highlight(None)
        for bar in self.bars.shown:
            bar.setChecked(self._highlights is not None and bar.share is share)

    def _follow_highlights(self) -> None:
        if self._highlights is not None and self._workspace.highlights is not self._highlights:
            self._highlights = None
            self._highlight(None)

    def _ask_rewrites(self, encoding: LiveEncoding) -> Callable[[Progress], tuple[Text, list[Saving]]]:
        if encoding.text.size > _REWRITTEN_BYTES:
            return lambda _: (encoding.text, [])
        encode = partial(encoding.tokenizer.encode, **vars(self._workspace.options))
        return lambda progress: (encoding.text, savings(encoding.text.string(), encode, progress))

    def _show_rewrites(self, result: tuple[Text, list[Saving]]) -> None:
        self._measured, found = result
        too_long = f"Rewrites are tried on texts of up to {describe_size(_REWRITTEN_BYTES)}."
        why_none = too_long if self._measured.size > _REWRITTEN_BYTES else _NONE_APPLIES
        self._no_rewrites.setText("" if found else why_none)
        for card, saving in zip(self.cards.resize_to(len(found)), found, strict=True):
            card.show_saving(saving)

    def _apply(self, saving: Saving) -> None:
        # A rewrite of an earlier text would throw away what has been typed since.
        if self._measured is self._workspace.text:
            if not (pin := Pin.of(self._workspace)).name:
                pin.pin_text()  # so that the saving stays in view
            self._workspace.set_text(saving.text, revision=True)
