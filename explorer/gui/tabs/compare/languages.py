"""What the same content costs in each language."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from explorer.analysis.compare.languages import (
    LanguageCosts,
    ReferenceNeeded,
    measure_languages,
    read_parallel,
)
from explorer.base.errors import ExplorerError
from explorer.base.progress import Progress
from explorer.gui.reports.charts import ChartPlot
from explorer.gui.reports.tables import ReportTable
from explorer.gui.reports.view import ReportView
from explorer.gui.state.workspace import Workspace
from explorer.gui.widgets.fields import captioned, choice
from explorer.gui.widgets.labels import ElidedLabel, Paragraph
from explorer.gui.widgets.layouts import column, row, scrolling, splitter

_FOLDER, _REFERENCE = "languages.folder", "languages.reference"


class LanguagesView(ReportView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Languages")
        stored = workspace.preferences.get(_FOLDER, "")
        self.folder = Path(stored) if stored else None
        self.result: LanguageCosts | None = None
        self.reference = choice("Reference language", characters=9)
        self.reference.setPlaceholderText("Choose…")
        self._source = ElidedLabel(role="muted")
        self.table = ReportTable("Tokens in each language", "A click or Enter shows the text under A and B")
        self.table.chosen.connect(self._open)
        self.plot = ChartPlot(workspace, "Cost of each language")
        choose = self.button(
            "Open Parallel Files…", "File", "Use a Folder of Parallel Files…", self._ask_folder
        )
        self._back = self.button(
            "Use the Built-in Passage", "File", "Use the Built-in Passage", self.set_folder
        )
        against = captioned("Reference language", self.reference, "The language that counts as 1")
        scroll = scrolling(self.plot, "Chart")
        panes = splitter(workspace, "languages.panes", (scroll, 660), (self.table, 560), share=True)
        self.gini = Paragraph()
        column(self.gini, (panes, 1), self.notes, on=self.results)
        self.lay_out_under(row(choose, self._back, (self._source, 1), against, self.export_button))
        self.add_csv_export("Languages", "languages", lambda: self.table.table)
        self.export_menu.addAction(self.plot.export_action)
        signals = workspace.vocabulary_changed, workspace.extras_changed, self.reference.activated
        self.refresher.listen(*signals)
        if reference := workspace.preferences.get(_REFERENCE, ""):
            self._offer([(reference, reference)], reference)

    def set_folder(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.workspace.preferences.set(_FOLDER, str(folder.absolute()) if folder else "")
        self.reference.clear()
        self.refresher.invalidate()

    def refresh(self) -> None:
        folder, reference, tokenizers = self.folder, self.reference.currentData(), self.workspace.compared()
        self.workspace.preferences.set(_REFERENCE, reference or "")
        self._source.setText(str(folder) if folder else "A short passage of our own, model-translated")
        self._back.setVisible(folder is not None)

        def work(progress: Progress) -> LanguageCosts:
            return measure_languages(read_parallel(folder, reference=reference), tokenizers, progress)

        if tokenizers:
            self.run(work, self._show)

    def fail(self, error: ExplorerError) -> None:
        if isinstance(error, ReferenceNeeded):
            self._offer([(file, file) for file in error.files], None)
            self.show_nothing(
                "No one file is named for English. Choose the reference language, which counts as 1."
            )
            self.reference.setFocus()
        else:
            super().fail(error)

    def _offer(self, entries: Sequence[tuple[str, str]], chosen: str | None) -> None:
        self.reference.clear()
        for title, file in sorted(entries):
            self.reference.addItem(title, file)
        self.reference.setCurrentIndex(self.reference.findData(chosen))

    def _show(self, result: LanguageCosts) -> None:
        self.result, passages = result, result.parallel.passages
        self._offer([(passage.language, passage.file) for passage in passages], passages[0].file)
        self.plot.set_chart(result.chart())
        self.table.show_table(result.table())
        self.gini.setText(result.inequality)
        self.notes.setText(" ".join(result.notes))

    def _open(self, row: int) -> None:
        if self.result:
            passage = self.result.parallel.passages[self.result.order[row]]
            self.workspace.preview(passage.text, passage.language)

    def _ask_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose a Folder with One File for Each Language"):
            self.set_folder(Path(name))
