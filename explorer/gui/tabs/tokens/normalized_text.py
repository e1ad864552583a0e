"""The text as the model sees it."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPlainTextEdit

from explorer.base.limits import describe_size
from explorer.base.phrases import visible
from explorer.core.text import Text, whole_characters
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

SHOWN_BYTES = 20_000


class NormalizedText(QPlainTextEdit):
    """Shows the text after normalization. For a long text, shows only the part around the caret."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self._workspace = workspace
        self.setAccessibleName("Normalized text")
        self.setFont(theme.mono_font())
        signals = workspace.encoding_changed, workspace.selection_changed
        self._refresher = workspace.watch(self, self._refresh, *signals)
        self._refresher.task.failed.connect(lambda error: self._show(("", str(error))))

    def _refresh(self) -> None:
        workspace = self._workspace
        if tokenizer := workspace.tokenizer(Slot.A):
            question = tokenizer, workspace.text, workspace.selection.caret, workspace.options.parse_special
            self._refresher.run(lambda _: _normalize(*question), self._show)

    def _show(self, answer: tuple[str, str]) -> None:
        text, reason = answer
        self.setPlaceholderText(reason)
        if text != self.toPlainText():
            scrolled = self.verticalScrollBar().value()
            self.setPlainText(text)
            self.verticalScrollBar().setValue(scrolled)


def _normalize(tokenizer: "Tokenizer", text: Text, caret: int, parse_special: bool) -> tuple[str, str]:
    """What to show, or else why there is nothing."""
    if not tokenizer.normalizers:
        return "", f"{tokenizer.label} has no normalizer: it splits the text as it stands."
    first = min(caret, max(0, text.size - 1)) // SHOWN_BYTES * SHOWN_BYTES
    start, end = whole_characters(text, first, min(first + SHOWN_BYTES, text.size))
    normalized = tokenizer.normalized(text.read(start, end), parse_special).data.decode(
        errors="backslashreplace"
    )
    lines = [" ".join(map(visible, line.split(" "))) for line in normalized.split("\n")]
    if end - start < text.size:
        lines.insert(0, f"[The {describe_size(end - start)} around the caret, from byte {start:,}]")
    return "\n".join(lines), "Nothing is left of this text after normalizing." if text.size else ""
