"""Dialog that asks which split pattern a rank file uses."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QLineEdit, QWidget

from explorer.core.splitters import PATTERN_CHOICES
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import label, named
from explorer.gui.widgets.layouts import column
from explorer.gui.widgets.message import Message


class PatternDialog(QDialog):
    """Asks how a file splits text. Nothing is chosen at first: a default would be a guess."""

    answered = Signal(str)

    def __init__(self, name: str, why: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose a Split Pattern")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self.patterns = named(QComboBox(placeholderText="Choose the pattern"), "Split pattern")
        for key, words in PATTERN_CHOICES.items():
            self.patterns.addItem(words, key)
        self.patterns.addItem("A regular expression…", "")
        self.regex = named(QLineEdit(placeholderText=r"Such as \p{L}+|\p{N}|\s+|."), "Regular expression")
        self.regex.setFont(theme.mono_font())
        self.message = Message()
        buttons = QDialogButtonBox()
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)  # the standard one has an icon
        self.open_button = buttons.addButton("Open", QDialogButtonBox.ButtonRole.AcceptRole)
        theme.set_role(self.open_button, "primary").setDefault(True)
        advice = (
            "The wrong pattern gives wrong counts: look for pat_str or a regex in the code that came with "
            "the file. Your answer is remembered, and can be changed in the vocabulary's facts."
        )
        heading = label(f"How does {name} split text?", "title", wrap=True)
        explanation = label(f"{why}\n\n{advice}".strip(), "muted", wrap=True)
        parts = heading, explanation, self.patterns, self.regex, self.message, None, buttons
        column(*parts, on=self, margin=16, gap=10)
        buttons.accepted.connect(lambda: self.answered.emit(self._answer()))
        buttons.rejected.connect(self.reject)
        self.patterns.currentIndexChanged.connect(self._changed)
        self.regex.textChanged.connect(self._changed)
        self._changed()

    def refuse(self, error: object) -> None:
        self.message.show_error(error)
        self.adjustSize()

    def _answer(self) -> str:
        key = self.patterns.currentData()
        return self.regex.text() if key == "" else key or ""

    def _changed(self) -> None:
        self.regex.setVisible(self.patterns.currentData() == "")
        self.open_button.setEnabled(bool(self._answer()))
        self.message.clear()
