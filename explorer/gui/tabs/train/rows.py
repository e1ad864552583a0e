"""The rows of the Train tab's form, which come and go with the choices above them."""

from collections.abc import Mapping
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLabel, QLayout, QWidget

from explorer.gui.state.preferences import Preferences
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import choose
from explorer.gui.widgets.labels import label, tooltip
from explorer.gui.widgets.remember import remember

_NARROWEST = 90  # a spin box would otherwise keep room for its largest value
_SIGNALS = "currentIndexChanged", "valueChanged", "toggled", "textChanged"


class FormRows(QFormLayout):
    changed = Signal()  # the value of any field

    def __init__(self, preferences: Preferences, parent: QWidget) -> None:
        super().__init__(parent)
        self._preferences = preferences
        self.setContentsMargins(0, 0, 4, 0)
        self.setSpacing(6)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def heading(self, text: str) -> None:
        heading = label(text, "heading")
        heading.setContentsMargins(0, theme.GAP if self.rowCount() else 5, 0, 0)
        self.addRow(heading)

    def field(self, title: str, widget: theme.W, help: str = "", key: str = "") -> theme.W:
        """Adds a row. A field without a title is as wide as the form."""
        if help:
            widget.setToolTip(tooltip(help))
        widget.setMinimumWidth(_NARROWEST)
        if title:
            caption = label(title)
            caption.setMinimumWidth(caption.fontMetrics().horizontalAdvance("Minimum frequency"))
            caption.setBuddy(widget)
            self.addRow(caption, widget)
        else:
            self.addRow(widget)
        return self.watch(widget, key)

    def watch(self, widget: theme.W, key: str = "") -> theme.W:
        """With a `key`, the field's value comes back after a restart."""
        if key and isinstance(box := widget, QComboBox):  # by value, since titles change
            choose(box, self._preferences.get(f"train.{key}", box.currentData()))
            box.currentIndexChanged.connect(lambda: self._preferences.set(f"train.{key}", box.currentData()))
        elif key:
            remember(self._preferences, f"train.{key}", widget)
        if signal := next((getattr(widget, name) for name in _SIGNALS if hasattr(widget, name)), None):
            signal.connect(lambda: self.changed.emit())
        return widget

    def retitle(self, widget: QWidget, title: str) -> None:
        cast(QLabel, self.labelForField(widget)).setText(title)

    def show(self, shown: Mapping[QWidget | QLayout, object]) -> None:
        for widget, visible in shown.items():
            self.setRowVisible(widget, bool(visible))
