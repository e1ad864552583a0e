"""The editor that every tab uses."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QToolTip, QWidget

from explorer.core.marks import Change
from explorer.gui.editor.backdrops import Backdrops, Visible
from explorer.gui.editor.document_view import ExactEdit
from explorer.gui.editor.rows import Row, visible_rows
from explorer.gui.editor.token_description import CHANGES, describe_token, selected_tokens
from explorer.gui.state.refresh import is_showing
from explorer.gui.state.workspace import Selection, Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import tooltip

WHITESPACE = "editor.whitespace"


class Editor(ExactEdit):
    """The shared text, coloured by the vocabulary in `slot`. Any number of editors can show it at once."""

    hovered = Signal(object)  # the index of the token under the pointer, or None
    escaped = Signal()  # Esc was pressed
    looks_changed = Signal(object, object, bool)  # in view: looks, changes, and any split character

    def __init__(self, workspace: Workspace, slot: Slot, parent: QWidget | None = None) -> None:
        super().__init__(workspace, parent)
        self.slot = slot
        self._backdrops = Backdrops()
        self.shows_highlights = False  # those of `Workspace.highlight`
        self.overlays: list[Callable[[QPainter, list[Row]], None]] = []  # each paints behind the letters
        self._hovered: int | None = None
        self._zoom = 0.0
        self._in_view: object = None
        self.setAccessibleName(f"Text, coloured by vocabulary {slot.value}")
        self.setPlaceholderText("Type or paste text here, or drop a file.")
        self.document().setDocumentMargin(theme.MARGIN)
        workspace.want(slot, self)
        workspace.highlights_changed.connect(self.viewport().update)
        workspace.encoding_changed.connect(self._recolour)
        workspace.stretch_requested.connect(self._reveal_stretch)
        workspace.preferences.changed.connect(self._apply_preferences)
        theme.on_change(self._restyle)
        self._restyle()

    def reveal(self, offset: int) -> None:
        """Scroll, if need be, so that this offset is in view. The selection stays as it is."""
        rows = [row for row in visible_rows(self) if row.area.bottom() <= self.viewport().height()]
        if not any(row.holds(offset) for row in rows):
            self.scroll_to(offset, self.viewport().height() // self.fontMetrics().height() // 3)

    def token_at(self, point: QPointF) -> int | None:
        """The index of the token drawn at a point of the viewport."""
        row = self._row_at(point)
        if row is None:
            return None
        visible, found = self._visible([row]), None
        for i in visible.in_row(row):
            start, end = visible.starts[i], visible.ends[i]
            if start == end and abs(row.area.x() + row.x(start - row.start) - point.x()) <= 3:
                return visible.indices[i]
            if any(area.contains(point) for area in row.areas(start, end)):
                found = visible.indices[i]
        return found

    def describe_point(self, point: QPointF) -> list[str]:
        encoding, row, index = self.workspace.encoding(self.slot), self._row_at(point), self.token_at(point)
        if encoding is None or row is None:
            return []
        if index is not None:
            return describe_token(encoding, index)
        return [
            f"Text {CHANGES[Change(kind)]}"
            for start, end, kind in self._visible([row]).changes
            if kind in CHANGES and any(area.contains(point) for area in row.areas(start, end))
        ]

    def open_token(self, index: int | None = None) -> None:
        """Go to a token's row in the Merges tab; by default, the token at the caret."""
        encoding = self.workspace.encoding(self.slot)
        if encoding is not None:
            index = next(iter(selected_tokens(encoding, self._selection())), None) if index is None else index
            if index is not None and index < len(encoding):
                self.workspace.show_token(encoding.tokenizer, encoding.tokens(index, index + 1).ids[0])

    def paintEvent(self, event: QPaintEvent) -> None:
        rows = visible_rows(self)
        visible = self._visible(rows)
        with QPainter(self.viewport()) as painter:
            self._backdrops.paint(painter, rows, visible, self.workspace.preferences.get(WHITESPACE, True))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if rows and self.complete:
                self._paint_marks(painter, rows)
                for overlay in self.overlays:
                    overlay(painter, rows)
                self._paint_current(painter, rows, visible)
        super().paintEvent(event)
        in_view = set(visible.looks), {kind for *_, kind in visible.changes}, self._backdrops.split
        if in_view != self._in_view:
            self._in_view = in_view
            self.looks_changed.emit(*in_view)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            facts = self.describe_point(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip("\n".join(facts)), self)
            return True
        if event.type() == QEvent.Type.Leave:
            self._hover(None)
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._hover(None if event.buttons() else self.token_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self.keep_crlf_whole()
        linking = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if linking and (index := self.token_at(event.position())) is not None:
            self.open_token(index)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.angleDelta().y():
            self.workspace.preferences.zoom(1 if event.angleDelta().y() > 0 else -1)
        else:
            super().wheelEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, document, keys = QMenu(self), self.workspace.document, QKeySequence.StandardKey
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        index = self.token_at(QPointF(event.pos())) if event.reason() == event.Reason.Mouse else None
        menu.addAction("Show Token in Merges", partial(self.open_token, index))
        menu.addSeparator()
        selected = self.workspace.selection.start < self.workspace.selection.end
        for title, key, run, enabled in [
            ("Undo", keys.Undo, self.undo, document.can_undo),
            ("Redo", keys.Redo, self.redo, document.can_redo),
            ("Cut", keys.Cut, self.cut, selected),
            ("Copy", keys.Copy, self.copy, selected),
            ("Paste", keys.Paste, self.paste, True),
            ("Select All", keys.SelectAll, self.selectAll, True),
        ]:
            menu.addAction(title, QKeySequence(key), run).setEnabled(enabled)
        menu.addSeparator()
        menu.addActions(self.actions())
        menu.popup(event.globalPos())

    def _selection(self) -> Selection:
        """Picked tokens are vocabulary A's."""
        selection = self.workspace.selection
        return selection if self.slot is Slot.A else Selection(selection.anchor, selection.caret)

    def _visible(self, rows: list[Row]) -> Visible:
        if not rows:
            return Visible()
        encoding = self.workspace.latest_encoding(self.slot)
        return Visible.of(encoding, self.positions.text, rows[0].start, rows[-1].end)

    def _row_at(self, point: QPointF) -> Row | None:
        if not self.complete or self.workspace.encoding(self.slot) is None:
            return None
        return next((row for row in visible_rows(self) if row.area.contains(point)), None)

    def _paint_marks(self, painter: QPainter, rows: list[Row]) -> None:
        """Draw the highlights, between the tokens' colours and the text."""
        colors = theme.colors()
        if self.shows_highlights and self.workspace.highlights is not None:
            painter.fillRect(self.viewport().rect(), theme.faded(colors.base, 0.7))
            painter.setPen(colors.accent)
            painter.setBrush(theme.faded(colors.accent, 0.25))
            starts, ends = self.workspace.highlights
            for row in rows:
                for i in range(bisect_right(ends, row.start), bisect_left(starts, row.reach)):
                    outline(painter, row, int(starts[i]), int(ends[i]))

    def _paint_current(self, painter: QPainter, rows: list[Row], visible: Visible) -> None:
        encoding = self.workspace.encoding(self.slot)
        if encoding is None:
            return
        current = selected_tokens(encoding, self._selection())
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for index, color in [
            (self._hovered, theme.colors().muted),
            (current[0] if len(current) == 1 else None, theme.colors().accent),
        ]:
            if index is not None and visible.indices and visible.indices[0] <= index <= visible.indices[-1]:
                painter.setPen(QPen(color, 1.2))
                i = index - visible.indices[0]
                for row in rows:
                    outline(painter, row, visible.starts[i], visible.ends[i])

    def _hover(self, index: int | None) -> None:
        if index != self._hovered:
            self._hovered = index
            self.viewport().update()
            self.hovered.emit(index)

    def _recolour(self, slot: Slot) -> None:
        if slot is self.slot:
            self._hover(None)
        self.viewport().update()  # in Compare, the marks depend on the other slot too

    def _reveal_stretch(self, start: int, end: int) -> None:
        if is_showing(self):
            if self.complete:
                self.reveal(start)
            else:
                self.show_caret()

    def _apply_preferences(self) -> None:
        if (factor := self.workspace.preferences.zoom_factor) != self._zoom:
            self._zoom = factor
            font = theme.mono_font(1.25 * factor)
            self.setFont(font)
            self.setTabStopDistance(4 * QFontMetricsF(font).horizontalAdvance(" "))
            self._backdrops.clear()
        self.viewport().update()

    def _restyle(self) -> None:
        # The selection is a wash, so that the tokens under it still show.
        palette, colors = QPalette(), theme.colors()
        palette.setColor(QPalette.ColorRole.Highlight, theme.faded(colors.accent, 0.3))
        palette.setColor(QPalette.ColorRole.HighlightedText, colors.text)
        self.setPalette(palette)
        self._zoom = 0.0  # a new style sheet has put the first font back
        self._apply_preferences()


def outline(painter: QPainter, row: Row, start: int, end: int) -> None:
    for area in row.areas(start, end):
        painter.drawRoundedRect(QRectF(area.toRect()).adjusted(0.5, 1.5, -1, -1.5), 3, 3)
