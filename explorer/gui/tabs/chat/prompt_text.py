"""What the model receives, token by token: the messages in colour, the template in grey."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

import regex
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QLabel, QPlainTextEdit, QToolTip

from explorer.analysis.chat.layout import TEMPLATE, TOOLS
from explorer.analysis.chat.tables import source_of
from explorer.analysis.chat.tokens import NOT_PUBLIC, ChatTokens
from explorer.base.phrases import visible
from explorer.core.tokenizer import Tokenizer
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.chips import token_facts
from explorer.gui.widgets.labels import tooltip
from explorer.gui.widgets.token_colors import fill_and_edge, look_of

MAX_SHOWN = 3000  # tokens; all are counted and exported
_CLUSTER = regex.compile(r"\r|\X")


@dataclass(frozen=True)
class _TokenRun:
    """Tokens that are drawn as one, because a change of colour inside a cluster would break its shaping."""

    tokens: range
    text: str


def _runs(chat: ChatTokens) -> list[_TokenRun]:
    runs: list[_TokenRun] = []
    first = start = 0
    ends = chat.ends[:MAX_SHOWN].tolist()
    clusters = _CLUSTER.findall(chat.data[: max(ends, default=0)].decode(errors="ignore"))
    breaks = set(accumulate(len(cluster.encode()) for cluster in clusters))
    for index, end in enumerate(ends):
        if end > start and end in breaks:
            text = "".join(map(_shown, chat.data[start:end].decode()))
            runs.append(_TokenRun(range(first, index + 1), text))
            first, start = index + 1, end
    return runs


def _shown(character: str) -> str:
    if character == "\n":
        return "↵\n"
    return character if character.isprintable() or character in "\u200c\u200d" else visible(character)


def _style(owner: int, look: int = 0, *, darker: bool = False, trained: bool = False) -> QTextCharFormat:
    """A message's token has its own `look`. `darker` sets a token apart from a neighbour of its colour."""
    style, colors = QTextCharFormat(), theme.colors()
    if owner >= 0:
        fill, edge = fill_and_edge(look, colors)
        style.setBackground(theme.faded(edge, 0.6) if darker else fill)
    elif owner == TEMPLATE:
        style.setBackground(theme.faded(colors.faint, 0.26 if darker else 0.1))
        style.setForeground(colors.muted)
    else:
        style.setBackground(theme.faded(colors.special, 0.18 if darker else 0.07))
    style.setFontItalic(owner < 0)
    style.setFontUnderline(trained)
    return style


def _legend(chat: ChatTokens) -> str:
    """A sample of each style that the chat has, as rich text."""
    entries = [("Messages", _style(0)), ("Template", _style(TEMPLATE, darker=True))]
    if (chat.owners < TEMPLATE).any():
        entries.append(("Tools" if chat.tool_tokens else "Documents", _style(TOOLS, darker=True)))
    samples = [
        f'<span style="background-color:{style.background().color().name(QColor.NameFormat.HexArgb)};'
        f'font-style:{"italic" if style.fontItalic() else "normal"}">&nbsp;{title}&nbsp;</span>'
        for title, style in entries
    ]
    if chat.trained_tokens:
        samples.append(f"<u>Trained on</u>{', as the template marks it' * chat.marked}")
    return " &nbsp; ".join(samples)


class ChatText(QPlainTextEdit):
    """A click, or Enter at the caret, opens a token in the Merges tab."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName("What the model receives")
        self._workspace = workspace
        self._shown: tuple[Tokenizer, ChatTokens] | None = None
        self._runs: list[_TokenRun] = []
        self._ends: list[int] = []
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.setFont(theme.mono_font(1.1))
        option = self.document().defaultTextOption()
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)  # or Arabic would turn the template round
        self.document().setDefaultTextOption(option)
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        theme.on_change(self._fill)

    def show_chat(self, tokenizer: Tokenizer, chat: ChatTokens | None) -> None:
        self._shown = None if chat is None else (tokenizer, chat)
        self._fill()

    def _fill(self) -> None:
        scrolled = self.verticalScrollBar().value()
        self.clear()
        self._runs, self._ends = [], []
        self.legend.setText(_legend(self._shown[1]) if self._shown else "")
        if self._shown is None:
            return
        (tokenizer, chat), colors = self._shown, theme.colors()
        added = {token.id for token in tokenizer.added.tokens} | {NOT_PUBLIC}
        cursor = QTextCursor(self.document())
        self._runs = _runs(chat)
        cursor.beginEditBlock()
        previous, darker = None, False
        for run in self._runs:
            last = run.tokens[-1]
            owner = int(chat.owners[last])
            look = look_of(tokenizer, int(chat.ids[last])) if owner >= 0 else owner
            previous, darker = look, look == previous and not darker
            style = _style(owner, look, darker=darker, trained=bool(chat.assistant_mask[last]))
            if int(chat.ids[last]) in added:
                style.setForeground(colors.special)
            cursor.insertText(run.text, style)
            self._ends.append(cursor.position())
        if len(chat) > MAX_SHOWN:
            cursor.insertText(
                f"\n… and {len(chat) - MAX_SHOWN:,} more tokens, all counted", QTextCharFormat()
            )
        cursor.endEditBlock()
        self.verticalScrollBar().setValue(scrolled)

    def _tokens_at(self, position: int | None) -> range:
        at = len(self._runs) if position is None else bisect_right(self._ends, position)
        return self._runs[at].tokens if at < len(self._runs) else range(0)

    def _position_at(self, point: QPoint) -> int | None:
        cursor = self.cursorForPosition(point)
        caret = self.cursorRect(cursor)
        if abs(point.x() - caret.x()) > 2 * caret.height() or point.y() > caret.bottom():
            return None
        return cursor.position() - (point.x() < caret.x())

    def open_token(self, index: int) -> None:
        if self._shown and (id := int(self._shown[1].ids[index])) != NOT_PUBLIC:
            self._workspace.show_token(self._shown[0], id)

    def _open(self, position: int | None) -> None:
        if tokens := self._tokens_at(position):
            self.open_token(tokens[-1])

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and self._shown:
            (tokenizer, chat), lines = self._shown, []
            for index in self._tokens_at(self._position_at(event.pos()))[:8]:
                id, owner = int(chat.ids[index]), int(chat.owners[index])
                facts = ["id not public"] if id == NOT_PUBLIC else token_facts(tokenizer, id)[:2]
                lines.append(", ".join([*facts, source_of(owner)]))
            QToolTip.showText(event.globalPos(), tooltip("\n".join(lines)), self)
            return True
        return super().viewportEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self._open(self._position_at(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.textCursor().position())
        else:
            super().keyPressEvent(event)
