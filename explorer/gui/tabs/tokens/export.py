"""Exports the coloured text as an image or a self-contained HTML page."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication

from explorer.base.phrases import counted
from explorer.base.progress import Progress
from explorer.base.storage import atomic_writer
from explorer.core.live import LiveEncoding
from explorer.gui.editor import Editor
from explorer.gui.editor.backdrops import Backdrops, Visible
from explorer.gui.editor.editor import WHITESPACE
from explorer.gui.editor.rows import rows_from
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.tokens.html_page import page
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import ask_save_path
from explorer.gui.widgets.exports import start_saving
from explorer.gui.widgets.images import Drawing, ask_export

IMAGE_ROWS = 150
_CAPTION_HEIGHT = 32


def ask_image(editor: Editor) -> None:
    if _encoding(editor.workspace):
        ask_export(editor, editor.workspace, "tokens", partial(drawing, editor))


def ask_html(editor: Editor) -> None:
    if path := ask_save_path(editor, "Export as HTML", "tokens.html", "Web page (*.html)"):
        export_html(editor, path)


def export_html(editor: Editor, path: Path) -> None:
    if encoding := _encoding(editor.workspace):

        def write(progress: Progress) -> None:
            with atomic_writer(path) as file:
                file.writelines(part.encode() for part in page(encoding, _caption(encoding), progress))

        start_saving(editor, editor.workspace, path, write)


def drawing(editor: Editor) -> Drawing | None:
    """The whole text if it has at most `IMAGE_ROWS` rows, or else that many from the top of the view."""
    if not (encoding := editor.workspace.encoding(Slot.A)):
        return None
    caption = _caption(encoding)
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
        Backdrops().paint(painter, rows, visible, editor.workspace.preferences.get(WHITESPACE, True))
        painter.setPen(theme.colors().text)
        for row in rows:
            row.draw(painter)
        painter.setFont(QApplication.font())
        painter.setPen(theme.colors().muted)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, caption)

    return Drawing(QSize(max(editor.viewport().width(), round(line.right())), round(line.bottom())), paint)


def _encoding(workspace: Workspace) -> LiveEncoding | None:
    if not (encoding := workspace.encoding(Slot.A)):
        reason = "the tokens of this text are not known yet" if encoding is None else "there are no tokens"
        workspace.notify(f"Nothing was exported: {reason}.", "warning")
    return encoding


def _caption(encoding: LiveEncoding) -> str:
    facts = encoding.tokenizer.label, counted(len(encoding), "token"), encoding.loss.describe()
    return "  ·  ".join(filter(None, (*facts, *encoding.tokenizer.count_notes)))
