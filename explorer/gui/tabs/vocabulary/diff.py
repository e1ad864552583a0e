"""How vocabulary A differs from B, or from another in the bar."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from explorer.analysis.vocabulary.diff.chat_templates import sample_request
from explorer.analysis.vocabulary.diff.summary import DiffVerdict, VocabularyDiff, diff_vocabularies
from explorer.base.phrases import visible
from explorer.base.report import Table
from explorer.corpus.documents import read_document
from explorer.corpus.ledger import place
from explorer.gui.reports.corpus_chooser import CorpusChooser
from explorer.gui.reports.list_tabs import ListTabs
from explorer.gui.reports.tables import ReportTable
from explorer.gui.reports.view import ReportView
from explorer.gui.reports.vocabulary_choice import VocabularyChoice
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.vocabulary.difference_details import DifferenceDetails
from explorer.gui.widgets.fields import captioned
from explorer.gui.widgets.labels import Paragraph
from explorer.gui.widgets.layouts import column, row, splitter
from explorer.gui.widgets.message import Message

_LISTS = ("Moved", "Same id", "Only in A", "Only in B")


class DiffView(ReportView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Diff", "Comparing")
        self.result: VocabularyDiff | None = None
        self.other = VocabularyChoice()
        self._other = captioned("Compare A with", self.other, "Which of the vocabularies to set against A")
        self.corpus = CorpusChooser(workspace, "vocabulary.corpus")
        self.headline = Message()
        self.headline.setStyleSheet(
            f"QLabel {{ font-size: {self.font().pointSizeF() * 1.25}pt; font-weight: 600 }}"
        )
        self.findings = Paragraph()
        self.differences, self.details = ReportTable("Differences"), DifferenceDetails()
        self.differences.selectionModel().currentRowChanged.connect(self._show_details)
        self.differences.enter_pressed.connect(self._open_example)
        self.details.anchorClicked.connect(self._open_example)
        self.documents = ReportTable("Changed documents", "A click or Enter opens the document")
        self.documents.chosen.connect(self._open_document)
        self.search = QLineEdit(placeholderText="Find a token or id", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a token or id")
        self._search = workspace.watch(self, self._filter, self.search.textChanged)
        self.token_tables = [
            ReportTable(title, "A click or Enter opens the token in Merges") for title in _LISTS
        ]
        for table in self.token_tables:
            table.chosen.connect(partial(self._open_token, table))
        self._differences = splitter(workspace, "diff.details", (self.differences, 740), (self.details, 500))
        self.lists = ListTabs("Parts of the diff", self._differences, self.documents, *self.token_tables)
        self.lists.setCornerWidget(self.search)
        self.lists.currentChanged.connect(
            lambda: self.search.setEnabled(self.lists.currentWidget() in self.token_tables)
        )
        self.search.setEnabled(False)
        column(self.headline, self.findings, (self.lists, 1), self.notes, on=self.results)
        self.lay_out_under(row(self.corpus, None, self._other, self.export_button))
        self.add_csv_export("Differences", "differences", lambda: self._compared().difference_table())
        self.add_csv_export("Every Token", "tokens", lambda: self._compared().every_token())
        self.refresher.listen(
            workspace.vocabulary_changed, workspace.extras_changed, self.other.activated, self.corpus.changed
        )

    def refresh(self) -> None:
        compared, self.result = self.workspace.compared(), None
        other, corpus = self.other.offer(compared[1:]), self.corpus.corpus()
        self._other.setVisible(self.other.count() > 1)
        self._search.invalidate()
        if other is None:
            self.show_nothing(
                "Choose a second vocabulary, such as a fine-tune of the first, to see what differs."
            )
        else:
            self.run(partial(diff_vocabularies, compared[0], other, corpus), self._show)

    def _show(self, result: VocabularyDiff) -> None:
        self.result = result
        level = "good" if result.passes(strict=True) else "warning"
        self.headline.show_text(
            result.headline, "error" if result.verdict == DiffVerdict.DIFFERENT else level
        )
        self.findings.setText(" ".join(result.findings))
        self.differences.show_table(result.difference_table(brief=True))
        self.differences.selectRow(0)
        self._show_details()
        changed = result.documents.changed if result.documents else 0
        if result.documents:
            self.documents.show_table(result.documents.table())
        count = len(result.differences)
        self.lists.set_title(self._differences, f"Differences ({count:,})" if count else "")
        self.lists.set_title(self.documents, f"Changed documents ({changed:,})" if changed else "")
        skipped = result.documents.ledger.example() if result.documents else ""
        self.notes.setText(
            " ".join([f"A is {result.a.label}; B is {result.b.label}.", *result.notes, skipped])
        )
        self._show_lists(result.token_tables())
        self.lists.setCurrentWidget(
            self._differences if count else self.token_tables[_LISTS.index("Same id")]
        )
        if self.search.text():
            self._search.invalidate()

    def _show_details(self) -> None:
        at = self.differences.current_row()
        self.details.show_difference(None if at is None else self._compared().differences[at])

    def _show_lists(self, tables: list[Table]) -> None:
        for view, table in zip(self.token_tables, tables, strict=True):
            view.show_table(table, visible)
            self.lists.set_title(view, f"{table.title} ({len(table.rows):,})")

    def _filter(self) -> None:
        result, query = self.result, self.search.text()
        if result is not None:
            self._search.run(lambda _: result.token_tables(query), self._show_lists)

    def _compared(self) -> VocabularyDiff:
        assert self.result is not None  # the results, and their actions, are hidden while there are none
        return self.result

    def _open_example(self) -> None:
        difference = self.details.difference
        if difference and difference.kind == "chat_template":  # the preview applies no template
            self.workspace.open_chat(sample_request(difference.example), "An example of the difference")
        elif difference and difference.example:
            self.workspace.preview(difference.example.text, "An example of the difference")

    def _open_document(self, at: int) -> None:
        if changes := self._compared().documents:
            found = changes.first[at]
            self.open(
                partial(read_document, changes.corpus, found.file, found.line, found.size),
                lambda text: self.workspace.preview(
                    text, place(found.file, found.line), selection=(found.offset, found.offset)
                ),
            )

    def _open_token(self, table: ReportTable, at: int) -> None:
        _, in_a, in_b = table.table.rows[at]
        result = self._compared()
        self.workspace.show_token(*((result.b, in_b) if in_a is None else (result.a, in_a)))  # type: ignore[arg-type]
