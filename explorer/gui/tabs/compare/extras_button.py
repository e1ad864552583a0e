"""The button and checklist that add vocabularies to the comparison, besides A and B."""

from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton

from explorer.core.tokenizer import Tokenizer
from explorer.gui.picker import VocabularyChooser
from explorer.gui.picker.popup import Popup
from explorer.gui.picker.vocabulary_opener import start_opening
from explorer.gui.state.worker import Task
from explorer.gui.state.workspace import Slot, VocabularySpec, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.labels import label, named, tooltip
from explorer.gui.widgets.layouts import column
from explorer.library.choices import Choice, Status, choices
from explorer.library.loading import canonical, title

_canonical = lru_cache(8)(canonical)  # it looks at the disk, and is asked for each row


@dataclass(frozen=True)
class _Candidate:
    """Something to tick: a `spec` to open, or else an `unsaved` vocabulary."""

    title: str
    spec: str | None = None
    unsaved: Tokenizer | None = None

    @property
    def key(self) -> object:
        return self.spec or self.unsaved


def _same(a: Tokenizer, b: Tokenizer) -> bool:
    """One file, read alike, by whatever path or name. A fine-tune can differ in the files beside it."""

    def identity(each: Tokenizer) -> tuple[object, ...]:
        steps = each.added.tokens, each.normalizers, each.splitters, each.template
        return each.source.sha256, each.variant, each.chat_template, each.roles, *steps

    return a is b or (bool(a.source.sha256) and identity(a) == identity(b) and a.merges == b.merges)


class ExtrasButton(VocabularyChooser):
    """Opens a checklist of the vocabularies that need no download. The picker offers the others."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "")
        self._ready: list[Choice] = []
        self._entries: list[_Candidate] = []
        self._seen: dict[object, _Candidate] = {}  # once ticked, a file stays in the list
        self._opening: dict[str, Task] = {}  # a lane each, so that a second tick does not cancel the first
        self._twins: dict[str, Tokenizer] = {}  # specs that turned out to open what A or B held
        self._listing = workspace.worker.task(self)
        self.list = named(QListWidget(), "Vocabularies to compare")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSpacing(2)
        self.list.itemChanged.connect(self._ticked)
        self.list.itemPressed.connect(self._remember_state)
        self.list.itemClicked.connect(self._toggle_by_name)
        self._pressed = Qt.CheckState.Unchecked
        another = QPushButton("Another…", autoDefault=True)
        another.setToolTip("Download a vocabulary, or open a file")
        self.popup = Popup(self, QSize(340, 420))
        heading = label("Compare besides A and B", "heading")
        column(heading, (self.list, 1), another, on=self.popup, margin=theme.GAP)
        self.popup.setFocusProxy(self.list)
        another.clicked.connect(self.popup.hide)
        another.clicked.connect(self.open_picker)

        self.button.clicked.disconnect()
        self.button.clicked.connect(self.open_list)
        self.button.setAccessibleName("More vocabularies to compare")
        self.chosen.connect(self._add)
        workspace.extras_changed.connect(self._show_ticks)
        self._show_ticks()

    def open_list(self) -> None:
        self._fill(self._ready)
        self._listing.start(lambda _progress: choices()[0], self._fill, patience=0.05)
        self.popup.show_under(self.button)

    def _fill(self, listed: list[Choice]) -> None:
        self._ready = [choice for choice in listed if choice.status == Status.READY]
        entries = [_Candidate(choice.title, choice.spec) for choice in self._ready]
        entries += [_Candidate(variant.label, unsaved=variant) for variant in self._workspace.variants]
        self._entries = list({entry.key: entry for entry in [*self._seen.values(), *entries]}.values())
        self.list.clear()
        self.list.addItems([entry.title for entry in self._entries])
        self.list.setCurrentRow(0)
        self._show_ticks()

    def _ticks(self) -> dict[object, Tokenizer]:
        """The workspace's extras, by the key of their entry."""
        ticks = {}
        for tokenizer in self._workspace.extras:
            origin = self._workspace.extra_origin(tokenizer)
            spec = origin.spec if origin else None
            entry = _Candidate(title(spec), spec) if spec else _Candidate(tokenizer.label, unsaved=tokenizer)
            ticks[entry.key] = tokenizer
            self._seen[entry.key] = entry
        return ticks

    def _show_ticks(self) -> None:
        ticks = self._ticks()
        self.button.set_name(f"{len(ticks)} more" if ticks else "More")
        names = "\n".join(tokenizer.label for tokenizer in ticks.values())
        self.button.setToolTip(tooltip(names or "Tick more vocabularies to compare"))
        with QSignalBlocker(self.list):
            for index, entry in enumerate(self._entries):
                slots = [slot.value for slot in Slot if self._holds(slot, entry) and entry.key not in ticks]
                task = self._opening.get(entry.spec or "")
                opening = task is not None and task.busy
                item, note = self.list.item(index), " and ".join(slots) or ("opening…" if opening else "")
                item.setText(f"{entry.title}  ({note})" if note else entry.title)
                ticked = slots or opening or entry.key in ticks
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
                enabled = Qt.ItemFlag.ItemIsEnabled
                item.setFlags(item.flags() & ~enabled if slots else item.flags() | enabled)

    def _holds(self, slot: Slot, entry: _Candidate) -> bool:
        tokenizer, origin = self._workspace.tokenizer(slot), self._workspace.origin(slot)
        if tokenizer is None or tokenizer.variant or entry.unsaved:
            return tokenizer is not None and tokenizer is entry.unsaved
        if self._twins.get(entry.spec or "") is tokenizer:
            return True
        return origin is not None and not origin.pattern and entry.spec == _canonical(origin.spec)

    def _add(self, tokenizer: Tokenizer, origin: VocabularySpec | None = None) -> None:
        for slot in Slot:
            if (held := self._workspace.tokenizer(slot)) and _same(held, tokenizer):
                if origin:
                    self._twins[origin.spec] = held
                self._workspace.notify(f"{tokenizer.label} is already compared, as {slot.value}.")
                self._show_ticks()
                return
        self._workspace.add_extra(tokenizer, origin)

    def _ticked(self, item: QListWidgetItem) -> None:
        entry, workspace = self._entries[self.list.row(item)], self._workspace
        if item.checkState() == Qt.CheckState.Unchecked:
            if tokenizer := self._ticks().get(entry.key):
                workspace.remove_extra(tokenizer)
            elif entry.spec in self._opening:
                self._opening[entry.spec].cancel()
        elif entry.unsaved:
            workspace.add_extra(entry.unsaved)
        elif entry.spec:
            if entry.spec not in self._opening:
                self._opening[entry.spec] = workspace.worker.task(self)
                self._opening[entry.spec].busy_changed.connect(self._show_ticks)
            start_opening(workspace, self._opening[entry.spec], entry.spec, self._add)

    def _remember_state(self, item: QListWidgetItem) -> None:
        self._pressed = item.checkState()

    def _toggle_by_name(self, item: QListWidgetItem) -> None:
        """Qt toggles on a click in the box alone."""
        if item.checkState() == self._pressed and item.flags() & Qt.ItemFlag.ItemIsEnabled:
            checked = self._pressed == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if checked else Qt.CheckState.Checked)
