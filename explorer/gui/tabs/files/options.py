"""How a corpus is read and judged: its columns, encoding, context limit and price."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from explorer.base.charsets import CHARSETS, charset_title
from explorer.base.report import one_line
from explorer.corpus.columns import folded
from explorer.corpus.documents import PATH_LABELS, Corpus
from explorer.gui.state.preferences import Preferences
from explorer.gui.tabs.files.prices import PriceField
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import captioned, choice, choose, number
from explorer.gui.widgets.labels import tooltip
from explorer.gui.widgets.layouts import row
from explorer.gui.widgets.remember import remember


class CorpusOptions(QWidget):
    changed = Signal()  # the corpus must be counted again

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.column, self.label = choice("Text column", characters=9), choice("Label", characters=9)
        charsets = {name: charset_title(name) if name else "Detect" for name in (None, *CHARSETS)}
        self.charset = choice("Encoding", charsets, characters=9)  # the view puts it beside the files
        self.lines = QCheckBox("Each line is a document")
        self.lines.setToolTip(tooltip("For plain text files. Otherwise each file is one document."))
        self.limit_field = number("Context limit", 0, 10**9, 0, "None")
        self.limit_field.setKeyboardTracking(False)  # not at each key, since a new limit means a new count
        self.price = PriceField(preferences)
        for key, control in {"charset": self.charset, "lines": self.lines, "limit": self.limit_field}.items():
            remember(preferences, f"corpus.{key}", control)
        self._column = captioned("Text column", self.column, "The column or field that holds the documents")
        self._label = captioned("Label", self.label, "Adds a rough probe: can the tokens predict this label?")
        row(
            self._column,
            self.lines,
            self._label,
            captioned(
                "Context limit", self.limit_field, "In tokens. Counts the documents over it, and what is cut."
            ),
            self.price,
            None,
            on=self,
            gap=2 * theme.GAP,
        )
        for signal in (self.column.activated, self.label.activated, self.charset.activated):
            signal.connect(self._note_columns)
            signal.connect(self.changed)
        self.lines.toggled.connect(self.changed)
        self.limit_field.valueChanged.connect(self.changed)
        self.offer([], several_files=False)

    def offer(self, columns: Sequence[str], *, several_files: bool) -> None:
        """Fill the menus for new files, keeping a choice that still applies."""
        names = [folded(name) for name in columns]
        wishes = [
            folded(self._preferences.get("corpus.column", "")),
            "text",
            *(names if len(names) == 1 else []),
        ]
        chosen_label = self._preferences.get("corpus.label", "")
        places = [name for name in PATH_LABELS if several_files and name not in names]
        for box, first, entries in (
            (self.column, "Choose…", columns),
            (self.label, "None", [*columns, *places]),
        ):
            box.clear()
            box.addItem(first)
            for name in entries:
                box.addItem(f"By {name}" if name in places else one_line(name, 40), name)
        self.column.setCurrentIndex(next((names.index(wish) + 1 for wish in wishes if wish in names), 0))
        choose(self.label, chosen_label)
        self._column.setVisible(bool(columns))
        self._label.setVisible(self.label.count() > 1)
        self.lines.setVisible(several_files or not columns)

    @property
    def limit(self) -> int | None:
        return self.limit_field.value() or None

    def _note_columns(self) -> None:
        for key, box in (("corpus.column", self.column), ("corpus.label", self.label)):
            if box.count() > 1:
                self._preferences.set(key, box.currentData() or "")

    def corpus(self, paths: tuple[Path, ...]) -> Corpus:
        column, label, charset = (box.currentData() for box in (self.column, self.label, self.charset))
        return Corpus(paths, column, label, self.lines.isChecked(), charset)
