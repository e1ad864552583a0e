"""Two editors that show the text split by A and by B. A keystroke redraws only the visible rows."""

from itertools import permutations

from PySide6.QtWidgets import QWidget

from explorer.analysis.compare.alignment import unshared
from explorer.analysis.compare.verdict import Count, verdict
from explorer.gui.editor import Editor
from explorer.gui.editor.backdrops import Visible
from explorer.gui.editor.counts import CountLabel, LossLabel
from explorer.gui.editor.find_bar import Finder
from explorer.gui.editor.rows import Row
from explorer.gui.state.refresh import is_showing
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.tabs.compare.overview import Overview
from explorer.gui.widgets import theme
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.labels import PENDING, ElidedLabel, label
from explorer.gui.widgets.layouts import column, holding, row, splitter
from explorer.gui.widgets.progress import TaskProgress

MARKS = "compare.marks"


class MarkedEditor(Editor):
    """Marks the boundaries that the other side lacks, worked out for the rows being painted alone."""

    def __init__(self, workspace: Workspace, slot: Slot) -> None:
        super().__init__(workspace, slot)
        self.setObjectName(f"compareEditor{slot.value}")

    def boundaries(self, start: int, end: int) -> list[int]:
        own = self.workspace.encoding(self.slot)
        other = self.workspace.encoding(Slot.B if self.slot is Slot.A else Slot.A)
        if own is None or other is None or not self.workspace.preferences.get(MARKS, True):
            return []
        tokens = own.overlapping(max(0, start - 1), min(end + 1, own.text.size))
        if not len(tokens):
            return []
        around = other.overlapping(int(tokens.starts[0]), int(tokens.ends[-1]))
        return list(unshared(tokens, around).tolist())

    def _visible(self, rows: list[Row]) -> Visible:
        visible = super()._visible(rows)
        if rows and self.complete and (tokenizer := self.workspace.tokenizer(self.slot)):
            visible.wedges = self.boundaries(rows[0].start, rows[-1].end)
            visible.wedge_color = theme.vocabulary_color(self.workspace, tokenizer).name()
        return visible


class SideBySide(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.verdict = ElidedLabel(role="title")
        self.verdict.setObjectName("compareVerdict")
        self._legend = label("▲ a boundary that the other side lacks", "muted")
        self.editors = {slot: MarkedEditor(workspace, slot) for slot in Slot}
        self._captions = {slot: ElidedLabel(role="muted") for slot in Slot}
        for editor, leader in permutations(self.editors.values()):
            editor.scroll_with(leader)
        self.overview = Overview(workspace)

        self.finder = Finder(workspace, self, list(self.editors.values()))
        sides = holding(column((row(*((self._side(slot), 1) for slot in Slot)), 1), self.finder, gap=4))
        panes = splitter(
            workspace, "compare.panes", (sides, 380), (self.overview, 190), vertical=True, share=True
        )
        body = column(row((self.verdict, 1), self._legend), (panes, 1), gap=2)
        column((body, 1), self.overview.summary, on=self, margin=theme.MARGIN)
        self.setFocusProxy(self.editors[Slot.A])

        stretches = self.overview.stretches
        menu_action(self, "View", "Next Difference", lambda: stretches.step(1), "F8")
        menu_action(self, "View", "Previous Difference", lambda: stretches.step(-1), "Shift+F8")
        marking = workspace.preferences.get(MARKS, True)
        menu_action(self, "View", "Mark Boundaries That Differ", self._set_marking, checked=marking)
        self._legend.setVisible(marking)
        # At once rather than through a refresher, so that the verdict is never that of other counts.
        workspace.encoding_changed.connect(self._judge)
        workspace.watch(self, self._judge, workspace.vocabulary_changed).always_on_show = True

    def _side(self, slot: Slot) -> QWidget:
        workspace = self._workspace
        count, loss = CountLabel(workspace, slot), LossLabel(workspace, slot)
        count.setObjectName(f"compareCount{slot.value}")
        loss.setObjectName(f"compareLoss{slot.value}")
        progress = TaskProgress(workspace.encoder(slot), "Counting", cancellable=False)
        header = row(label(slot.value, "heading"), count, self._captions[slot], (loss, 1), progress)
        return holding(column(header, (self.editors[slot], 1), gap=2))

    def _set_marking(self, on: bool) -> None:
        self._workspace.preferences.set(MARKS, on)
        self._legend.setVisible(on)

    def _judge(self) -> None:
        if not is_showing(self):
            self.verdict.setText(PENDING)
            return
        counts, size = [], self._workspace.text.size
        for slot, caption in self._captions.items():
            encoding = self._workspace.encoding(slot)
            if encoding is not None:
                counts.append(Count(slot.value, len(encoding), encoding.loss, encoding.tokenizer.count_notes))
            meaningful = encoding is not None and len(encoding) and size and not encoding.loss.lost
            density = f"  ·  {size / counts[-1].tokens:.2f} bytes per token" if meaningful else ""
            tokenizer = self._workspace.tokenizer(slot)
            caption.setText(tokenizer.label + density if tokenizer else "")
        if vacant := [slot.value for slot in Slot if self._workspace.is_vacant(slot)]:
            headline, details = f"Choose a vocabulary {vacant[0]} in the bar above to compare", ""
        elif not size:
            headline, details = "Type or paste a text on either side to compare A and B", ""
        elif len(counts) < len(Slot):
            failed = [slot.value for slot in Slot if self._workspace.encoding_error(slot)]
            headline, details = f"No verdict: {failed[0]} has no count" if failed else PENDING, ""
        else:
            result = verdict(counts)
            headline, details = result.headline, str(result)
        self.verdict.say(headline, "title", details)
