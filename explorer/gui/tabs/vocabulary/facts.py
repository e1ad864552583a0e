"""The facts of each vocabulary in the bar."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from explorer.analysis.vocabulary.facts import Facts, describe, facts, role_words
from explorer.base.phrases import visible
from explorer.base.report import Column, Table
from explorer.core.notes import CountNote
from explorer.core.tokenizer import Tokenizer
from explorer.gui.picker.vocabulary_opener import ask_for_pattern
from explorer.gui.reports.tables import ReportTable
from explorer.gui.reports.vocabulary_choice import VocabularyChoice
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import button, captioned
from explorer.gui.widgets.labels import ElidedLabel, label
from explorer.gui.widgets.layouts import column, holding, row, scrolling
from explorer.gui.widgets.message import Message, empty_state
from explorer.library.own import remembered_pattern

_LONGEST_WORD = 32
_TABLE_ROWS = 12
_TABLE_WIDTH = 720  # in a wider one, a token would be far from its id


def _wrappable(text: str) -> str:
    """With zero-width spaces in hashes, paths and patterns, which have nowhere else to break."""
    words = (word if len(word) <= _LONGEST_WORD else "\u200b".join(word) for word in text.split(" "))
    return " ".join(words)


class FactsView(QWidget):
    """Algorithm, size, pipeline, special tokens, source and hash."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._as_text = ""
        self._pattern_task = workspace.worker.task(self)
        self._title, self.vocabulary = ElidedLabel(role="title"), VocabularyChoice()
        self._pattern_button = button("Change Pattern…", self._change_pattern)
        copy = button("Copy", lambda: QApplication.clipboard().setText(self._as_text), name="Copy the facts")
        which = captioned("Vocabulary", self.vocabulary, "Any vocabulary in the bar")
        self._header = holding(row((self._title, 1), which, self._pattern_button, copy))
        self._area = scrolling(QWidget(), "Facts about the vocabulary")
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        column(self._header, (self._area, 1), on=self, margin=theme.MARGIN)
        signals = workspace.vocabulary_changed, workspace.extras_changed, self.vocabulary.activated
        self._refresher = workspace.watch(self, self._refresh, *signals)
        self._refresher.task.failed.connect(lambda error: self._area.setWidget(empty_state(str(error))))
        workspace.facts_requested.connect(self._choose)

    def _choose(self, tokenizer: Tokenizer) -> None:
        self.vocabulary.offer(self._workspace.compared(), tokenizer)
        self._refresher.invalidate()

    def _refresh(self) -> None:
        tokenizer, self._as_text = self.vocabulary.offer(self._workspace.compared()), ""
        self._title.clear()
        self._pattern_button.hide()
        self._header.setVisible(tokenizer is not None)
        self._area.setWidget(empty_state("" if tokenizer else "Choose a vocabulary to see its facts."))
        if tokenizer:
            self._refresher.run(lambda _: facts(tokenizer), partial(self._show, tokenizer), patience=0.03)

    def _show(self, tokenizer: Tokenizer, found: Facts) -> None:
        rows = describe(tokenizer, found)
        self._as_text = "\n".join([found.name, *found.notes, *map("\t".join, rows)])
        self._title.setText(found.name)
        _, spec = self._place_and_spec()
        self._pattern_button.setVisible(bool(spec and found.sha256 and remembered_pattern(found.sha256)))
        page = QWidget()
        layout = column(on=page, gap=10)
        for note in found.notes:
            layout.addWidget(message := Message())
            message.show_text(_wrappable(note), "warning" if isinstance(note, CountNote) else "info")
        layout.addLayout(_grid(rows))
        if found.special_tokens:
            layout.addWidget(label(f"Special and added tokens ({len(found.special_tokens):,})", "heading"))
            layout.addWidget(self._special_tokens(tokenizer, found))
        layout.addStretch(1)
        self._area.setWidget(page)

    def _place_and_spec(self) -> tuple[int, str]:
        """Where the vocabulary on show is in the bar, and what it was opened from, if anything."""
        entries = self._workspace.entries()
        place = [each.tokenizer for each in entries].index(self.vocabulary.chosen)
        return place, origin.spec if (origin := entries[place].origin) else ""

    def _change_pattern(self) -> None:
        place, spec = self._place_and_spec()
        ask_for_pattern(self._workspace, self._pattern_task, spec, partial(self._workspace.put, place))

    def _special_tokens(self, tokenizer: Tokenizer, found: Facts) -> ReportTable:
        table = ReportTable("Special and added tokens", "A click or Enter opens the token in Merges")
        rows = [(token.text, token.id, role_words(token)) for token in found.special_tokens]
        table.show_table(Table("", (Column("Token"), Column("Id", "d"), Column("Role")), rows), visible)
        table.fit_height(_TABLE_ROWS)
        table.setMaximumWidth(_TABLE_WIDTH)
        table.chosen.connect(lambda at: self._workspace.show_token(tokenizer, found.special_tokens[at].id))
        return table


def _grid(rows: list[tuple[str, str]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(2 * theme.GAP)
    grid.setVerticalSpacing(5)
    grid.setColumnStretch(1, 1)
    for number, (name, value) in enumerate(rows):
        grid.addWidget(label(name, "muted"), number, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(label(_wrappable(value), wrap=True), number, 1)
    return grid
