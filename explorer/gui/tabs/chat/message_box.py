"""The fields of one message: its role, reasoning, text and tool calls."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QMenu, QWidget

from explorer.analysis.chat.conversation import Message, content_of, media_kind
from explorer.analysis.chat.requests import is_text
from explorer.gui.tabs.chat.text_box import GrowingBox
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import menu_button, symbol_button
from explorer.gui.widgets.labels import label, named
from explorer.gui.widgets.layouts import column, holding, row

ROLES = ("system", "user", "assistant", "tool")


class CallBox(QFrame):
    """Edits a tool call's name and arguments. Its other fields, such as its id, are kept."""

    def __init__(self, call: Mapping[str, Any], remove: "Callable[[CallBox], None]") -> None:
        super().__init__()
        theme.set_role(self, "card")
        self._call, arguments = call, call["function"]["arguments"]
        self._given = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        self.name = named(QLineEdit(call["function"]["name"]), "Name of the function")
        self.arguments = GrowingBox("Arguments as JSON", self._given)
        self.remove = symbol_button("×", "Remove the tool call", lambda: remove(self))
        for field in (self.name, self.arguments):
            field.setFont(theme.mono_font())
        heading = row(label("Calls", "muted"), (self.name, 1), self.remove)
        column(heading, self.arguments, on=self, margin=6, gap=4)

    def call(self) -> Mapping[str, Any]:
        edited = {} if self.arguments.text() == self._given else {"arguments": self.arguments.text()}
        return {**self._call, "function": {**self._call["function"], "name": self.name.text(), **edited}}


class MessageBox(QWidget):
    """Fields that it does not show, such as a name, are kept."""

    changed = Signal()

    def __init__(self, message: Message, remove: "Callable[[MessageBox], None]") -> None:
        super().__init__()
        self._message = message
        self.calls: list[CallBox] = []
        self.role = named(QComboBox(), "Role")
        self.role.addItems(list(dict.fromkeys([*ROLES, message["role"]])))
        self.role.setCurrentText(message["role"])
        self.cost = label("", "muted")
        self.content = GrowingBox("Message", content_of(message))
        self.content.setPlaceholderText("No text")
        self.reasoning = GrowingBox("Reasoning", str(message.get("reasoning_content", "")))
        self._reasoning_row = holding(row(label("Reasoning", "muted"), (self.reasoning, 1)))
        menu = QMenu(self)
        menu.addAction("Tool Call", self.add_call)
        menu.addAction("Reasoning", self._add_reasoning)
        self._more = named(menu_button("Add", menu), "Add to the message")
        self.remove = symbol_button("×", "Remove the message", lambda: remove(self))
        self._call_list = column(gap=4)
        heading = row(self.role, self._more, None, self.cost, self.remove)
        layout = column(heading, self._reasoning_row, self.content, self._call_list, on=self, gap=4)
        if kinds := [media_kind(part) for part in self._other_parts()]:
            layout.addWidget(label(f"Not counted: {', '.join(kinds)}", "muted", wrap=True))
        for call in message.get("tool_calls", ()):
            self._add_call(call)
        self._reasoning_row.setVisible("reasoning_content" in message)
        self._role_changed()
        self.role.currentIndexChanged.connect(self._role_changed)
        self.content.textChanged.connect(self.changed)
        self.reasoning.textChanged.connect(self.changed)

    def message(self) -> Message:
        message = {**self._message, "role": self.role.currentText()}
        if (text := self.content.text()) != content_of(self._message):
            others = self._other_parts()
            message["content"] = [*others, {"type": "text", "text": text}] if others else text
        if (thought := self.reasoning.text()) != str(self._message.get("reasoning_content", "")):
            message["reasoning_content"] = thought
        if self.calls:
            return {**message, "tool_calls": [box.call() for box in self.calls]}
        message.pop("tool_calls", None)
        message.setdefault("content", "")
        return message

    def add_call(self) -> None:
        id = f"call{len(self.calls) + 1:05}"  # nine letters and digits, as Mistral's templates demand
        call = {"id": id, "type": "function", "function": {"name": "my_function", "arguments": {}}}
        name = self._add_call(call).name
        name.selectAll()
        name.setFocus()
        self.changed.emit()

    def _other_parts(self) -> list[Any]:
        content = self._message.get("content")
        return [part for part in content if not is_text(part)] if isinstance(content, list) else []

    def _add_call(self, call: Mapping[str, Any]) -> CallBox:
        box = CallBox(call, self._remove_call)
        box.name.textChanged.connect(self.changed)
        box.arguments.textChanged.connect(self.changed)
        self._call_list.addWidget(box)
        self.calls.append(box)
        return box

    def _remove_call(self, box: CallBox) -> None:
        self.calls.remove(box)
        box.deleteLater()
        self.changed.emit()

    def _add_reasoning(self) -> None:
        self._reasoning_row.show()
        self.reasoning.setFocus()

    def _role_changed(self) -> None:
        self._more.setVisible(self.role.currentText() == "assistant")
        self.changed.emit()
