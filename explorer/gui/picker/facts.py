"""The facts of a slot's vocabulary."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QApplication, QFrame, QGridLayout, QScrollArea, QWidget

from explorer.core.notes import CountNote
from explorer.gui.picker.vocabulary_opener import ask_for_pattern
from explorer.gui.state.workspace import Slot, Workspace
from explorer.gui.widgets import theme
from explorer.gui.widgets.fields import button
from explorer.gui.widgets.labels import label
from explorer.gui.widgets.layouts import column, row
from explorer.gui.widgets.message import Message, empty_state

if TYPE_CHECKING:
    from explorer.analysis.vocabulary.facts import Facts
    from explorer.core.tokenizer import Tokenizer

_LONGEST_WORD = 32
_TABLE_ROWS = 7


def _wrappable(text: str) -> str:
    """With zero-width spaces in hashes, paths and patterns, which have nowhere else to break."""
    words = (word if len(word) <= _LONGEST_WORD else "\u200b".join(word) for word in text.split(" "))
    return " ".join(words)


class FactsPanel(QScrollArea):
    """Algorithm, size, pipeline, special tokens, source and hash. `rows` holds them as text."""

    def __init__(self, workspace: Workspace, slot: Slot, parent: QWidget | None = None) -> None:
        super().__init__(parent, widgetResizable=True)
        self._workspace, self._slot = workspace, slot
        self.rows: list[tuple[str, str]] = []
        self.setAccessibleName(f"Facts about vocabulary {slot.value}")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._refresher = workspace.watch(self, self._refresh, workspace.vocabulary_changed)
        self._refresher.task.failed.connect(lambda error: self.setWidget(empty_state(str(error))))

    def _refresh(self) -> None:
        self.rows = []
        tokenizer = self._workspace.tokenizer(self._slot)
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
        layout = column(self._header(found), on=page, margin=theme.MARGIN + 4, gap=10)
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

    def _header(self, found: "Facts") -> QWidget:
        from explorer.library.own import remembered_pattern

        header = QWidget()
        layout = row((label(_wrappable(found.name), "title", wrap=True), 1), on=header)
        origin = self._workspace.origin(self._slot)
        if origin and found.sha256 and remembered_pattern(found.sha256):
            layout.addWidget(button("Change Pattern…", lambda: self._change_pattern(origin.spec)))
        text = "\n".join([found.name, *found.notes, *(f"{name}\t{value}" for name, value in self.rows)])
        layout.addWidget(
            button("Copy", lambda: QApplication.clipboard().setText(text), name="Copy the facts")
        )
        return header

    def _change_pattern(self, spec: str) -> None:
        if popup := QApplication.activePopupWidget():
            popup.hide()
        workspace, slot = self._workspace, self._slot
        ask_for_pattern(workspace, workspace.loader(slot), spec, partial(workspace.set_vocabulary, slot))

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
