"""A legend of the token styles that are visible in an editor."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from explorer.core.marks import Change
from explorer.gui.editor import token_styles
from explorer.gui.editor.editor import Editor
from explorer.gui.editor.token_styles import Edge
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import tooltip
from explorer.gui.widgets.token_colors import Look

_ENTRIES = {
    "pre-tokenizer cut": "a gap: the text was cut here before any merging",
    "no merge": "a dotted seam: one piece, which the vocabulary could not join further",
    "model's choice": "a dotted seam, under a model without merges: it chose to divide the piece here",
    "split character": "one character that took several tokens, with a dash for each",
    "special": "an added or special token that the text spells",
    "inserted": "a token that stands for no text, such as [CLS] or a lone word-start marker",
    "unknown": "the vocabulary has no token for this, so the model never sees it",
    "byte fallback": "one byte of a character that the vocabulary lacks",
    "normalized": "only case, spacing or Unicode form was changed",
    "changed": "replaced by something else before tokenizing",
    "dropped": "no token stands for this text",
}
_LOOKS = {
    "special": Look.ADDED,
    "inserted": Look.INSERTED,
    "unknown": Look.UNKNOWN,
    "byte fallback": Look.FALLBACK,
}
_CHANGES = {"normalized": Change.NORMALIZED, "changed": Change.CHANGED, "dropped": Change.DROPPED}
_SWATCH = 20


class Legend(QWidget):
    """Right-aligned; where there is no room for all, the unusual entries come first."""

    def __init__(self, workspace: Workspace, editor: Editor) -> None:
        super().__init__()
        self._workspace = workspace
        self._in_view: tuple[set[int], set[int], bool] = set(), set(), False
        self.entries: list[str] = []
        self.setAccessibleName("Legend")
        self.setToolTip(
            tooltip("\n".join(f"{name.capitalize()}: {words}." for name, words in _ENTRIES.items()))
        )
        editor.looks_changed.connect(self._list)
        workspace.vocabulary_changed.connect(lambda: self._list(*self._in_view))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        right, middle = self.width(), self.height() // 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for name in reversed(self.entries):
                width = self.fontMetrics().horizontalAdvance(name) + theme.MARGIN
                left = right - width - _SWATCH - 4
                if left < 0:
                    break
                _paint_swatch(painter, QRectF(left, middle - 7, _SWATCH, 14), name)
                painter.setPen(theme.colors().muted)
                painter.drawText(
                    QRectF(right - width, 0, width, self.height()), Qt.AlignmentFlag.AlignVCenter, name
                )
                right = left

    def _list(self, shown: set[int], changes: set[int], split: bool) -> None:
        self._in_view = shown, changes, split
        tokenizer = self._workspace.tokenizer(Slot.A)
        seam = "no merge" if tokenizer and tokenizer.model.has_merges else "model's choice"
        self.entries = ["pre-tokenizer cut", seam] if shown else []
        self.entries += ["split character"] * split
        self.entries += [name for name, look in _LOOKS.items() if look in shown]
        self.entries += [name for name, change in _CHANGES.items() if change in changes]
        self.setAccessibleDescription(", ".join(self.entries))
        self.update()


def _paint_swatch(painter: QPainter, area: QRectF, name: str) -> None:
    painter.save()
    if name == "inserted":
        token_styles.paint_pin(painter, area.right() - 6, area, theme.colors().special)
    elif name == "split character":
        token_styles.paint_token(painter, area, 0)
        token_styles.paint_count(painter, area, 3)
    elif name in _LOOKS:
        token_styles.paint_token(painter, area, _LOOKS[name])
    elif name in _CHANGES:
        if name != "dropped":
            token_styles.paint_token(painter, area, 0)
        token_styles.paint_change(painter, area, _CHANGES[name])
    else:
        cut, half = Edge.ROUND if name == "pre-tokenizer cut" else Edge.SEAM, area.width() / 2
        token_styles.paint_token(painter, area.adjusted(0, 0, -half, 0), 0, (Edge.ROUND, cut))
        token_styles.paint_token(painter, area.adjusted(half, 0, 0, 0), 1, (cut, Edge.ROUND))
    painter.restore()
