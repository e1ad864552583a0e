"""The button that pins the text, and the change in the count since it was pinned."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from explorer.gui.editor.count_change import CountChange
from explorer.gui.state.versions import Pin
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.layouts import row


class PinControl(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._pin = pin = Pin.of(workspace)
        self.change = CountChange(pin, workspace)
        self.change.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        show = partial(workspace.show_tab, "Compare", "Before and After")
        self.changes_button = button("Show Changes", lambda: show(), help="See both versions side by side")
        self.pin_button = button(
            "Pin Text", self._toggle, help="Keep this version, and see what your edits save (Ctrl+B)"
        )
        for each in (self.changes_button, self.pin_button):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the caret in the editor
        self.pin_button.setFixedWidth(self.pin_button.sizeHint().width())
        row(None, (self.change, 100), self.changes_button, self.pin_button, on=self)
        menu_action(self, "Edit", "Pin the Text", pin.pin_text, "Ctrl+B")
        self._unpin = menu_action(self, "Edit", "Unpin the Text", pin.drop)
        pin.changed.connect(self._show)
        self._show()

    def _toggle(self) -> None:
        if self._pin.name:
            self._pin.drop()
        else:
            self._pin.pin_text()

    def _show(self) -> None:
        pinned = bool(self._pin.name)
        self.change.setVisible(pinned)
        self.changes_button.setVisible(pinned)
        self._unpin.setEnabled(pinned)
        self.pin_button.setText("Unpin" if pinned else "Pin Text")
