"""How documents are grouped and judged: by which column, against which limit, and with which template."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from explorer.base.report import one_line
from explorer.corpus.columns import folded
from explorer.corpus.source import PATH_LABELS, Corpus
from explorer.gui.reports.template_choice import TemplateChoice
from explorer.gui.state.preferences import Preferences
from explorer.gui.tabs.files.columns import LEAST_WIDTH
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import captioned, choice, number, offer
from explorer.gui.widgets.labels import named, tooltip
from explorer.gui.widgets.layouts import row
from explorer.gui.widgets.remember import remember

_GROUP, _LABEL, _TEMPLATE = "documents.group", "documents.label", "documents.template"


class DocumentOptions(QWidget):
    """A control shows only while it can apply."""

    changed = Signal()  # the documents must be counted again

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.group, self.label = choice("Group by", characters=8), choice("Label to predict", characters=8)
        self.template = named(TemplateChoice(preferences, _TEMPLATE, "Model's own"), "Chat template")
        self.lines = QCheckBox("Each line is a document")
        self.lines.setToolTip(tooltip("For plain text files. Otherwise each file is one document."))
        self.limit_field = number("Context limit", 0, 10**9, 0, "None")
        self.limit_field.setKeyboardTracking(False)  # not at each key, since a new limit means a new count
        self.limit_field.setMaximumWidth(self.fontMetrics().horizontalAdvance("0") * 15)
        remember(preferences, "documents.lines", self.lines)
        remember(preferences, "documents.limit", self.limit_field)
        limit = captioned(
            "Context limit", self.limit_field, "In tokens. Counts the documents that are longer."
        )
        self._group = captioned("Group by", self.group, "Totals for each value, such as each language")
        self._label = captioned(
            "Predict", self.label, "Adds a rough probe: can the tokens predict this label?"
        )
        self._template = captioned("Template", self.template, "Lays out each chat, under every vocabulary")
        row(self._group, limit, self._label, self.lines, self._template, on=self, gap=2 * theme.GAP)
        for key, box in ((_GROUP, self.group), (_LABEL, self.label)):
            box.activated.connect(partial(self._keep, key, box))
        for control in (self.group, self.label, self.template, self.limit_field):
            control.setMinimumWidth(LEAST_WIDTH)
        self.template.changed.connect(self.changed)
        self.lines.toggled.connect(self.changed)
        self.limit_field.valueChanged.connect(self.changed)
        self.offer([], several_files=False)

    @property
    def limit(self) -> int | None:
        return self.limit_field.value() or None

    def offer(self, columns: Sequence[str], *, several_files: bool) -> None:
        """Fill the menus for new files, keeping a choice that still applies."""
        places = [name for name in PATH_LABELS if several_files and name not in map(folded, columns)]
        entries = {name: one_line(name, 40) for name in columns if name} | {
            name: name.title() for name in places
        }
        for key, box, field in ((_GROUP, self.group, self._group), (_LABEL, self.label, self._label)):
            offer(box, {"": "Nothing", **entries}, self._preferences.get(key, ""))
            field.setVisible(box.count() > 1)
        self.lines.setVisible(several_files or not columns)
        self.offer_template(False)

    def offer_template(self, has_chats: bool) -> None:
        self._template.setVisible(has_chats or bool(self.template.file))

    def apply(self, corpus: Corpus) -> Corpus:
        group, label = (box.currentData() or None for box in (self.group, self.label))
        return replace(
            corpus, group=group, label=label, lines=self.lines.isChecked() and not self.lines.isHidden()
        )

    def _keep(self, key: str, box: QComboBox, _index: int) -> None:
        self._preferences.set(key, box.currentData())
        self.changed.emit()
