"""The vocabulary bar: the window's vocabularies in order. The first two are A and B."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QMenu, QScrollArea, QToolButton, QWidget

from explorer.gui.picker.buttons import VocabularyChooser
from explorer.gui.state.worker import Task
from explorer.gui.state.workspace import Slot, VocabularySpec, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import button, symbol_button
from explorer.gui.widgets.labels import PENDING, label, named, tooltip
from explorer.gui.widgets.layouts import holding, own_viewport, row
from explorer.gui.widgets.progress import TaskProgress

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

_SLOTS = list(Slot)


def _same(a: "Tokenizer", b: "Tokenizer") -> bool:
    """One file, read alike, by whatever path or name. A fine-tune can differ in the files beside it."""

    def identity(each: "Tokenizer") -> tuple[object, ...]:
        steps = each.added.tokens, each.normalizers, each.splitters, each.template
        return each.source.sha256, each.variant, each.chat_template, each.roles, *steps

    return a is b or (bool(a.source.sha256) and identity(a) == identity(b) and a.merges == b.merges)


def _small_button(symbol: str, run: Callable[[], object]) -> QToolButton:
    result = symbol_button(symbol, "", run, "small")
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the caret in the editor
    return result


class VocabularyButton(VocabularyChooser):
    """Shows, changes, moves and removes the vocabulary at one place in the bar."""

    def __init__(self, workspace: Workspace, place: int) -> None:
        slot = _SLOTS[place] if place < len(_SLOTS) else None
        super().__init__(workspace, PENDING, task=workspace.loader(slot) if slot else None)
        self.place, self.slot = place, slot
        self.menu_button = _small_button("⋮", self._show_menu)
        self.remove_button = _small_button("×", self.remove)
        self._row.setSpacing(0)
        if slot:
            self._row.insertWidget(0, label(slot.value, "heading"))
            self._row.insertSpacing(1, 6)
        self._row.addWidget(self.menu_button)
        self._row.addWidget(self.remove_button)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self.chosen.connect(partial(workspace.put, place))
        self._task.busy_changed.connect(self.refresh)

    def remove(self) -> None:
        self._workspace.remove(self.place)

    def fill_menu(self, menu: QMenu) -> QMenu:
        workspace, entries = self._workspace, self._workspace.entries()
        menu.addAction("Change…", self.open_picker)
        for place, slot in enumerate(Slot):
            entry = menu.addAction(f"Use as {slot.value}", partial(workspace.swap, self.place, place))
            entry.setEnabled(place != self.place and workspace.can_swap(self.place, place))
        menu.addAction("Facts", self.show_facts).setEnabled(entries[self.place].tokenizer is not None)
        menu.addAction("Remove", self.remove).setEnabled(self.remove_button.isEnabled())
        return menu

    def refresh(self) -> None:
        entries = self._workspace.entries()
        if self.place >= len(entries):
            return
        tokenizer = entries[self.place].tokenizer
        if tokenizer:
            self.button.set_name(tokenizer.label, theme.vocabulary_color(self._workspace, tokenizer))
        else:
            self.button.set_name(PENDING if self._task.busy else "Choose a vocabulary")
        name = f"Vocabulary {self.slot.value if self.slot else self.place + 1}: {self.button.name}"
        self.button.setAccessibleName(name)
        self.button.setToolTip(tooltip(f"{name}\nClick to change it, or drop a file or folder here."))
        for each, text in ((self.menu_button, "Options for"), (self.remove_button, "Remove")):
            each.setAccessibleName(f"{text} {self.button.name}")
            each.setToolTip(tooltip(each.accessibleName()))
        self.remove_button.setEnabled(self._workspace.can_remove(self.place))

    def _show_menu(self) -> None:
        menu = self.fill_menu(QMenu(self.window()))
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(self.button.mapToGlobal(QPoint(0, self.button.height() + 2)))

    def show_facts(self) -> None:
        self._workspace.show_tab("Vocabulary", "Facts")
        self._workspace.facts_requested.emit(self._workspace.entries()[self.place].tokenizer)

    def _current_spec(self) -> str:
        origin = self._workspace.entries()[self.place].origin
        return origin.spec if origin else ""


class _AddButton(VocabularyChooser):
    def task_for_opening(self) -> Task:
        """A new one each time, so that a second choice does not cancel the first one's download."""
        task = self._workspace.worker.task(self)
        self._row.addWidget(TaskProgress(task))
        return task


class VocabularyBar(QWidget):
    """Names are cut short when there are many, and past that the bar scrolls."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setObjectName("vocabularyBar")
        self.buttons = [VocabularyButton(workspace, place) for place in range(len(Slot))]
        self.swap_button = button("Swap", lambda: workspace.swap(), name="Swap A and B", help="Swap A and B")
        self.swap_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.add = _AddButton(workspace, "Add")
        self.add.button.setAccessibleName("Add a vocabulary")
        self.add.button.setToolTip("Add a vocabulary to compare, or drop a file or folder here")
        self.add.chosen.connect(self._add)
        self._row = row(*self.buttons, None, gap=theme.MARGIN)
        self._row.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._scroll = scroll = named(QScrollArea(widgetResizable=True), "Vocabularies")
        own_viewport(scroll)
        scroll.viewport().setAutoFillBackground(False)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(strip := holding(self._row))
        strip.setAutoFillBackground(False)
        scroll.setFixedHeight(self.fontMetrics().height() + 21)  # with room for the scroll bar
        layout = row((scroll, 1), self.swap_button, self.add, on=self)
        layout.setContentsMargins(theme.MARGIN, 6, theme.MARGIN, 0)
        for each in (self.swap_button, self.add):
            layout.setAlignment(each, Qt.AlignmentFlag.AlignTop)
        workspace.vocabulary_changed.connect(self._refresh)
        workspace.extras_changed.connect(self._refresh)
        theme.on_change(self._refresh)
        self._refresh()

    def _add(self, tokenizer: "Tokenizer", origin: VocabularySpec | None = None) -> None:
        workspace = self._workspace
        for entry in workspace.entries():
            if entry.tokenizer and (
                _same(entry.tokenizer, tokenizer)
                or (origin and origin == entry.origin and not entry.tokenizer.variant)
            ):
                alias = "" if entry.tokenizer.label == tokenizer.label else f", as {entry.tokenizer.label}"
                workspace.notify(f"{tokenizer.label} is already in the bar{alias}.")
                return
        free = [slot for slot in Slot if not workspace.tokenizer(slot) and not workspace.loader(slot).busy]
        if free:
            workspace.set_vocabulary(free[0], tokenizer, origin)
        else:
            workspace.add_extra(tokenizer, origin)
            # The new button can be scrolled to only once it has been laid out.
            QTimer.singleShot(50, self, lambda: self._scroll.ensureWidgetVisible(self.buttons[-1]))

    def _refresh(self) -> None:
        count = len(self._workspace.entries())
        while len(self.buttons) < count:
            self.buttons.append(VocabularyButton(self._workspace, len(self.buttons)))
            self._row.insertWidget(len(self.buttons) - 1, self.buttons[-1])
        while len(self.buttons) > count:
            self.buttons[-1].hide()
            self.buttons.pop().deleteLater()
        for each in self.buttons:
            each.refresh()
        self.swap_button.setEnabled(self._workspace.can_swap(0, 1))
