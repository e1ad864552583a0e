"""The label that gives a text's count before and after its edits."""

from explorer.base.phrases import counted, percent
from explorer.gui.state.versions import encodings_of
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets.labels import PENDING, ElidedLabel


class CountChange(ElidedLabel):
    """Such as "583 to 449 tokens: 134 fewer (23%)". It holds no digit unless both counts are current."""

    def __init__(self, before: Workspace, after: Workspace, role: str = "") -> None:
        """Without a `role`, the label is coloured by whether the change is a saving."""
        super().__init__(role=role)
        self._sides, self._role = (before, after), role
        for side in self._sides:
            side.want(Slot.A, self)
            side.encoding_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        text, role = PENDING, "muted"
        if any(side.encoding_error(Slot.A) for side in self._sides):
            text, role = "No comparison: one version has no count", "error"
        elif pair := encodings_of(*self._sides):
            old, new = map(len, pair)
            text = f"{old:,} to {counted(new, 'token')}"
            if old != new:
                share = f" ({percent(abs(new - old), old)})" if old else ""
                text += f": {abs(new - old):,} {'fewer' if new < old else 'more'}{share}"
                role = "good" if new < old else "warning"
            # Text that is lost takes few tokens or none, so a lower count may be no saving.
            if (lost := pair[1].loss.lost - pair[0].loss.lost) > 0:
                text, role = f"{text}, with {counted(lost, 'more character')} lost", "error"
        self.say(text, self._role or role)
