"""The What-if page: fewer merges, another split pattern, and sampling. The three combine."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from explorer.analysis.explain.algorithms import explainer_for
from explorer.core.splitters import PATTERN_CHOICES
from explorer.gui.inspector.fewer_merges import FewerMerges
from explorer.gui.inspector.page_widgets import FloatingMessage, scrolling_page
from explorer.gui.inspector.sampling import SamplingPanel
from explorer.gui.inspector.variant import Variant
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import choice
from explorer.gui.widgets.labels import label, named
from explorer.gui.widgets.layouts import column
from explorer.gui.widgets.message import empty_state
from explorer.gui.widgets.progress import TaskProgress

_OWN_REGEX = ""
_TYPING_MS = 350


class OtherPattern(QWidget):
    def __init__(self, workspace: Workspace, variant: Variant) -> None:
        super().__init__()
        self._workspace, self._variant = workspace, variant
        patterns = {**PATTERN_CHOICES, _OWN_REGEX: "Your own regex…"}
        self.choice = choice("Split pattern", patterns, characters=10)
        self.choice.insertItem(0, "The vocabulary's own", None)
        self.choice.setMaxVisibleItems(20)
        self.choice.activated.connect(self._chosen)
        self.regex = named(QLineEdit(placeholderText=r"Such as \p{L}+|\p{N}|\s+|."), "Your own regex")
        self.regex.setFont(theme.mono_font())
        self._typing = workspace.watch(self.regex, self._apply, self.regex.textEdited)
        self._typing.delay = lambda: _TYPING_MS
        self.regex.returnPressed.connect(self._apply)
        self.message = FloatingMessage(self)
        trying = TaskProgress(variant.task, "Trying the what-if", cancellable=False)
        heading = label("Another split pattern", "heading")
        column(heading, self.choice, self.regex, trying, on=self, gap=6)
        variant.restarted.connect(self._reset)
        workspace.watch(self, self._show_error, variant.changed, workspace.encoding_changed)
        self._reset()

    def _reset(self) -> None:
        self.choice.setCurrentIndex(0)
        self.regex.hide()

    def _chosen(self) -> None:
        own = self.choice.currentData() == _OWN_REGEX
        self.regex.setVisible(own)
        if own:
            self.regex.setFocus()
        self._apply()

    def _apply(self) -> None:
        chosen = self.choice.currentData()
        self._variant.change(pattern=(self.regex.text() or None) if chosen == _OWN_REGEX else chosen)

    def _show_error(self) -> None:
        """A regex fails when it is compiled, or later when it runs out of time on the text."""
        too_slow = self._workspace.encoding_error(Slot.A) if self._variant.changes.pattern else None
        self.message.show_error(self._variant.error or too_slow or "")


class WhatIfPage(QWidget):
    def __init__(self, workspace: Workspace, variant: Variant) -> None:
        super().__init__()
        self._variant = variant
        self.merges = FewerMerges(workspace, variant)
        self.pattern = OtherPattern(workspace, variant)
        self.sampling = SamplingPanel(workspace, variant)
        self._nothing = empty_state("A baseline has nothing to vary. Choose a vocabulary to try what-ifs.")
        parts = self.merges, self.pattern, self.sampling, self._nothing, None
        area = scrolling_page(column(*parts, gap=theme.MARGIN + 2), "What if")
        column(area, on=self)
        # The samples lie below the fold in a small window; they are laid out by the time that this fires.
        reveal = QTimer(self, singleShot=True, interval=50)
        reveal.timeout.connect(lambda: area.verticalScrollBar().setValue(self.sampling.y() - theme.GAP))
        self.sampling.began.connect(reveal.start)
        self._variant.restarted.connect(self._offer)
        self._offer()

    def _offer(self) -> None:
        """Show only the what-ifs that apply to the vocabulary's algorithm."""
        original = self._variant.original
        explainer = explainer_for(original) if original else None
        self.merges.setVisible(bool(original and len(original.merges)))
        self.pattern.setVisible(bool(explainer and explainer.learned))
        self.sampling.setVisible(bool(explainer and explainer.sampling_labels))
        self._nothing.setVisible(self.pattern.isHidden())
