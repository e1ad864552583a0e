"""How vocabulary A differs from B, or from another in the bar."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QTabWidget

from explorer.analysis.vocabulary.diff.summary import VocabularyDiff, diff_vocabularies
from explorer.base.phrases import visible
from explorer.base.report import Table
from explorer.gui.reports.tables import ReportTable
from explorer.gui.reports.view import ReportView
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.fields import captioned, choice
from explorer.gui.widgets.labels import label, named
from explorer.gui.widgets.layouts import column, holding, row, splitter
from explorer.gui.widgets.message import Message

if TYPE_CHECKING:
    from explorer.core.tokenizer import Tokenizer

_LISTS = ("Moved", "Same id", "Only in A", "Only in B")


class DiffView(ReportView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Vocabularies", "Tokens in common")
        self.result: VocabularyDiff | None = None
        self._others: list[Tokenizer] = []
        self.other = choice("Vocabulary to use as B", characters=18)
        self._other = captioned("Compare A with", self.other, "Which of the vocabularies to set against A")
        self.headline = Message()
        self.headline.setStyleSheet(
            f"QLabel {{ font-size: {self.font().pointSizeF() * 1.25}pt; font-weight: 600 }}"
        )
        self.notes = label(role="muted", wrap=True, selectable=True)
        self.differences = ReportTable("Differences", "A click or Enter opens the example")
        self.differences.chosen.connect(self._open_example)
        self.search = QLineEdit(placeholderText="Find a token or id", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a token or id")
        self._search = workspace.watch(self, self._filter, self.search.textChanged)
        self.lists = named(QTabWidget(documentMode=True), "Tokens")
        self.token_tables = [
            ReportTable(title, "A click or Enter opens the token in Merges") for title in _LISTS
        ]
        for table in self.token_tables:
            self.lists.addTab(table, table.accessibleName())
            table.chosen.connect(lambda at, table=table: self._open_token(table, at))
        tokens = holding(column(self.search, (self.lists, 1)))
        panes = splitter(workspace, "diff.panes", (tokens, 560), (self.plot, 640))
        panes.setStretchFactor(0, 1)
        column(self.differences, self.notes, (panes, 1), on=self.results)
        self.lay_out_under(row((self.headline, 1000), None, self._other, self.export_button))
        self.progress.set_caption("Comparing")
        self.add_csv_export("Differences", "differences", lambda: self._compared().difference_table())
        self.add_csv_export("Every token", "tokens", lambda: self._compared().every_token())
        self.refresher.listen(workspace.vocabulary_changed, workspace.extras_changed, self.other.activated)

    def refresh(self) -> None:
        compared, at = self.workspace.compared(), self.other.currentIndex()
        others = compared[1:]
        at = max(at, 0) if others == self._others else 0
        self._others, self.result = others, None
        self.other.clear()
        self.other.addItems([other.label for other in others])
        self.other.setCurrentIndex(at)
        self._other.setVisible(len(others) > 1)
        self.headline.clear()
        self._search.invalidate()
        if not others:
            self.task.cancel()
            self.show_nothing(
                "Choose a second vocabulary, such as a fine-tune of the first, to see what differs."
            )
            return
        self.show_nothing()
        self.run(lambda progress: diff_vocabularies(compared[0], others[at], progress), self._show)

    def _show(self, result: VocabularyDiff) -> None:
        self.result = result
        level = "error" if result.ids_moved else "info" if result.differences else "good"
        self.headline.show_text(result.headline, level)
        self.differences.show_table(result.difference_table(brief=True))
        self.differences.fit_height(8)
        self.differences.setVisible(bool(result.differences))
        self.notes.setText(" ".join([f"A is {result.a.label}; B is {result.b.label}.", *result.notes]))
        self.plot.set_chart(result.chart())
        tables = result.token_tables()
        self._show_lists(tables)
        self.lists.setCurrentIndex(next((at for at in (0, 3, 2) if tables[at].rows), 1))
        if self.search.text():
            self._search.invalidate()

    def _show_lists(self, tables: list[Table]) -> None:
        for at, (view, table) in enumerate(zip(self.token_tables, tables, strict=True)):
            view.show_table(table, visible)
            self.lists.setTabText(at, f"{table.title} ({len(table.rows):,})")

    def _filter(self) -> None:
        result, query = self.result, self.search.text()
        if result is not None:
            self._search.run(lambda _: result.token_tables(query), self._show_lists)

    def _compared(self) -> VocabularyDiff:
        assert self.result is not None  # the results, and their actions, are hidden while there are none
        return self.result

    def _open_example(self, at: int) -> None:
        difference = self._compared().differences[at]
        if difference.kind == "chat_template":  # the A/B view applies no template, so it would show nothing
            self.workspace.show_tab("Chat")
        elif example := difference.example:
            self.open_text(example.text, "An example of the difference")

    def _open_token(self, table: ReportTable, at: int) -> None:
        _, in_a, in_b = table.table.rows[at]
        result = self._compared()
        self.workspace.show_token(*((result.b, in_b) if in_a is None else (result.a, in_a)))  # type: ignore[arg-type]
