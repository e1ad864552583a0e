"""Everything that decides a prompt: the request, the template, its variables, and how the prompt ends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from explorer.analysis.chat.conversation import Conversation
from explorer.analysis.chat.layout import Variable
from explorer.analysis.chat.template_sources import read_template
from explorer.gui.reports.template_choice import TemplateChoice
from explorer.gui.state.preferences import Preferences
from explorer.gui.tabs.chat.editor import ChatEditor
from explorer.gui.tabs.chat.variables import VariableForm
from explorer.gui.widgets.fields import captioned, choice
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, holding, row, scrolling
from explorer.gui.widgets.remember import remember

_REQUEST, _VARIABLES, _TEMPLATE, _ENDING = "chat.request", "chat.variables", "chat.template", "chat.ending"
_ENDINGS: dict[str, Mapping[str, bool]] = {
    "Automatic": {},
    "Start a reply": {"add_generation_prompt": True, "continue_final_message": False},
    "Training example": {"add_generation_prompt": False, "continue_final_message": False},
    "Continue the last message": {"add_generation_prompt": False, "continue_final_message": True},
}
_VISIBLE_VARIABLES = 4


@dataclass(frozen=True)
class ChatJob:
    """The inputs at one moment, to be read off the GUI thread."""

    request: Conversation | str
    ending: Mapping[str, bool]
    variables: Mapping[str, Any]
    template_file: str
    template_name: str

    def conversation(self) -> Conversation:
        read = Conversation.of(self.request)
        return replace(read, options={**read.options, **self.ending}).with_variables(self.variables)

    def template(self) -> str | None:
        """Jinja source, a template's name, or None for each model's own choice."""
        return read_template(self.template_file) if self.template_file else self.template_name or None


class ChatInputs(QWidget):
    """What the user writes is kept in `drafts`, and their choices in `preferences`."""

    changed = Signal()

    def __init__(self, drafts: Preferences, preferences: Preferences) -> None:
        super().__init__()
        self.editor = ChatEditor()
        self.editor.restore(drafts.get(_REQUEST, {}))
        self.variables = VariableForm(drafts.get(_VARIABLES, {}))
        self.template = TemplateChoice(preferences, _TEMPLATE, "Automatic", "file:")
        self.ending = choice("Ending", {title: title for title in _ENDINGS}, characters=8)
        remember(preferences, _ENDING, self.ending)
        self._scroll = scrolling(self.variables, "Template variables")
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._variables_part = holding(column(label("Template variables", "heading"), self._scroll, gap=4))
        template_help = "Automatic: the model's own template, or its tool_use template if there are tools"
        ending_help = "Automatic: as the request says; or else a reply is started, unless one comes last"
        choices = row(
            (_stretched("Template", self.template, template_help), 1),
            (_stretched("Ending", self.ending, ending_help), 1),
        )
        column((self.editor, 1), self._variables_part, choices, on=self)
        self.offer_variables([])

        self.editor.changed.connect(lambda: drafts.set(_REQUEST, self.editor.draft()))
        self.variables.changed.connect(lambda: drafts.set(_VARIABLES, self.variables.typed))
        for part in (self.editor, self.variables, self.template):
            part.changed.connect(self.changed)
        self.ending.currentIndexChanged.connect(self.changed)

    def job(self) -> ChatJob:
        ending, template = _ENDINGS[self.ending.currentText()], self.template
        return ChatJob(self.editor.request(), ending, self.variables.values(), template.file, template.name)

    def offer_variables(self, variables: Sequence[Variable]) -> None:
        self.variables.show_variables(variables)
        controls = list(self.variables.controls.values())[:_VISIBLE_VARIABLES]
        self._scroll.setFixedHeight(sum(control.sizeHint().height() + 4 for control in controls) + 4)
        self._variables_part.setVisible(bool(controls))


def _stretched(caption: str, control: QWidget, help: str) -> QWidget:
    control.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return captioned(caption, control, help)
