"""A control for each variable that the templates read, such as thinking on or off."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from explorer.analysis.chat.conversation import variable_value
from explorer.analysis.chat.layout import Variable
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import choice, choose
from explorer.gui.widgets.labels import label, tooltip
from explorer.gui.widgets.layouts import column

MAX_CONTROLS = 24
_UNSET = "Not set"


class VariableForm(QWidget):
    """`typed` has the text of each variable that the user has set. Those always have a control."""

    changed = Signal()

    def __init__(self, typed: Mapping[str, Any]) -> None:
        super().__init__()
        self.typed = {name: text for name, text in typed.items() if isinstance(text, str)}
        self.controls: dict[str, QComboBox] = {}
        self._shown: list[Variable] = []
        self._form = QFormLayout(verticalSpacing=4, horizontalSpacing=theme.GAP)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        column(self._form, None, on=self)
        self.show_variables([])

    def values(self) -> dict[str, Any]:
        return {name: variable_value(text) for name, text in self.typed.items()}

    def show_variables(self, variables: Sequence[Variable]) -> None:
        by_name = {variable.name: variable for variable in reversed(variables[:MAX_CONTROLS])}
        for name, text in self.typed.items():
            by_name.setdefault(name, Variable(name, text in ("true", "false")))
        wanted = sorted(by_name.values(), key=lambda variable: variable.name)
        if wanted == self._shown:
            return
        for row in reversed(range(len(self._shown))):
            if self._shown[row] not in wanted:
                del self.controls[self._shown[row].name]
                self._form.removeRow(row)
        for row, variable in enumerate(wanted):  # the others stay, as one may be in use
            if variable.name not in self.controls:
                self.controls[variable.name] = control = self._control(variable)
                self._form.insertRow(row, label(variable.name[:40], "muted"), control)
        self._shown = wanted

    def _control(self, variable: Variable) -> QComboBox:
        name, text = variable.name, self.typed.get(variable.name, "")
        if variable.is_switch and text in ("", "true", "false"):
            box = choice(name, {"": _UNSET, "true": "On", "false": "Off"})
            choose(box, text)
            box.currentIndexChanged.connect(lambda: self._set(name, box.currentData()))
        else:
            box = choice(name, {each: each for each in ("", *variable.choices)})
            box.setEditable(True)
            box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            if field := box.lineEdit():
                field.setPlaceholderText(_UNSET)
            box.setEditText(text)
            box.editTextChanged.connect(lambda text: self._set(name, text))
        default = f" The template's default is {variable.default[:200]}." if variable.default else ""
        box.setToolTip(tooltip(f"A value set here replaces the request's own.{default}"))
        return box

    def _set(self, name: str, text: str) -> None:
        self.typed = {key: each for key, each in (self.typed | {name: text}).items() if each}
        self.changed.emit()
