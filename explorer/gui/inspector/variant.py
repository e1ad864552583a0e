"""The changed copy of vocabulary A that a what-if puts in its place, and the banner that says so."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFrame

from explorer.base.errors import ExplorerError
from explorer.base.phrases import counted, percent
from explorer.base.progress import Progress
from explorer.gui.state.slots import SlotEncoder
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import PENDING, ElidedLabel, label
from explorer.gui.widgets.layouts import column, row

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

_TRIAL_BYTES = 50_000


@dataclass(frozen=True)
class Changes:
    """How a variant differs from its original. None leaves that part as it is."""

    merges: int | None = None
    pattern: str | None = None
    sampling: tuple[float, int] | None = None  # amount, seed

    def applied_to(self, tokenizer: "Tokenizer") -> "Tokenizer":
        if self.merges is not None:
            tokenizer = tokenizer.truncated(self.merges)
        if self.pattern is not None:
            tokenizer = tokenizer.with_pattern(self.pattern)
        return tokenizer if self.sampling is None else tokenizer.sampled(*self.sampling)


class Variant(QObject):
    """Builds the variant that `changes` describe, and keeps it in slot A."""

    changed = Signal()  # `original`, `changes`, `tokenizer` or `error`
    restarted = Signal()  # back at an original, with no changes

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.task = workspace.worker.task(self)
        self.original = self.tokenizer = workspace.tokenizer(Slot.A)
        self.changes = self.applied = Changes()  # as asked for, and as `tokenizer` has them
        self.error: ExplorerError | None = None
        workspace.vocabulary_changed.connect(self._follow)

    @property
    def active(self) -> bool:
        return self.tokenizer is not self.original

    def change(self, **changes: Any) -> None:
        wanted = replace(self.changes, **changes)
        if wanted != self.changes:
            self.changes = wanted
            # A build under way is left to finish, so that a dragged slider recolours as it goes.
            if not self.task.busy:
                self._build()

    def leave(self) -> None:
        if self.original:
            self._restart(self.original)
            self._workspace.set_vocabulary(Slot.A, self.original)

    def compare(self) -> None:
        """Open Compare with the original as A and the variant as B."""
        if self.active and (variant := self.tokenizer):
            self.leave()
            self._workspace.add_variant(variant)
            self._workspace.set_vocabulary(Slot.B, variant)
            self._workspace.show_tab("Compare")

    def _follow(self) -> None:
        chosen = self._workspace.tokenizer(Slot.A)
        if chosen and chosen is not self.tokenizer:
            self._restart(chosen)

    def _restart(self, original: "Tokenizer") -> None:
        self.task.cancel()
        self.original = self.tokenizer = original
        self.changes = self.applied = Changes()
        self.error = None
        self.restarted.emit()
        self.changed.emit()

    def _build(self) -> None:
        original, changes, text = self.original, self.changes, self._workspace.text
        if original is None:
            return

        def work(progress: Progress) -> "Tokenizer":
            variant = changes.applied_to(original)
            # A trial finds most regexes that run out of time before the editor has to wait for them. It also
            # warms the variant up, so that the editor's first encoding is quick enough not to flicker.
            variant.encode(text.read(0, min(text.size, _TRIAL_BYTES)).decode(errors="ignore"))
            return variant

        def finish(variant: "Tokenizer | None", error: ExplorerError | None) -> None:
            self.error = error
            if variant:
                self.tokenizer, self.applied = variant, changes
                self._workspace.set_vocabulary(Slot.A, variant)
            self.changed.emit()
            if self.changes != changes:
                self._build()

        self.task.start(work, lambda variant: finish(variant, None), lambda error: finish(None, error))


class VariantBanner(QFrame):
    """Says that the editor shows a what-if, gives its count, and has the Compare and Leave buttons."""

    def __init__(self, workspace: Workspace, variant: Variant) -> None:
        super().__init__()
        self._workspace, self._variant = workspace, variant
        self._original = SlotEncoder(workspace.worker, self)
        self.setAccessibleName("What-if in force")
        theme.set_role(self, "card")
        self.title = ElidedLabel()
        self.effect = label(wrap=True)
        hint = "Put this variant against the original in Compare"
        self.compare_button = button("Compare", variant.compare, help=hint)
        self.leave_button = button("Leave", variant.leave, help="Go back to the original vocabulary")
        buttons = row((self.effect, 1), self.compare_button, self.leave_button, gap=6)
        column(self.title, buttons, on=self, margin=theme.GAP, gap=4)
        menu_action(self, "Tools", "Compare the What-If with the Original", variant.compare)
        menu_action(self, "Tools", "Leave the What-If", variant.leave, "Ctrl+Alt+0")
        variant.changed.connect(self._show_or_hide)
        workspace.watch(self, self._refresh, workspace.encoding_changed, self._original.changed)
        self.hide()

    def _show_or_hide(self) -> None:
        self.setVisible(self._variant.active)

    def _refresh(self) -> None:
        workspace, original, tokenizer = self._workspace, self._variant.original, self._variant.tokenizer
        if original is None or tokenizer is None:
            return
        self.title.say(f"What if  ·  {tokenizer.variant}", "warning", tokenizer.label)
        self._original.follow(original, workspace.options, workspace.text)
        ours, theirs = workspace.encoding(Slot.A), self._original.current
        if ours is None or theirs is None:
            self.effect.setText(
                "This text cannot be encoded." if workspace.encoding_error(Slot.A) else PENDING
            )
        elif (lost := ours.loss.lost - theirs.loss.lost) > 0:
            self.effect.setText(f"{counted(len(ours), 'token')}, but {counted(lost, 'more character')} lost")
        else:
            self.effect.setText(_against(len(ours), len(theirs)))


def _against(ours: int, theirs: int) -> str:
    if ours == theirs:
        return f"{counted(ours, 'token')}, as before"
    change = f" ({'+' if ours > theirs else '−'}{percent(abs(ours - theirs), theirs)})" if theirs else ""
    return f"{counted(ours, 'token')}, was {theirs:,}{change}"
