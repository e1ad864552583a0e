"""The list of ids under the editor. Only the cells in view exist, so millions of tokens cost nothing."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication

from explorer.analysis.id_lists import IdFormat, decode_pasted, spell_tokens
from explorer.base.phrases import visible
from explorer.core.text import whole_characters
from explorer.gui.editor import token_styles
from explorer.gui.editor.token_description import describe_token, selected_tokens
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import action
from explorer.gui.widgets.labels import isolated
from explorer.gui.widgets.layouts import own_viewport, reserve_scroll_bar

if TYPE_CHECKING:
    from explorer.core.live import LiveEncoding

Key = Qt.Key
_PADDING = 4


class IdList(QAbstractScrollArea):
    """Each token's id under its text. Picking tokens here selects their text, and the other way round."""

    hovered = Signal(object)  # a token's index, or None

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        own_viewport(self)
        self._workspace = workspace
        self._anchor = self._current = 0
        self._cells: dict[tuple[int, int, float], QPixmap] = {}
        self.task = workspace.worker.task(self)
        self.task.failed.connect(lambda error: workspace.notify(str(error), "error"))
        self.copy_actions = [
            action(self, "Copy as &Ids", self.copy, "Ctrl+Shift+C"),
            action(self, "Copy as &JSON", partial(self.copy, IdFormat.JSON)),
            action(self, "Copy as Token &Strings", partial(self.copy, IdFormat.STRINGS)),
        ]
        self.paste_action = action(self, "Paste I&ds", self.paste, "Ctrl+Shift+V")
        self.paste_action.setToolTip(
            "Decode the list or log line of ids on the clipboard, and insert their text"
        )
        show = action(self, "Show Token in Merges", self._open)
        self.addActions([show, *self.copy_actions, self.paste_action])
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setAccessibleName("Token ids")
        self.setFont(theme.mono_font(0.95))
        theme.set_role(self, "field")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        reserve_scroll_bar(self)
        workspace.want(Slot.A, self)
        workspace.watch(self, self._refresh, workspace.encoding_changed, workspace.selection_changed)
        workspace.vocabulary_changed.connect(self._forget_cells)
        theme.on_change(self._forget_cells)

    @property
    def _encoding(self) -> "LiveEncoding | None":
        return self._workspace.encoding(Slot.A)

    def selected(self) -> range:
        encoding = self._encoding
        return range(0) if encoding is None else selected_tokens(encoding, self._workspace.selection)

    def pick(self, index: int, *, extend: bool = False) -> None:
        """Select this token, or with `extend` all from the last one picked."""
        encoding = self._encoding
        if not encoding:
            return
        self._current = min(max(index, 0), len(encoding) - 1)
        self._anchor = min(self._anchor, len(encoding) - 1) if extend else self._current
        first, last = sorted((self._anchor, self._current))
        start, end = encoding.tokens(first, first + 1).starts[0], encoding.tokens(last, last + 1).ends[0]
        self._workspace.select(start, end, range(first, last + 1))
        moving = int(start if self._current == first else end)
        self._workspace.stretch_requested.emit(moving, moving)

    def copy(self, form: IdFormat = IdFormat.IDS) -> None:
        """The selected tokens, or all of them if nothing is selected."""
        workspace = self._workspace
        encoding, selection = self._encoding, workspace.selection
        if encoding is None:
            workspace.notify("Nothing was copied: the tokens of this text are not known yet.", "warning")
            return
        selecting = selection.tokens or selection.start < selection.end
        chosen = self.selected() if selecting else range(len(encoding))
        self.task.start(
            lambda progress: spell_tokens(
                encoding.tokenizer, encoding.tokens(chosen.start, chosen.stop).ids, form, progress
            ),
            QApplication.clipboard().setText,
            patience=0.05,
        )

    def paste(self) -> None:
        tokenizer, pasted = self._workspace.tokenizer(Slot.A), QApplication.clipboard().text()
        if tokenizer:
            self.task.start(lambda _: decode_pasted(tokenizer, pasted), self._insert, patience=0.05)

    def selectAll(self) -> None:
        self.pick(0)
        self.pick(len(self._encoding or ()), extend=True)

    def cell(self, index: int) -> QRectF:
        """Where a token is in the viewport."""
        size = self._cell_size()
        line, place = divmod(index, self._columns())
        top = _PADDING + (line - self.verticalScrollBar().value()) * size.height()
        return QRectF(_PADDING + place * size.width(), top, size.width(), size.height())

    def minimumSizeHint(self) -> QSize:
        return self._cell_size() + QSize(20, 2 * _PADDING + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        encoding, colors = self._encoding, theme.colors()
        with QPainter(self.viewport()) as painter:
            if not encoding:
                painter.setFont(QApplication.font())
                painter.setPen(colors.muted)
                if not self._workspace.text.size:
                    hint = "The ids of your text appear here. Paste ids to decode them."
                    painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, hint)
                return
            columns, size, selected = self._columns(), self._cell_size(), self.selected()
            first = min(self.verticalScrollBar().value() * columns, len(encoding))
            tokens = encoding.tokens(first, min(first + columns * (self._lines() + 1), len(encoding)))
            ids, cells = tokens.ids.tolist(), {}
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colors.accent, 1.2) if len(selected) == 1 else Qt.PenStyle.NoPen)
            painter.setBrush(colors.selection)
            for index in range(max(first, selected.start), min(first + len(ids), selected.stop)):
                painter.drawRoundedRect(self.cell(index).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            width, height, scale = size.width(), size.height(), token_styles.scale_of(painter)
            for i, look in enumerate(token_styles.looks_of(encoding.tokenizer, ids, tokens.marks.tolist())):
                key = ids[i], look, scale
                cells[key] = picture = self._cells.get(key) or self._draw_cell(encoding, *key)
                painter.drawPixmap(_PADDING + i % columns * width, _PADDING + i // columns * height, picture)
            self._cells = cells

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hovered.emit(None)
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if index is not None and (
            event.button() == Qt.MouseButton.LeftButton or index not in self.selected()
        ):
            self.pick(index, extend=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if index is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.pick(index, extend=True)
        self.hovered.emit(None if event.buttons() else index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._index_at(event.position()) is not None:
            self._open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        line, everything = self._columns(), len(self._encoding or ())
        steps = {
            Key.Key_Left: -1,
            Key.Key_Right: 1,
            Key.Key_Up: -line,
            Key.Key_Down: line,
            Key.Key_PageUp: -line * self._lines(),
            Key.Key_PageDown: line * self._lines(),
            Key.Key_Home: -everything,
            Key.Key_End: everything,
        }
        if event.key() in steps:
            extend = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self.pick(self._current + steps[Key(event.key())], extend=extend)
        elif event.key() in (Key.Key_Return, Key.Key_Enter):
            self._open()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.selectAll()
        else:
            super().keyPressEvent(event)

    def _cell_size(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance("0" * 9) + 2 * _PADDING, 2 * metrics.height() + _PADDING)

    def _columns(self) -> int:
        return max(1, (self.viewport().width() - _PADDING) // self._cell_size().width())

    def _lines(self) -> int:
        return max(1, (self.viewport().height() - _PADDING) // self._cell_size().height())

    def _index_at(self, point: QPointF) -> int | None:
        size, columns = self._cell_size(), self._columns()
        line = int(point.y() - _PADDING) // size.height() + self.verticalScrollBar().value()
        index = line * columns + min(max(int(point.x() - _PADDING) // size.width(), 0), columns - 1)
        return index if 0 <= index < len(self._encoding or ()) else None

    def _draw_cell(self, encoding: "LiveEncoding", id: int, look: int, scale: float) -> QPixmap:
        size, font = self._cell_size(), self.font()
        metrics, text = QFontMetrics(font), visible(encoding.tokenizer.token_text(id)[:40])
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, size.width() - 2 * _PADDING + 1)
        width = min(metrics.horizontalAdvance(text) + 2 * _PADDING, size.width() - 2)
        chip = QRectF((size.width() - width + 1) // 2, 3, width, metrics.height())
        picture = token_styles.blank_picture(size.width(), size.height(), scale)
        with QPainter(picture) as painter:
            token_styles.paint_token(painter, chip, look)
            painter.setFont(font)
            painter.setPen(theme.colors().text)
            painter.drawText(chip.adjusted(-2, 0, 1, 0), Qt.AlignmentFlag.AlignCenter, isolated(text))
            painter.setFont(self.font())
            painter.setPen(theme.colors().muted)
            under = QRectF(0, chip.bottom(), size.width(), metrics.height())
            painter.drawText(under, Qt.AlignmentFlag.AlignCenter, str(id))
        return picture

    def _forget_cells(self) -> None:
        self._cells.clear()

    def _refresh(self) -> None:
        encoding, selected, bar = self._encoding, self.selected(), self.verticalScrollBar()
        self.viewport().update()
        if encoding is None:
            return
        columns, lines = self._columns(), self._lines()
        bar.setRange(0, max(0, -(-len(encoding) // columns) - lines))
        bar.setPageStep(lines)
        if selected:
            selection = self._workspace.selection
            if selection.tokens is None:
                ends = selected[0], selected[-1]
                self._anchor, self._current = ends if selection.anchor <= selection.caret else ends[::-1]
            line = self._current // columns
            bar.setValue(min(max(bar.value(), line - lines + 1), line))
            if self.hasFocus():
                self.setAccessibleDescription(", ".join(describe_token(encoding, selected[0])))

    def _open(self) -> None:
        if (encoding := self._encoding) and (selected := self.selected()):
            id = encoding.tokens(selected[0], selected[0] + 1).ids[0]
            self._workspace.show_token(encoding.tokenizer, id)

    def _insert(self, decoded: tuple[str, str]) -> None:
        workspace, (text, caveat) = self._workspace, decoded
        start, end = whole_characters(workspace.text, workspace.selection.start, workspace.selection.end)
        if workspace.replace(start, end, text):
            workspace.show_stretch(start, workspace.selection.caret)
            if caveat:
                workspace.notify(caveat, "warning")
