"""How a corpus is read and judged: its columns, encoding, context limit and price."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from explorer.base.charsets import CHARSETS, charset_title
from explorer.base.report import one_line
from explorer.corpus.columns import folded
from explorer.corpus.documents import PATH_LABELS, Corpus
from explorer.gui.tabs.files.prices import PriceField
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import captioned, choice, choose
from explorer.gui.widgets.labels import tooltip
from explorer.gui.widgets.layouts import row


class CorpusOptions(QWidget):
    changed = Signal()  # the corpus must be counted again

    def __init__(self) -> None:
        super().__init__()
        self.column, self.label = choice("Text column", characters=9), choice("Label", characters=9)
        charsets = {name: charset_title(name) if name else "Detect" for name in (None, *CHARSETS)}
        self.charset = choice("Encoding", charsets, characters=9)  # the view puts it beside the files
        self.lines = QCheckBox("Each line is a document")
        self.lines.setToolTip(tooltip("For plain text files. Otherwise each file is one document."))
        self.limit: int | None = None
        self.limit_field = QLineEdit(placeholderText="tokens")
        self.limit_field.setMaximumWidth(90)
        self.limit_field.setValidator(QRegularExpressionValidator("[0-9,]{0,11}", self))
        self.price = PriceField()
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
            signal.connect(self.changed)
        self.lines.toggled.connect(self.changed)
        self.limit_field.editingFinished.connect(self._take_limit)
        self.offer([], several_files=False)

    def offer(self, columns: Sequence[str], *, several_files: bool) -> None:
        """Fill the menus for new files, keeping a choice that still applies."""
        names = [folded(name) for name in columns]
        wishes = [folded(self.column.currentData() or ""), "text", *(names if len(names) == 1 else [])]
        chosen_label = self.label.currentData()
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

    def _take_limit(self) -> None:
        """Not at each key, since a new limit means a new count."""
        limit = int(self.limit_field.text().replace(",", "") or 0) or None
        if limit != self.limit:
            self.limit = limit
            self.changed.emit()

    def corpus(self, paths: tuple[Path, ...]) -> Corpus:
        column, label, charset = (box.currentData() for box in (self.column, self.label, self.charset))
        return Corpus(paths, column, label, self.lines.isChecked(), charset)
