"""Exports the coloured text as an image or a self-contained HTML page."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication

from explorer.base.phrases import counted
from explorer.base.progress import Progress
from explorer.base.storage import atomic_writer
from explorer.gui.editor import Editor
from explorer.gui.editor.backdrops import Backdrops, Visible
from explorer.gui.editor.editor import WHITESPACE
from explorer.gui.editor.rows import rows_from
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import ask_save_path
from explorer.gui.widgets.images import Drawing, ask_export

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding

IMAGE_ROWS = 150
_CAPTION_HEIGHT = 32


class Exporter(QObject):
    def __init__(self, workspace: Workspace, editor: Editor) -> None:
        super().__init__(editor)
        self._workspace, self._editor = workspace, editor
        self.task = workspace.worker.task(self)
        self.task.failed.connect(lambda error: workspace.notify(str(error), "error"))

    def ask_image(self) -> None:
        self._workspace.show_tab("Tokens")
        if self._encoding():
            ask_export(self._editor, self._workspace, "tokens", self.drawing)

    def ask_html(self) -> None:
        self._workspace.show_tab("Tokens")
        if path := ask_save_path(self._editor, "Export as HTML", "tokens.html", "Web page (*.html)"):
            self.export_html(path)

    def export_html(self, path: Path) -> None:
        from explorer.gui.tabs.tokens.html_page import page

        if encoding := self._encoding():

            def write(progress: Progress) -> None:
                with atomic_writer(path) as file:
                    file.writelines(part.encode() for part in page(encoding, _caption(encoding), progress))

            self.task.start(write)

    def _encoding(self) -> "LiveEncoding | None":
        encoding = self._workspace.encoding(Slot.A)
        if not encoding:
            reason = (
                "the tokens of this text are not known yet" if encoding is None else "there are no tokens"
            )
            self._workspace.notify(f"Nothing was exported: {reason}.", "warning")
        return encoding

    def drawing(self) -> Drawing | None:
        """The whole text if it has at most `IMAGE_ROWS` rows, or else that many from the top of the view."""
        if not (encoding := self._workspace.encoding(Slot.A)):
            return None
        editor, caption = self._editor, _caption(encoding)
        corner, height = QPointF(0, theme.MARGIN), IMAGE_ROWS * editor.fontMetrics().height()
        editor.hold_rows(IMAGE_ROWS)
        rows = list(rows_from(editor, editor.document().begin(), corner, height))
        if rows[0].start or not rows[-1].is_last:
            rows = list(rows_from(editor, editor.firstVisibleBlock(), corner, height))
            caption += f"  ·  bytes {rows[0].start:,} to {rows[-1].end:,} of {encoding.text.size:,} are shown"
        visible = Visible.of(encoding, editor.positions.text, rows[0].start, rows[-1].end)
        line = QRectF(theme.MARGIN, rows[-1].area.bottom() + theme.GAP, 0, _CAPTION_HEIGHT)
        line.setWidth(QFontMetricsF(QApplication.font()).horizontalAdvance(caption) + 2 * theme.MARGIN)

        def paint(painter: QPainter) -> None:
            Backdrops().paint(painter, rows, visible, self._workspace.preferences.get(WHITESPACE, True))
            painter.setPen(theme.colors().text)
            for row in rows:
                row.draw(painter)
            painter.setFont(QApplication.font())
            painter.setPen(theme.colors().muted)
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, caption)

        return Drawing(
            QSize(max(editor.viewport().width(), round(line.right())), round(line.bottom())), paint
        )


def _caption(encoding: "LiveEncoding") -> str:
    facts = encoding.tokenizer.label, counted(len(encoding), "token"), encoding.loss.describe()
    return "  ·  ".join(filter(None, (*facts, *encoding.tokenizer.count_notes)))
