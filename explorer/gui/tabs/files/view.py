"""Many documents under every compared vocabulary."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QTabWidget

from explorer.analysis.compare.corpus import tables
from explorer.analysis.compare.corpus.costs import cheapest
from explorer.analysis.compare.corpus.measure import CorpusResult, Notable, measure
from explorer.analysis.compare.corpus.tally import MeasureOptions
from explorer.base.errors import ExplorerError
from explorer.base.phrases import visible
from explorer.base.progress import Progress
from explorer.base.report import Chart, Table
from explorer.corpus.columns import ColumnNeeded
from explorer.corpus.documents import columns, read_document
from explorer.gui.reports.tables import ReportTable
from explorer.gui.reports.view import ReportView
from explorer.gui.state.workspace import Workspace
from explorer.gui.tabs.files.options import CorpusOptions
from explorer.gui.widgets.actions import menu_action
from explorer.gui.widgets.fields import captioned
from explorer.gui.widgets.labels import ElidedLabel, label, named, tooltip
from explorer.gui.widgets.layouts import column, row, splitter

_HINT = (
    "Which vocabulary is cheapest for your own documents?\n"
    "Choose or drop text files, a folder, JSON Lines, or CSV and TSV."
)
_PATHS = "corpus.paths"
_OPENS = "A click or Enter shows the row under A and B"


class CorpusView(ReportView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Corpus", "Document lengths")
        self.paths: tuple[Path, ...] = ()
        self.result: CorpusResult | None = None
        self._columns_known = False
        self.options = CorpusOptions(workspace.preferences)
        self._source = ElidedLabel(role="muted")
        self.headline, self.extent = label(role="title", wrap=True), label(role="muted")
        self.notes = label(role="muted", wrap=True, selectable=True)
        self.summary, self.skipped = ReportTable("Totals for each vocabulary"), ReportTable("Skipped")
        self.longest = ReportTable("Longest", _OPENS)
        self.divergent = ReportTable("Most divergent", _OPENS)
        self.words = ReportTable("Fragmented words", _OPENS)
        self.lists = named(QTabWidget(documentMode=True), "Documents and words")
        for table in (self.longest, self.divergent, self.words, self.skipped):
            self.lists.addTab(table, table.accessibleName())
        self._lay_out()
        self.longest.chosen.connect(lambda at: self._open(self._counted().longest[at]))
        self.divergent.chosen.connect(lambda at: self._open(self._counted().divergent[at]))
        self.words.chosen.connect(
            lambda at: self.open_text(str(self.words.table.rows[at][0]), "A fragmented word")
        )
        self.options.price.changed.connect(self._show_summary)
        self.options.charset.activated.connect(self._forget_columns)
        self.add_csv_export("Totals", "corpus", lambda: self.summary.table)
        self.add_csv_export("Every document", "documents", lambda: tables.every_document(self._counted()))
        self.add_csv_export("The list on show", "list", self._current_list)
        menu_action(self, "Tools", "Count the Corpus Again", self.refresh, "F5")
        self.setAcceptDrops(True)
        signals = workspace.vocabulary_changed, workspace.extras_changed, workspace.options_changed
        self.refresher.listen(self.options.changed, *signals)
        if stored := [Path(path) for path in workspace.preferences.get(_PATHS, []) if isinstance(path, str)]:
            self._take_paths(stored)

    def _lay_out(self) -> None:
        files = self.button("Files…", "File", "Count Corpus Files…", self._ask_files)
        folder = self.button("Folder…", "File", "Count a Corpus Folder…", self._ask_folder)
        charset = captioned("Encoding", self.options.charset, "How the files' bytes stand for text")
        panes = splitter(self.workspace, "corpus.panes", (self.plot, 560), (self.lists, 640))
        panes.setStretchFactor(0, 1)
        column(row((self.headline, 1), self.extent), self.summary, (panes, 1), self.notes, on=self.results)
        self.lay_out_under(row(files, folder, (self._source, 1), charset, self.export_button), self.options)

    def set_paths(self, paths: Sequence[Path]) -> None:
        self.workspace.preferences.set(_PATHS, [str(path.absolute()) for path in paths])
        self._take_paths(paths)
        self.refresh()

    def _take_paths(self, paths: Sequence[Path]) -> None:
        self.paths, self._columns_known = tuple(paths), False
        self._source.setText(
            str(paths[0]) if len(paths) == 1 else ", ".join(path.name for path in paths[:50])
        )
        self._source.setToolTip(tooltip("\n".join(map(str, paths[:20]))))

    def refresh(self) -> None:
        self.result = None
        tokenizers, corpus = self.workspace.compared(), self.options.corpus(self.paths)
        self.show_nothing("" if self.paths else _HINT)
        if not self.paths or not tokenizers:
            return
        if not self._columns_known:
            several = len(self.paths) > 1 or self.paths[0].is_dir()
            self.task.start(lambda _: columns(corpus), lambda names: self._offer(names, several), self.fail)
            return
        options = MeasureOptions(self.options.limit, **vars(self.workspace.options))

        def work(progress: Progress) -> tuple[CorpusResult, Chart]:
            result = measure(corpus, tokenizers, options, progress)
            return result, tables.histogram(result)

        self.run(work, lambda answer: self._show(*answer))

    def fail(self, error: ExplorerError) -> None:
        unchosen = self.options.column.count() > 1 > self.options.column.currentIndex()
        if isinstance(error, ColumnNeeded) and unchosen:
            self.show_nothing("Choose the column that holds the text.")
            self.options.column.setFocus()
        else:
            super().fail(error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if (urls := event.mimeData().urls()) and all(url.isLocalFile() for url in urls):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.set_paths([Path(url.toLocalFile()) for url in event.mimeData().urls()])

    def _forget_columns(self) -> None:
        self._columns_known = False

    def _offer(self, names: list[str], several_files: bool) -> None:
        self.options.offer(names, several_files=several_files)
        self._columns_known = True
        self.refresh()

    def _show(self, result: CorpusResult, chart: Chart) -> None:
        self.result = result
        verdict, ledger = result.verdict, result.ledger
        self.options.price.offer([each.name for each in result.totals])
        self.extent.setText(tables.extent(result))
        self._show_summary()
        self.plot.set_chart(chart)
        self.longest.show_table(tables.longest(result))
        self.divergent.show_table(tables.divergent(result))
        self.words.show_table(tables.fragmented(result), visible)
        self.skipped.show_table(ledger.table())
        self.lists.setTabVisible(1, bool(result.divergent))
        self.lists.setTabVisible(3, bool(ledger.listed))
        self.lists.setTabText(3, f"Skipped ({ledger.files + ledger.rows:,})")
        notes = [*(f"{caveat}." for caveat in verdict.caveats), tables.probe_note(result), *ledger.notes()]
        self.notes.setText(" ".join(filter(None, notes)))
        self.notes.setVisible(bool(self.notes.text()))

    def _show_summary(self) -> None:
        if self.result:
            prices = self.options.price.prices([each.name for each in self.result.totals])
            sentences = cheapest(self.result.totals, prices), self.result.verdict.headline
            self.headline.setText(". ".join(filter(None, sentences)))
            self.summary.show_table(tables.summary(self.result, prices))
            self.summary.fit_height()

    def _counted(self) -> CorpusResult:
        assert self.result is not None  # the results, and their actions, are hidden while there are none
        return self.result

    def _current_list(self) -> Table:
        return (self.longest, self.divergent, self.words, self.skipped)[self.lists.currentIndex()].table

    def _open(self, document: Notable) -> None:
        show = partial(self.open_text, title=f"Document {document.index + 1:,}")
        if document.complete:
            show(document.start)
            return
        corpus, place = self._counted().corpus, self._counted().places[document.index]
        self.errand("Opening", lambda progress: read_document(corpus, *place, progress), show)

    def _ask_files(self) -> None:
        if names := QFileDialog.getOpenFileNames(self, "Choose the corpus's files")[0]:
            self.set_paths(list(map(Path, names)))

    def _ask_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose the corpus's folder"):
            self.set_paths([Path(name)])
