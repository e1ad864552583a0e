"""Everything that decides a prompt: the request, the template, its variables, and how the prompt ends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QFrame, QScrollArea, QSizePolicy, QWidget

from explorer.analysis.chat.conversation import Conversation
from explorer.analysis.chat.formatter import read_template
from explorer.analysis.chat.layout import Variable
from explorer.gui.state.preferences import Preferences
from explorer.gui.tabs.chat.editor import ChatEditor
from explorer.gui.tabs.chat.variables import VariableForm
from explorer.gui.widgets.fields import captioned, choice, choose
from explorer.gui.widgets.labels import label, named
from explorer.gui.widgets.layouts import column, holding, row
from explorer.gui.widgets.remember import remember

_REQUEST, _VARIABLES, _TEMPLATE, _ENDING = "chat.request", "chat.variables", "chat.template", "chat.ending"
_NAME, _FILE, _ASK = "name:", "file:", "ask"  # how a template choice starts; an empty one is automatic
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
    template_choice: str

    def conversation(self) -> Conversation:
        read = Conversation.of(self.request)
        return replace(read, options={**read.options, **self.ending}).with_variables(self.variables)

    def template(self) -> str | None:
        """Jinja source, a template's name, or None for each model's own choice."""
        if self.template_choice.startswith(_FILE):
            return read_template(self.template_choice.removeprefix(_FILE))
        return self.template_choice.removeprefix(_NAME) or None


class ChatInputs(QWidget):
    """What the user writes is kept in `drafts`, and their choices in `preferences`."""

    changed = Signal()

    def __init__(self, drafts: Preferences, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self._names: Sequence[str] = ()
        self.editor = ChatEditor()
        self.editor.restore(drafts.get(_REQUEST, {}))
        self.variables = VariableForm(drafts.get(_VARIABLES, {}))
        self.template = choice("Template", characters=8)
        self.ending = choice("Ending", {title: title for title in _ENDINGS}, characters=8)
        remember(preferences, _ENDING, self.ending)
        self._scroll = named(QScrollArea(widgetResizable=True), "Template variables")
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(self.variables)
        self._variables_part = holding(column(label("Template variables", "heading"), self._scroll, gap=4))
        template_help = "Automatic: the model's own template, or its tool_use template if there are tools"
        ending_help = "Automatic: as the request says; or else a reply is started, unless one comes last"
        choices = row(
            (_stretched("Template", self.template, template_help), 1),
            (_stretched("Ending", self.ending, ending_help), 1),
        )
        column((self.editor, 1), self._variables_part, choices, on=self)
        self.offer_templates([])
        self.offer_variables([])

        self.editor.changed.connect(lambda: drafts.set(_REQUEST, self.editor.draft()))
        self.variables.changed.connect(lambda: drafts.set(_VARIABLES, self.variables.typed))
        self.template.activated.connect(self._template_picked)
        for signal in (self.editor.changed, self.variables.changed, self.ending.currentIndexChanged):
            signal.connect(self.changed)

    def job(self) -> ChatJob:
        ending, template = _ENDINGS[self.ending.currentText()], self._preferences.get(_TEMPLATE, "")
        return ChatJob(self.editor.request(), ending, self.variables.values(), template)

    def offer_templates(self, names: Sequence[str]) -> None:
        """List these named templates, beside the one that is chosen."""
        self._names, chosen = names, self._preferences.get(_TEMPLATE, "")
        entries = {"": "Automatic", **{_NAME + name: name for name in names}}
        entries.setdefault(chosen, Path(chosen.removeprefix(_FILE).removeprefix(_NAME)).name)
        entries[_ASK] = "From a file…"
        if list(entries) != [self.template.itemData(at) for at in range(self.template.count())]:
            self.template.clear()
            for value, title in entries.items():
                self.template.addItem(title, value)
        choose(self.template, chosen)

    def offer_variables(self, variables: Sequence[Variable]) -> None:
        self.variables.show_variables(variables)
        controls = list(self.variables.controls.values())[:_VISIBLE_VARIABLES]
        self._scroll.setFixedHeight(sum(control.sizeHint().height() + 4 for control in controls) + 4)
        self._variables_part.setVisible(bool(controls))

    def use_template_file(self, path: Path | None) -> None:
        """Under every vocabulary; None for their own templates."""
        self._choose_template(f"{_FILE}{path}" if path else "")

    def ask_template_file(self) -> None:
        kinds = "Jinja (*.jinja *.jinja2 *.j2);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Choose a chat template", filter=kinds)[0]:
            self.use_template_file(Path(name))
        else:
            self.offer_templates(self._names)

    def _template_picked(self) -> None:
        if self.template.currentData() == _ASK:
            self.ask_template_file()
        else:
            self._choose_template(self.template.currentData())

    def _choose_template(self, chosen: str) -> None:
        self._preferences.set(_TEMPLATE, chosen)
        self.offer_templates(self._names)
        self.changed.emit()


def _stretched(caption: str, control: QWidget, help: str) -> QWidget:
    control.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return captioned(caption, control, help)
