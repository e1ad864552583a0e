"""Edit a conversation as messages, or as JSON."""

from dataclasses import replace

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QToolButton,
    QWidget,
)

from explorer.analysis.chat.conversation import Conversation, Message, content_of
from explorer.base.errors import ExplorerError
from explorer.gui.widgets import theme
from explorer.gui.widgets.layouts import column, holding, row

ROLES = ("system", "user", "assistant")
MAX_BOXES = 60  # a longer conversation is edited as JSON
_LINES = 2, 12
# Qt would turn each of these into a line feed, so a box that is given one shows its symbol instead.
_SYMBOLS = {"\r": "␍", "\u2029": "⸿", "\ufdd0": "⸎", "\ufdd1": "⸏"}


class TextBox(QPlainTextEdit):
    """A text field that returns exactly the characters that were typed or pasted."""

    def __init__(self, name: str, text: str = "") -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self._standing_in: dict[str, str] = {}
        self.set_text(text)

    def set_text(self, text: str) -> None:
        self._standing_in.clear()
        self.setPlainText(self._shown(text))

    def text(self) -> str:
        return self.document().toRawText().translate(str.maketrans({"\u2029": "\n", **self._standing_in}))

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(self._shown(source.text()))

    def _shown(self, text: str) -> str:
        for character, symbol in _SYMBOLS.items():
            if character in text:
                self._standing_in[symbol] = character
                text = text.replace(character, symbol)
        return text


class _MessageBox(QWidget):
    """Edits one message's role and content. Its other fields, such as tool calls, are kept."""

    def __init__(self, message: Message) -> None:
        super().__init__()
        self._message = message
        self.role = QComboBox()
        self.role.setAccessibleName("Role")
        self.role.addItems(list(dict.fromkeys([*ROLES, message["role"]])))
        self.role.setCurrentText(message["role"])
        self.content = TextBox("Message", content_of(message))
        if isinstance(message.get("content"), list):
            self.content.setReadOnly(True)
            self.content.setToolTip("This message is in parts. Edit it as JSON.")
        self.remove = theme.set_role(QToolButton(), "quiet")
        self.remove.setText("×")
        self.remove.setAccessibleName("Remove the message")
        self.content.document().documentLayout().documentSizeChanged.connect(self._fit)
        column(row(self.role, None, self.remove), self.content, on=self, gap=3)
        self._fit()

    def message(self) -> Message:
        text = self.content.text()
        content = {} if text == content_of(self._message) else {"content": text}
        return {**self._message, "role": self.role.currentText(), **content}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        lines = min(max(round(self.content.document().size().height()), _LINES[0]), _LINES[1])
        self.content.setFixedHeight(
            lines * (self.content.fontMetrics().lineSpacing() + 4) + 16
        )  # tall scripts


class ChatEditor(QTabWidget):
    changed = Signal()

    def __init__(self, conversation: Conversation) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Conversation")
        self.boxes: list[_MessageBox] = []
        self._rest = conversation
        self.add_button = QPushButton("Add message")
        self.add_button.clicked.connect(self.add_message)
        self._list = column()
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setAccessibleName("Messages")
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        page = column(self._list, row(self.add_button, None), None)
        page.setContentsMargins(0, theme.GAP, 4, 0)
        self._scroll.setWidget(holding(page))
        self.json = TextBox("Messages as JSON")
        self.json.setFont(theme.mono_font())
        self.json.setPlaceholderText('[{"role": "user", "content": "Hi"}]')
        self.addTab(self._scroll, "Messages")
        self.addTab(self.json, "JSON")
        self._set_boxes(conversation)
        self._json_is_newer = False
        self.json.textChanged.connect(self._json_edited)
        self.currentChanged.connect(self._switched)

    def conversation(self) -> Conversation:
        """Raises `ExplorerError` while the JSON is not a conversation."""
        if self._json_is_newer:
            return Conversation.parse(self.json.text())
        return replace(self._rest, messages=tuple(box.message() for box in self.boxes))

    def set_json(self, text: str) -> None:
        """As one edit of the JSON, which Undo takes back."""
        self.setCurrentWidget(self.json)
        self.json.selectAll()
        source = QMimeData()
        source.setText(text)
        self.json.insertFromMimeData(source)

    def add_message(self) -> None:
        self.setCurrentWidget(self._scroll)
        if self.currentWidget() is self._scroll:
            answering = self.boxes[-1].role.currentText() == "user"
            self._add({"role": "assistant" if answering else "user", "content": ""}).content.setFocus()
            self.changed.emit()

    def _add(self, message: Message) -> _MessageBox:
        box = _MessageBox(message)
        box.role.currentIndexChanged.connect(self.changed)
        box.content.textChanged.connect(self.changed)
        box.remove.clicked.connect(lambda: self._remove(box))
        self._list.addWidget(box)
        self.boxes.append(box)
        self._allow_removal()
        return box

    def _remove(self, box: _MessageBox) -> None:
        self.boxes.remove(box)
        box.deleteLater()
        self._allow_removal()
        self.changed.emit()

    def _allow_removal(self) -> None:
        for box in self.boxes:
            box.remove.setEnabled(len(self.boxes) > 1)

    def _set_boxes(self, conversation: Conversation) -> None:
        for box in self.boxes:
            box.hide()
            box.deleteLater()
        self.boxes, self._rest = [], conversation
        for message in conversation.messages:
            self._add(message)

    def _json_edited(self) -> None:
        self._json_is_newer = True
        self.changed.emit()

    def _switched(self) -> None:
        if self.currentWidget() is self.json:
            if not self._json_is_newer:
                self.json.set_text(self.conversation().json())
            return
        try:
            conversation = self.conversation()
        except ExplorerError:
            conversation = None
        if conversation is None or len(conversation.messages) > MAX_BOXES:
            self.setCurrentWidget(self.json)  # what was typed is not thrown away
            return
        self._set_boxes(conversation)
        self._json_is_newer = False
