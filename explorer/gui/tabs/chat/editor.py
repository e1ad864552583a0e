"""Edit a request as messages and tools, or as JSON."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QMimeData, Qt, QTimer, Signal
from PySide6.QtWidgets import QTabWidget

from explorer.analysis.chat.conversation import Conversation, Message
from explorer.analysis.chat.requests import standard_tools
from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted
from explorer.gui.tabs.chat.message_box import MessageBox
from explorer.gui.tabs.chat.text_box import GrowingBox, TextBox
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import button, symbol_button
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, holding, row, scrolling

MAX_BOXES = 60  # a longer conversation is edited as JSON
_FIRST = Conversation(({"role": "user", "content": "Hi"},))
_FIRST_TOOL = {
    "type": "function",
    "function": {
        "name": "my_function",
        "description": "What it does.",
        "parameters": {"type": "object", "properties": {"query": {"type": "string"}}},
    },
}


def _tools_json(tools: Sequence[Any]) -> str:
    return json.dumps(tools, ensure_ascii=False, indent=2) if tools else ""


class ChatEditor(QTabWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Conversation")
        self.boxes: list[MessageBox] = []
        self._rest = _FIRST  # holds the keys that have no field
        self._json_is_newer = False
        self.add_button = button("Add Message", self.add_message)
        self.tools_button = button("Add Tools", self.add_tools)
        self.tools, self.tools_cost = GrowingBox("Tool definitions as JSON"), label("", "muted")
        remove_tools = symbol_button("×", "Remove the tools", lambda: self._show_tools(""))
        heading = row(label("Tools", "heading"), None, self.tools_cost, remove_tools)
        self._tools_part = holding(column(heading, self.tools, gap=4))
        self._list = column(gap=12)
        page = column(self._list, row(self.add_button, self.tools_button, None), self._tools_part, None)
        page.setContentsMargins(0, theme.GAP, 4, 0)
        self._scroll = scrolling(holding(page), "Messages")
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.json = TextBox("Request as JSON")
        self.json.setPlaceholderText(
            "Paste a request: OpenAI's, Anthropic's, a ShareGPT row or a list of messages"
        )
        for field in (self.tools, self.json):
            field.setFont(theme.mono_font())
        self.addTab(self._scroll, "Messages")
        self.addTab(self.json, "JSON")
        self._set_boxes(_FIRST)
        self.json.textChanged.connect(self._json_edited)
        self.tools.textChanged.connect(self.changed)
        self.currentChanged.connect(self._switched)
        self.changed.connect(self.show_costs)

    def request(self) -> Conversation | str:
        """The conversation, or its JSON, yet to be read. Raises `ExplorerError` while the tools are wrong."""
        if self._json_is_newer:
            return self.json.text()
        try:
            tools = json.loads(self.tools.text().strip() or "[]")
        except (ValueError, RecursionError) as error:
            raise ExplorerError(f"The tools are not JSON: {error}. Correct or remove them.") from None
        return replace(self._without_tools(), tools=tuple(standard_tools({"tools": tools})))

    def draft(self) -> dict[str, Any]:
        """All that was written, valid or not, for `restore`."""
        if self._json_is_newer:
            return {"json": self.json.text()}
        return {"json": self._without_tools().json(), "tools": self.tools.text()}

    def restore(self, draft: Mapping[str, Any]) -> None:
        if isinstance(draft.get("json"), str):
            self.setCurrentWidget(self.json)
            self.json.set_text(draft["json"])
        if isinstance(draft.get("tools"), str) and self.show_messages():
            self._show_tools(draft["tools"])

    def set_json(self, text: str) -> None:
        """As one edit of the JSON, which Undo takes back."""
        self.setCurrentWidget(self.json)
        self.json.selectAll()
        source = QMimeData()
        source.setText(text)
        self.json.insertFromMimeData(source)

    def show_messages(self) -> bool:
        """Switch to the message fields, if the JSON allows it."""
        self.setCurrentWidget(self._scroll)
        return self.currentWidget() is self._scroll

    def show_costs(self, messages: Sequence[int] = (), tools: int | None = None) -> None:
        """The tokens of each message and of the tools. With no arguments, it takes them away."""
        for index, box in enumerate(self.boxes):
            box.cost.setText(counted(messages[index], "token") if index < len(messages) else "")
        self.tools_cost.setText("" if tools is None else counted(tools, "token"))

    def add_message(self) -> None:
        if self.show_messages():
            last = self.boxes[-1].message()
            message = {"role": "assistant" if last["role"] in ("user", "tool") else "user", "content": ""}
            if calls := last.get("tool_calls"):
                message |= {"role": "tool", "tool_call_id": calls[0].get("id", "")}
            self._add(message).content.setFocus()
            QTimer.singleShot(0, self, lambda: self._scroll.ensureWidgetVisible(self.add_button))
            self.changed.emit()

    def add_tools(self) -> None:
        if self.show_messages():
            self._show_tools(self.tools.text() or _tools_json([_FIRST_TOOL]))
            self.tools.setFocus()

    def _without_tools(self) -> Conversation:
        return replace(self._rest, messages=tuple(box.message() for box in self.boxes), tools=())

    def _show_tools(self, text: str) -> None:
        self.tools.set_text(text)
        self._tools_part.setVisible(bool(text))
        self.tools_button.setVisible(not text)

    def _add(self, message: Message) -> MessageBox:
        box = MessageBox(message, self._remove)
        box.changed.connect(self.changed)
        self._list.addWidget(box)
        self.boxes.append(box)
        self._allow_removal()
        return box

    def _remove(self, box: MessageBox) -> None:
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
        self._show_tools(_tools_json(conversation.tools))

    def _json_edited(self) -> None:
        self._json_is_newer = True
        self.changed.emit()

    def _switched(self) -> None:
        """A page is left only if the other can show all of it, so that nothing typed is thrown away."""
        to_json = self.currentWidget() is self.json
        if to_json == self._json_is_newer:
            return
        with suppress(ExplorerError):
            conversation = Conversation.of(self.request())
            if to_json:
                self.json.set_text(conversation.json())
                return
            if len(conversation.messages) <= MAX_BOXES:
                self._set_boxes(conversation)
                self._json_is_newer = False
                self.changed.emit()
                return
        self.setCurrentWidget(self._scroll if to_json else self.json)
