"""A token budget: its field, how far the text is from it, and the line where the text crosses it."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from explorer.core.text import whole_characters
from explorer.gui.editor.cut_lines import paint_cut
from explorer.gui.editor.editor import Editor
from explorer.gui.editor.rows import Row, areas_of
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import button, captioned, number
from explorer.gui.widgets.labels import PENDING, ElidedLabel
from explorer.gui.widgets.layouts import row
from explorer.gui.widgets.remember import remember

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding

MOST_TOKENS = 999_999_999


def crossing(encoding: "LiveEncoding", budget: int) -> int | None:
    """The offset of the first character that does not fit in `budget` tokens; None if all fit.

    The model's end tokens, if they are added, come after whatever is kept, so room is left for them.
    """
    if len(encoding) <= budget:
        return None
    index = max(0, budget - len(encoding.tokenizer.template.after) * encoding.add_special)
    offset = int(encoding.tokens(index, index + 1).starts[0])
    return whole_characters(encoding.text, offset, offset)[0]


class Budget(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._workspace = editor, (workspace := editor.workspace)
        self.limit = number("Token budget", 0, MOST_TOKENS, 0, "None")
        self.limit.setFixedWidth(self.fontMetrics().horizontalAdvance("1,000,000") + 40)
        self.status = ElidedLabel()
        self.show_button = button(
            "Select Excess", self.select_excess, help="Select the text that does not fit"
        )
        field = captioned("Budget", self.limit, "The most tokens that the text may have.")
        row(field, self.show_button, (self.status, 1), on=self)
        menu_action(self, "Tools", "Set a Token Budget", self.limit.setFocus, "Ctrl+T")
        menu_action(self, "Tools", "Select the Text over the Budget", self.select_excess, "Ctrl+Shift+T")
        remember(workspace.preferences, "editor.budget", self.limit)
        editor.overlays = [self._fade_excess, *editor.overlays, self._paint_line]
        self.limit.valueChanged.connect(lambda: editor.viewport().update())
        self.limit.valueChanged.connect(self._judge)
        workspace.encoding_changed.connect(self._judge)  # at once, so that it is never of another count
        self._judge()

    def select_excess(self) -> None:
        if (offset := self._crossing()) is not None:
            self._workspace.select(self._workspace.text.size, offset)
            self._editor.reveal(offset)
            self._editor.setFocus()

    def _crossing(self) -> int | None:
        encoding, budget = self._workspace.encoding(self._editor.slot), self.limit.value()
        return crossing(encoding, budget) if encoding is not None and budget else None

    def _judge(self) -> None:
        workspace, slot, budget = self._workspace, self._editor.slot, self.limit.value()
        encoding = workspace.encoding(slot)
        if not budget or workspace.encoding_error(slot):
            words, role = "", "muted"
        elif encoding is None:
            words, role = PENDING, "muted"
        elif len(encoding) > budget:
            words, role = f"{len(encoding) - budget:,} over", "error"
        elif encoding.loss.lost:
            words, role = f"{budget - len(encoding):,} left, but text is lost", "warning"
        else:
            words, role = f"Fits, {budget - len(encoding):,} left", "good"
        self.status.say(words, role, words)
        if words != PENDING:
            self.show_button.setEnabled(role == "error")

    def _fade_excess(self, painter: QPainter, rows: list[Row]) -> None:
        if (offset := self._crossing()) is None:
            return
        colors = theme.colors()
        for area in areas_of(rows, offset, rows[-1].end):
            painter.fillRect(area, theme.faded(colors.base, 0.75))
            painter.fillRect(area, theme.faded(colors.error, 0.1))

    def _paint_line(self, painter: QPainter, rows: list[Row]) -> None:
        if (offset := self._crossing()) is not None:
            paint_cut(painter, rows, offset, theme.colors().error)
