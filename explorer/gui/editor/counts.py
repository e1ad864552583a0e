"""Labels for a slot's token count, and for lost text, warnings and errors."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from explorer.base.phrases import counted
from explorer.core.marks import Loss
from explorer.gui.state.slots import BUILT_IN_NOTE, is_built_in
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import PENDING, ElidedLabel


class CountLabel(QLabel):
    """Such as "1,024 tokens". It holds no digit unless the count is that of the present text."""

    def __init__(self, workspace: Workspace, slot: Slot) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._workspace, self._slot = workspace, slot
        theme.set_role(self, "figure")
        workspace.want(slot, self)
        workspace.encoding_changed.connect(self._refresh)
        workspace.vocabulary_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        encoding = self._workspace.encoding(self._slot)
        if encoding is not None:
            self.setText(counted(len(encoding), "token"))
        elif self._workspace.is_vacant(self._slot):
            self.setText("No vocabulary")
        else:
            self.setText("No count" if self._workspace.encoding_error(self._slot) else f"{PENDING} tokens")


class LossLabel(ElidedLabel):
    """Text that the count leaves out, doubts about it, or why there is no count. Empty when all is well."""

    def __init__(self, workspace: Workspace, slot: Slot) -> None:
        super().__init__(role="error")
        self.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._workspace, self._slot = workspace, slot
        workspace.watch(self, self._refresh, workspace.encoding_changed)

    def _refresh(self) -> None:
        encoding, error = self._workspace.encoding(self._slot), self._workspace.encoding_error(self._slot)
        notes, role = [str(error)] if error else [], "error"
        aside = ""
        if encoding is not None:
            loss = encoding.loss
            lost, kept = replace(loss, normalized=0).describe(), Loss(loss.normalized).describe()
            warnings = (*encoding.warnings, *encoding.tokenizer.count_notes)
            notes = [lost and f"Text lost: {lost}", *warnings]
            # Normalizing loses nothing, so beside a loss it is left to the tooltip.
            notes, aside = (notes, kept and f"Not lost: {kept}") if lost else ([kept, *notes], "")
            role = "error" if loss.lost else "warning" if warnings else "muted"
            if is_built_in(encoding.tokenizer):
                notes.append(BUILT_IN_NOTE)
                role = role.replace("muted", "warning")
        self.say("  ·  ".join(filter(None, notes)), role, "\n".join(filter(None, [*notes, aside])))
