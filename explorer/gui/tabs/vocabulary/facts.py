"""The facts of each vocabulary in the bar."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QApplication, QFrame, QGridLayout, QScrollArea, QWidget

from explorer.core.notes import CountNote
from explorer.gui.picker.vocabulary_opener import ask_for_pattern
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import button, captioned, choice
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, row
from explorer.gui.widgets.message import Message, empty_state

if TYPE_CHECKING:
    from explorer.analysis.vocabulary.facts import Facts
    from explorer.core.tokenizer import Tokenizer

_LONGEST_WORD = 32
_TABLE_ROWS = 12


def _wrappable(text: str) -> str:
    """With zero-width spaces in hashes, paths and patterns, which have nowhere else to break."""
    words = (word if len(word) <= _LONGEST_WORD else "\u200b".join(word) for word in text.split(" "))
    return " ".join(words)


class FactsView(QScrollArea):
    """Algorithm, size, pipeline, special tokens, source and hash. `rows` holds them as text."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(widgetResizable=True)
        self._workspace = workspace
        self._chosen: Tokenizer | None = None  # A, if this is not in the bar
        self._pattern_task = workspace.worker.task(self)
        self.rows: list[tuple[str, str]] = []
        self.setAccessibleName("Facts about the vocabulary")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        signals = workspace.vocabulary_changed, workspace.extras_changed
        self._refresher = workspace.watch(self, self._refresh, *signals)
        self._refresher.task.failed.connect(lambda error: self.setWidget(empty_state(str(error))))
        workspace.facts_requested.connect(self._choose)

    def _choose(self, tokenizer: "Tokenizer") -> None:
        self._chosen = None if tokenizer in self._workspace.compared()[:1] else tokenizer
        self._refresher.invalidate()

    def _refresh(self) -> None:
        self.rows = []
        compared = self._workspace.compared()
        tokenizer = self._chosen if self._chosen in compared else next(iter(compared), None)
        self.setWidget(empty_state("" if tokenizer else "Choose a vocabulary to see its facts."))
        if tokenizer:
            from explorer.analysis.vocabulary.facts import facts

            self._refresher.run(
                lambda _progress: facts(tokenizer), partial(self._show, tokenizer), patience=0.03
            )

    def _show(self, tokenizer: "Tokenizer", found: "Facts") -> None:
        from explorer.analysis.vocabulary.facts import describe

        self.rows = describe(tokenizer, found)
        grid = QGridLayout()
        grid.setHorizontalSpacing(2 * theme.GAP)
        grid.setVerticalSpacing(5)
        grid.setColumnStretch(1, 1)
        for number, (name, value) in enumerate(self.rows):
            grid.addWidget(label(name, "muted"), number, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(label(_wrappable(value), wrap=True), number, 1)
        page = QWidget()
        layout = column(self._header(tokenizer, found), on=page, margin=theme.MARGIN, gap=10)
        for note in found.notes:
            message = Message()
            layout.addWidget(message)
            message.show_text(_wrappable(note), "warning" if isinstance(note, CountNote) else "info")
        layout.addLayout(grid)
        if found.special_tokens:
            layout.addWidget(label(f"Special and added tokens ({len(found.special_tokens):,})", "heading"))
            layout.addWidget(self._special_tokens(tokenizer, found))
        layout.addStretch(1)
        self.setWidget(page)

    def _header(self, tokenizer: "Tokenizer", found: "Facts") -> QWidget:
        from explorer.library.own import remembered_pattern

        header, compared = QWidget(), self._workspace.compared()
        which = choice("Vocabulary", dict(enumerate(each.label for each in compared)), characters=22)
        which.setCurrentIndex(compared.index(tokenizer))
        which.activated.connect(lambda at: self._choose(compared[at]))
        title = label(_wrappable(found.name), "title", wrap=True)
        layout = row((title, 1), captioned("Show", which, "Any vocabulary in the bar"), on=header)
        entries = enumerate(self._workspace.entries())
        place, origin = next((at, each.origin) for at, each in entries if each.tokenizer is tokenizer)
        if origin and found.sha256 and remembered_pattern(found.sha256):
            layout.addWidget(button("Change Pattern…", lambda: self._change_pattern(place, origin.spec)))
        text = "\n".join([found.name, *found.notes, *(f"{name}\t{value}" for name, value in self.rows)])
        layout.addWidget(
            button("Copy", lambda: QApplication.clipboard().setText(text), name="Copy the facts")
        )
        return header

    def _change_pattern(self, place: int, spec: str) -> None:
        ask_for_pattern(self._workspace, self._pattern_task, spec, partial(self._workspace.put, place))

    def _special_tokens(self, tokenizer: "Tokenizer", found: "Facts") -> QWidget:
        from explorer.analysis.vocabulary.facts import SpecialToken, role_words
        from explorer.base.phrases import visible
        from explorer.gui.widgets.tables import RowsModel, TableView, ViewColumn

        columns: list[ViewColumn[SpecialToken]] = [
            ViewColumn("Id", lambda token: token.id, "d"),
            ViewColumn("Token", lambda token: visible(token.text), mono=True),
            ViewColumn("Role", role_words),
        ]
        model = RowsModel(columns)
        model.set_rows(found.special_tokens)
        table = TableView("Special and added tokens", model, stretch=(1, 2))
        table.resizeColumnsToContents()
        table.fit_height(_TABLE_ROWS)

        def jump(index: QModelIndex) -> None:
            self._workspace.show_token(tokenizer, model.rows[index.row()].id)

        table.clicked.connect(jump)
        table.activated.connect(jump)
        return table
